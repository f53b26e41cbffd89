"""A figure with its uncertainty, and what a check may ask of either way of measuring that."""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from ..estimators.arrays import Codes, Flags, Floats, share_of
from ..estimators.cases import Cases
from ..records import Interval

TAIL = 0.025
"""The probability that is left outside each end of an interval."""

Operation = Callable[[Any, Any], Any]


class Estimate(ABC):
    """A measured figure. Arithmetic between two estimates of one sample is paired by group."""

    value: float
    """The figure on the sample itself, or NaN if it is undefined there."""

    @property
    @abstractmethod
    def error(self) -> float:
        """The standard error, or NaN if it cannot be measured."""

    @property
    def degrees(self) -> float:
        """The degrees of freedom of `error`, where the method gives any."""
        return math.inf

    @abstractmethod
    def interval(self) -> Interval | None:
        """Return the value and its 95% interval, or None if the value is undefined."""

    def measured(self) -> Interval:
        """Return the interval of a figure that the caller knows to be defined."""
        interval = self.interval()
        assert interval is not None, "callers ensure that the figure is defined on the sample"
        return interval

    @abstractmethod
    def _combine(self, other: Self | float, how: Operation, slopes: tuple[float, float]) -> Self:
        """Apply an operation whose derivatives in `self` and `other` are `slopes`."""

    def as_multiple(self) -> Self:
        """Say that the figure is a ratio of positive figures, so its interval stays positive."""
        return self

    def at_least(self, floor: float) -> Self:
        """Raise the figure to `floor` if it lies under it."""
        return self._combine(floor, np.maximum, (float(self.value > floor), 0))

    def __add__(self, other: Self | float) -> Self:
        return self._combine(other, np.add, (1, 1))

    def __sub__(self, other: Self | float) -> Self:
        return self._combine(other, np.subtract, (1, -1))

    def __mul__(self, factor: float) -> Self:
        return self._combine(factor, np.multiply, (factor, 0))

    def __truediv__(self, whole: Self) -> Self:
        slope = float(share_of(1.0, whole.value))
        return self._combine(whole, share_of, (slope, -self.value * slope**2))


class Ranked(NamedTuple):
    """The figures of a ranking. There is one capture for each top share that was asked for."""

    average_precision: Estimate
    prevalence: Estimate
    event_capture: Sequence[Estimate]
    amount_capture: Sequence[Estimate]
    """Empty if no lost amount is known."""

    @classmethod
    def of(cls, figures: Sequence[Estimate], shares: int) -> "Ranked":
        return cls(figures[0], figures[1], figures[2 : 2 + shares], figures[2 + shares :])


class Reduced(NamedTuple):
    """The cases on which models are fitted and signals planted, and their own estimator."""

    rows: Codes | slice
    """Their positions in the sample."""
    cases: Cases
    estimator: "Estimator"


class Estimator(Protocol):
    """The replaceable part that makes intervals. All of its estimates are paired by group."""

    def aurocs(self, *parts: Cases) -> Sequence[Estimate]:
        """Estimate the AUROC of each set of cases."""

    def planted_aurocs(self, *parts: Cases) -> Sequence[Estimate]:
        """Do the same for planted scores, whose noise is known to be independent by row."""

    def stratified_aurocs(self, cases: Cases, stratum: Codes, shown: Codes) -> Sequence[Estimate]:
        """Estimate the event-weighted mean AUROC inside strata, then that of each of `shown`."""

    def ranking(
        self, cases: Cases, shares: tuple[float, ...] = (), lost: Floats | None = None
    ) -> Ranked:
        """Estimate average precision, prevalence and the capture in some top shares."""

    def means(
        self,
        values: Iterable[Floats | Flags],
        group: Codes,
        weight: Floats | None = None,
        *,
        are_shares: bool = False,
    ) -> Sequence[Estimate]:
        """Estimate the weighted mean of each of some values, which are given by case."""

    def deviations(self, estimates: Sequence[Any], random: np.random.Generator) -> Floats:
        """Draw how far chance moves some estimates together. Each draw is a column."""

    def reduce(self, cases: Cases, fewest_non_events: int) -> Reduced:
        """Choose the cases that stand for the whole sample where each case is costly."""


def stream(seed: int, purpose: str, index: int = 0) -> np.random.Generator:
    """Return the generator that a seed gives for one purpose, whatever else was drawn."""
    key = (zlib.crc32(purpose.encode()), index)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
