"""The drop between two periods, divided exactly into a mix part and a within part by segment.

The earlier period is reweighted to the later one's mix, both of events and of non-events. What
that alone takes off its AUROC is the mix part. So is what a new segment takes off beyond
the others' fall. The remainder is the within part.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..estimators.arrays import Codes, Flags, Floats
from ..operating.uncertainty import Error, means_by
from ..records import Interval
from .period import PeriodCases
from .records import Cause
from .segments import Partition

_LEVEL = 0.025
_HALF_A_MONTH = 15
# Shares of the policy's largest drop, under which a part is not worth a sentence.
_SMALLEST_MIX, _SMALLEST_DECAY = 0.25, 0.5
# The share of the drop from which the mix is named beside a decay.
_MINOR_PART = 0.25
# With less than this share of the events in known segments, the values were only renamed.
_FEW_OLD_EVENTS = 0.2


@dataclass(frozen=True, eq=False)
class Side:
    """One period's events, or its non-events."""

    at: Codes
    """The positions among the period's cases."""
    code: Codes
    weight: Floats
    group: Codes
    placement: Floats
    size: int

    @cached_property
    def share(self) -> Floats:
        share: Floats = np.bincount(self.code, self.weight, self.size) / self.weight.sum()
        return share

    @cached_property
    def mean(self) -> Floats:
        return means_by(self.code, self.placement, self.weight, self.size)


@dataclass(frozen=True, eq=False)
class Sides:
    """One outcome's cases in both periods, and the earlier ones under the later mix."""

    earlier: Side
    remixed: Side
    later: Side
    remixed_auroc: float
    strangers: Floats | float = 0.0
    """What the other outcome's cases take off the AUROC in each segment that is new."""

    @cached_property
    def usual(self) -> Floats:
        """Each segment's earlier placement under the later mix. A new one gets the whole's."""
        earlier = self.earlier
        usual = means_by(earlier.code, self.remixed.placement, earlier.weight, earlier.size)
        return np.nan_to_num(usual, nan=self.remixed_auroc)

    @cached_property
    def fall(self) -> Floats:
        fall: Floats = np.nan_to_num(self.usual - self.later.mean)
        return fall

    @property
    def within(self) -> Floats:
        return self.later.share * self.fall + self.strangers

    def mix(self, earlier_auroc: float) -> Floats:
        """The AUROC is bilinear in the two outcomes' shares, so these midpoints are exact."""
        ease = (self.earlier.mean + self.usual - earlier_auroc - self.remixed_auroc) / 2
        mix: Floats = np.nan_to_num((self.earlier.share - self.remixed.share) * ease)
        return mix


