"""A table's usable cases as arrays, in an order that does not depend on the table's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..io.parsing import Conventions, parse_table
from .columns import Columns
from .counting import count
from .estimators.arrays import Codes, Flags, Floats
from .estimators.cases import Cases
from .ids import codes_in_text_order
from .results import Counts
from .screening.strays import day_numbers, stray_days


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
        """Parse a DataFrame or an Arrow table, and sort its usable cases by risk."""
        frame = parse_table(table, columns.kinds(), conventions).frame
        score = frame[columns.score].to_numpy() * (1.0 if columns.higher_is_riskier else -1.0)
        outcome = frame[columns.outcome].to_numpy()
        amount = frame[columns.amount].to_numpy() if columns.amount else None
        day = day_numbers(frame[columns.date]) if columns.date else None
        named = codes_in_text_order(frame[columns.group]) if columns.group else None
        weight = frame[columns.weight].to_numpy() if columns.weight else None

        usable = ~np.isnan(score) & ~np.isnan(outcome)
        rows = np.flatnonzero(usable if weight is None else usable & (weight > 0))
        rows = rows[np.argsort(score[rows])]
        score = score[rows]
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
            score=score,
            event=(outcome == 1)[rows],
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
        """Return a mapped column's values, in the order of the cases."""
        return self.frame[name].take(self.rows).reset_index(drop=True)

    @cached_property
    def counts(self) -> Counts:
        return count(self)


def _settle_ties(
    rows: Codes, ascending: Floats, keys: list[Any], frame: pd.DataFrame, columns: Columns
) -> None:
    """Order equal scores by what the rows hold, so that random draws meet the same rows."""
    same = ascending[1:] == ascending[:-1]
    positions = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
    if not len(positions):
        return
    tied = rows[positions]
    order = [ascending[positions], *(key[tied] for key in keys if key is not None)]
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
