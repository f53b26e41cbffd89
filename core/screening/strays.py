"""Dates that lie far from all the others, such as a placeholder or a mistyped year."""

from datetime import date, timedelta

import numpy as np
import pandas as pd

from ..estimators.arrays import Codes, Flags, Floats

_DECADE = 3653
_MONTH = 31
_MOST_STRAYS = 0.02
_USUAL_GAPS = 3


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
