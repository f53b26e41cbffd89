"""The AUROC and plain totals, prepared once and then evaluated on every bootstrap resample."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from .arrays import Codes, Flags, Floats, Weights, share_of
from .cases import Cases
from .placements import steps_of

# float32 halves the time, and holds sums of halves exactly up to 2**23. Weights stay under 32.
_MOST_ROWS_IN_FLOAT32 = 2**23 // 32


def tally(
    step: Codes, group: Codes, shape: tuple[int, int], share: Weights | None = None
) -> sparse.sparray:
    """Build the matrix that, times the groups' weights, gives the weight of each step's cases.

    A case counts for its `share`, which must be float64 unless it holds only ones and halves.
    """
    exact = np.bincount(step, minlength=1).max() <= _MOST_ROWS_IN_FLOAT32
    kind = np.float32 if exact and (share is None or share.dtype == np.float32) else np.float64
    values = np.ones(len(step), kind) if share is None else share.astype(kind, copy=False)
    cells = (step.astype(np.int32, copy=False), group.astype(np.int32, copy=False))
    matrix = sparse.coo_array((values, cells), shape=shape)
    matrix.has_canonical_format = True  # Skips merging repeated cells, which a product adds anyway.
    # A product reads the compressed axis in order, and the shorter one at random, from the cache.
    return matrix.tocsr() if shape[0] > shape[1] else matrix.tocsc()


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
