"""Average precision, prevalence and capture, with their slopes or on bootstrap resamples.

Both forms give the figures in one order: average precision, prevalence, the share of the events
in each top slice, and then the share of the lost amount in each.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from .arrays import Floats, Weights, share_of
from .cases import Cases
from .placements import steps_of, weights_by_step
from .resampled import tally

_CACHED_CELLS = 2**15
# The event rate at a slice's edge is taken over this share of the slice, on either side.
_NEAR_THE_EDGE = 0.25


def ranking_slopes(
    cases: Cases, shares: tuple[float, ...] = (), lost: Floats | None = None
) -> Iterator[tuple[float, Floats]]:
    """Yield each figure with its derivative in each case's weight. Both outcomes must occur."""
    step, steps = steps_of(cases)
    hit = np.flatnonzero(cases.event)
    events, non_events = weights_by_step(cases, step, steps)
    held = events + non_events
    flagged, found = np.cumsum(held[::-1])[::-1], np.cumsum(events[::-1])[::-1]
    everyone, all_events = flagged[0], found[0]

    # A case enters the precision at every event score that is not above its own.
    divisor = np.where(flagged > 0, flagged, 1)
    precision, reach = found / divisor, events / divisor / all_events
    average = float(events @ precision / all_events)
    slope = -np.cumsum(reach * precision)[step]
    slope[hit] += ((precision - average) / all_events + np.cumsum(reach))[step[hit]]
    yield average, slope

    prevalence = float(all_events / everyone)
    yield prevalence, (cases.event - prevalence) / everyone

    for worth in (np.ones(len(hit)), *(() if lost is None else (lost[hit],))):
        by_step = np.bincount(step[hit], cases.take(hit).weighted(worth), steps)
        total = by_step.sum()
        curve = np.r_[0, flagged[::-1]] / everyone, np.r_[0, np.cumsum(by_step[::-1])] / total
        for share in shares:
            inside = np.clip((share * everyone - flagged) / np.where(held > 0, held, 1) + 1, 0, 1)
            captured = min(float(by_step @ inside / total), 1.0)
            # A case that enters the slice pushes out whatever lies at its edge.
            near = share * (1 - _NEAR_THE_EDGE), min(share * (1 + _NEAR_THE_EDGE), 1)
            at_edge = np.ptp(np.interp(near, *curve)) / (near[1] - near[0])
            slope = (at_edge * (share - inside) / everyone)[step]
            slope[hit] += worth * (inside[step[hit]] - captured) / total
            yield captured, slope


class ResampledRanking:
    """The same figures under any weights of the groups. Those of an unknown loss are NaN.

    Each depends only on the weight at every event score and between neighbouring ones, so a
    batch of resamples costs one product of a sparse (step by group) matrix with the weights.
    """

    def __init__(
        self, cases: Cases, groups: int, shares: tuple[float, ...] = (), lost: Floats | None = None
    ) -> None:
        self._shares = np.array(shares)
        step, steps = steps_of(cases)
        step = steps - 1 - step  # From the top.
        self._cases = tally(step, cases.group, (steps, groups), cases.weight)

        events, level = cases.take(cases.event), step[cases.event] >> 1
        self._victims, victim = np.unique(events.group, return_inverse=True)
        values = [events.weights, *(() if lost is None else (events.weighted(lost[cases.event]),))]
        self._found = [
            sparse.coo_array((value, (level, victim)), shape=(steps // 2, len(self._victims)))
            for value in values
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
        precision = running[0] / np.where(flagged[:, 1::2] > 0, flagged[:, 1::2], 1)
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
