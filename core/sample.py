"""A table's usable cases as arrays, in an order that does not depend on the table's."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..io.parsing import Conventions, parse_table
from .columns import Columns
from .estimators.arrays import Codes, Flags, Floats
from .estimators.cases import Cases
from .results import Counts
from .screening.confidence import runs_from_half_to_one
from .screening.repeats import FEWEST_REPEATS, chance_of_a_match, row_hashes, unexplained_repeats
from .screening.score_codes import suspected_codes
from .screening.strays import day_numbers, stray_days

_DAYS_IN_MONTH = 365.25 / 12
_STRAYS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Sample:
    """Cases by ascending risk. A blank amount or day is NaN; an unmapped column is None."""

    columns: Columns
    frame: pd.DataFrame
    """The parsed table, rows left out included."""
    rows: Codes
    """Each case's position in `frame`."""
    score: Floats
    event: Flags
    group: Codes
    amount: Floats | None
    day: Floats | None
    """Days since 1970. A stray date is NaN too."""
    strays: Floats
    """The day of each case whose date was set aside."""
    table: Any
    """The table as it was given, whose unmapped columns can tell look-alike rows apart."""
    weight: Floats | None = None
    """The real cases that each one stands for. A row of weight 0 is no case."""

    @classmethod
    def from_table(
        cls, table: Any, columns: Columns, conventions: Conventions | None = None
    ) -> "Sample":
        frame = parse_table(table, columns.kinds(), conventions).frame
        score = frame[columns.score].to_numpy() * (1.0 if columns.higher_is_riskier else -1.0)
        outcome = frame[columns.outcome].to_numpy()
        amount = frame[columns.amount].to_numpy() if columns.amount else None
        day = day_numbers(frame[columns.date]) if columns.date else None
        named = pd.factorize(frame[columns.group], sort=True)[0] if columns.group else None
        weight = frame[columns.weight].to_numpy() if columns.weight else None

        usable = ~np.isnan(score) & ~np.isnan(outcome)
        rows = np.flatnonzero(usable if weight is None else usable & (weight > 0))
        rows = rows[np.argsort(score[rows])]
        _settle_ties(rows, score, [outcome, named, amount, day, weight], frame, columns)
        strays = np.empty(0)
        if day is not None:
            day = day[rows]
            strays = day[stray := stray_days(day)]
            day[stray] = np.nan
        return cls(
            columns=columns,
            frame=frame,
            rows=rows,
            score=score[rows],
            event=outcome[rows] == 1,
            group=_group_codes(np.full(len(rows), -1) if named is None else named[rows]),
            amount=None if amount is None else amount[rows],
            day=day,
            strays=strays,
            table=table,
            weight=None if weight is None else weight[rows],
        )

    @cached_property
    def cases(self) -> Cases:
        return Cases(self.score, self.event, self.group, self.weight)

    def column(self, name: str) -> pd.Series:
        """A mapped column's values, in the order of the cases."""
        return self.frame[name].take(self.rows).reset_index(drop=True)

    @cached_property
    def counts(self) -> Counts:
        columns, frame = self.columns, self.frame
        no_score = frame[columns.score].isna()
        ids = frame[columns.case_id].dropna() if columns.case_id else pd.Series()
        days = np.empty(0) if self.day is None else pd.unique(self.day[~np.isnan(self.day)])
        codes, direction = suspected_codes(self.score), 1 if columns.higher_is_riskier else -1
        repeated_rows, repeated_events = (0, 0) if len(ids) else self._repeats()
        return Counts(
            rows=len(frame),
            cases=len(self.rows),
            events=int(self.event.sum()),
            groups=int(self.group.max(initial=-1)) + 1,
            groups_with_events=len(np.unique(self.group[self.event])),
            distinct_scores=int((self.score[1:] != self.score[:-1]).sum()) + bool(len(self.rows)),
            rows_without_score=int(no_score.sum()),
            rows_without_outcome=int(frame[columns.outcome].isna().sum()),
            events_without_score=int((no_score & (frame[columns.outcome] == 1)).sum()),
            repeated_ids=len(ids) - ids.nunique(),
            blank_groups=self._blanks(columns.group),
            blank_amounts=self._blanks(columns.amount),
            blank_dates=self._blanks(columns.date),
            first_day=as_date(days.min()) if len(days) else None,
            last_day=as_date(days.max()) if len(days) else None,
            months=_months_spanned(days) if len(days) else None,
            repeated_rows=repeated_rows,
            repeated_events=repeated_events,
            stray_dates=len(self.strays),
            stray_days=tuple(map(as_date, np.unique(self.strays)[:_STRAYS_NAMED])),
            score_codes=tuple(sorted(code * direction + 0.0 for code in codes)),
            rows_with_score_code=sum(codes.values()),
            scores_from_half_to_one=runs_from_half_to_one(self.score * direction),
        )

    def _repeats(self) -> tuple[int, int]:
        """The cases, and the events, that repeat another in every column beyond chance."""
        # Ties are sorted by these columns, so a copy lies next to its original.
        after = np.flatnonzero(self.score[1:] == self.score[:-1])
        group = self.group if self.columns.group and not self._blanks(self.columns.group) else None
        for values in (self.event, group):
            after = after if values is None else after[values[after] == values[after + 1]]
        for numbers in (self.amount, self.day):
            if numbers is not None:  # Two blanks are alike.
                after = after[~(np.abs(numbers[after] - numbers[after + 1]) > 0)]
        if len(after) < FEWEST_REPEATS:
            return 0, 0
        alike = np.zeros(len(self.rows), np.bool_)
        alike[after] = alike[after + 1] = True
        hashes = row_hashes(self.table, self.rows[alike])

        def among(cases: Flags) -> int:
            copies = np.bincount(pd.factorize(hashes[cases[alike]])[0])
            copies = np.r_[copies, np.ones(np.count_nonzero(cases & ~alike), np.int64)]
            if self.day is None or not cases.any():
                return unexplained_repeats(copies, None)
            # The other columns may all follow from the finest one; the day is taken to be free.
            others = (each for each in (self.score, self.amount, group) if each is not None)
            finest = min(chance_of_a_match(values[cases]) for values in others)
            return unexplained_repeats(copies, finest * chance_of_a_match(self.day[cases]))

        events = among(self.event)
        return events + among(~self.event), events

    def _blanks(self, name: str | None) -> int:
        return int(self.frame[name].isna().to_numpy()[self.rows].sum()) if name else 0


