"""Which segments fell by more than the others, allowing for every segment looked at."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import special

from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import effective_number
from ..estimators.placements import auroc, mid_weights
from ..operating.uncertainty import mean_error, means_by, sums_by
from .split import Decomposition, Side, Sides

# Normal scores make a fall of the same strength look alike in easy and in hard segments. The
# far ends are clipped, since they depend on how many non-events there are.
_CLIP = 0.005
# The chance that a month names any segment wrongly. Calling one blind raises an alert.
_NAMING_LEVEL, _BLIND_LEVEL = 0.04, 0.002
_FEWEST_GROUPS, _FEWEST_GROUPS_TO_BE_BLIND = 2.5, 10
# With many events any difference is beyond chance, so a named fall must also be this many times
# the others'.
_TIMES_THE_REST = 2
_SMALLEST_RISE = 0.1  # Of non-events among non-events, in standard deviations.
_RISK_MOVED = 0.8  # A factor on a segment's odds of an event, against the other segments'.
# Without a larger segment, too little is left to show that the rest fell too.
_LARGEST_LEFT_OUT = 2 / 3


def normal_scores(shares: Floats) -> Floats:
    scores: Floats = special.ndtri(np.clip(shares, _CLIP, 1 - _CLIP))
    return scores


def of_the_rest(share: Floats, values: Floats) -> Floats:
    """Return for each segment the mean value of all the others, or NaN if they have no share."""
    rest = np.where(share < 1 - 1e-9, 1 - share, np.nan)
    means: Floats = (share @ values - share * values) / rest
    return means


@dataclass(frozen=True, eq=False)
class Contrasts:
    """For each segment, its fall less that of the others, and the chance of one so large."""

    excess: Floats
    p: Floats
    """One-sided, and 1 where a segment has too few groups to be tested."""
    tested: int


@dataclass(frozen=True, eq=False)
class _Spread:
    """One period's values, and each segment's variance: against the others, and alone."""

    mean: Floats
    groups: Floats
    variance: Floats
    own_variance: Floats
    freedom: float

    @classmethod
    def of(cls, side: Side, values: Floats) -> "_Spread":
        size, weight = side.size, side.weight / side.weight.sum()
        mean = means_by(side.code, values, weight, size)
        residual = weight * np.nan_to_num(values - mean[side.code])
        cell, key = pd.factorize(side.group.astype(np.int64) * size + side.code)
        segment, group = key % size, pd.factorize(key // size)[0]
        cell_weight, cell_sum = sums_by(cell, weight), sums_by(cell, residual)
        group_weight = sums_by(group, cell_weight)

        def by_segment(each_cell: Floats) -> Floats:
            return sums_by(segment, each_cell, size)

        # A small segment's own spread is too uncertain to trust, and is often too low. So one
        # variance, and one covariance within a group, are fitted to all the segments.
        everyone = effective_number(group_weight)
        freedom = max(everyone - np.count_nonzero(side.share), 1)
        squares = sums_by(side.code, weight**2, size)
        total = (residual @ residual) / squares.sum()
        pairs = group_weight @ group_weight - squares.sum()
        crossed = (sums_by(group, cell_sum) ** 2).sum() - residual @ residual
        shared = np.clip(crossed / pairs, 0, total) if pairs > 1e-9 * squares.sum() else 0.0

        with np.errstate(divide="ignore", invalid="ignore"):
            own, rest = 1 / side.share, 1 / (1 - side.share)
            own[side.share == 0] = 0
            clustered = by_segment(cell_weight**2)
            by_case = own**2 * squares + rest**2 * (squares.sum() - squares)
            by_group = (
                (own + rest) ** 2 * clustered
                - 2 * (own + rest) * rest * by_segment(cell_weight * group_weight[group])
                + rest**2 * (group_weight @ group_weight)
            )
            pooled = ((total - shared) * by_case + shared * by_group) * max(everyone / freedom, 1)
            groups = np.nan_to_num(side.share**2 / clustered)
        # A segment that is more varied than the others is held to its own spread.
        alone = own**2 * by_segment(cell_sum**2)
        apart = own**2 * ((total - shared) * squares + shared * clustered)
        return cls(mean, groups, np.maximum(pooled, alone), np.maximum(apart, alone), freedom)


def contrasts(
    earlier: Side, later: Side, values: tuple[Floats, Floats], fewest_groups: float
) -> Contrasts:
    """Compare each segment's fall in `values` with the others'. `earlier` has the later mix."""
    before, after = _Spread.of(earlier, values[0]), _Spread.of(later, values[1])
    usual = np.nan_to_num(before.mean, nan=np.average(values[0], weights=earlier.weight))
    fall = np.nan_to_num(usual - after.mean)
    excess = fall - of_the_rest(later.share, fall)
    # A segment with no past is held to the whole's, which could be as far off as it is itself.
    past = np.where(earlier.share > 0, before.variance, after.variance)
    variance = np.where(np.isfinite(past), past, after.variance) + after.variance
    others = after.groups.sum() - after.groups
    tested = (np.minimum(after.groups, others) >= fewest_groups) & (after.own_variance > 0)
    p = np.ones(later.size)
    # Others that rose would make a steady segment stand out, so it must also have fallen itself.
    own = before.own_variance + after.own_variance
    z = np.minimum(excess[tested] / np.sqrt(variance[tested]), fall[tested] / np.sqrt(own[tested]))
    p[tested] = special.stdtr(min(before.freedom, after.freedom), -z)
    return Contrasts(np.nan_to_num(excess), p, int(tested.sum()))


@dataclass(frozen=True, eq=False)
class Suspects:
    """The segments of one column that are named, and the outcome whose ranks show it."""

    side: Literal["events", "non_events"]
    named: Flags
    blind: Flags


def find_suspects(
    splits: Sequence[Decomposition], max_drop: float, mixed_by: Decomposition | None
) -> list[Suspects]:
    """Test every column's segments, net of the change of mix in the column `mixed_by`."""
    tests = [_event_contrasts(split, mixed_by) for split in splits]
    looked_at = max(sum(test.tested for test in tests), 1)
    return [
        _suspects(split, test, looked_at, max_drop)
        for split, test in zip(splits, tests, strict=True)
    ]


