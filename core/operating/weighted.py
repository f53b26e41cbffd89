"""Statistics for `Bootstrap`: average precision, capture and ratios under group weights."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..estimators.arrays import Codes, Flags, Floats, Weights
from ..estimators.tally import tally

_CACHED_CELLS = 2**15


def share_of(part: Floats, whole: Floats) -> Floats:
    """NaN where the whole is empty, which is how a statistic says "undefined"."""
    share: Floats = part / np.where(whole > 0, whole, np.nan)
    return share


class GroupTotals:
    """The weighted total of each of some values, which are given by case."""

    def __init__(self, group: Codes, groups: int, values: Iterable[Floats | Flags]) -> None:
        sums = (np.bincount(group, value, groups) for value in values)
        row: np.dtype[Any] = np.dtype((np.float64, (groups,)))
        self._totals: Floats = np.fromiter(sums, row)

    def __call__(self, weights: Weights) -> Floats:
        # einsum widens the weights piece by piece, where @ would first copy them all.
        totals: Floats = np.einsum("vg,gr->vr", self._totals, weights)
        return totals


class Ranked(NamedTuple):
    """The rows of a replicated `WeightedRanking`, by name."""

    average_precision: Floats
    prevalence: Floats
    event_capture: Floats
    """(shares, resamples)"""
    amount_capture: Floats

    @classmethod
    def of(cls, stacked: Floats) -> "Ranked":
        events, amounts = np.split(stacked[2:], 2)
        return cls(stacked[0], stacked[1], events, amounts)


class WeightedRanking:
    """Average precision, prevalence and capture in the top `shares`; `Ranked` names the rows.

    Each depends only on the weight at every event score and between neighbouring ones, so a
    batch of resamples costs one product of a sparse (step by group) matrix with the weights.
    """

    def __init__(
        self,
        score: Floats,
        event: Flags,
        group: Codes,
        groups: int,
        shares: tuple[float, ...] = (),
        lost: Floats | None = None,
    ) -> None:
        self._shares = np.array(shares)
        levels, level = np.unique(-score[event], return_inverse=True)
        # From the top: step 2i lies above the i-th event score, and step 2i + 1 on it.
        above = np.searchsorted(levels, -score).astype(np.int32)
        step = 2 * above + (np.append(levels, np.inf)[above] == -score)
        self._cases = tally(step, group, (2 * len(levels) + 1, groups))

        self._victims, victim = np.unique(group[event], return_inverse=True)
        self._found = [
            sparse.coo_array((value, (level, victim)), shape=(len(levels), len(self._victims)))
            for value in (np.ones(len(level)), *(() if lost is None else (lost[event],)))
        ]

    def __call__(self, weights: Weights) -> Floats:
        steps = self._cases @ weights
        victims = weights[self._victims]
        found = [matrix @ victims for matrix in self._found]
        # A few resamples at a time keep the running sums in the processor's cache.
        width = max(_CACHED_CELLS // len(steps), 1)
        chunks = [slice(first, first + width) for first in range(0, weights.shape[1], width)]
        figures = [
            self._figures(steps[:, chunk].T, [value[:, chunk].T.copy() for value in found])
            for chunk in chunks
        ]
        return np.concatenate(figures).T

    def _figures(self, steps: Weights, found: list[Floats]) -> Floats:
        """Here each row is a resample."""
        figures = np.full((len(steps), 2 + 2 * len(self._shares)), np.nan)
        if not found[0].size:
            return figures
        flagged = np.cumsum(steps, axis=1, dtype=np.float64, out=np.empty(steps.shape))
        running = [np.cumsum(value, axis=1) for value in found]
        events, cases = running[0][:, -1], flagged[:, -1]
        precision = running[0] / np.maximum(flagged[:, 1::2], 1)
        figures[:, 0] = share_of(np.einsum("rl,rl->r", found[0], precision), events)
        figures[:, 1] = share_of(events, cases)
        if len(self._shares):
            for captured, total in zip(np.hsplit(figures[:, 2:], 2), running, strict=False):
                captured[:] = self._capture(flagged, total)
        figures[events == 0] = np.nan
        return figures

    def _capture(self, flagged: Floats, total: Floats) -> Floats:
        """Flat between event scores, and a straight line across a block of ties."""
        knots = np.zeros(flagged.shape)
        knots[:, 1::2] = knots[:, 2::2] = share_of(total, total[:, -1:])
        tops = flagged[:, -1:] * self._shares
        captured = np.array([np.interp(*row) for row in zip(tops, flagged, knots, strict=True)])
        return np.where(total[:, -1:] > 0, captured, np.nan)
