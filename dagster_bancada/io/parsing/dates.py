"""Dates on the wall clock, and instants in UTC."""

from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import TEXT, is_number, number_as_text
from .conventions import Conventions
from .date_text import Moments, read_dates
from .faults import Faults

# Outside these lie typing slips and stand-ins for "no date" (1900-01-01, 9999-12-31). One of them
# would move the temporal cut past every real case.
_EARLIEST, _LATEST = np.datetime64("1901-01-01", "us"), np.datetime64("2200-01-01", "us")


def parse_dates(
    values: pa.Array, kind: Literal["date", "instant"], conventions: Conventions, faults: Faults
) -> tuple[Moments, str]:
    """A date's wall clock or an instant's time in UTC, NaT where blank, and how it was read."""
    zone = conventions.time_zone
    if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        own_zone = getattr(values.type, "tz", None)
        typed = values.cast(pa.timestamp("us", own_zone), safe=False)
        moments, how = typed.to_numpy(zero_copy_only=False), "dates"
        if not _all_likely(moments, typed, faults):
            return moments, how
        if own_zone and kind == "date":
            return _wall_clock(moments, zone or own_zone), f"dates in {zone or own_zone}"
        if own_zone:
            return moments, "instants"
        offset = None
    elif values.type == TEXT or is_number(values):
        text = number_as_text(values) if is_number(values) else values
        written = read_dates(text, conventions.date_format, faults)
        moments, how = written.clock, written.how
        if not _all_likely(moments, text, faults):
            return moments, how
        offset = None if np.isnat(written.offset).all() else written.offset
    else:
        faults.wrong_type(values, "dates")
        return np.empty(0, "M8[us]"), ""

    if kind == "instant":
        utc = _in_utc(moments, zone) if zone else moments
        if offset is not None:
            utc = np.where(np.isnat(offset), utc, moments - offset)
        return utc, f"{how}, in {zone or 'UTC'} where they have no offset"
    if offset is None:
        return moments, how
    if zone is None:
        return moments, f"{how}, each on the clock of its own offset"
    converted = np.where(np.isnat(offset), moments, _wall_clock(moments - offset, zone))
    return converted, f"{how}, converted to {zone}"


def _all_likely(moments: Moments, values: pa.Array, faults: Faults) -> bool:
    unlikely = (moments < _EARLIEST) | (moments >= _LATEST)
    if not unlikely.any():
        return True
    faults.flag(
        unlikely,
        values if values.type == TEXT else pa.array(moments).cast(TEXT),
        "outside the years 1901 to 2199",
        "Correct them, or leave them blank if they stand for no date",
    )
    return False


def _wall_clock(utc: Moments, zone: str) -> Moments:
    clock: Moments = pd.DatetimeIndex(utc, tz="UTC").tz_convert(zone).tz_localize(None).to_numpy()
    return clock


def _in_utc(clock: Moments, zone: str) -> Moments:
    """An hour that the clocks repeat is its first pass; one that they skip ends at the jump."""
    zoned = pd.DatetimeIndex(clock).tz_localize(
        zone, ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward"
    )
    utc: Moments = zoned.tz_convert(None).to_numpy()
    return utc
