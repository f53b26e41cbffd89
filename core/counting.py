"""What a sample holds, and the faults of its export that the values alone show."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .estimators.arrays import Flags, Floats, distinct
from .ids import repeats_among
from .results import Counts, Effective, Weighted
from .screening.confidence import runs_from_half_to_one
from .screening.declined import control_group_of, find_declined
from .screening.repeats import FEWEST_REPEATS, chance_of_a_match, row_hashes, unexplained_repeats
from .screening.score_codes import suspected_codes
from .screening.strays import as_date

if TYPE_CHECKING:
    from .sample import Sample

_DAYS_IN_MONTH = 365.25 / 12
_STRAYS_NAMED = 3


def count(sample: "Sample") -> Counts:
    """Count a sample's rows, cases, events and groups, and screen it for faults."""
    columns, frame = sample.columns, sample.frame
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


def _weighted(sample: "Sample", weight: Floats, left_out: Flags, unscored: Flags) -> Weighted:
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


def _repeats(sample: "Sample") -> tuple[int, int]:
    """The cases, and the events, that repeat another in every column beyond chance."""
    # Ties are sorted by these columns, so a copy lies next to its original.
    after = np.flatnonzero(sample.score[1:] == sample.score[:-1])
    group = (
        sample.group if sample.columns.group and not _blanks(sample, sample.columns.group) else None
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


def _blanks(sample: "Sample", name: str | None) -> int:
    if name is None or not (blank := sample.frame[name].isna().to_numpy()).any():
        return 0
    return int(blank[sample.rows].sum())


def _months_spanned(days: Floats) -> float:
    first, last = as_date(days.min()), as_date(days.max())
    if all(as_date(day).day == 1 for day in days):  # Dates given to the month only.
        return (last.year - first.year) * 12 + last.month - first.month + 1
    return ((last - first).days + 1) / _DAYS_IN_MONTH
