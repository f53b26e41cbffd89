"""How much more data a refusal or an inconclusive check needs."""

import math

from scipy import special

from ..policy import MIN_GROUPS_WITH_EVENTS, Policy
from ..records import DataMissing
from ..results import Counts

# A width is itself noisy, so asking for the bare amount would lift only half of the refusals.
_MARGIN = 1.2
_CHANCE_OF_ENOUGH = 0.8
# The variance of the share of non-events that an event outranks, at the harder control's AUROC.
_CONTROL_VARIANCE = 0.073


def to_narrow(counts: Counts, width: float, wanted: float) -> DataMissing:
    """Ask for the data that narrows an interval, whose width falls with the root of the events."""
    return to_grow(counts, _MARGIN * (width / wanted) ** 2)


def to_reach(counts: Counts, have: int, wanted: int) -> DataMissing:
    """Ask for the growth that takes a count in some part of the sample from `have` to `wanted`."""
    return to_grow(counts, 1 + _growth_for(wanted - have, have))


def to_grow(counts: Counts, factor: float) -> DataMissing:
    """Ask for the data that makes the sample `factor` times as large."""
    more = factor - 1
    return _at_this_pace(counts, counts.cases * more, counts.events * more)


def to_enter(counts: Counts, policy: Policy) -> DataMissing:
    """Ask for enough for check 1 and for check 4, which would otherwise be the next refusal."""
    for_power = _MARGIN * _CONTROL_VARIANCE * (2 * 1.96 / policy.max_interval_width) ** 2
    if not counts.events:
        events = max(policy.min_events, MIN_GROUPS_WITH_EVENTS, for_power)
        return _at_this_pace(counts, max(policy.min_cases, counts.cases), events)
    have = counts.effective
    for_power *= 1 + have.events / max(have.non_events, 1)
    for_groups = MIN_GROUPS_WITH_EVENTS * have.events / have.groups_with_events
    events = max(policy.min_events, for_groups, for_power) - have.events
    for_events = max(
        _growth_for(events, have.events),
        _growth_for(MIN_GROUPS_WITH_EVENTS - have.groups_with_events, have.groups_with_events),
    )
    # The answer is in rows like these, of which unequal weights make more necessary.
    for_cases = (policy.min_cases - have.cases) * (counts.cases / have.cases)
    cases = max(for_cases, counts.cases * for_events)
    return _at_this_pace(counts, cases, max(events, 0) * (counts.events / have.events))


def _growth_for(more: float, seen: int) -> float:
    """The exposure, in multiples of this one, that probably brings `more` after `seen`.

    A rate taken from a few events is uncertain; this is its Poisson predictive quantile.
    """
    if more <= 0:
        return 0.0
    share = float(special.betaincinv(more, max(seen, 1) + 0.5, _CHANCE_OF_ENOUGH))
    return share / (1 - share)


def _at_this_pace(counts: Counts, cases: float, events: float) -> DataMissing:
    months = counts.months * cases / counts.cases if counts.months else None
    return DataMissing(cases=math.ceil(cases), events=math.ceil(events), months=months)
