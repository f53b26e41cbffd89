"""Faults of an export: how the values alone show them, and the rules that make a sample invalid."""

import math
from collections.abc import Callable
from datetime import date, timedelta
from typing import Any

import numpy as np
import pandas as pd

from .estimators.arrays import Codes, Flags, Floats
from .policy import Policy
from .records import Finding
from .results import Counts

Rule = Callable[[Counts, Policy], Finding | None]

# Fewer copies than this barely narrow an interval, and earn only a caveat.
MAX_REPEATED = 0.2

_DECADE = 3653
_MONTH = 31
_MOST_STRAYS = 0.02
_USUAL_GAPS = 3

FEWEST_REPEATS = 10

_MOST_COPIES = 20
_LEAST_LOG_ODDS = math.log(1e6)
_TIMES_CHANCE = 10

_MOST_CODES = 5
_MANY_LEVELS = 20
# A gap is wide from this multiple of the other scores' range. Few levels may lie far apart anyway.
_WIDE_AMONG_MANY = 0.5
_WIDE_AMONG_FEW = 20

# The larger of two class probabilities is never under a half. It comes close to a half where
# the model is in doubt, and close to one where it is sure.
_LOWEST, _HIGHEST = (0.5, 0.6), (0.9, 1.0)


def both_outcomes(counts: Counts, policy: Policy) -> Finding | None:
    """Object if there are no events, or no non-events."""
    if counts.cases and not counts.events:
        return Finding.of("no_events", cases=counts.cases)
    if counts.cases and not counts.non_events:
        return Finding.of("only_events", cases=counts.cases)
    return None


def score_varies(counts: Counts, policy: Policy) -> Finding | None:
    """Object if every case has the same score."""
    if counts.cases > 1 and counts.distinct_scores == 1:
        return Finding.of("constant_score", cases=counts.cases)
    return None


def unique_ids(counts: Counts, policy: Policy) -> Finding | None:
    """Object if a case id repeats."""
    return Finding.of("repeated_ids", rows=counts.repeated_ids) if counts.repeated_ids else None


def few_repeated_rows(counts: Counts, policy: Policy) -> Finding | None:
    """Object if too many rows, or events, are copies of another."""
    if (
        counts.repeated_rows > MAX_REPEATED * counts.cases
        or counts.repeated_events > MAX_REPEATED * counts.events
    ):
        return Finding.of("repeated_rows", rows=counts.repeated_rows, events=counts.repeated_events)
    return None


def few_left_out(counts: Counts, policy: Policy) -> Finding | None:
    """Object if too large a share of the cases, or of the events, cannot be used."""
    if counts.left_out_share > policy.max_left_out:
        return Finding.of(
            "too_many_rows_left_out",
            left_out=counts.left_out,
            share=counts.left_out_share,
            without_score=counts.rows_without_score,
            without_outcome=counts.rows_without_outcome,
            limit=policy.max_left_out,
        )
    lost = counts.events_without_score
    if (share := counts.events_left_out_share) > policy.max_left_out:
        return Finding.of(
            "too_many_events_left_out", left_out=lost, share=share, limit=policy.max_left_out
        )
    return None


# A month alone may hold no events and still be a sound part of its window.
MONTH_RULES: tuple[Rule, ...] = (score_varies, unique_ids, few_repeated_rows, few_left_out)
ENTRY_RULES: tuple[Rule, ...] = (both_outcomes, *MONTH_RULES)


def is_valid(counts: Counts, policy: Policy) -> bool:
    """Tell whether the sample is free of the faults that give `invalid_sample`."""
    return not any(rule(counts, policy) for rule in ENTRY_RULES)


def stray_dates(moments: pd.Series) -> Flags:
    """Mark the dates that lie far outside the period that the others cover.

    A date is stray when ten empty years part it from the bulk of the rows. It is also stray when
    it is among the outer 2% of the rows, beyond a gap longer than all of these: a month, half of
    the time that the middle half of the rows spans, and three of the usual gaps in that time.

    Parameters
    ----------
    moments : pandas.Series
        Parsed dates or timestamps. A blank is not stray.

    Returns
    -------
    numpy.ndarray of bool
        True for each stray date.

    Examples
    --------
    >>> days = pd.Series([*pd.date_range("2025-01-01", "2025-06-30"), pd.Timestamp("1970-01-01")])
    >>> days[stray_dates(days)].dt.year.tolist()
    [1970]
    """
    return stray_days(day_numbers(moments))


def day_numbers(moments: pd.Series) -> Floats:
    """Convert dates to days since 1970 on the wall clock, with NaN for a blank."""
    if moments.dt.tz is not None:  # The column also serves as scored_at.
        moments = moments.dt.tz_localize(None)
    days = moments.to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.view(np.int64))


def as_date(day: float) -> date:
    """Turn a number of days since 1970 into a date."""
    return date(1970, 1, 1) + timedelta(days=int(day))


def stray_days(day: Floats) -> Flags:
    """Do what `stray_dates` does, for days that are already numbers."""
    known = day[~np.isnan(day)].astype(np.int64)
    if not len(known):
        return np.zeros(len(day), np.bool_)
    rows = np.bincount(known - known.min())
    days = np.flatnonzero(rows)
    first, last = _main_period(days + known.min(), rows[days])
    return (day < first) | (day > last)


