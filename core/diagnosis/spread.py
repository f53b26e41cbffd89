"""Sampling errors of weighted means, when a group's cases are alike."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..estimators.arrays import Codes, Floats
from ..estimators.cases import effective_number
from ..inference.estimate import TAIL
from ..records import Interval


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

    def margin(self, tail: float = TAIL) -> float:
        return float(-special.stdtrit(self.freedom, tail) * np.sqrt(self.variance))

    def around(self, estimate: float) -> Interval:
        margin = self.margin()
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
