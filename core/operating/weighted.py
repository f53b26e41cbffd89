"""Statistics for `Bootstrap`: average precision, capture and ratios under group weights."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..arrays import Codes, Flags, Floats, Weights
from ..tally import tally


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
        # One resample at a time keeps the running sums in the processor's cache.
        figures = [
            self._figures(steps[:, column], [value[:, column] for value in found])
            for column in range(weights.shape[1])
        ]
        return np.array(figures).T

    def _figures(self, steps: Weights, found: list[Floats]) -> Floats:
        flagged = np.cumsum(steps, dtype=np.float64)
        running = [np.cumsum(value) for value in found]
        figures = np.full(2 + 2 * len(self._shares), np.nan)
        events = running[0][-1] if len(running[0]) else 0
        if not events:
            return figures
        precision = running[0] / np.maximum(flagged[1::2], 1)
        figures[:2] = found[0] @ precision / events, events / flagged[-1]
        for captured, total in zip(figures[2:].reshape(2, -1), running, strict=False):
            if len(captured) and total[-1] > 0:
                # Flat between event scores, and a straight line across a block of ties.
                knots = np.r_[0, np.repeat(total, 2)] / total[-1]
                captured[:] = np.interp(self._shares * flagged[-1], flagged, knots)
        return figures
