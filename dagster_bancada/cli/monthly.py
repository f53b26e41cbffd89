"""What `bancada run` does: one Dagster run for each month, in order, and then the alerts."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from itertools import chain
from pathlib import Path

import dagster as dg

from ..alerting.failures import record_failure
from ..alerting.outbox import Outbox
from ..core.monitoring.calendar import as_month, month_of
from ..errors import InputError
from ..graph import build_definitions
from ..graph.layout import ACCEPT_LOST_ROWS_TAG, QUIET_TAG
from ..pipeline.alerts import alerts_of
from ..pipeline.damage import repairable_months
from ..pipeline.early import early_outlook, today, why_no_look
from ..pipeline.freshness import (
    compare_with_source,
    outdated_pages,
    stale_months,
    unfinished_months,
    unjudged_months,
)
from ..pipeline.history import month_summary, stored_history
from ..pipeline.loading import Loader
from ..pipeline.model import Model
from ..pipeline.retention import remove_old_rows
from ..settings import ModelSettings
from .console import progress, say_aside, say_json, say_problem
from .instance import open_instance
from .summaries import show_months, show_outlook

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
    if months or young:
        _rehearse(model, [*months, *young][0])
    runs = chain(
        (("monthly", month) for month in (_due(model, months) if only_due else months)),
        (("early_notice", month) for month in young),
        [] if last or why_no_look(model) else [("early_warning", month_of(today(model)))],
    )
    tags = {QUIET_TAG: quiet, ACCEPT_LOST_ROWS_TAG: accept_lost_rows}
    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    with redirect_stdout(sys.stderr):
        judged, errors = _execute(settings, config, runs, [tag for tag in tags if tags[tag]])

    model = Model(settings)
    history = stored_history(model)
    if outdated_pages(model, history):
        from ..pipeline.reporting import refresh_pages

        refresh_pages(model)
    alerts, outbox = alerts_of(model, history), Outbox(model)
    outbox.deliver()
    remove_old_rows(model)
    if as_json:
        say_json([month_summary(history, alerts, month) for month in judged])
    else:
        show_months(history, alerts, judged, young)
        outlook = [] if last or why_no_look(model) else early_outlook(model, history)
        show_outlook(history.standings.values(), outlook)
    index = model.ledger.pages.path("index.html")
    say_aside(f"Reports: {index}" if judged else "No month was judged.")
    for pending in outbox.pending():
        say_problem(f"{pending} The next run tries again.")
    if stale := stale_months(model, history.results):
        say_problem(
            f"Now out of date: {', '.join(stale)}. Refresh them: bancada run {config} --only-due"
        )
    if errors:
        crashes = [error for error in errors if not isinstance(error, InputError)]
        raise crashes[0] if crashes else InputError(*map(str, errors))


def _choose(model: Model, first: str | None, last: str | None) -> tuple[list[str], list[str]]:
    """The months to judge, and those whose labels are too young for more than the early notice."""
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


def _due(model: Model, months: Sequence[str]) -> Iterator[str]:
    """Yield the months that need a run. Each run may leave later windows out of date."""
    results = model.ledger.latest_results()
    changed, notes = compare_with_source(model, results)
    for note in notes:
        say_problem(note)
    due = {
        *changed,
        *unjudged_months(model, results),
        *stale_months(model, results),
        *unfinished_months(model, results),
        *repairable_months(model, results),
    }
    for month in months:
        if month in due:
            yield month
            due |= {*stale_months(Model(model.settings), model.ledger.latest_results())}


def _ended_month(flag: str, given: str, ended: Sequence[str]) -> str:
    try:
        month = as_month(given)
    except ValueError as error:
        raise InputError(f"{flag}: {error}.") from None
    if month not in ended:
        span = f"run from {ended[0]} to {ended[-1]}" if ended else "have not begun to end"
        raise InputError(f"{flag}: {month} is not among the model's ended months, which {span}.")
    return month


def _rehearse(model: Model, month: str) -> None:
    """A first try with a wrong file or column must leave nothing behind, and page nobody."""
    loader = Loader(model, model.setup(month))
    if not loader.reads_alone:
        raise InputError(
            "data: an upstream asset exists only in your own Dagster project. Run the model there."
        )
    if not model.ledger.versions():
        for note in [note for _, extract in loader.peek(month) for note in extract.notes]:
            say_aside(note)


def _execute(
    settings: ModelSettings, config: Path, runs: Iterator[tuple[str, str]], tags: Iterable[str]
) -> tuple[list[str], list[Exception]]:
    if (first := next(runs, None)) is None:
        return [], []
    definitions = build_definitions(settings)
    judged: list[str] = []
    errors: dict[str, Exception] = {}
    with (
        open_instance(settings, config) as instance,
        progress("Starting Dagster") as step,
    ):
        for job, month in chain([first], runs):
            step(f"{month}: {job.replace('_', ' ')} run")
            run = definitions.resolve_job_def(f"{settings.name}_{job}").execute_in_process(
                SILENT,
                instance=instance,
                partition_key=None if job == "early_warning" else month,
                raise_on_error=False,
                tags=dict.fromkeys(tags, "true"),
            )
            made = {event.asset_key for event in run.get_asset_materialization_events()}
            judged += [month] * (dg.AssetKey([settings.name, "verdict"]) in made)
            if not run.success:
                cause, error = _cause(run, month)
                if cause in errors:  # The fault is the source's, and every month would meet it.
                    break
                errors[cause] = error
                record_failure(Model(settings), month, run.run_id, quiet=QUIET_TAG in tags)
    return judged, list(errors.values())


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
