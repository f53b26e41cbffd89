"""A table's usable cases as arrays, in an order that does not depend on the table's, counted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..io.parsing import Conventions, as_table, parse_table
from .columns import Columns, with_decisions
from .declined import control_group_of, find_declined
from .estimators.arrays import Codes, Flags, Floats, distinct, stable_order
from .estimators.cases import Cases
from .groups import codes_in_text_order, group_codes, repeats_among, shared_ids
from .masking import masked, with_masks_of
from .policy import LATEST_REVISION, Revision, as_settings
from .results import Counts, Effective, Weighted
from .screening import (
    FEWEST_REPEATS,
    as_date,
    chance_of_a_match,
    day_numbers,
    row_hashes,
    runs_from_half_to_one,
    stray_days,
    suspected_codes,
    unexplained_repeats,
)

_DAYS_IN_MONTH = 365.25 / 12
_STRAYS_NAMED = 3


@dataclass(frozen=True, eq=False)
class Sample:
    """Cases by ascending risk. A blank amount or day is NaN; an unmapped column is None."""

    columns: Columns
    parsed: pd.DataFrame
    """The parsed table, rows left out included. What a result may quote comes from `frame`."""
    rows: Codes
    """Each case's position in `frame`."""
    score: Floats
    event: Flags
    named: Codes
    """The code of each case's id, or -1 where it has none."""
    amount: Floats | None
    day: Floats | None
    """Days since 1970. A stray date is NaN too."""
    strays: Floats
    """The day of each case whose date was set aside."""
    table: Any
    """The table as it was given, whose unmapped columns can tell look-alike rows apart."""
    weight: Floats | None = None
    """The real cases that each one stands for. A row of weight 0 is no case."""
    key: bytes | None = None
    """The key of the masks. By default it comes from the rows."""
    revision: Revision = LATEST_REVISION

    @classmethod
    def from_table(
        cls,
        table: Any,
        columns: Columns | dict[str, Any],
        conventions: Conventions | None = None,
        key: bytes | None = None,
    ) -> "Sample":
        """Parse a table, and sort its usable cases by risk."""
        table, columns = as_table(table), as_settings(Columns, columns)
        frame = with_decisions(parse_table(table, columns.kinds(), conventions).frame, columns)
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
        _settle_ties(rows, score, outcome == 1, named, [amount, day, weight], frame, columns)
        strays = np.empty(0)
        if day is not None:
            day = day[rows]
            strays = day[stray := stray_days(day)]
            day[stray] = np.nan
        return cls(
            columns=columns,
            parsed=with_masks_of(table, frame),
            rows=rows,
            score=score,
            event=(outcome == 1)[rows],
            named=np.full(len(rows), -1) if named is None else named[rows],
            amount=None if amount is None else amount[rows],
            day=day,
            strays=strays,
            table=table,
            weight=None if weight is None else weight[rows],
            key=key,
        )

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The parsed table, with a mask for each segment and source that may identify a person."""
        return self.parsed if self.revision == 1 else masked(self.parsed, self.columns, self.key)

    @cached_property
    def shared(self) -> Flags:
        """The cases whose id stands for many people. They are treated as having none."""
        if self.revision == 1:
            return np.zeros(len(self.rows), np.bool_)
        return shared_ids(Cases(self.score, self.event, self.named), self.day)

    @cached_property
    def group(self) -> Codes:
        return group_codes(np.where(self.shared, -1, self.named))

    @cached_property
    def cases(self) -> Cases:
        return Cases(self.score, self.event, self.group, self.weight)

    def column(self, name: str) -> pd.Series:
        """Return a mapped column's values, in the order of the cases."""
        labels = name in (*self.columns.segments, self.columns.source)
        return (self.frame if labels else self.parsed)[name].take(self.rows).reset_index(drop=True)

    @cached_property
    def counts(self) -> Counts:
        return count(self)


def _settle_ties(
    rows: Codes,
    ascending: Floats,
    event: Flags,
    named: Codes | None,
    keys: list[Floats | None],
    frame: pd.DataFrame,
    columns: Columns,
) -> None:
    """Order equal scores by what the rows hold, so that random draws meet the same rows."""
    positions, run = _ties(ascending)
    tied = rows[positions]
    # The outcome and the group settle nearly all, and as one number they sort much faster.
    run = run * 2 + event[tied]
    if named is not None:
        run = run * (int(named.max(initial=0)) + 2) + named[tied] + 1
    by_run = stable_order(run)
    rows[positions] = tied[by_run]
    left, run = _ties(run[by_run])
    if not len(left):
        return
    tied = rows[positions := positions[left]]
    order = [run, *(key[tied] for key in keys if key is not None)]
    # The battery's columns come last, so that mapping one cannot move the eight checks.
    for names in (columns.features, columns.battery()):
        if names:
            cells = frame[list(dict.fromkeys(names))].take(tied)
            order.append(pd.util.hash_pandas_object(cells, index=False).to_numpy())
    rows[positions] = tied[np.lexsort(order[::-1])]


def _ties(ascending: Floats | Codes) -> tuple[Codes, Codes]:
    """The positions of the values that equal a neighbour, and the number of each one's run."""
    same = np.r_[False, ascending[1:] == ascending[:-1]][: len(ascending)]
    positions = np.flatnonzero(same | np.roll(same, -1))
    return positions, np.cumsum(~same[positions])


