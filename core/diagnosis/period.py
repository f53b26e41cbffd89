"""One period's rows, prepared once, and its cases in the form that a diagnosis reads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..columns import Columns
from ..declined import find_declined
from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from ..estimators.placements import mid_weights, placements
from ..inference.influence import Influence
from ..operating.rows import Rows
from ..operating.uncertainty import Error, mean_error
from ..policy import MIN_EVENTS_TO_MEASURE

HISTORIES = RETURNING, NEW, UNKNOWN = range(3)
# The columns that a period adds, under names that no user's column has.
_RANK, _HISTORY, _WEIGHT = "\0rank", "\0history", "\0weight"
# Thinning keeps about this many non-events, and the riskiest whole, since they weigh most.
_FEWEST_NON_EVENTS, _NON_EVENTS_PER_EVENT, _KEPT_WHOLE = 10_000, 3, 0.03


@dataclass(frozen=True, eq=False)
class Period(Rows):
    """The scored rows of one or more months, of every model version."""

    whole_months: int | None = None
    declined: tuple[float, ...] = (0.0,)
    """For each month, the share of the top scores that mostly have no outcome."""

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        columns: Columns,
        *,
        months: int | None = None,
        groups_before: pd.Series | None = None,
    ) -> Self:
        """Prepare a parsed table. `groups_before` are those of the month before its first."""
        roles = ("score", "outcome", "amount", "group", "date", "model_version", "source")
        names = dict.fromkeys([*(getattr(columns, role) for role in roles), *columns.segments])
        rows = Rows.of(frame, columns)
        order, rank = np.argsort(rows.risk, kind="stable"), np.empty(len(rows))
        version = rows.versions[0][order]
        for at in (order[version == code] for code in np.unique(version)):
            rank[at] = 1 - mid_weights(rows.risk[at], rows.weight[at]) / rows.weight[at].sum()
        added = {_RANK: rank, _HISTORY: _history(rows, groups_before), _WEIGHT: rows.weight}
        kept = rows.frame[[name for name in names if name in frame]].assign(**added).take(order)
        kept.attrs = {}
        period = cls(kept, columns.model_copy(update={"weight": _WEIGHT}), months)
        return replace(period, declined=(period.declined_share(),))

    @classmethod
    def joined(cls, months: Sequence["Period"]) -> Self:
        """Join prepared months. Where non-events abound, some are weighted to stand for the rest.

        Events and the top scores all stay, so the recall and the losses remain exact.
        """
        frame = pd.concat([month.frame for month in months], ignore_index=True)
        lengths = [month.whole_months or 0 for month in months]
        declined = tuple(share for month in months for share in month.declined)
        whole = cls(frame, months[-1].columns, sum(lengths) if all(lengths) else None, declined)
        spare = whole.known & ~whole.event & (whole.rank > _KEPT_WHOLE)
        enough = max(_FEWEST_NON_EVENTS, _NON_EVENTS_PER_EVENT * int(whole.event.sum()))
        if spare.sum() < 2 * enough:
            return whole
        # Each month is in the order of its scores, so even steps keep their distribution.
        rows, kept = Cases(whole.risk, ~spare, np.zeros(len(whole), int), whole.weight).thinned(
            enough
        )
        return replace(whole, frame=frame.take(rows).assign(**{_WEIGHT: kept.weights}))

    def during(self, among: Flags) -> Self:
        """Keep the rows of some days."""
        part = replace(self.take(among), whole_months=None)
        return replace(part, declined=(part.declined_share(),))

    @property
    def rank(self) -> Floats:
        """The share of its own month's and version's rows that are riskier than each row."""
        return self.numbers(_RANK)

    @property
    def history(self) -> Codes:
        """Whether each row's group was seen in the month before: one of `HISTORIES`."""
        return np.asarray(self.frame[_HISTORY])

    @property
    def months(self) -> float:
        return self.whole_months or super().months

    def declined_share(self) -> float:
        if self.known.all():
            return 0.0
        known = np.flatnonzero(self.known)
        known = known[np.argsort(-self.rank[known], kind="stable")]
        cases = Cases(-self.rank, self.event, self.group, self.weight).take(known)
        found = find_declined(cases, -self.rank[~self.known], self.weight[~self.known])
        return -found.from_score if found and not found.controlled else 0.0


def _history(rows: Rows, groups_before: pd.Series | None) -> Codes:
    """Look back one month from every row, so that "new" means the same in every period."""
    name, sides = rows.columns.group, (rows.event, ~rows.event)
    # Where non-events were thinned, a group's earlier rows would mostly be its earlier events.
    thinned = len({np.median(rows.weight[side]) for side in sides if side.any()}) > 1
    if name not in rows.frame or not len(rows.days) or thinned:
        return np.full(len(rows), UNKNOWN)
    months = rows.days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    month = np.append(months - months[0], -1)[np.searchsorted(rows.days, rows.day)]
    visit = rows.group.astype(np.int64) * (month.max() + 3) + month
    returning, ids = np.isin(visit - 1, visit[month >= 0]), rows.frame[name]
    if groups_before is not None:
        code = pd.factorize(pd.concat([groups_before, ids], ignore_index=True))[0]
        returning |= (month == 0) & np.isin(code[len(groups_before) :], code[: len(groups_before)])
    unknown = (month < (groups_before is None)) | ids.isna().to_numpy()
    return np.where(unknown, UNKNOWN, np.where(returning, RETURNING, NEW))


@dataclass(frozen=True, eq=False)
class PeriodCases:
    """Some of a period's rows that have an outcome, by ascending risk."""

    period: Period
    rows: Codes
    """Each case's position in the period."""
    risk: Floats

    @classmethod
    def of(cls, period: Period, among: Flags | bool = True) -> "PeriodCases":
        """Two versions' scores cannot be compared, so their ranks are."""
        risk = -period.rank if len(period.versions[1]) > 1 else period.risk
        rows = np.flatnonzero(period.known & among)
        rows = rows[np.argsort(risk[rows], kind="stable")]
        return cls(period, rows, risk[rows])

    def take(self, among: Flags) -> "PeriodCases":
        return PeriodCases(self.period, self.rows[among], self.risk[among])

    @cached_property
    def event(self) -> Flags:
        return self.period.event[self.rows]

    @cached_property
    def weight(self) -> Floats:
        return self.period.weight[self.rows]

    @cached_property
    def group(self) -> Codes:
        return self.period.group[self.rows]

    @cached_property
    def cases(self) -> Cases:
        return Cases(self.risk, self.event, self.group, self.weight)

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