class Decomposition:
    """The drop from one period to the other, by one column's segments."""

    def __init__(self, earlier: PeriodCases, later: PeriodCases, partition: Partition) -> None:
        self.earlier, self.later, self.partition = earlier, later, partition
        size = len(partition.labels)

        def side(cases: PeriodCases, codes: Codes, name: str) -> Side:
            at = cases.sides[name]
            return Side(at, codes[at], *cases.by_side[name], size)

        pairs = {
            name: (side(earlier, partition.codes[0], name), side(later, partition.codes[1], name))
            for name in earlier.sides
        }
        self.weight = np.empty(len(earlier.weight))
        """The earlier cases' weights under the later mix."""
        for before, after in pairs.values():
            ratio = after.share / np.where(before.share > 0, before.share, np.inf)
            # With no segment in common there is no mix to copy.
            self.weight[before.at] = before.weight * (ratio[before.code] if ratio.any() else 1)
        placement, events = earlier.placement_under(self.weight), earlier.sides["events"]
        self.remixed_auroc = float(np.average(placement[events], weights=self.weight[events]))
        self.events, self.non_events = (
            Sides(
                before,
                Side(
                    before.at,
                    before.code,
                    self.weight[before.at],
                    before.group,
                    placement[before.at],
                    size,
                ),
                after,
                self.remixed_auroc,
            )
            for before, after in pairs.values()
        )
        self.events = self._against_known_non_events()

    def _against_known_non_events(self) -> Sides:
        """Charge a new segment with its non-events, or they would lower every other's events."""
        events, others = self.events, self.non_events.later
        new = (self.non_events.earlier.share == 0) & (others.share > 0)
        if not 0 < others.share[new].sum() < 1 - 1e-9:
            return events
        weight = self.later.weight.copy()
        weight[others.at[new[others.code]]] = 0
        later = replace(events.later, placement=self.later.placement_under(weight)[events.later.at])
        auroc = np.average(later.placement, weights=later.weight)
        strangers = np.where(new, others.share * (auroc - others.mean), 0)
        return replace(events, later=later, strangers=strangers)

    @cached_property
    def new(self) -> Flags:
        """Mark the values that the earlier period lacks. A new model version is no new case."""
        absent = (self.events.earlier.share == 0) & (self.non_events.earlier.share == 0)
        new: Flags = absent & [label.kind == "value" for label in self.partition.labels]
        is_version = self.partition.column == self.later.period.columns.model_version
        return new & (not is_version and self.events.later.share @ ~new > _FEW_OLD_EVENTS)

    @cached_property
    def novelty(self) -> Floats:
        """What each new segment takes off the AUROC, beyond a fall like the others'."""
        share, within = self.events.later.share, self.events.within
        usual = within @ ~self.new / (share @ ~self.new)
        return np.where(self.new, within - share * usual, 0)

    @property
    def mix(self) -> float:
        return self.earlier.auroc - self.remixed_auroc + float(self.novelty.sum())

    @property
    def within(self) -> float:
        return self.remixed_auroc - self.later.auroc - float(self.novelty.sum())

    @cached_property
    def mix_by_segment(self) -> Floats:
        moved = (sides.mix(self.earlier.auroc) for sides in (self.events, self.non_events))
        return sum(moved, self.novelty)

    @cached_property
    def errors(self) -> tuple[Error, Error]:
        """The sampling errors of the mix part and of the within part."""
        events, others = self.events, self.non_events
        before, remixed, after = events.earlier, events.remixed, events.later
        own = before.weight / before.weight.sum() * (before.placement - self.earlier.auroc)
        usual = remixed.placement - events.usual[before.code]
        usual *= remixed.weight / remixed.weight.sum()
        share = after.weight / after.weight.sum()
        moved = share * (events.usual[after.code] - self.remixed_auroc)
        fall, new = events.usual[after.code] - self.later.placement[after.at], self.new[after.code]
        moved += share * new * (fall - events.fall[after.code])
        fell = share * ~new * (fall - self.within) / (share @ ~new)
        # The non-events' shares are known far better than the events', so groups are ignored.
        shares = others.later.share @ (others.usual - self.remixed_auroc) ** 2
        mix = (
            Error.of(own - usual, before.group, before.weight)
            + Error.of(moved, after.group, after.weight)
            + Error(float(shares) * sum(1 / p.non_event_groups for p in self.periods), np.inf)
        )
        within = (
            Error.of(usual, before.group, remixed.weight)
            + Error.of(fell, after.group, after.weight)
            + self.earlier.non_event_error
            + self.later.non_event_error
        )
        return mix, within

    @property
    def periods(self) -> tuple[PeriodCases, PeriodCases]:
        return self.earlier, self.later


def mixed_by(splits: Sequence[Decomposition], max_drop: float) -> Decomposition | None:
    """Return the column whose change of mix lowers the AUROC most, if any does beyond chance."""
    mixed = [
        split
        for split in splits
        if split.mix > max(_SMALLEST_MIX * max_drop, split.errors[0].margin(_LEVEL / len(splits)))
    ]
    return max(mixed, key=lambda split: split.mix, default=None)


def follows_time(split: Decomposition) -> bool:
    """Tell whether the segments that grew seem harder mostly because they came later.

    A decay that began in the earlier period would otherwise pass for a change of mix.
    """
    day, events = split.earlier.period.day[split.earlier.rows], split.events
    before = events.earlier
    dates = np.nan_to_num(day[before.at]).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    halves = 2 * months.astype(np.int64) + ((dates - months).astype(np.int64) >= _HALF_A_MONTH)
    when, spans = pd.factorize(halves)
    at_the_time = means_by(when, before.placement, before.weight, len(spans))[when]
    then, now = (np.average(at_the_time, weights=side.weight) for side in (before, events.remixed))
    return bool(then - now > split.mix / 2)


def has_fallen(drop: Interval, max_drop: float) -> bool:
    return drop.is_above(0) and drop.estimate > _SMALLEST_DECAY * max_drop


def _has_fallen_within(split: Decomposition, max_drop: float) -> bool:
    return has_fallen(split.errors[1].around(split.within), max_drop)


def cause_of(
    drop: Interval,
    splits: Sequence[Decomposition],
    mixed: Decomposition | None,
    max_drop: float,
    *,
    blind: bool,
    fallen: bool | None,
) -> Cause:
    """Name the cause. `blind` says that a segment has stopped working, which no mix excuses."""
    if fallen is False or drop.estimate <= _SMALLEST_DECAY * max_drop:
        return "none"
    if mixed is None or mixed.mix < _MINOR_PART * drop.estimate:
        if not (fallen or has_fallen(drop, max_drop)):
            return "unclear" if drop.estimate > max_drop else "none"
        # Few events cannot prove a change of mix, so a decay must show without its help.
        large = [split for split in splits if split.mix >= _MINOR_PART * drop.estimate]
        is_decay = blind or all(_has_fallen_within(split, max_drop) for split in large)
        return "within" if is_decay else "unclear"
    if blind or _has_fallen_within(mixed, max_drop):
        return "both"
    return "mix" if mixed.within <= min(mixed.mix, max_drop) else "unclear"
