"""Method 1's intervals, from a bootstrap over groups. A resample is a vector of group weights."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..estimators.arrays import Codes, Flags, Floats, Weights
from ..estimators.cases import Cases, effective_number
from ..estimators.ranking import ResampledRanking
from ..estimators.resampled import ResampledAuroc, ResampledTotals
from ..estimators.stratified import ResampledStrata
from ..records import Interval
from .estimate import TAIL, Estimate, Operation, Ranked, Reduced, stream

Statistic = Callable[[Weights], Floats]
"""From weights to figures, with the resamples on the last axis and NaN where undefined."""

_LARGE_SAMPLE = 100_000
_BATCH_CELLS = 2**21
_MANY_GROUPS = 2**20
_BLOCK = 2**16
_KEPT_BYTES = 3 * 2**29


@dataclass(frozen=True, eq=False)
class Resampled(Estimate):
    """A figure and its value on each resample."""

    value: float
    resampled: Floats
    """NaN where the figure is undefined."""
    tail: float = TAIL

    @property
    def error(self) -> float:
        defined = self.resampled[np.isfinite(self.resampled)]
        return float(defined.std(ddof=1)) if len(defined) > 1 else math.nan

    def interval(self) -> Interval | None:
        if not math.isfinite(self.value):
            return None
        defined = self.resampled[np.isfinite(self.resampled)]
        ends = [100 * self.tail, 100 - 100 * self.tail]
        low, high = np.percentile(defined, ends) if len(defined) else (None, None)
        dropped = len(self.resampled) - len(defined)
        return Interval(estimate=self.value, low=low, high=high, dropped=dropped)

    def _combine(self, other: Self | float, how: Operation, slopes: tuple[float, float]) -> Self:
        value, each = (
            (other.value, other.resampled) if isinstance(other, Resampled) else (other, other)
        )
        return type(self)(float(how(self.value, value)), how(self.resampled, each), self.tail)


class Bootstrap:
    """An `Estimator` whose figures all meet the same resamples of a sample's groups.

    The batch size is part of the random stream, so stored results depend on these constants.
    """

    def __init__(self, cases: Cases, seed: int, *, expanded: bool = False) -> None:
        self.groups = groups = int(cases.group.max(initial=-1)) + 1
        self.resamples = 250 if len(cases) > _LARGE_SAMPLE else 1000
        self._seed = seed
        self._tail = expanded_tail(cases) if expanded else TAIL
        events = int(np.count_nonzero(cases.event))
        fewest = 16 if groups > _MANY_GROUPS else 32  # Wider is faster, until memory matters.
        self._batch = int(np.clip(_BATCH_CELLS // max(groups, events, 1), fewest, 125))
        self._kept: dict[int, NDArray[np.uint8]] = {}

    def aurocs(self, *parts: Cases) -> list[Resampled]:
        return self.replicate(*(ResampledAuroc(cases, self.groups) for cases in parts))

    planted_aurocs = aurocs

    def stratified_aurocs(self, cases: Cases, stratum: Codes, shown: Codes) -> list[Resampled]:
        return self.replicate(ResampledStrata(cases, self.groups, stratum, shown))

    def ranking(
        self, cases: Cases, shares: tuple[float, ...] = (), lost: Floats | None = None
    ) -> Ranked:
        figures = self.replicate(ResampledRanking(cases, self.groups, shares, lost))
        return Ranked.of(figures[: 2 + len(shares)] if lost is None else figures, len(shares))

    def means(
        self,
        values: Iterable[Floats | Flags],
        group: Codes,
        weight: Floats | None = None,
        *,
        are_shares: bool = False,
    ) -> list[Resampled]:
        held = np.ones(len(group)) if weight is None else weight
        columns = chain([held], (held * value for value in values))
        whole, *parts = self.replicate(ResampledTotals(group, self.groups, columns))
        return [part / whole for part in parts]

    def deviations(self, estimates: Sequence[Resampled], random: np.random.Generator) -> Floats:
        return np.array([estimate.resampled - estimate.value for estimate in estimates])

    def reduce(self, cases: Cases, fewest_non_events: int) -> Reduced:
        return Reduced(slice(None), cases, self)

    def batches(self) -> Iterator[Weights]:
        for first in range(0, self.resamples, self._batch):
            drawn = self._kept[first] if first in self._kept else self._draw(first)
            if (first + self._batch) * self.groups <= _KEPT_BYTES:
                self._kept[first] = drawn
            yield drawn.astype(np.float32)

    def _draw(self, first: int) -> NDArray[np.uint8]:
        """The picks are first shared among blocks of groups, each of which fits in the cache."""
        random = stream(self._seed, "bootstrap", first)
        drawn = np.empty((self.groups, min(self._batch, self.resamples - first)), np.uint8)
        blocks = np.split(drawn, range(_BLOCK, self.groups, _BLOCK))
        shares = [len(block) / self.groups for block in blocks]
        picks = random.multinomial(self.groups, shares, size=drawn.shape[1])
        for block, totals in zip(blocks, picks.T, strict=True):
            size, by_resample = len(block), np.empty(block.T.shape, np.uint8)
            for resample, total in zip(by_resample, totals, strict=True):
                resample[:] = np.bincount(_picks(random, size, total), minlength=size)
            block[:] = by_resample.T
        return drawn

    def replicate(self, *statistics: Statistic) -> list[Resampled]:
        """Evaluate every figure of some statistics in one pass over the resamples."""
        whole = np.ones((self.groups, 1), np.float32)
        parts = [[statistic(whole)] for statistic in statistics]
        for weights in self.batches():
            for part, statistic in zip(parts, statistics, strict=True):
                part.append(statistic(weights))
            del weights  # Or two batches would be in memory while the next one is made.
        rows = (row for part in parts for row in np.atleast_2d(np.concatenate(part, axis=-1)))
        return [Resampled(float(row[0]), row[1:], self._tail) for row in rows]


def _picks(random: np.random.Generator, size: int, total: int) -> NDArray[np.integer]:
    if size < _BLOCK:
        return random.integers(size, size=total)
    # Any 16 random bits name a group of a full block, so one 64-bit draw makes four picks.
    bits = random.integers(2**64, size=total // 4 + 1, dtype=np.uint64)
    return bits.astype("<u8", copy=False).view("<u2")[:total]


def expanded_tail(cases: Cases) -> float:
    """Return the tail that widens a percentile interval as Student's t widens a normal one.

    The sample size is the number of groups that hold events, discounted for unequal bursts.
    """
    events = cases.take(cases.event)
    size = max(effective_number(np.bincount(events.group, events.weights)), 2)
    return float(special.ndtr(np.sqrt(size / (size - 1)) * special.stdtrit(size - 1, TAIL)))
