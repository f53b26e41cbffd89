"""One period's cases, in the form that a diagnosis reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..columns import Columns
from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from ..estimators.placements import placements
from ..inference.influence import Influence
from ..operating.thresholds import lost_amounts
from ..policy import MIN_EVENTS_TO_MEASURE
from ..sample import Sample
from .spread import Error, mean_error

_DAYS_IN_MONTH = 365.25 / 12


@dataclass(frozen=True, eq=False)
class Scores:
    """Every scored row of a period, with or without an outcome, in any order."""

    risk: Floats
    """The score, turned so that higher is riskier."""
    weight: Floats
    group: Codes

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Columns) -> "Scores":
        """Take the scored rows of a parsed table, which needs no outcome column."""
        risk = frame[columns.score].to_numpy() * (1.0 if columns.higher_is_riskier else -1.0)
        weight = frame[columns.weight].to_numpy() if columns.weight else np.ones(len(risk))
        named = pd.factorize(frame[columns.group])[0] if columns.group else np.full(len(risk), -1)
        group = np.where(named < 0, named.max(initial=-1) + np.cumsum(named < 0), named)
        scored = ~np.isnan(risk) & (weight > 0)
        return cls(risk[scored], weight[scored], group[scored])


@dataclass(frozen=True, eq=False)
class PeriodCases:
    """A period's cases by ascending risk."""

    sample: Sample
    chosen: Flags | slice = field(default_factory=lambda: slice(None))
    """Which of the sample's cases belong to the period."""
    groups_before: pd.Series | None = None
    """The groups seen in the month before the sample's first, if they are known."""
    whole_months: int | None = None
    """The period's length, if it is made of calendar months."""

    @cached_property
    def risk(self) -> Floats:
        return self.sample.score[self.chosen]

    @cached_property
    def event(self) -> Flags:
        return self.sample.event[self.chosen]

    @cached_property
    def weight(self) -> Floats:
        weight = self.sample.weight
        return np.ones(len(self.risk)) if weight is None else weight[self.chosen]

    @cached_property
    def group(self) -> Codes:
        return self.sample.group[self.chosen]

    @cached_property
    def cases(self) -> Cases:
        return Cases(self.risk, self.event, self.group, self.weight)

    @cached_property
    def rows(self) -> Codes:
        """Each case's position in the sample's table."""
        return self.sample.rows[self.chosen]

    @cached_property
    def sides(self) -> Mapping[str, Codes]:
        """The positions of the events, and those of the non-events."""
        return {"events": np.flatnonzero(self.event), "non_events": np.flatnonzero(~self.event)}

    @cached_property
    def can_be_measured(self) -> bool:
        evidence = (self.cases.evidence(side) for side in (self.event, ~self.event))
        return min(evidence) >= MIN_EVENTS_TO_MEASURE

    @cached_property
    def placement(self) -> Floats:
        """The share of the other outcome that each case is rightly ranked against."""
        return self.placement_under(self.weight)

    def placement_under(self, weight: Floats) -> Floats:
        return placements(replace(self.cases, weight=weight))

    @cached_property
    def auroc(self) -> float:
        events = self.sides["events"]
        return float(np.average(self.placement[events], weights=self.weight[events]))

    @cached_property
    def by_side(self) -> Mapping[str, tuple[Floats, Codes, Floats]]:
        """The weights, groups and placements of the events, and those of the non-events."""
        return {
            name: (self.weight[at], self.group[at], self.placement[at])
            for name, at in self.sides.items()
        }

    @cached_property
    def error(self) -> Error:
        """The AUROC's sampling error."""
        auroc = Influence(self.cases).auroc(self.cases)
        return Error(auroc.error**2, auroc.degrees) if auroc.degrees else Error(1, 1)

    @cached_property
    def non_event_error(self) -> Error:
        weight, group, placement = self.by_side["non_events"]
        return mean_error(placement, weight, group)

    @property
    def non_event_groups(self) -> float:
        return self.non_event_error.freedom + 1

    @cached_property
    def losses(self) -> Floats:
        """The weighted amount that each event lost."""
        lost, at = lost_amounts(self.sample), self.sides["events"]
        return np.zeros(len(at)) if lost is None else lost[self.chosen][at] * self.weight[at]

    @cached_property
    def scores(self) -> Scores:
        """A whole sample's scores include those with no outcome, such as declined cases."""
        if isinstance(self.chosen, slice) and len(self.rows) < len(self.sample.frame):
            return Scores.of(self.sample.frame, self.sample.columns)
        return Scores(self.risk, self.weight, self.group)

    @property
    def months(self) -> float | None:
        if self.whole_months or self.sample.day is None or not self.sample.counts.months:
            return self.whole_months
        day, whole = self.sample.day[self.chosen], self.sample.day
        left_out = (np.nanmax(whole) - np.nanmin(whole)) - (np.nanmax(day) - np.nanmin(day))
        return float(self.sample.counts.months - left_out / _DAYS_IN_MONTH)