def as_date(day: float) -> date:
    return date(1970, 1, 1) + timedelta(days=int(day))


def _months_spanned(days: Floats) -> float:
    first, last = as_date(days.min()), as_date(days.max())
    if all(as_date(day).day == 1 for day in days):  # Dates given to the month only.
        return (last.year - first.year) * 12 + last.month - first.month + 1
    return ((last - first).days + 1) / _DAYS_IN_MONTH


def _settle_ties(
    rows: Codes, score: Floats, keys: list[Any], frame: pd.DataFrame, columns: Columns
) -> None:
    """Order equal scores by what the rows hold, so that random draws meet the same rows."""
    same = score[rows[1:]] == score[rows[:-1]]
    positions = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
    if not len(positions):
        return
    tied = rows[positions]
    order = [key[tied] for key in (score, *keys) if key is not None]
    # The battery's columns come last, so that mapping one cannot move the eight checks.
    for names in (columns.features, columns.battery()):
        if names:
            cells = frame[list(dict.fromkeys(names))].take(tied)
            order.append(pd.util.hash_pandas_object(cells, index=False).to_numpy())
    rows[positions] = tied[np.lexsort(order[::-1])]


def _group_codes(named: Codes) -> Codes:
    """Dense codes from 0. A row with no group (-1) is a group of its own."""
    blank = named < 0
    present = np.bincount(named[~blank], minlength=1) > 0
    codes: Codes = (np.cumsum(present, dtype=np.int32) - 1)[named]
    codes[blank] = present.sum() + np.arange(blank.sum())
    return codes
