"""The weekly look at the young labels, and the daily watch of the scores. They archive no rows."""

from datetime import date, timedelta

import pandas as pd

from ..core.columns import with_decisions
from ..core.masking import masked
from ..core.monitoring import watch, young_labels
from ..core.monitoring.calendar import days_of, month_of
from ..core.monitoring.facts import Facts
from ..core.monitoring.history import DailyShift, WeeklyLook
from ..core.operating.cutoffs import cutoff_of_rows
from ..core.records import Finding
from .loading import facts_of
from .model import Model

_DAYS_UNTIL_OLD = 10


def why_no_look(model: Model) -> Finding | None:
    """Say why the model has no early warning, if it has none."""
    if model.setup(month_of(model.today)).columns.outcome_at is None:
        return Finding.of("early_needs_outcome_at", days=model.settings.label_maturity_days)
    return None if young_months(model) else Finding.of("early_nothing_young")


def young_months(model: Model) -> list[str]:
    oldest = month_of(model.today - timedelta(days=young_labels.SPANS[-1] + 7))
    months = model.months_through(month_of(model.today - timedelta(days=1)))
    mature = model.last_mature()
    return [month for month in months if month >= oldest and month > mature]


def look_at_young_labels(model: Model, *, quiet: bool = False) -> WeeklyLook:
    """Compare the labels known by today with the baseline, and put that on record."""
    model.record_cutoffs()
    timeline, month, mature = model.timeline, month_of(model.today), model.last_mature()
    judged = max((each for each in timeline.final if each <= mature), default="")
    course, end = timeline.courses.get(judged), model.settings.end
    young = [_young(model, each) for each in young_months(model) if course or not model.is_replay]
    ended = end is not None and end < month
    look = young_labels.look(young, course, model.today, model.rules(month), ended=ended)
    figures = {} if model.is_replay else {each.month: each.figures for each in young}
    seen = WeeklyLook(look=look, judged_through=judged, figures=figures, quiet=quiet)
    return model.append(seen, model.history.looks)


def _young(model: Model, month: str) -> Facts:
    """A look ignores the labels that came after its day, so a replay reads a whole month once."""
    (first, end), columns = days_of(month), model.setup(month_of(model.today)).columns
    end = min(end, model.today)

    def read() -> Facts:
        frame = model.source.read(columns, first, end, labels="young").frame
        return facts_of(model, month, with_decisions(frame, columns), columns)

    return model.memo.get(("young", month), (), end, read)


def watch_days(model: Model, *, quiet: bool = False) -> list[DailyShift]:
    """Summarize the days not yet watched, and put on record each shift that they show."""
    model.record_cutoffs()
    settings, ledger = model.settings, model.ledger
    columns = model.setup(month_of(model.today)).columns

    def read(first: date, end: date) -> pd.DataFrame:
        frame = model.source.read(columns, first, end, labels="none", inputs=settings.inputs).frame
        return masked(frame, columns, ledger.rows.mask_key)

    days, shifts = watch.run_watch(
        read,
        ledger.days,
        [each.shift for each in model.history.shifts],
        columns=columns,
        inputs=settings.inputs,
        time_zone=settings.time_zone,
        cutoff_of=lambda frame: cutoff_of_rows(model.assumptions, frame, columns),
        start=days_of(settings.start)[0],
        end=_end(model),
        today=model.today,
    )
    # A first watch goes through the whole history, and what is long over there is no news.
    recent = model.today - timedelta(days=_DAYS_UNTIL_OLD)
    over = {each.key for each in shifts if each.until and each.noticed_on < recent}
    over -= {each.shift.key for each in model.history.shifts}
    recorded = [
        model.append(
            DailyShift(shift=each, quiet=quiet or (each.key in over and not model.is_replay)),
            model.history.shifts,
        )
        for each in shifts
    ]
    # The days come last, so that a watch that is killed does them again.
    for month, summary in sorted(days.items()):
        ledger.put_days(month, summary)
    ledger.touch()
    return recorded


def _end(model: Model) -> date | None:
    return days_of(model.settings.end)[1] if model.settings.end else None


def has_days_to_watch(model: Model) -> bool:
    """A model that has ended is watched until its last days have had time to arrive."""
    end = model.settings.end
    is_over = (
        end is not None and (model.today - days_of(end)[1]).days > young_labels.DAYS_BETWEEN_EXPORTS
    )
    return model.today > days_of(model.settings.start)[0] and not (
        is_over and end in model.ledger.days
    )


def watched_through(model: Model) -> list[Finding]:
    return watch.outlook(model.ledger.days, model.today, _end(model))


def outlook(model: Model) -> list[Finding]:
    """Say what the latest watch and look found, or why there is none. A blank reads as health."""
    said = watched_through(model)
    if model.protocol_fault:
        return said
    if reason := why_no_look(model):
        return [*said, reason]
    if not model.history.looks:
        return [*said, Finding.of("early_not_looked")]
    look = model.history.looks[-1].look
    said += [
        Finding.of("early_looked", day=str(look.day)),
        *look.findings[: 1 if look.warns else None],
    ]
    if (model.today - look.day).days > _DAYS_UNTIL_OLD:
        said.append(Finding.of("early_look_is_old", day=str(look.day)))
    return said
