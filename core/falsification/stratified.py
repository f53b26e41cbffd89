"""The AUROC inside each of any number of strata, from one sparse product."""

import numpy as np

from ..estimators.arrays import Codes, Flags, Floats, Weights
from ..estimators.tally import tally
from ..operating.weighted import share_of


class StratifiedAuroc:
    """A statistic for `Bootstrap`: the event-weighted mean AUROC, then that of each of `shown`.

    Scores ascend, and every stratum holds an event. The strata are laid end to end on one axis,
    so that thousands of them cost no more than one.
    """

    def __init__(
        self, score: Floats, event: Flags, group: Codes, groups: int, stratum: Codes, shown: Codes
    ) -> None:
        strata = np.unique(stratum[event])
        stratum = np.searchsorted(strata, stratum)
        rank = np.r_[0, np.cumsum(score[1:] != score[:-1])]
        place = stratum * (rank[-1] + 1) + rank
        levels, level = np.unique(place[event], return_inverse=True)
        self._stratum = levels // (rank[-1] + 1)
        self._starts = np.searchsorted(self._stratum, np.arange(len(strata)))
        self._shown = np.searchsorted(strata, shown)
        self._events = tally(level, group[event], (len(levels), groups))

        # A stratum's steps: below its first event score, on it, ..., and above its last.
        others = place[~event]
        gap = np.searchsorted(levels, others)
        step = 2 * gap + (np.append(levels, -1)[gap] == others) + stratum[~event]
        steps = 2 * len(levels) + len(strata)
        self._non_events = tally(step, group[~event], (steps, groups))
        self._on_level = 2 * np.arange(len(levels)) + 1 + self._stratum
        self._edges = np.r_[2 * self._starts + np.arange(len(strata)), steps]

    def __call__(self, weights: Weights) -> Floats:
        events, steps = self._events @ weights, self._non_events @ weights
        figures = [self._figures(events[:, n], steps[:, n]) for n in range(weights.shape[1])]
        return np.array(figures).T

    def _figures(self, events: Weights, steps: Weights) -> Floats:
        before = np.r_[0, np.cumsum(steps, dtype=np.float64)]
        edges = before[self._edges]
        below = before[self._on_level] + steps[self._on_level] / 2 - edges[self._stratum]
        weight = np.add.reduceat(events, self._starts, dtype=np.float64)
        auroc = share_of(np.add.reduceat(events * below, self._starts), weight * np.diff(edges))
        defined = ~np.isnan(auroc)
        mean = share_of(auroc[defined] @ weight[defined], weight[defined].sum())
        figures: Floats = np.r_[mean, auroc[self._shown]]
        return figures
