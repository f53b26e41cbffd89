"""The Mann-Whitney AUROC, prepared once and then evaluated under any group weights."""

import numpy as np

from .arrays import Codes, Flags, Floats, Weights
from .tally import tally

_CELLS_PER_LEVEL = 16


class WeightedAuroc:
    """A statistic for `Bootstrap`: the AUROC of some cases, or NaN when one outcome has no weight.

    Only the weight of non-events between neighbouring event scores matters, so a batch of
    resamples costs one product of a sparse (gap by group) matrix with the weights.
    """

    def __init__(self, score: Floats, event: Flags, group: Codes, groups: int) -> None:
        levels, level = np.unique(score[event], return_inverse=True)
        self._events = tally(level, group[event], (len(levels), groups))

        others, owner = score[~event], group[~event]
        gap, tied = _place(others, levels)
        # A tied non-event lies half below its event score and half above: the mid-rank.
        share = np.ones(len(gap) + len(tied), np.float32)
        share[tied] = share[len(gap) :] = 0.5
        self._non_events = tally(
            np.r_[gap, gap[tied] + 1], np.r_[owner, owner[tied]], (len(levels) + 1, groups), share
        )

    def __call__(self, weights: Weights) -> Floats:
        events = self._events @ weights
        below = (self._non_events @ weights).astype(np.float64)
        np.cumsum(below, axis=0, out=below)
        pairs = events.sum(axis=0, dtype=np.float64) * below[-1]
        ordered = np.einsum("ij,ij->j", events, below[:-1], dtype=np.float64)
        auroc: Floats = ordered / np.where(pairs > 0, pairs, np.nan)
        return auroc


def _place(scores: Floats, levels: Floats) -> tuple[Codes, Codes]:
    """How many of the ascending `levels` lie under each score, and which scores equal one.

    An even grid is laid over the levels. A score in a cell with no level needs no binary search.
    """
    last = _CELLS_PER_LEVEL * len(levels)
    low, high = levels[[0, -1]] if len(levels) else (0, 0)

    def cell_of(values: Floats) -> Codes:
        # Any rising function would do, so an overflow or a grid of no width only costs speed.
        with np.errstate(all="ignore"):
            position = (values - low) * (last / np.float64(high - low))
        return np.fmin(np.fmax(position, 0, out=position), last, out=position).astype(np.intp)

    held = np.bincount(cell_of(levels), minlength=last + 1)
    cell = cell_of(scores)
    gap = np.where(held, -1, np.cumsum(held)).astype(np.int32)[cell]
    near = np.flatnonzero(gap < 0)
    gap[near] = np.searchsorted(levels, scores[near])
    return gap, near[np.append(levels, np.inf)[gap[near]] == scores[near]]


def mid_ranks(ascending: Floats) -> Floats:
    """Ranks from 1 of sorted values, with ties sharing their mean rank."""
    starts = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])
    sizes = np.diff(np.r_[starts, len(ascending)])
    return np.repeat(starts + (sizes + 1) / 2, sizes)


def auroc_from_ranks(event_ranks: Floats, cases: int) -> float:
    events = len(event_ranks)
    return float(event_ranks.sum() - events * (events + 1) / 2) / (events * (cases - events))
