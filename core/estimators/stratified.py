"""The event-weighted mean of the AUROCs inside strata, with its slope or on resamples.

The strata are laid end to end on one axis of steps, so thousands of them cost no more than one.
The scores must ascend, and every stratum must hold both outcomes.
"""

import numpy as np

from .arrays import Codes, Floats, Weights, share_of
from .cases import Cases
from .placements import weights_by_step
from .resampled import tally


class Strata:
    """Each case's step. A stratum's steps lie under its first event score, on it, and so on."""

    def __init__(self, cases: Cases, stratum: Codes) -> None:
        self.codes = np.unique(stratum[cases.event])
        stratum = np.searchsorted(self.codes, stratum)
        rank = np.r_[0, np.cumsum(cases.score[1:] != cases.score[:-1])]
        place = stratum * (rank[-1] + 1) + rank
        levels = np.unique(place[cases.event])
        gap = np.searchsorted(levels, place)
        self.step = 2 * gap + (np.append(levels, -1)[gap] == place) + stratum
        self._sizes = 2 * np.bincount(levels // (rank[-1] + 1)) + 1
        self._starts = np.cumsum(self._sizes) - self._sizes
        self.steps = int(self._sizes.sum())

    def totals(self, by_step: Weights) -> Floats:
        """Sum some weights over each stratum."""
        return np.add.reduceat(by_step, self._starts, dtype=np.float64)

    def spread(self, by_stratum: Floats) -> Floats:
        """Give each step the value of its stratum."""
        return np.repeat(by_stratum, self._sizes)

    def share_under(self, by_step: Weights) -> Floats:
        """Return the share of its stratum's weight under each step, with half of its own."""
        running = np.cumsum(by_step, dtype=np.float64)
        before = self.spread(np.r_[0, running][self._starts])
        return share_of(running - by_step / 2 - before, self.spread(self.totals(by_step)))

    def aurocs(self, events: Weights, non_events: Weights) -> tuple[float, Floats]:
        """Return the mean AUROC and each stratum's own, from the weights on each step."""
        weight = self.totals(events)
        each = share_of(self.totals(events * self.share_under(non_events)), weight)
        defined = ~np.isnan(each)
        return float(share_of(each[defined] @ weight[defined], weight[defined].sum())), each


def stratified_slope(cases: Cases, stratum: Codes) -> tuple[float, Floats]:
    """Return the mean AUROC and its derivative in each case's weight."""
    strata = Strata(cases, stratum)
    events, non_events = weights_by_step(cases, strata.step, strata.steps)
    mean, each = strata.aurocs(events, non_events)
    odds = strata.spread(strata.totals(events) / strata.totals(non_events))
    slope = (odds * (1 - strata.share_under(events) - strata.spread(each)))[strata.step]
    slope[cases.event] = strata.share_under(non_events)[strata.step[cases.event]] - mean
    return mean, slope / events.sum()


class ResampledStrata:
    """The mean AUROC, then that of each stratum in `shown`, under any weights of the groups."""

    def __init__(self, cases: Cases, groups: int, stratum: Codes, shown: Codes) -> None:
        self._strata = strata = Strata(cases, stratum)
        self._shown = np.searchsorted(strata.codes, shown)
        self._tallies = []
        for among in (cases.event, ~cases.event):
            some, shape = cases.take(among), (strata.steps, groups)
            self._tallies.append(tally(strata.step[among], some.group, shape, some.weight))

    def __call__(self, weights: Weights) -> Floats:
        events, non_events = ((matrix @ weights).T for matrix in self._tallies)
        figures = map(self._strata.aurocs, events, non_events)
        return np.array([np.r_[mean, each[self._shown]] for mean, each in figures]).T
