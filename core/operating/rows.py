"""Every scored row of a table, as production saw it: those with no outcome were flagged too."""

import math
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..columns import Columns, with_decisions
from ..estimators.arrays import Codes, Flags, Floats
from ..groups import groups_of_rows
from ..screening import as_date, day_numbers, stray_days
from .assumptions import Assumptions
from .cutoffs import cutoff_of_rows
from .uncertainty import Error, Share

# A fraud ring works for a week or two, so a spell is a week, or longer where there are many.
_DAYS_IN_SPELL, _MOST_SPELLS = 7, 16


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows of a parsed table that have a score and a weight."""

    frame: pd.DataFrame
    columns: Columns

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Columns) -> Self:
        every = cls(with_decisions(frame, columns), columns)
        return every.take(~np.isnan(every.risk) & (every.weight > 0))

    def take(self, among: Flags) -> Self:
        return self if among.all() else replace(self, frame=self.frame[among])

    def __len__(self) -> int:
        return len(self.frame)

    def numbers(self, name: str | None, default: float = np.nan) -> Floats:
        if name not in self.frame:
            return np.full(len(self), default)
        return np.asarray(self.frame[name], np.float64)

    @property
    def direction(self) -> int:
        return 1 if self.columns.higher_is_riskier else -1

    @cached_property
    def risk(self) -> Floats:
        """The score, turned so that higher is riskier."""
        return self.numbers(self.columns.score) * self.direction

    @cached_property
    def event(self) -> Flags:
        return np.asarray(self.numbers(self.columns.outcome) == 1)

    @cached_property
    def known(self) -> Flags:
        return ~np.isnan(self.numbers(self.columns.outcome))

    @cached_property
    def weight(self) -> Floats:
        return np.nan_to_num(self.numbers(self.columns.weight, 1.0), nan=1.0)

    @cached_property
    def lost(self) -> Floats:
        """Each event's amount. A blank or negative one adds no loss."""
        return np.fmax(self.numbers(self.columns.amount), 0) * self.event

    @cached_property
    def group(self) -> Codes:
        return groups_of_rows(self.frame, self.columns)

    @cached_property
    def versions(self) -> tuple[Codes, list[str]]:
        """Each row's place in a list of the model versions, or -1 if it has none."""
        if self.columns.model_version not in self.frame:
            return np.full(len(self), -1), []
        code, names = pd.factorize(self.frame[self.columns.model_version], sort=True)
        return code, list(names)

    @cached_property
    def day(self) -> Floats:
        if self.columns.date not in self.frame:
            return np.full(len(self), np.nan)
        day = day_numbers(self.frame[self.columns.date])
        return np.where(stray_days(day), np.nan, day)

    @cached_property
    def days(self) -> Floats:
        """The days that have a row, in order."""
        return np.sort(pd.unique(self.day[~np.isnan(self.day)]))

    @property
    def last_day(self) -> date | None:
        return as_date(self.days[-1]) if len(self.days) else None

    @cached_property
    def spell(self) -> Codes:
        """Number the rows' days in runs of equal length."""
        spells = min(len(self.days) // _DAYS_IN_SPELL, _MOST_SPELLS)
        place = np.minimum(np.searchsorted(self.days, self.day), len(self.days) - 1)
        return np.asarray(np.maximum(place, 0) * spells // max(len(self.days), 1))

    @cached_property
    def calendar(self) -> pd.DatetimeIndex:
        """The days that the rows cover. A month that has no row is left out."""
        dates = pd.to_datetime(self.days, unit="D")
        if dates.empty:
            return dates
        by_month_only = (dates.day == 1).all()
        every = pd.date_range(
            dates[0], dates[-1] + pd.offsets.MonthEnd(0) if by_month_only else dates[-1]
        )
        return every[every.to_period("M").isin(dates.to_period("M"))]

    @property
    def months(self) -> float:
        """The time covered, in calendar months. It is 0 without dates."""
        return float(np.sum(1 / self.calendar.days_in_month.to_numpy()))

    def limit(self, assumed: Assumptions, on: date | None = None) -> Floats:
        """Return the risk from which each row is flagged, on its own day or on another, or NaN."""
        cutoff = cutoff_of_rows(assumed, self.frame, self.columns, on=on)
        return np.full(len(self), np.nan) if cutoff is None else cutoff * self.direction

    def share(self, hit: Flags, among: Flags, worth: Floats | None = None) -> Share | None:
        """Measure the share of some rows, or of their worth, that is hit."""
        at = np.flatnonzero(among)
        weight = self.weight[at] if worth is None else self.weight[at] * worth[at]
        return Share.of(hit[at], weight, self.group[at], self.spell[at])

    def total(self, values: Floats) -> tuple[float, Error]:
        """Add up a value over the real cases, with the error of such a sum."""
        weighted = self.weight * values
        at = np.flatnonzero(weighted)
        error = Error.of(weighted[at], self.group[at], np.abs(weighted[at]))
        return float(weighted.sum()), error.with_rings(weighted, self.spell)

    def cutoff_between(self, under: float, risk: float) -> float:
        """Return the cut-off of fewest digits that flags one risk and not a lower one."""
        for digits in range(-15, 16):
            rounded = round(math.floor(risk * 10.0**digits + 1e-9) / 10.0**digits, digits)
            if under < rounded <= risk:
                return rounded * self.direction + 0.0
        return risk * self.direction
