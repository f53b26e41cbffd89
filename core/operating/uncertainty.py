"""Sampling errors and intervals, when a group's cases are alike, and so are a week's."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import effective_number
from ..inference.estimate import TAIL
from ..records import Interval, Record


@dataclass(frozen=True)
class Error:
    """An estimate's variance, and the degrees of freedom that it rests on."""

    variance: float
    freedom: float

    @classmethod
    def of(cls, influence: Floats, group: Codes, weight: Floats) -> "Error":
        """Sum each case's influence by group. The weights give the effective number of groups."""
        freedom = max(effective_number(sums_by(group, weight)) - 1, 1)
        return cls(float((sums_by(group, influence) ** 2).sum()) * (1 + 1 / freedom), freedom)

    def __add__(self, other: "Error") -> "Error":
        """Add an independent error, with Welch's degrees of freedom."""
        total = self.variance + other.variance
        parts = sum(each.variance**2 / each.freedom for each in (self, other))
        return Error(total, total**2 / parts if parts else min(self.freedom, other.freedom))

    def with_rings(self, influence: Floats, spell: Codes) -> "Error":
        """Add what varies between spells of days, as a ring's frauds do, beyond this error."""
        sums = sums_by(spell, influence)
        excess = len(sums) * sums.var(ddof=1) - self.variance if len(sums) > 1 else 0
        return self + Error(float(excess), len(sums) - 1) if excess > 0 else self

    def margin(self, tail: float = TAIL) -> float:
        return float(-special.stdtrit(self.freedom, tail) * np.sqrt(self.variance))

    def around(self, estimate: float, tail: float = TAIL) -> Interval:
        margin = self.margin(tail)
        return Interval(estimate=estimate, low=estimate - margin, high=estimate + margin)


def sums_by(code: Codes, values: Floats, size: int = 0) -> Floats:
    return np.bincount(code, values, size).astype(np.float64, copy=False)


def mean_error(values: Floats, weight: Floats, group: Codes) -> Error:
    share = weight / weight.sum()
    return Error.of(share * (values - share @ values), group, weight)


def means_by(code: Codes, values: Floats, weight: Floats, size: int) -> Floats:
    """Return each code's weighted mean, or NaN where it has no weight."""
    total = np.bincount(code, weight, size)
    means: Floats = np.bincount(code, weight * values, size) / np.where(total > 0, total, np.nan)
    return means


class Change(Record):
    """A share in two periods. `change` is the later one less the earlier one."""

    earlier: Interval
    later: Interval
    change: Interval


@dataclass(frozen=True)
class Share:
    """A weighted share, and how many independent cases its evidence is worth."""

    value: float
    rows: float
    """The effective number of rows."""
    groups: float
    inflation: float | None
    """How many rows are worth one independent case. A share of 0 or 1 cannot show it."""

    @classmethod
    def of(
        cls, hit: Flags, weight: Floats, group: Codes, spell: Codes | None = None
    ) -> "Share | None":
        if not (total := weight.sum()):
            return None
        value, rows = min(float(weight @ hit / total), 1.0), effective_number(weight)
        groups = effective_number(sums_by(group, weight))
        if not value or not weight @ ~hit:
            return cls(float(value > 0), rows, groups, None)
        influence = weight * (hit - value) / total
        error = Error(float((sums_by(group, influence) ** 2).sum()), max(groups - 1, 1))
        if spell is not None:
            error = error.with_rings(influence, spell)
        inflation = max(error.variance * rows / (value * (1 - value) or 1), 1)
        return cls(value, rows, min(groups, error.freedom + 1), inflation)

    def interval(self, tail: float = TAIL) -> Interval:
        """Return Wilson's interval on the effective number of cases, which holds at 0 and 1."""
        cases = self.rows / self.inflation if self.inflation else self.groups
        pull = special.stdtrit(max(self.groups - 1, 1), tail) ** 2 / cases
        middle = (self.value + pull / 2) / (1 + pull)
        half = math.sqrt(pull * self.value * (1 - self.value) + pull**2 / 4) / (1 + pull)
        low, high = np.clip([middle - half, middle + half], 0, 1)
        return Interval(estimate=self.value, low=min(low, self.value), high=max(high, self.value))


def change(earlier: Share, later: Share, tail: float = TAIL) -> Change:
    """Compare two independent shares by Newcombe's rule."""
    if earlier.inflation:  # A month with few hits understates how much they cluster.
        later = replace(later, inflation=max(later.inflation or 1, earlier.inflation))
    before, after = earlier.interval(tail), later.interval(tail)
    (down_before, up_before), (down_after, up_after) = map(_arms, (before, after))
    moved = after.estimate - before.estimate
    low, high = moved - math.hypot(down_after, up_before), moved + math.hypot(up_after, down_before)
    return Change(earlier=before, later=after, change=Interval(estimate=moved, low=low, high=high))


def _arms(share: Interval) -> tuple[float, float]:
    assert share.low is not None
    assert share.high is not None
    return share.estimate - share.low, share.high - share.estimate
