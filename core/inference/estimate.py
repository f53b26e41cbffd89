"""A figure together with its uncertainty, whichever way that was measured."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ..estimators.arrays import share_of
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
