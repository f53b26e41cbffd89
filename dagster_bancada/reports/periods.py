"""The periods that pages speak of, each with its name and its one AUROC."""

from dataclasses import dataclass
from datetime import timedelta

from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.policy import MIN_EVENTS_TO_MEASURE
from dagster_bancada.core.protocol import gate_is_open
from dagster_bancada.core.records import Interval
from dagster_bancada.core.results import Period, Result, Weighted

from .wording import Words


@dataclass(frozen=True)
class NamedPeriod:
    label: str
    dates: str
    cases: int
    events: int
    auroc: Interval | None
    """None if the cases cannot support the figure."""
    weighted: Weighted | None = None
    """What the rows stand for. It is recorded for the period that the verdict is about."""


def quotable_auroc(result: Result) -> Interval | None:
    """Return the AUROC, unless the sample was refused: a page must not advertise that one."""
    return result.auroc if gate_is_open(result.checks) else None


def window_auroc(month: MonthResult) -> Interval | None:
    return None if month.month_refused else quotable_auroc(month.result)


def own_auroc(month: MonthResult) -> Interval | None:
    """Return the AUROC of the month alone.

    The reference gate measures it again, on other resamples. Pages never show that second interval.
    """
    if _is_its_own_window(month) or window_auroc(month) is None:
        return window_auroc(month)
    alone = month.alone
    enough = min(alone.events, alone.cases - alone.events) >= MIN_EVENTS_TO_MEASURE
    return alone.auroc if enough else None


def judged_period(result: Result, month: MonthResult | None, words: Words) -> NamedPeriod:
    """Return the cases that the verdict, the tests and the operating point are about."""
    if month is None:
        label = "period.sample"
    else:
        label = "period.month" if _is_its_own_window(month) else "period.window"
    dates = words.days(result.counts.first_day, result.counts.last_day)
    if month and not dates:
        dates = words.months(month.month, month.month)
    auroc, weighted = quotable_auroc(result), result.counts.weighted
    return NamedPeriod(words(label), dates, result.cases, result.events, auroc, weighted)


def leading_periods(result: Result, month: MonthResult | None, words: Words) -> list[NamedPeriod]:
    """Return the month, its window and its reference, or the single sample."""
    judged = judged_period(result, month, words)
    if month is None:
        return [judged]
    own = [] if _is_its_own_window(month) else [_month_alone(month, words)]
    return [*own, judged, *_reference(month, words)]


def against_reference(month: MonthResult | None, words: Words) -> list[NamedPeriod]:
    if month is None or not (month.reference and month.reference_gate):
        return []
    return [*_reference(month, words), _month_alone(month, words)]


def two_periods(result: Result, words: Words) -> list[NamedPeriod]:
    """Return the earlier and the later cases, which check 8 compares."""
    compared, counts = result.temporal, result.counts
    if compared is None or compared.cut is None:
        return []
    eve = compared.cut - timedelta(days=1)
    sides = {
        "period.earlier": (compared.earlier, counts.first_day, eve),
        "period.later": (compared.later, compared.cut, counts.last_day),
    }
    return [
        _named(words(code), words.days(first, last) if side.cases else "", side)
        for code, (side, first, last) in sides.items()
    ]


def _named(label: str, dates: str, period: Period) -> NamedPeriod:
    return NamedPeriod(label, dates, period.cases, period.events, period.auroc)


def _month_alone(month: MonthResult, words: Words) -> NamedPeriod:
    alone = month.alone.model_copy(update={"auroc": own_auroc(month)})
    return _named(words("period.month"), words.months(month.month, month.month), alone)


def _reference(month: MonthResult, words: Words) -> list[NamedPeriod]:
    frozen = month.reference
    if frozen is None:
        return []
    dates = words.months(frozen.first, frozen.last)
    return [
        NamedPeriod(words("period.reference"), dates, frozen.cases, frozen.events, frozen.auroc)
    ]


def _is_its_own_window(month: MonthResult) -> bool:
    return month.month_refused or len(month.window.rows) == 1
