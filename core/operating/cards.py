"""Card precision at k: how much of a day's checking lands on compromised cards."""

import numpy as np

from ..estimators.arrays import Floats
from ..sample import Sample
from .records import CardPrecision


def card_precision_of(sample: Sample, daily_cards: int) -> CardPrecision | None:
    """Measure card precision, or return None if no case has a date.

    Groups tied at the edge of the top k are checked pro rata. One with an event is then caught
    in that proportion, so no order of rows or ids decides the result.

    With weights, a group's day stands for as many as its events do, or else its riskiest row.
    """
    assert sample.day is not None, "callers ensure a date"
    dated = np.flatnonzero(~np.isnan(sample.day))[::-1]
    if not len(dated):
        return None
    dated = dated[np.argsort(sample.day[dated], kind="stable")]
    days = np.split(dated, np.flatnonzero(np.diff(sample.day[dated])) + 1)
    at_large = np.ones(sample.counts.groups)
    weight = sample.cases.weights
    stands_for = np.zeros(sample.counts.groups)
    found, short_days = 0.0, 0
    for rows in days:
        # Rows run from the riskiest down, so a group's first row has its highest score.
        first = rows[np.sort(np.unique(sample.group[rows], return_index=True)[1])]
        groups = sample.group[first]
        events = rows[sample.event[rows]]
        stands_for[groups] = weight[first]
        stands_for[sample.group[events]] = weight[events]
        waiting = at_large[groups] * stands_for[groups]
        short_days += int(waiting.sum() < daily_cards)
        hit = np.isin(groups, sample.group[events])
        caught = hit * in_top(sample.score[first], waiting, daily_cards)
        at_large[groups] -= at_large[groups] * caught
        found += float(waiting @ caught)
    return CardPrecision(
        daily_cards=daily_cards,
        precision=found / (daily_cards * len(days)),
        days=len(days),
        short_days=short_days,
    )


def in_top(descending: Floats, weight: Floats, places: float) -> Floats:
    """Return how much of each case lies in the top `places`. Ties at the edge count pro rata."""
    running = np.cumsum(weight)
    if running[-1] <= places:
        return np.ones(len(weight))
    edge = descending[np.searchsorted(running, places)]
    above, tied = descending > edge, descending == edge
    share: Floats = above + tied * min((places - weight[above].sum()) / weight[tied].sum(), 1)
    return share