def count(sample: Sample) -> Counts:
    """Count a sample's rows, cases, events and groups, and screen it for faults."""
    columns, frame = sample.columns, sample.parsed
    weight = frame[columns.weight].to_numpy() if columns.weight else None
    stands = np.True_ if weight is None else weight > 0
    score, outcome = frame[columns.score].to_numpy(), frame[columns.outcome].to_numpy()
    no_score, no_outcome = np.isnan(score) & stands, np.isnan(outcome) & stands
    unscored_events = no_score & (outcome == 1)
    ids = frame[columns.case_id].dropna() if columns.case_id else pd.Series()
    days = np.empty(0) if sample.day is None else pd.unique(sample.day[~np.isnan(sample.day)])
    codes, direction = suspected_codes(sample.score), 1 if columns.higher_is_riskier else -1
    repeated_rows, repeated_events = (0, 0) if len(ids) else _repeats(sample)
    blank = np.flatnonzero(no_outcome & ~no_score)
    blank_weight = np.ones(len(blank)) if weight is None else weight[blank]
    declined = find_declined(sample.cases, score[blank] * direction, blank_weight, direction)
    weighted = None
    if weight is not None:
        left_out = no_score | no_outcome
        if declined and declined.controlled:  # The control group stands for these rows.
            left_out[blank] = score[blank] * direction < declined.from_score * direction
        weighted = _weighted(sample, weight, left_out, unscored_events)
    return Counts(
        rows=len(frame),
        cases=len(sample.rows),
        events=int(sample.event.sum()),
        groups=int(sample.group.max(initial=-1)) + 1,
        groups_with_events=len(distinct(sample.group[sample.event])),
        distinct_scores=int((sample.score[1:] != sample.score[:-1]).sum()) + bool(len(sample.rows)),
        rows_without_score=int(no_score.sum()),
        rows_without_outcome=int(no_outcome.sum()),
        events_without_score=int(unscored_events.sum()),
        repeated_ids=repeats_among(ids),
        blank_groups=_blanks(sample, columns.group),
        rows_with_shared_id=int(sample.shared.sum()),
        blank_amounts=_blanks(sample, columns.amount),
        blank_dates=_blanks(sample, columns.date),
        first_day=as_date(days.min()) if len(days) else None,
        last_day=as_date(days.max()) if len(days) else None,
        months=_months_spanned(days) if len(days) else None,
        repeated_rows=repeated_rows,
        repeated_events=repeated_events,
        stray_dates=len(sample.strays),
        stray_days=tuple(map(as_date, np.unique(sample.strays)[:_STRAYS_NAMED])),
        score_codes=tuple(sorted(code * direction + 0.0 for code in codes)),
        rows_with_score_code=sum(codes.values()),
        scores_from_half_to_one=runs_from_half_to_one(sample.score * direction),
        weighted=weighted,
        declined=declined,
    )


def _weighted(sample: Sample, weight: Floats, left_out: Flags, unscored: Flags) -> Weighted:
    """`weight` and the masks cover every row of the table."""
    cases, control = sample.cases, control_group_of(sample.cases)
    return Weighted(
        cases=cases.total(),
        events=cases.total(cases.event),
        left_out=weight[left_out].sum(),
        events_without_score=weight[unscored].sum(),
        weightless_rows=int(np.count_nonzero(weight == 0)),
        control_rows=len(control),
        control_events=int(control.event.sum()),
        effective=Effective(
            cases=cases.evidence(np.ones(len(cases), np.bool_)),
            events=cases.evidence(cases.event),
            non_events=cases.evidence(~cases.event),
            groups_with_events=cases.groups_with_events(),
        ),
    )


def _repeats(sample: Sample) -> tuple[int, int]:
    """The cases, and the events, that repeat another in every column beyond chance."""
    # Ties are sorted by these columns, so a copy lies next to its original.
    after = np.flatnonzero(sample.score[1:] == sample.score[:-1])
    group = (
        sample.named if sample.columns.group and not _blanks(sample, sample.columns.group) else None
    )
    for values in (sample.event, group):
        after = after if values is None else after[values[after] == values[after + 1]]
    for numbers in (sample.amount, sample.day):
        if numbers is not None:  # Two blanks are alike.
            after = after[~(np.abs(numbers[after] - numbers[after + 1]) > 0)]
    if len(after) < FEWEST_REPEATS:
        return 0, 0
    alike = np.zeros(len(sample.rows), np.bool_)
    alike[after] = alike[after + 1] = True
    hashes = row_hashes(sample.table, sample.rows[alike])

    def among(cases: Flags) -> int:
        copies = np.bincount(pd.factorize(hashes[cases[alike]])[0])
        copies = np.r_[copies, np.ones(np.count_nonzero(cases & ~alike), np.int64)]
        if sample.day is None or not cases.any():
            return unexplained_repeats(copies, None)
        # The other columns may all follow from the finest one; the day is taken to be free.
        others = (each for each in (sample.score, sample.amount, group) if each is not None)
        finest = min(chance_of_a_match(values[cases]) for values in others)
        return unexplained_repeats(copies, finest * chance_of_a_match(sample.day[cases]))

    events = among(sample.event)
    return events + among(~sample.event), events


def _blanks(sample: Sample, name: str | None) -> int:
    if name is None or not (blank := sample.parsed[name].isna().to_numpy()).any():
        return 0
    return int(blank[sample.rows].sum())


def _months_spanned(days: Floats) -> float:
    first, last = as_date(days.min()), as_date(days.max())
    if all(as_date(day).day == 1 for day in days):  # Dates given to the month only.
        return (last.year - first.year) * 12 + last.month - first.month + 1
    return ((last - first).days + 1) / _DAYS_IN_MONTH
