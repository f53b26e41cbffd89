"""What `bancada run` does: one Dagster run for each month, in order, and then the alerts."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import dagster as dg

from ..alerting.failures import record_failure
from ..alerting.outbox import Outbox
from ..core.monitoring.calendar import as_month
from ..errors import InputError
from ..graph import build_definitions
from ..graph.layout import QUIET_TAG
from ..pipeline.alerts import current_alerts
from ..pipeline.freshness import stale_months, unjudged_months
from ..pipeline.loading import Loader
from ..pipeline.model import Model
from ..pipeline.retention import remove_old_rows
from ..settings import ModelSettings
from .console import progress, say_aside, say_json, say_problem
from .instance import open_instance
from .summaries import show_months

_SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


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
    as_json: bool = False,
) -> None:
    model = Model(settings)
    months, early = _choose(model, first, last, only_due)
    runs = [("monthly", month) for month in months] + [("early_notice", month) for month in early]
    if runs:
        _rehearse(model, runs[0][1])
    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    with redirect_stdout(sys.stderr):
        judged, errors = _execute(settings, config, runs, quiet) if runs else ([], [])

    model = Model(settings)
    standing = model.ledger.standing()
    results, alerts = (
        [model.ledger.with_battery(standing[m]) for m in judged],
        current_alerts(model, standing),
    )
    outbox = Outbox(model)
    outbox.deliver()
    remove_old_rows(model)
    if as_json:
        say_json(
            [
                each.result.to_dict()
                | {
                    "month": each.month,
                    "alerts": [alert.kind for alert in alerts if alert.month == each.month],
                    "provisional": each.provisional,
                    "round": each.round,
                    "reference_gate": each.reference_gate and each.reference_gate.to_dict(),
                }
                for each in results
            ]
        )
    else:
        show_months(results, alerts, [s for s in model.ledger.shifts() if s.month in early])
    say_aside(
        f"Reports: {model.files.root / 'reports' / 'index.html'}"
        if results
        else "No month was judged."
    )
    for pending in outbox.pending():
        say_problem(f"{pending} The next run tries again.")
    if stale := stale_months(model, standing):
        say_problem(
            f"Now out of date: {', '.join(stale)}. Refresh them: bancada run {config} --only-due"
        )
    if errors:
        crashes = [error for error in errors if not isinstance(error, InputError)]
        raise crashes[0] if crashes else InputError(*map(str, errors))


def _choose(
    model: Model, first: str | None, last: str | None, only_due: bool
) -> tuple[list[str], list[str]]:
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
    if only_due:
        standing = model.ledger.standing()
        due = {*unjudged_months(model, standing), *stale_months(model, standing)}
        months = [month for month in months if month in due]
    return months, [month for month in chosen if month > mature and not by_hand]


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
        for note in loader.rehearse(month):
            say_aside(note)


def _execute(
    settings: ModelSettings, config: Path, runs: Sequence[tuple[str, str]], quiet: bool
) -> tuple[list[str], list[Exception]]:
    definitions = build_definitions(settings)
    judged: list[str] = []
    errors: dict[str, Exception] = {}
    with (
        open_instance(settings, config) as instance,
        progress("Starting Dagster") as step,
    ):
        for number, (job, month) in enumerate(runs, start=1):
            step(f"{month}: {job.replace('_', ' ')} run, {number} of {len(runs)}")
            run = definitions.resolve_job_def(f"{settings.name}_{job}").execute_in_process(
                _SILENT,
                instance=instance,
                partition_key=month,
                raise_on_error=False,
                tags={QUIET_TAG: "true"} if quiet else None,
            )
            made = {event.asset_key for event in run.get_asset_materialization_events()}
            judged += [month] * (dg.AssetKey([settings.name, "verdict"]) in made)
            if not run.success:
                cause, error = _cause(run, month)
                if cause in errors:  # The fault is the source's, and every month would meet it.
                    break
                errors[cause] = error
                record_failure(Model(settings), month, run.run_id, quiet=quiet)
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
