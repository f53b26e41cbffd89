"""What `bancada run` does: one Dagster run for each month, in order, and then the alerts."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path

import dagster as dg

from ..alerting.health import changed_at_source
from ..alerting.outbox import Outbox
from ..core.monitoring.calendar import month_range, require_month
from ..errors import InputError
from ..graph import build_definitions
from ..graph.layout import ACCEPT_LOST_ROWS_TAG, QUIET_TAG
from ..pipeline.history_table import month_summary
from ..pipeline.loading import read_month, remove_old_rows
from ..pipeline.model import Model
from ..pipeline.plan import Task, daily, due, out_of_date, record_run
from ..pipeline.watching import outlook, why_no_look
from ..settings import ModelSettings
from ..settings.sources import UpstreamAsset, tables_of
from .console import progress, say, say_aside, say_json, say_problem
from .instance import open_instance
from .summaries import show_months, show_standing

SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class RunCrashedError(Exception):
    pass


def run_months(
    settings: ModelSettings,
    config: Path,
    *,
    first: str | None = None,
    last: str | None = None,
    only_due: bool = False,
    quiet: bool = False,
    accept_lost_rows: bool = False,
    as_json: bool = False,
) -> None:
    model = Model(settings)
    months, young = _choose(model, first, last)
    if accept_lost_rows and not first:
        raise InputError(
            "--accept-lost-rows: name the month with --from, or several with --to too."
        )
    accepted = (
        month_range(months[0], months[-1] if last else months[0])
        if accept_lost_rows and months
        else []
    )
    _rehearse(model, [*months, *young, settings.start][0])
    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    with redirect_stdout(sys.stderr):
        tasks = _tasks(model, months, young, only_due=only_due, up_to_today=not last)
        done, errors = execute(settings, config, tasks, quiet=quiet, accepted=accepted)
    model = Model(settings)
    timeline, outbox = model.timeline, Outbox(model)
    outbox.deliver()
    judged = [task.month for task in done if task.job == "monthly" and task.month]
    if as_json:
        say_json([month_summary(timeline, month) for month in judged])
    else:
        show_months(timeline, [task.month for task in done if task.month])
        show_standing(timeline.standing)
        say(" ".join(each.text() for each in outlook(model)))
    say_aside(f"Reports: {model.ledger.pages.path('index.html')}")
    for pending in outbox.pending():
        say_problem(f"{pending} The next run tries again.")
    if stale := out_of_date(model):
        say_problem(
            f"Now out of date: {', '.join(stale)}. Refresh them: bancada run {config} --only-due"
        )
    remove_old_rows(model)
    if errors:
        crashes = [error for error in errors if not isinstance(error, InputError)]
        raise crashes[0] if crashes else InputError(*map(str, errors))


def _choose(model: Model, first: str | None, last: str | None) -> tuple[list[str], list[str]]:
    """The months to judge, and those whose labels are too young for more than the score shift."""
    ended, mature = model.ended_months(), model.last_mature()
    first, last = (
        given and _ended_month(flag, given, ended)
        for flag, given in (("--from", first), ("--to", last))
    )
    if first and last and first > last:
        raise InputError(f"--from {first} comes after --to {last}. Swap them.")
    chosen = [month for month in ended if (first or month) <= month <= (last or month)]
    # Naming a young month asks for its provisional verdict.
    by_hand = bool(last or (first and first > mature))
    months = [month for month in chosen if by_hand or month <= mature]
    return months, [month for month in chosen if month > mature and not by_hand]


def _tasks(
    model: Model, months: Sequence[str], young: Sequence[str], *, only_due: bool, up_to_today: bool
) -> Iterator[Task]:
    """Yield what to run. The plan is asked again after each month, which may outdate later ones."""
    wanted = set(months)
    if only_due:
        changed, notes = changed_at_source(model)
        for note in notes:
            say_problem(note)
        loads, archive = model.history.loads.values(), model.ledger.rows
        kept = (load.rows for load in loads if model.history.has_rows(load.rows))
        damaged = {rows.month for rows in kept if not archive.has(rows.month, rows.fingerprint)}
        wanted = {*changed, *damaged, *model.history.damaged}
    for month in months:
        if month in wanted or month > model.last_mature() or Task("monthly", month) in due(model):
            yield Task("monthly", month)
            model = Model(model.settings) if only_due else model
    notices = (Task("early_notice", month) for month in young)
    yield from (task for task in notices if not only_due or task in due(model))
    if up_to_today:
        yield from daily(model)
        look = Task("early_warning")
        if look in due(model) if only_due else not why_no_look(model):
            yield look
    yield Task("standing")


def _ended_month(flag: str, given: str, ended: Sequence[str]) -> str:
    month = require_month(given, flag)
    if month not in ended:
        span = f"run from {ended[0]} to {ended[-1]}" if ended else "have not begun to end"
        raise InputError(f"{flag}: {month} is not among the model's ended months, which {span}.")
    return month


def _rehearse(model: Model, month: str) -> None:
    """A first try with a wrong file or column must leave nothing behind, and page nobody."""
    if any(isinstance(table, UpstreamAsset) for table in tables_of(model.settings.data)):
        raise InputError(
            "data: an upstream asset exists only in your own Dagster project. Run the model there."
        )
    columns = model.setup(month).columns
    if not model.history.loads:
        labelled = month <= model.last_mature()
        for note in read_month(model, month, columns, labelled=labelled).notes:
            say_aside(note)


def execute(
    settings: ModelSettings,
    config: Path,
    tasks: Iterable[Task],
    *,
    quiet: bool = False,
    accepted: Sequence[str] = (),
) -> tuple[list[Task], list[Exception]]:
    """Run each task as a Dagster job. Return those that succeeded, and the errors of the others."""
    definitions, done, errors = build_definitions(settings), [], dict[str, Exception]()
    today = {dg.AssetKey([settings.name, asset]) for asset in ("standing", "reference")}
    is_source_wrong = False
    with open_instance(settings, config) as instance, progress("Starting Dagster") as step:
        for task in (each for each in tasks if not is_source_wrong or each.job == "standing"):
            step(": ".join(filter(None, (task.month, task.job.replace("_", " ")))))
            job = definitions.resolve_job_def(f"{settings.name}_{task.job}")
            # The standing is shown once, at the end.
            keys = set(job.asset_layer.executable_asset_keys)
            keys -= set() if task.job == "standing" else today
            tags = {QUIET_TAG: quiet, ACCEPT_LOST_ROWS_TAG: task.month in accepted}
            run = job.execute_in_process(
                SILENT,
                instance=instance,
                partition_key=task.month,
                asset_selection=sorted(keys),
                raise_on_error=False,
                tags={tag: "true" for tag in tags if tags[tag]},
            )
            if run.success:
                done.append(task)
                continue
            cause, error = _cause(run, task.work)
            # The same fault again is the source's, and every month would meet it.
            if not (is_source_wrong := cause in errors):
                errors[cause] = error
                record_run(Model(settings), task, run.run_id, failed=True, quiet=quiet)
    return done, list(errors.values())


def _cause(run: dg.ExecuteInProcessResult, month: str) -> tuple[str, Exception]:
    failures = [event.step_failure_data for event in run.get_step_failure_events()]
    if not failures:
        raise KeyboardInterrupt
    failure = failures[0]
    if failure.user_failure_data and "bad_input" in failure.user_failure_data.metadata:
        cause = str(failure.user_failure_data.description)
        return cause, InputError(f"{month}: {cause}")
    trace = failure.error_display_string
    return f"{month}{trace}", RunCrashedError(f"The run of {month} crashed.\n{trace}")
