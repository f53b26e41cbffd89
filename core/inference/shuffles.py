"""The AUROC under shuffled labels, with each group's events moving together."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...errors import InputError
from ...io.parsing.headers import match_columns
from ..estimators.arrays import Codes, Floats, stable_order
from ..estimators.cases import Cases
from ..estimators.placements import mid_weights
from ..sample import Sample
from .estimate import stream
from .influence import Influence

Rescore = Callable[[pd.DataFrame, NDArray[np.int64]], ArrayLike]
"""Re-runs a scoring pipeline on a frame with the given labels, and returns a score for each row."""

SHUFFLES = 250


def null_aurocs(sample: Sample, seed: int) -> Floats:
    """Return the AUROC of the sample's own score under each shuffle of the labels."""
    shuffle = _Shuffle(sample.cases)
    under = mid_weights(sample.score, sample.weight)[shuffle.by_group]
    aurocs = np.array([shuffle.auroc(under[places]) for places in shuffle.draws(seed)])
    return aurocs if sample.weight is None else _as_wide_as_the_design(aurocs, sample.cases)


def _as_wide_as_the_design(aurocs: Floats, cases: Cases) -> Floats:
    """Shuffles take the weighted rows for the population, and so miss the noise of the thinning."""
    error, deviation = Influence(cases).auroc(cases).error, aurocs.std(ddof=1)
    if not error > deviation > 0 or np.ptp(cases.weights) == 0:
        return aurocs
    widened: Floats = np.clip(0.5 + (aurocs - 0.5) * error / deviation, 0, 1)
    return widened


def rescored_null_aurocs(
    sample: Sample, seed: int, rescore: Rescore, table: pd.DataFrame
) -> Floats:
    """Return the AUROC of a pipeline that is run again on each shuffle of the labels.

    `table` holds the rows of `sample.frame`, with whatever columns the pipeline reads.
    """
    cases = table.take(sample.rows).reset_index(drop=True)
    # The frame may spell the name otherwise, as mapped names match in any case.
    spelt = match_columns(list(map(str, cases.columns)), {sample.columns.outcome: "outcome"})[0]
    shuffle, aurocs = _Shuffle(sample.cases), []
    for places in shuffle.draws(seed):
        rows = shuffle.by_group[places]
        labels = np.zeros(len(cases), np.int64)
        labels[rows] = 1
        # The true outcome must be out of reach, or a pipeline that reads it would look clean.
        shuffled = cases.copy()
        for position in spelt.values():
            shuffled.isetitem(position, labels)
        score = _checked_scores(rescore(shuffled, labels), len(cases))
        score = score if sample.columns.higher_is_riskier else -score
        order = np.argsort(score)
        under = mid_weights(score[order], None if sample.weight is None else sample.weight[order])
        aurocs.append(shuffle.auroc(under[np.searchsorted(score[order], score[rows])]))
    return np.array(aurocs)


def _checked_scores(returned: ArrayLike, cases: int) -> Floats:
    score = np.asarray(returned, dtype=np.float64)
    if score.shape != (cases,) or not np.isfinite(score).all():
        raise InputError(
            f"rescore must return one finite score for each of the {cases} rows; it returned "
            f"shape {score.shape} with {int((~np.isfinite(score)).sum())} blank or infinite."
        )
    return score


class _Shuffle:
    """Moves each group's events to one other group. An event keeps its own weight.

    Rows are drawn with replacement, and one drawn twice counts twice. Without the repeats, small
    groups could not take in a burst, and a score that follows group size would move the mean.
    """

    def __init__(self, cases: Cases) -> None:
        self.by_group = stable_order(cases.group)
        self._cases = cases
        self._sizes = np.bincount(cases.group)
        self._starts = np.cumsum(self._sizes) - self._sizes
        events = cases.take(cases.event)
        self._bursts = np.unique(events.group, return_counts=True)[1]
        self._events, self._non_events = events.total(), cases.total(~cases.event)
        self._shares = events.weights[stable_order(events.group)] / self._events

    def auroc(self, under: Floats) -> float:
        """From the weight of all the cases that lie under each event of one draw."""
        return float(self._shares @ under - self._events / 2) / self._non_events

    def draws(self, seed: int) -> Iterator[Codes]:
        """Yield the events' places in `by_group`. Groups, then rows, are drawn by their weight."""
        random, group, weight = stream(seed, "shuffles"), self._cases.group, self._cases.weight
        if weight is None or np.ptp(weight) == 0:
            # Each row's group as one number, so that a draw costs one trip to memory and not three.
            spans = (self._starts << 32 | self._sizes)[group]
            burst = np.repeat(np.arange(len(self._bursts)), self._bursts)
            for _ in range(SHUFFLES):
                # The group of a random row is a group drawn in proportion to its size.
                hosts = spans[random.integers(len(group), size=len(self._bursts))][burst]
                yield (hosts >> 32) + random.integers(hosts & 0xFFFFFFFF)
            return
        running = np.cumsum(weight[self.by_group])
        edges = np.r_[0, running[self._starts + self._sizes - 1]]
        for _ in range(SHUFFLES):
            hosts = np.searchsorted(edges[1:], random.uniform(0, edges[-1], len(self._bursts)))
            low, high = (np.repeat(edges[at], self._bursts) for at in (hosts, hosts + 1))
            yield np.searchsorted(running, low + (high - low) * random.random(len(low)))
