"""Intervals for weighted shares, which hold even when a share is 0 or 1."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import effective_number
from ..inference.estimate import TAIL
from ..records import Interval
from .records import Change
from .spread import sums_by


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
    def of(cls, hit: Flags, weight: Floats, group: Codes) -> "Share | None":
        if not (total := weight.sum()):
            return None
        by_group = sums_by(group, weight)
        hits = sums_by(group[hit], weight[hit], len(by_group))
        value, rows = min(float(hits.sum() / total), 1.0), effective_number(weight)
        groups = effective_number(by_group)
        if not hit.any() or hit.all():
            return cls(float(hit.all()), rows, groups, None)
        variance = ((hits - value * by_group) ** 2).sum() / total**2
        return cls(value, rows, groups, max(variance * rows / (value * (1 - value)), 1))

    def interval(self, tail: float = TAIL) -> Interval:
        """Return Wilson's interval on the effective number of cases."""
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
