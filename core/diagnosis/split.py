"""The drop between two periods, divided exactly into a mix part and a within part by segment.

The earlier period is reweighted to the later one's mix, both of events and of non-events. What
that alone takes off its AUROC is the mix part. The remainder is the within part.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..estimators.arrays import Codes, Floats
from .period import PeriodCases
from .segments import Partition
from .spread import Error, means_by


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

    @property
    def mix(self) -> float:
        return self.earlier.auroc - self.remixed_auroc

    @property
    def within(self) -> float:
        return self.remixed_auroc - self.later.auroc

    @cached_property
    def mix_by_segment(self) -> Floats:
        return self.events.mix(self.earlier.auroc) + self.non_events.mix(self.earlier.auroc)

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
        fell = share * (events.usual[after.code] - self.later.placement[after.at] - self.within)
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
