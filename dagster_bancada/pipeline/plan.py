"""What is due, and the one step that does it. Dagster, `bancada run` and `backtest` share both."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal, NamedTuple

from ..core.monitoring.calendar import add_months, days_after, month_of
from ..core.monitoring.history import Load, RunOutcome
from .judging import Judged, can_judge_again, judge_month
from .loading import catch_up, is_current, load_month
from .model import Model
from .watching import has_days_to_watch, look_at_young_labels, watch_days, why_no_look

Job = Literal[
    "monthly", "load", "early_notice", "early_warning", "watch", "standing", "show", "retention"
]

DAYS_FOR_LAST_ROWS = 2
"""A nightly export needs them to deliver the last rows of a month."""
_MONTHS_RECHECKED, _REFUSED_MONTHS_RECHECKED, _MONTHS_RECHECKED_WEEKLY = 6, 12, 2


class Task(NamedTuple):
    job: Job
    month: str | None = None

    @property
    def work(self) -> str:
        """What fails with it, and is mended by a later run."""
        return self.month or self.job


def due(model: Model) -> list[Task]:
    """Return the months to judge and to load, and the week's look, in the order to do them."""
    loaded, mature = model.history.loads, model.last_mature()
    # A failure that paged is tried again until it is mended.
    last = {each.work: each for each in model.history.runs}
    failed = {work for work, each in last.items() if each.failed and not each.quiet}
    months = {*unjudged(model), *out_of_date(model), *failed & {*model.months_through(mature)}}
    tasks = [Task("monthly", month) for month in sorted(months)]
    young = (month for month in model.ended_months(DAYS_FOR_LAST_ROWS) if month > mature)
    tasks += [
        Task("early_notice", month) for month in young if month not in loaded or month in failed
    ]
    monday = model.today - timedelta(days=model.today.weekday())
    has_looked = any(each.look.day >= monday for each in model.history.looks[-1:])
    return tasks if has_looked or why_no_look(model) else [*tasks, Task("early_warning")]


def daily(model: Model) -> list[Task]:
    return [Task("watch")] if has_days_to_watch(model) else []


def unjudged(model: Model, grace_days: int = 0) -> list[str]:
    final = model.timeline.final
    return [m for m in model.months_through(model.last_mature(grace_days)) if m not in final]


def out_of_date(model: Model) -> list[str]:
    """Return the months whose verdict was overtaken by rows loaded since, or by an amendment."""
    timeline = model.timeline
    amended = (
        month
        for month, judged in timeline.final.items()
        if not model.protocol_fault and judged.protocol != model.setup(month).protocol
    )
    watched = set(model.months_through(model.last_mature()))
    months = sorted({*timeline.overtaken, *amended} & watched)
    return [month for month in months if can_judge_again(model, timeline.final[month])]


def to_recheck(
    model: Model, last_read: Mapping[str, date] | None = None, *, weekly: bool = True
) -> list[Task]:
    """Return the judged months whose rows may yet change: the latest, and any refused in a year.

    Given when each was last read, only those whose turn has come are returned: each week at first,
    then every four weeks, and never once they are old. So a model that has ended costs nothing.
    """
    timeline, ended = model.timeline, set(model.ended_months())
    final = [month for month in timeline.final if month in ended]
    latest = model.last_mature() if last_read is not None else max(final, default="1000-01")

    def is_due(month: str) -> bool:
        months = (
            _REFUSED_MONTHS_RECHECKED if timeline.final[month].month_refused else _MONTHS_RECHECKED
        )
        days = 7 if weekly and month > add_months(latest, -_MONTHS_RECHECKED_WEEKLY) else 28
        read = (last_read or {}).get(month, date.min)
        return month > add_months(latest, -months) and (model.today - read).days >= days

    return [Task("load", month) for month in final if is_due(month)]


@dataclass
class Done:
    """What a task did, for Dagster to show."""

    load: Load | None = None
    caught_up: list[Load] = field(default_factory=list)
    judged: Judged | None = None


def perform(
    model: Model,
    task: Task,
    *,
    quiet: bool = False,
    accept_lost_rows: bool = False,
    from_archive: bool = False,
) -> Done:
    """Do one task. It reads the source afresh, and stores only what is new.

    With `from_archive`, a month whose rows are current is judged on those, which spares a scan.
    """
    done, month = Done(), task.month
    if task.job == "watch":
        watch_days(model, quiet=quiet)
    elif task.job == "early_warning":
        look_at_young_labels(model, quiet=quiet)
    elif month:
        done.load = model.history.loads.get(month)
        labelled = task.job != "early_notice" or month <= model.last_mature()
        labelled |= done.load is not None and done.load.is_labelled
        if not (from_archive and _can_skip_source(model, month)):
            done.load = load_month(
                model, month, labelled=labelled, quiet=quiet, accept_lost_rows=accept_lost_rows
            )
        if task.job != "load":
            done.caught_up = list(catch_up(model, month, labelled=task.job == "monthly"))
        if task.job == "monthly":
            done.judged = judge_month(model, month, quiet=quiet)
    return done


def _can_skip_source(model: Model, month: str) -> bool:
    """Only the source can show that a failure is over."""
    runs = [each for each in model.history.runs if each.work == month]
    return is_current(model, month) and not (runs and runs[-1].failed)


def record_run(model: Model, task: Task, run: str, *, failed: bool, quiet: bool = False) -> None:
    """Put a failure on record, or the success that ends one.

    The error itself stays in the run's log, since it may quote rows or secrets.
    """
    last = next((each for each in reversed(model.history.runs) if each.work == task.work), None)
    was_failing = last is not None and last.failed
    is_mended = task.job == "monthly" or not task.month or not _needs_verdict(model, task.month)
    if failed and not (last and was_failing and (quiet or not last.quiet)):
        month = last.month if last and was_failing else task.month or month_of(model.today)
        outcome = RunOutcome(work=task.work, month=month, run=run, failed=True, quiet=quiet)
        model.append(outcome, model.history.runs)
    elif not failed and last and was_failing and is_mended:
        model.append(last.but(run=run, failed=False), model.history.runs)


def _needs_verdict(model: Model, month: str) -> bool:
    return month in (*unjudged(model), *out_of_date(model))


def mornings(model: Model, last_row: date) -> Iterator[date]:
    """Yield the days up to today on which something can fall due, for a replay."""
    waits = (DAYS_FOR_LAST_ROWS, model.settings.label_maturity_days)
    days = {days_after(month, wait) for month in model.ended_months() for wait in waits}
    days |= {each.shift.noticed_on for each in model.history.shifts}
    first = days_after(model.settings.start, model.settings.label_maturity_days)
    if model.settings.columns.outcome_at:
        every = (first + timedelta(days=day) for day in range((last_row - first).days + 1))
        days |= {day for day in every if day.weekday() == 0}
    yield from sorted(day for day in days if day <= model.today)
