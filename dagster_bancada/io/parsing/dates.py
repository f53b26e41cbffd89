"""Dates on the wall clock, and instants in UTC."""

from datetime import date
from typing import Literal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .cells import TEXT, as_mask, has_only, is_number, matches, number_as_text, tidy
from .conventions import Conventions
from .date_text import Moments, Written, read_dates
from .words import BLANK_MARKERS, Faults

# Outside these lie typing slips and stand-ins for "no date" (1900-01-01, 9999-12-31). One of them
# would move the temporal cut past every real case.
_EARLIEST, _LATEST = np.datetime64("1901-01-01", "us"), np.datetime64("2200-01-01", "us")
# Trino writes "10:30:00.000 America/Sao_Paulo", and Java "10:30-03:00[America/Sao_Paulo]".
_WITH_ZONE_NAME = r"^(?P<clock>.*\d:\d\d.*)[ \[](?P<zone>[A-Za-z]+/[A-Za-z][\w/+-]*)\]?\s*$"


def parse_dates(
    values: pa.Array, kind: Literal["date", "instant"], conventions: Conventions, faults: Faults
) -> tuple[Moments, str]:
    """Return the moments, with NaT for blanks, and a phrase that says how they were read.

    A date is returned as the local clock shows it, and an instant in UTC.
    """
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
        origin = conventions.date_origin
        written = (origin and _count_days(text, origin)) or _read_text(text, conventions, faults)
        moments, how = written.clock, written.how
        if not _all_likely(moments, text, faults):
            return moments, how
        offset = None if np.isnat(written.offset).all() else written.offset
    else:
        faults.wrong_type(values, "dates")
        return np.empty(0, "M8[us]"), ""

    # A column of bare days has no time to convert. Shifting it would move each case a day.
    if conventions.stored_in_utc and (moments > moments.astype("M8[D]")).any():
        offset = np.zeros(len(moments), "m8[s]") if offset is None else offset
        offset, how = np.where(np.isnat(offset), np.timedelta64(0, "s"), offset), f"{how} in UTC"
        if kind == "instant":
            return moments - offset, how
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


def _count_days(text: pa.Array, origin: date) -> Written | None:
    """Read a column of numbers as days since `origin`. Return None for any other column."""
    text = tidy(text, BLANK_MARKERS)
    if not matches(text.drop_null(), r"^-?\d+([.,]\d+)?$").all():
        return None
    days = pc.replace_substring(text, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    written = Written.blank(len(text))
    # A million days is refused later as unlikely, whereas more could overflow into a likely date.
    seconds = np.rint(days.clip(-1e6, 1e6) * 86_400).astype("m8[s]")
    written.clock, written.how = np.datetime64(origin, "us") + seconds, f"days since {origin}"
    return written


def _read_text(text: pa.Array, conventions: Conventions, faults: Faults) -> Written:
    """Read dates from text, turning the name of a zone at the end into its offset."""
    if has_only(text, b"0123456789-/:. TZ+") or not matches(text, _WITH_ZONE_NAME).any():
        return read_dates(text, conventions.date_format, faults)
    clock, zones = pc.extract_regex(text, _WITH_ZONE_NAME).flatten()
    written = read_dates(pc.coalesce(clock, text), conventions.date_format, faults)
    for zone in pc.unique(zones).drop_null().to_pylist():
        rows = as_mask(pc.equal(zones, zone))
        try:
            ZoneInfo(zone)
        except (KeyError, ValueError, OSError):
            faults.flag(rows, text, "in an unknown time zone", "Use a name such as Europe/Lisbon")
            break
        rows = rows & np.isnat(written.offset)
        written.offset[rows] = written.clock[rows] - _in_utc(written.clock[rows], zone)
    return written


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
    """Convert to UTC. A repeated hour counts as its first pass, and a skipped one as its end."""
    zoned = pd.DatetimeIndex(clock).tz_localize(
        zone, ambiguous=np.ones(len(clock), bool), nonexistent="shift_forward"
    )
    utc: Moments = zoned.tz_convert(None).to_numpy()
    return utc
