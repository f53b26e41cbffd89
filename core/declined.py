"""Blank outcomes that crowd the top of the score: cases declined because of that score."""

import math

import numpy as np
from scipy import special

from .estimators.arrays import Flags, Floats, share_of
from .estimators.cases import Cases
from .results import Declined

_FEWEST_ROWS = 5
_LEAST_LOG_ODDS = math.log(1e6)
_LEAST_BLANK_SHARE = 0.05
_TIMES_THE_REST = 3
_HEAVIER = 1.05
# A control row outweighs the usual row of its outcome, and the usual event, by these factors.
_TIMES_ITS_LIKE, _TIMES_AN_EVENT = 2, 5


def find_declined(
    cases: Cases, score: Floats, weight: Floats, direction: int = 1
) -> Declined | None:
    """Look for a top slice of the score in which outcomes are blank far more often than below.

    Parameters
    ----------
    cases : Cases
        The rows with an outcome, by ascending risk.
    score, weight : numpy.ndarray
        The risk and the weight of each row that has a score and no outcome.
    direction : int
        -1 if the user's scores are these with the sign reversed.

    Returns
    -------
    Declined or None
        None if the blank outcomes do not crowd the top.

    Examples
    --------
    >>> known = Cases(np.arange(980.0), np.arange(980) % 50 == 49, np.arange(980))
    >>> found = find_declined(known, np.arange(980.0, 1000), np.ones(20))
    >>> found.top_share, found.blank_share
    (0.02, 1.0)
    """
    if len(score) < _FEWEST_ROWS or not len(cases):
        return None
    order = np.argsort(-score)
    score, weight = score[order], weight[order]
    # Each distinct blank score is tried as the edge of the slice.
    rows = np.flatnonzero(np.r_[score[1:] != score[:-1], True]) + 1
    known_rows = len(cases) - np.searchsorted(cases.score, score[rows - 1])
    blank, known = np.cumsum(weight)[rows - 1], np.r_[0, np.cumsum(cases.weights[::-1])][known_rows]
    all_blank, all_known = weight.sum(), cases.total()
    at = int(np.argmax(_crowding(blank, known, all_blank, all_known)))

    inside, outside = blank[at] + known[at], all_blank + all_known - blank[at] - known[at]
    share, elsewhere = blank[at] / inside, share_of(all_blank - blank[at], outside)
    beyond_chance = _crowding(rows, known_rows, len(score), len(cases))[at] > _LEAST_LOG_ODDS
    if not (beyond_chance and share >= max(_LEAST_BLANK_SHARE, _TIMES_THE_REST * elsewhere)):
        return None
    score, weight = score[: rows[at]], weight[: rows[at]]
    controlled = _has_control_group(cases, cases.score >= score[-1], weight)
    lowest, highest = (None, None) if controlled else _auroc_bounds(cases, score, weight)
    return Declined(
        rows=len(score),
        from_score=score[-1] * direction + 0.0,
        top_share=known[at] / all_known if controlled else inside / (inside + outside),
        blank_share=rows[at] / (rows[at] + known_rows[at]) if controlled else share,
        controlled=controlled,
        known_cases=known[at],
        lowest_auroc=lowest,
        highest_auroc=highest,
    )


def control_group_of(cases: Cases) -> Cases:
    """Return the unbroken run of heavy rows at the top of the score, which may be empty.

    Examples
    --------
    >>> rows, weight = np.arange(100), np.r_[np.ones(97), 50, 50, 50]
    >>> len(control_group_of(Cases(rows / 100, rows % 9 == 0, rows, weight)))
    3
    """
    event, weight = cases.event, cases.weights
    if event.all() or not event.any():
        return cases.take(np.zeros(len(cases), np.bool_))
    usual_event, usual_other = np.median(weight[event]), np.median(weight[~event])
    heavy = weight >= _TIMES_AN_EVENT * usual_event
    heavy &= event | (weight >= _TIMES_ITS_LIKE * usual_other)
    return cases.take(np.logical_and.accumulate(heavy[::-1])[::-1])


def _crowding(blank: np.ndarray, known: np.ndarray, all_blank: float, all_known: float) -> Floats:
    """The log-likelihood ratio of a higher blank rate in each top slice, against one rate."""

    def fit(blanks: np.ndarray | float, others: np.ndarray | float) -> Floats:
        parts = np.maximum(blanks, 0), np.maximum(others, 0)
        likelihood: Floats = special.entr(sum(parts)) - sum(map(special.entr, parts))
        return likelihood

    gain = fit(blank, known) + fit(all_blank - blank, all_known - known) - fit(all_blank, all_known)
    return np.where(blank * all_known > known * all_blank, gain, 0)


def _has_control_group(cases: Cases, top: Flags, blank_weight: Floats) -> bool:
    """The top rows with an outcome weigh more than their like below, by enough for the blanks."""
    if cases.weight is None or not top.any():
        return False
    alike = cases.event if (top & cases.event).any() else ~cases.event
    below, others = cases.weight[alike & ~top], cases.weight[~cases.event & ~top]
    if not len(below) or not len(others):
        return False
    heavier = cases.weight[alike & top].mean() > _HEAVIER * below.mean()
    # A query may give the declined rows the control group's weight, which they do not stand for.
    declined = np.minimum(blank_weight, np.median(others)).sum()
    return bool(heavier and cases.total(top) >= declined / 2)


def _auroc_bounds(
    cases: Cases, descending: Floats, weight: Floats
) -> tuple[float | None, float | None]:
    """At an extreme, the blank rows that are events are either the highest few or the lowest."""

    def under(values: Floats) -> Floats:
        total = np.zeros(len(values))
        for ascending, held in ((cases.score, cases.weights), (descending[::-1], weight[::-1])):
            running = np.r_[0, np.cumsum(held)]
            total += running[np.searchsorted(ascending, values, "left")] / 2
            total += running[np.searchsorted(ascending, values, "right")] / 2
        return total

    known, everyone = cases.take(cases.event), cases.total() + weight.sum()
    ranks, aurocs = weight * under(descending), []
    for way in (1, -1):
        events = known.total() + np.r_[0, np.cumsum(weight[::way])]
        rank_sum = known.weights @ under(known.score) + np.r_[0, np.cumsum(ranks[::way])]
        aurocs.append(share_of(rank_sum - events**2 / 2, events * (everyone - events)))
    defined = np.clip(np.concatenate(aurocs), 0, 1)
    defined = defined[~np.isnan(defined)]
    return (float(defined.min()), float(defined.max())) if len(defined) else (None, None)