def _main_period(days: Codes, rows: Codes) -> tuple[int, int]:
    era = np.r_[0, np.cumsum(np.diff(days) > _DECADE)]
    main = era == np.bincount(era, rows).argmax()
    days, share = days[main], np.cumsum(rows[main]) / rows[main].sum()
    low, high = np.searchsorted(share, [0.25, 0.75])
    gaps = np.diff(days)
    usual = np.median(gaps[low:high]) if high > low else 0
    wide = gaps > max(_MONTH, (days[high] - days[low]) / 2, _USUAL_GAPS * usual)
    before = np.flatnonzero(wide & (share[:-1] <= _MOST_STRAYS))
    after = np.flatnonzero(wide & (share[:-1] >= 1 - _MOST_STRAYS))
    return days[before[-1] + 1 if len(before) else 0], days[after[0] if len(after) else -1]


def row_hashes(table: Any, rows: Codes) -> np.ndarray:
    """Hash some rows of a DataFrame or an Arrow table, each from all its columns."""
    part = table.take(rows)
    frame = part if isinstance(part, pd.DataFrame) else part.to_pandas()
    # A cell may hold a list, which has no hash.
    columns = [cells.astype(str) if cells.dtype == object else cells for _, cells in frame.items()]
    hashed = pd.util.hash_pandas_object(pd.concat(columns, axis=1, ignore_index=True), index=False)
    return np.asarray(hashed)


def unexplained_repeats(copies: Codes, chance_of_a_match: float | None) -> int:
    """Count the rows that repeat another, or return 0 if chance can explain them.

    `copies` says how often each distinct row occurs. Coarse columns repeat honestly, so their
    number proves nothing. What gives copies away is their pattern, or columns too fine to match.
    """
    repeats = int(copies.sum()) - len(copies)
    if repeats < FEWEST_REPEATS:
        return 0
    if _all_are_multiples(copies) or _too_many_pairs(copies, chance_of_a_match):
        return repeats
    return _in_spikes(copies)


def chance_of_a_match(values: np.ndarray) -> float:
    """Return the chance that two rows taken at random agree in one column."""
    shares = np.bincount(pd.factorize(values, use_na_sentinel=False)[0]) / len(values)
    return float(shares @ shares)


def _all_are_multiples(copies: Codes) -> bool:
    """By chance, only one count in k is a multiple of k."""
    return len(copies) * math.log(np.gcd.reduce(copies)) > _LEAST_LOG_ODDS


def _too_many_pairs(copies: Codes, chance: float | None) -> bool:
    """Retries and card testing repeat some rows honestly, so this needs a third of them."""
    rows = float(copies.sum())
    if chance is None or len(copies) > rows * 2 / 3:
        return False
    return float(copies @ (copies - 1.0)) > _TIMES_CHANCE * chance * rows * (rows - 1)


def _in_spikes(copies: Codes) -> int:
    """The repeats among rows that occur k times, where few occur k - 1 or k + 1 times.

    If rows are drawn independently, from whatever distribution, and n(k) of them occur k times,
    then n(k)^2 is at most about n(k - 1) n(k + 1) (k + 1) / k, by the Cauchy-Schwarz inequality.
    """
    n = np.bincount(copies[copies <= _MOST_COPIES + 1], minlength=_MOST_COPIES + 2)
    k = np.arange(2, _MOST_COPIES + 1)
    most = np.sqrt((n[k - 1] + 3.0) * (n[k + 1] + 3.0) * (k + 1) / k)
    spikes = k[n[k] > 1.25 * most + 4 * np.sqrt(most)]
    return int(n[spikes] @ (spikes - 1))


def suspected_codes(ascending: Floats) -> dict[float, int]:
    """Count the rows at each outermost score that repeats and lies beyond a wide gap."""
    starts = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])
    if len(starts) < 3:
        return {}
    levels, rows = ascending[starts] / 2, np.diff(starts, append=len(ascending))  # No overflow.
    lowest = range(_codes_at_the_start(levels, rows))
    highest = range(-_codes_at_the_start(levels[::-1], rows[::-1]), 0)
    return {float(ascending[starts[at]]): int(rows[at]) for at in (*lowest, *highest)}


def _codes_at_the_start(levels: Floats, rows: Codes) -> int:
    many = len(levels) >= _MANY_LEVELS
    # The far end may hold codes of its own, which must not stretch the range.
    far_end = levels[-1 - _MOST_CODES * many]
    repeated = int(np.cumprod(rows[:_MOST_CODES] > 1).sum())
    for count in range(min(repeated, len(levels) // 2), 0, -1):
        if not many and rows[:count].sum() > rows.sum() / 2:
            continue  # These are the bulk of a coarse score, such as a small tree's.
        gap, rest = abs(levels[count] - levels[count - 1]), abs(far_end - levels[count])
        if gap / (_WIDE_AMONG_MANY if many else _WIDE_AMONG_FEW) > rest > 0:
            return count
    return 0


def runs_from_half_to_one(scores: Floats) -> bool:
    """Tell whether the scores have the range of max(p, 1 - p), as fractions or percentages.

    Parameters
    ----------
    scores : numpy.ndarray
        The scores as they were written, with no blanks.

    Returns
    -------
    bool
        True if the lowest is just over a half and the highest is close to one.

    Examples
    --------
    >>> import numpy as np
    >>> runs_from_half_to_one(np.array([0.52, 0.7, 0.99]))
    True
    """
    if not len(scores):
        return False
    scale = 100 if scores.max() > 1 else 1
    low, high = scores.min() / scale, scores.max() / scale
    return bool(_LOWEST[0] <= low <= _LOWEST[1] and _HIGHEST[0] <= high <= _HIGHEST[1])
