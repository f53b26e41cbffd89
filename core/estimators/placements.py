"""Placements: where each case lies among those of the other outcome.

An event's placement is the weighted share of the non-events that score under it. A non-event's is
the weighted share of the events that score over it. Ties count half. The weighted mean placement
of either outcome is the AUROC.
"""

import numpy as np

from .arrays import Codes, Floats, share_of
from .cases import Cases

_CELLS_PER_LEVEL = 16


def placements(cases: Cases) -> Floats:
    """Return each case's placement, or NaN where the other outcome is absent.

    Only the events are sorted, so the cases may come in any order.

    Examples
    --------
    >>> score, event = np.array([1.0, 2, 2, 3]), np.array([False, False, True, True])
    >>> placements(Cases(score, event, np.arange(4), np.array([3.0, 1, 1, 1]))).tolist()
    [1.0, 0.75, 0.875, 1.0]
    """
    step, steps = steps_of(cases)
    hit = np.flatnonzero(cases.event)
    events, non_events = weights_by_step(cases, step, steps)
    placed = _share_under(events[::-1])[::-1][step]
    placed[hit] = _share_under(non_events)[step[hit]]
    return placed


def auroc(cases: Cases) -> float:
    """Return the Mann-Whitney AUROC, or NaN unless both outcomes occur."""
    events, non_events = weights_by_step(cases, *steps_of(cases))
    return min(float(share_of(events @ _share_under(non_events), events.sum())), 1.0)


def steps_of(cases: Cases) -> tuple[Codes, int]:
    """Put each case on a step of the events' distinct scores, and count the steps.

    Step 2i lies just under the i-th lowest event score, and step 2i + 1 lies on it. A figure that
    is built from ranks depends only on the weight of each outcome on each step.
    """
    score, levels = cases.score, np.unique(cases.score[cases.event])
    steps = 2 * len(levels) + 1
    if not (score[1:] >= score[:-1]).all():
        return _unsorted_steps(score, levels), steps
    edges = np.c_[np.searchsorted(score, levels), np.searchsorted(score, levels, "right")]
    return np.repeat(np.arange(steps), np.diff(np.r_[0, edges.ravel(), len(score)])), steps


def weights_by_step(cases: Cases, step: Codes, steps: int) -> tuple[Floats, Floats]:
    """Return the weight of the events, and that of the non-events, on each step."""
    hit = np.flatnonzero(cases.event)
    if cases.weight is None:
        events = np.bincount(step[hit], minlength=steps).astype(np.float64)
        return events, np.bincount(step, minlength=steps) - events
    events = np.bincount(step[hit], cases.weight[hit], steps).astype(np.float64)
    return events, np.bincount(step, cases.weight * ~cases.event, steps).astype(np.float64)


def mid_weights(ascending: Floats, weight: Floats | None = None) -> Floats:
    """Return the weight under each sorted value, with half the weight of its ties and its own."""
    starts = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])
    sizes = np.diff(starts, append=len(ascending))
    if weight is None:
        return np.repeat(starts + sizes / 2, sizes)
    held = np.add.reduceat(weight, starts)
    return np.repeat(np.cumsum(held) - held / 2, sizes)


def _share_under(weights: Floats) -> Floats:
    running = np.cumsum(weights)
    return share_of(running - weights / 2, running[-1])


def _unsorted_steps(scores: Floats, levels: Floats) -> Codes:
    """An even grid is laid over the levels. A score in a cell with no level needs no search."""
    last = _CELLS_PER_LEVEL * len(levels)
    low, high = levels[[0, -1]] if len(levels) else (0, 0)

    def cell_of(values: Floats) -> Codes:
        # Any rising function would do, so an overflow or a grid of no width only costs speed.
        with np.errstate(all="ignore"):
            position = (values - low) * (last / np.float64(high - low))
        return np.fmin(np.fmax(position, 0, out=position), last, out=position).astype(np.intp)

    held = np.bincount(cell_of(levels), minlength=last + 1)
    step: Codes = np.where(held, -1, 2 * np.cumsum(held)).astype(np.int32)[cell_of(scores)]
    near = np.flatnonzero(step < 0)
    gap = np.searchsorted(levels, scores[near])
    step[near] = 2 * gap + (np.append(levels, np.inf)[gap] == scores[near])
    return step
