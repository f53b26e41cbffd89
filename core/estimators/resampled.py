"""The AUROC and plain totals, prepared once and then evaluated on every bootstrap resample."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .arrays import Codes, Flags, Floats, Weights, share_of
from .cases import Cases
from .placements import steps_of
from .tally import tally


class ResampledAuroc:
    """The AUROC of some cases under any weights of their groups, or NaN if an outcome has none.

    Only the weight of non-events between neighbouring event scores matters, so a batch of
    resamples costs one product of a sparse (gap by group) matrix with the weights.
    """

    def __init__(self, cases: Cases, groups: int) -> None:
        step, steps = steps_of(cases)
        events, others = cases.take(cases.event), cases.take(~cases.event)
        levels = steps // 2
        self._events = tally(step[cases.event] >> 1, events.group, (levels, groups), events.weight)

        step = step[~cases.event]
        gap, tied = step >> 1, np.flatnonzero(step & 1)
        # A tied non-event lies half below its event score and half above.
        share = np.ones(len(gap), np.float32) if others.weight is None else others.weight
        share[tied] /= 2
        self._non_events = tally(
            np.r_[gap, gap[tied] + 1],
            np.r_[others.group, others.group[tied]],
            (levels + 1, groups),
            np.r_[share, share[tied]],
        )

    def __call__(self, weights: Weights) -> Floats:
        events = self._events @ weights
        below = (self._non_events @ weights).astype(np.float64)
        np.cumsum(below, axis=0, out=below)
        pairs = events.sum(axis=0, dtype=np.float64) * below[-1]
        return share_of(np.einsum("ij,ij->j", events, below[:-1], dtype=np.float64), pairs)


class ResampledTotals:
    """The total of each of some values, which are given by case, under any group weights."""

    def __init__(self, group: Codes, groups: int, values: Iterable[Floats | Flags]) -> None:
        sums = (np.bincount(group, value, groups) for value in values)
        row: np.dtype[Any] = np.dtype((np.float64, (groups,)))
        self._totals: Floats = np.fromiter(sums, row)

    def __call__(self, weights: Weights) -> Floats:
        # einsum widens the weights piece by piece, where @ would first copy them all.
        totals: Floats = np.einsum("vg,gr->vr", self._totals, weights)
        return totals
