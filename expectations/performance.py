"""Expectations on the score itself: how well it separates, and whether that has fallen."""

from abc import ABC
from typing import Any

from ..core.records import Finding, Interval
from ..core.results import Temporal
from ..errors import InputError
from ..text import write
from .base import STANDARD, Metrics, Parameter, ResampledExpectation, is_parameter
from .metrics import AUROC, PERIODS, SAMPLE


class IntervalExpectation(ResampledExpectation, ABC):
    """A rule that is judged by an interval. `interval_rule` chooses the method that makes it."""

    interval_rule: str | Parameter = "influence"
    success_keys = (*ResampledExpectation.success_keys, "interval_rule")


class ExpectMinimumAuroc(IntervalExpectation):
    """Expect the whole 95% interval of the AUROC to lie above `min_auroc`.

    The observed value is the AUROC. The default of 0.5 asks only for a score that is better than
    chance. A sample that check 1 refuses fails without being measured.

    Examples
    --------
    >>> ExpectMinimumAuroc(score="score", outcome="fraud", group="card", min_auroc=0.8).min_auroc
    0.8
    """

    min_auroc: float | Parameter = 0.5

    metric_dependencies = (SAMPLE, AUROC)
    success_keys = (*IntervalExpectation.success_keys, "min_auroc")

    def __init__(self, **arguments: Any) -> None:
        limit = arguments.get("min_auroc", 0.5)
        if not is_parameter(limit) and not (isinstance(limit, int | float) and 0.5 <= limit < 1):
            raise InputError(f"min_auroc: {limit!r} is not a number from 0.5 to under 1.")
        super().__init__(**arguments)

    def _observe(self, metrics: Metrics) -> float:
        auroc: Interval = metrics[AUROC]
        return auroc.estimate

    def _object(self, metrics: Metrics) -> str | None:
        auroc, limit = metrics[AUROC], self.min_auroc
        if auroc.is_above(limit):
            return None
        estimate, low, high = (
            write(x, "f3", "en") for x in (auroc.estimate, auroc.low, auroc.high)
        )
        judgement = "lies under" if auroc.is_below(limit) else "does not rule out"
        hint = " The score may be inverted: see higher_is_riskier." if auroc.is_below(0.5) else ""
        return f"The AUROC is {estimate}. Its interval, {low} to {high}, {judgement} {limit}.{hint}"

    def _sentence(self) -> str:
        return f"The 95% interval of the AUROC of $score must lie above {self._shown('min_auroc')}."


class ExpectNoTemporalDegradation(IntervalExpectation):
    """Expect check 8 not to find that the AUROC fell between the earlier and the later cases.

    The observed value is the drop. The expectation fails if the drop is over the tolerance and its
    interval excludes zero, or if no drop can be measured. A larger drop whose interval includes
    zero does not fail, and Data Docs show it as undecided. The tolerance is `max_drop`, and shrinks
    from an AUROC over 0.85.

    Examples
    --------
    >>> ExpectNoTemporalDegradation(score="score", outcome="fraud", date="day").max_drop
    0.05
    """

    date: str
    max_drop: float | Parameter = STANDARD.max_drop

    metric_dependencies = (SAMPLE, PERIODS)
    success_keys = (*IntervalExpectation.success_keys, "max_drop")

    def _obstacle(self, metrics: Metrics) -> str | None:
        if obstacle := super()._obstacle(metrics):
            return obstacle
        return None if _periods(metrics).drop else _periods(metrics).findings[0].text()

    def _observe(self, metrics: Metrics) -> float | None:
        drop = _periods(metrics).drop
        return drop.estimate if drop else None

    def _object(self, metrics: Metrics) -> Finding | None:
        return _periods(metrics).findings[0] if _periods(metrics).fired else None

    def _doubt(self, metrics: Metrics) -> str | None:
        periods = _periods(metrics)
        return periods.findings[0].text() if periods.status == "inconclusive" else None

    def _sentence(self) -> str:
        return (
            "From the earlier cases to the later ones by $date, the AUROC of $score must not fall "
            f"by more than {self._shown('max_drop')} (less, from an AUROC over 0.85) with an "
            "interval that excludes zero."
        )


def _periods(metrics: Metrics) -> Temporal:
    periods: Temporal = metrics[PERIODS]
    return periods
