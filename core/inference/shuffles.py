"""The AUROC under shuffled labels, with each group's events moving together."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...errors import InputError
from ...io.parsing.headers import match_columns
from ..estimators.arrays import Codes, Floats
from ..estimators.auroc import auroc_from_ranks, mid_ranks
from ..sample import Sample
from .randomness import stream

Rescore = Callable[[pd.DataFrame, NDArray[np.int64]], ArrayLike]
"""Re-runs a scoring pipeline on a frame with the given labels, and returns a score for each row."""

SHUFFLES = 250


def null_aurocs(sample: Sample, seed: int) -> Floats:
    ranks = mid_ranks(sample.score)
    return np.array([auroc_from_ranks(ranks[rows], len(ranks)) for rows in _shuffle(sample, seed)])


def rescored_null_aurocs(
    sample: Sample, seed: int, rescore: Rescore, table: pd.DataFrame
) -> Floats:
    """`table` holds the rows of `sample.frame`, with whatever columns the pipeline reads."""
    cases = table.take(sample.rows).reset_index(drop=True)
    # The frame may spell the name otherwise, as mapped names match in any case.
    spelt = match_columns(list(map(str, cases.columns)), {sample.columns.outcome: "outcome"})[0]
    aurocs = []
    for rows in _shuffle(sample, seed):
        labels = np.zeros(len(cases), np.int64)
        labels[rows] = 1
        # The true outcome must be out of reach, or a pipeline that reads it would look clean.
        shuffled = cases.copy()
        for position in spelt.values():
            shuffled.isetitem(position, labels)
        score = _checked_scores(rescore(shuffled, labels), len(cases))
        score = score if sample.columns.higher_is_riskier else -score
        ascending = np.sort(score)
        ranks = mid_ranks(ascending)[np.searchsorted(ascending, score[rows])]
        aurocs.append(auroc_from_ranks(ranks, len(cases)))
    return np.array(aurocs)


def _checked_scores(returned: ArrayLike, cases: int) -> Floats:
    score = np.asarray(returned, dtype=np.float64)
    if score.shape != (cases,) or not np.isfinite(score).all():
        raise InputError(
            f"rescore must return one finite score for each of the {cases} rows; it returned "
            f"shape {score.shape} with {int((~np.isfinite(score)).sum())} blank or infinite."
        )
    return score


def _shuffle(sample: Sample, seed: int) -> Iterator[Codes]:
    """The rows that hold the events in each shuffle.

    Rows are drawn with replacement, and one drawn twice counts twice. Without the repeats, small
    groups could not take in a burst, and a score that follows group size would move the mean.
    """
    random = stream(seed, "shuffles")
    by_group = np.argsort(sample.group, kind="stable")
    sizes = np.bincount(sample.group)
    starts = np.cumsum(sizes) - sizes
    bursts = np.unique(sample.group[sample.event], return_counts=True)[1]
    for _ in range(SHUFFLES):
        # The group of a random row is a group drawn in proportion to its size.
        hosts = np.repeat(sample.group[random.integers(len(by_group), size=len(bursts))], bursts)
        yield by_group[starts[hosts] + random.integers(sizes[hosts])]
