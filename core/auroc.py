"""The Mann-Whitney AUROC, prepared once and then evaluated under any group weights."""

import numpy as np
from scipy import sparse

from .arrays import Codes, Flags, Floats, Weights

# float32 halves the time, and holds sums of halves exactly up to 2**23. Weights stay under 32.
_MOST_ROWS_IN_FLOAT32 = 2**23 // 32


class WeightedAuroc:
    """A statistic for `Bootstrap`: the AUROC of some cases, or NaN when one outcome has no weight.

    Only the weight of non-events between neighbouring event scores matters, so a batch of
    resamples costs one product of a sparse (gap by group) matrix with the weights.
    """

    def __init__(self, score: Floats, event: Flags, group: Codes, groups: int) -> None:
        levels, level = np.unique(score[event], return_inverse=True)
        self._events = _tally(level, group[event], np.ones(len(level)), (len(levels), groups))

        others, owner = score[~event], group[~event]
        gap = np.searchsorted(levels, others)
        tied = np.flatnonzero(np.append(levels, np.inf)[gap] == others)
        # A tied non-event lies half below its event score and half above: the mid-rank.
        share = np.ones(len(gap) + len(tied))
        share[tied] = share[len(gap) :] = 0.5
        self._non_events = _tally(
            np.r_[gap, gap[tied] + 1], np.r_[owner, owner[tied]], share, (len(levels) + 1, groups)
        )

    def __call__(self, weights: Weights) -> Floats:
        events = self._events @ weights
        below = np.cumsum(self._non_events @ weights, axis=0, dtype=np.float64)
        pairs = events.sum(axis=0, dtype=np.float64) * below[-1]
        ordered = np.einsum("ij,ij->j", events, below[:-1], dtype=np.float64)
        auroc: Floats = ordered / np.where(pairs > 0, pairs, np.nan)
        return auroc


def _tally(row: Codes, group: Codes, share: Floats, shape: tuple[int, int]) -> sparse.sparray:
    exact = np.bincount(row, minlength=1).max() <= _MOST_ROWS_IN_FLOAT32
    cells = (row.astype(np.int32), group.astype(np.int32, copy=False))
    # A product reads the compressed axis in order, and the shorter one at random, from the cache.
    layout = sparse.csr_array if shape[0] > shape[1] else sparse.csc_array
    return layout((share.astype(np.float32 if exact else np.float64), cells), shape=shape)


def mid_ranks(ascending: Floats) -> Floats:
    """Ranks from 1 of sorted values, with ties sharing their mean rank."""
    starts = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])
    sizes = np.diff(np.r_[starts, len(ascending)])
    return np.repeat(starts + (sizes + 1) / 2, sizes)


def auroc_from_ranks(event_ranks: Floats, cases: int) -> float:
    events = len(event_ranks)
    return float(event_ranks.sum() - events * (events + 1) / 2) / (events * (cases - events))
