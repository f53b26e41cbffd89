"""The one bootstrap behind every interval. A resample is a vector of group weights."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..estimators.arrays import Codes, Floats, Weights
from ..records import Interval
from .randomness import stream

Statistic = Callable[[Weights], Floats]
"""From weights to figures, with the resamples on the last axis and NaN where undefined."""

TAIL = 0.025
"""The share of resamples left outside each end of an interval."""

_LARGE_SAMPLE = 100_000
_BATCH_CELLS = 2**21
_MANY_GROUPS = 2**20
_BLOCK = 2**16
_KEPT_BYTES = 3 * 2**29


class Bootstrap:
    """Every statistic meets the same resamples, so any difference between two is paired."""

    def __init__(
        self, *, cases: int, events: int, groups: int, seed: int, tail: float = TAIL
    ) -> None:
        self.groups = groups
        self.resamples = 250 if cases > _LARGE_SAMPLE else 1000
        self._seed = seed
        self._percentiles = [100 * tail, 100 - 100 * tail]
        fewest = 16 if groups > _MANY_GROUPS else 32  # Wider is faster, until memory matters.
        self._batch = int(np.clip(_BATCH_CELLS // max(groups, events, 1), fewest, 125))
        self._kept: dict[int, NDArray[np.uint8]] = {}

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

    def replicate(self, *statistics: Statistic) -> list[Floats]:
        """Each statistic on the sample itself (position 0 of the last axis), then per resample."""
        whole = np.ones((self.groups, 1), np.float32)
        parts = [[statistic(whole)] for statistic in statistics]
        for weights in self.batches():
            for part, statistic in zip(parts, statistics, strict=True):
                part.append(statistic(weights))
            del weights  # Or two batches would be in memory while the next one is made.
        return [np.concatenate(part, axis=-1) for part in parts]

    def interval(self, replicates: Floats) -> Interval | None:
        """The percentile interval of one figure from `replicate`, or None if it is undefined."""
        estimate, resampled = replicates[0], replicates[1:]
        if not np.isfinite(estimate):
            return None
        defined = resampled[np.isfinite(resampled)]
        low, high = np.percentile(defined, self._percentiles) if len(defined) else (None, None)
        return Interval(
            estimate=estimate, low=low, high=high, dropped=len(resampled) - len(defined)
        )


def _picks(random: np.random.Generator, size: int, total: int) -> NDArray[np.integer]:
    if size < _BLOCK:
        return random.integers(size, size=total)
    # Any 16 random bits name a group of a full block, so one 64-bit draw makes four picks.
    bits = random.integers(2**64, size=total // 4 + 1, dtype=np.uint64)
    return bits.astype("<u8", copy=False).view("<u2")[:total]


def expanded_tail(group_of_events: Codes) -> float:
    """The smaller tail that widens a percentile interval as Student's t widens a normal one.

    The sample size is the number of groups that hold events, discounted for unequal bursts.
    """
    bursts = np.bincount(group_of_events).astype(np.float64)
    size = max(bursts.sum() ** 2 / max(bursts @ bursts, 1), 2)
    return float(special.ndtr(np.sqrt(size / (size - 1)) * special.stdtrit(size - 1, TAIL)))