def _event_contrasts(split: Decomposition, mixed_by: Decomposition | None) -> Contrasts:
    events = split.events
    ranked = events if mixed_by is None else mixed_by.events
    before, after = (normal_scores(side.placement) for side in (ranked.remixed, ranked.later))
    if mixed_by is not None and mixed_by is not split:
        code, weight, size = ranked.earlier.code, ranked.earlier.weight, ranked.earlier.size
        usual = np.nan_to_num(means_by(code, before, weight, size), nan=before.mean())
        # A new segment is held to its own level, so that no other column is blamed for it.
        own = means_by(ranked.later.code, after, ranked.later.weight, size)
        usual = np.where(mixed_by.new, own, usual)
        before, after = before - usual[ranked.earlier.code], after - usual[ranked.later.code]
    return contrasts(events.remixed, events.later, (before, after), _FEWEST_GROUPS)


def _suspects(split: Decomposition, test: Contrasts, looked_at: int, max_drop: float) -> Suspects:
    def judged(side: Literal["events", "non_events"], p: Floats) -> tuple[float, Suspects]:
        sides: Sides = getattr(split, side)
        named = _stands_out(sides, max_drop) & (p * looked_at <= _NAMING_LEVEL)
        halved = sides.fall >= (sides.usual - 0.5) / 2
        blind = named & halved & (p * looked_at <= _BLIND_LEVEL) & _has_a_record(sides)
        blind &= ~split.partition.pooled
        for segment in np.flatnonzero(blind):
            blind[segment] = not _risk_moved_too(split, int(segment), side)
        return float(_excess(sides)[named].sum()), Suspects(side, named, blind)

    found = [judged("events", test.p)]
    # Non-events that climb in one segment lower the placements of every segment's events.
    others = split.non_events
    # Where the events climbed with them, the segment has only become riskier.
    large = (
        _excess(others) + np.minimum(_excess(split.events), 0) >= max(split.within, max_drop) / 2
    )
    if (candidates := large & _stands_out(others, max_drop)).any():
        rise = _non_event_contrasts(split)
        risen = candidates & (rise.excess >= _SMALLEST_RISE)
        found.append(judged("non_events", np.where(risen, rise.p, 1)))
    return max(found, key=lambda each: each[0])[1]


def _excess(sides: Sides) -> Floats:
    """Return the part of the drop that each segment adds to a fall like the others'."""
    share = sides.later.share
    excess: Floats = np.nan_to_num(share * (sides.fall - of_the_rest(share, sides.fall)))
    return excess


def _stands_out(sides: Sides, max_drop: float) -> Flags:
    rest = of_the_rest(sides.later.share, sides.fall)
    return (sides.fall > max_drop) & (sides.fall >= _TIMES_THE_REST * rest)


def _has_a_record(sides: Sides) -> Flags:
    """Tell which segments were measured well in both periods, so that a change is news."""

    def groups(side: Side) -> Codes:
        cells = pd.unique(side.group.astype(np.int64) * side.size + side.code)
        return np.bincount(cells % side.size, minlength=side.size)

    return np.minimum(groups(sides.earlier), groups(sides.later)) >= _FEWEST_GROUPS_TO_BE_BLIND


def _risk_moved_too(split: Decomposition, segment: int, side: str) -> bool:
    """Tell whether the segment's scores followed a real change in its risk, and still rank it."""
    codes = zip(split.periods, split.partition.codes, strict=True)
    before, after = (auroc(period.cases.take(code == segment)) - 0.5 for period, code in codes)
    events, others = split.events, split.non_events
    now = events.later.share[segment] * others.earlier.share[segment]
    then = events.earlier.share[segment] * others.later.share[segment]
    moved = now < _RISK_MOVED * then if side == "events" else then < _RISK_MOVED * now
    return bool(moved and after > before / 2)


def _non_event_contrasts(split: Decomposition) -> Contrasts:
    """Rank non-events among themselves, which a change in the events cannot move."""
    sides = (split.non_events.remixed, split.non_events.later)
    lowness = []
    for side, period in zip(sides, split.periods, strict=True):
        under = mid_weights(period.risk[side.at], side.weight) / side.weight.sum()
        lowness.append(-normal_scores(under))
    return contrasts(*sides, (lowness[0], lowness[1]), _FEWEST_GROUPS)


def is_spread(splits: Sequence[Decomposition]) -> bool:
    """Tell whether the events fell beyond chance whichever one segment is left out."""
    return all(
        _rest_fell(split.events, segment)
        for split in splits
        for segment, share in enumerate(split.events.later.share)
        if 0 < share <= _LARGEST_LEFT_OUT
    )


def _rest_fell(events: Sides, segment: int) -> bool:
    rests = [
        (side, side.weight * (side.code != segment)) for side in (events.remixed, events.later)
    ]
    if not all(weight.any() for _, weight in rests):
        return True
    before, after = (mean_error(side.placement, weight, side.group) for side, weight in rests)
    fall = of_the_rest(events.later.share, events.fall)[segment]
    return bool(fall > (before + after).margin(tail=0.05))
