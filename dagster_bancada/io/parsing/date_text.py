"""Dates written as text, with the order of day and month settled from the whole column.

A pattern reads each shape once, and tells at which bytes the fields of all its rows lie.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import Shapes, as_mask, has_only, text_buffers, tidy
from .words import BLANK_MARKERS, Faults, Mask, option

Integers = NDArray[np.int64]

_MONTH_NAMES = (
    "january janeiro enero ene",
    "february fevereiro febrero fev",
    "march março marco marzo",
    "april abril abr",
    "may maio mayo mai",
    "june junho junio",
    "july julho julio",
    "august agosto ago",
    "september setembro septiembre sept set",
    "october outubro octubre out",
    "november novembro noviembre",
    "december dezembro diciembre dez dic",
)
_MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in (*names.split(), names[:3])
}
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_GAP = r"(?: de |, |[-/. ])?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun|seg|ter|qua|qui|sex|sab|sáb|dom)[^ ,9]*,? )?"
_ZONE = (
    r" *(?P<zone>z|utc|gmt)? *"
    r"(?:(?P<sign>[-+])(?P<zone_hour>99?)(?::?(?P<zone_minute>99))?)?"
)
_TIME = (
    r"(?:(?:t|,? +|_|:| - | às | at )(?P<hour>99?)[:h.](?P<minute>99?)"
    r"(?:[:.](?P<second>99?)(?:[.,](?P<fraction>9{1,9}))?)?"
    rf"(?: *(?P<half>[ap])\.? ?m\.?)?{_ZONE})?"
)
_DAYS = (
    r"(?P<year>9999)[-/.](?P<month>99?)[-/.](?P<day>99?)",
    r"(?P<year>9999)(?P<month>99)(?P<day>99)",
    r"(?P<first>99?)[-/. ](?P<middle>99?)[-/. ](?P<year>9999|99)",
    rf"(?P<day>99?)(?:st|nd|rd|th)?{_GAP}{_NAME}{_GAP}(?P<year>9999|99)",
    rf"{_NAME}{_GAP}(?P<day>99?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(?P<year>9999)",
    rf"(?P<year>9999){_GAP}{_NAME}{_GAP}(?P<day>99?)",
)
_WHOLE = (
    r"(?P<year>9999)(?P<month>99)(?P<day>99)[t _]?(?P<hour>99)(?P<minute>99)(?P<second>99)?"
    + _ZONE,
    r"(?P<year>9999)(?:[-/](?=9)|(?=99))(?P<month>99?)",
    r"(?P<month>99?)[-/](?P<year>9999)",
    rf"{_NAME}{_GAP}(?P<year>9999|99)",
    r"(?P<serial>9{5})(?:[.,](?P<fraction>9+))?",
    r"(?P<epoch>9{10})(?:\.?(?P<fraction>(?<=\.)9+|999|9{6}))?",
)
# Matching is done on Latin-1, where a byte is a character and so positions are byte positions.
_PATTERNS = [
    re.compile(pattern.encode().decode("latin-1"), re.IGNORECASE)
    for pattern in (*(_WEEKDAY + day + _TIME for day in _DAYS), *_WHOLE)
]
_LONGEST = 80

Moments = NDArray[np.datetime64]

_NAT = np.datetime64("NaT", "us")
_BLANKS = (*BLANK_MARKERS, "0000-00-00", "0000-00-00 00:00:00", "00/00/0000", "00000000")
_ORDERS = {
    "day first": r"%d[-/. ]%m[-/. ]%[Yy]",
    "month first": r"%m[-/. ]%d[-/. ]%[Yy]",
    "year first": r"%Y[-/.]?%m[-/.]?%d|%y[-/. ]%m[-/. ]%d",
}
# A number is a date only where it is a likely one: days 1990 to 2099, seconds 2001 to 2030.
_SERIALS = (32_874, 73_050)
_SERIAL_ZERO = np.datetime64("1899-12-30", "us")
_EPOCHS = (1_000_000_000, 1_900_000_000)
_FEWEST_SWAPPED = 5


@dataclass(frozen=True)
class Layout:
    """The rows that are written alike."""

    rows: Integers
    match: re.Match[str]
    characters: NDArray[np.uint8]

    def word(self, field: str) -> str:
        """What the layout has in a field: nines for a number, nothing if there is no such field."""
        return (self.match.groupdict().get(field) or "").encode("latin-1").decode().lower()

    def number(self, field: str, digits: int | None = None) -> Integers:
        """The field in each row, or 0; `digits` cuts or pads it as the decimals of a number."""
        start, end = self.match.span(field) if self.word(field) else (0, 0)
        width = end - start if digits is None else min(digits, end - start)
        total: NDArray[np.signedinteger] = np.zeros(
            len(self.rows), np.int16 if width <= 4 else np.int64
        )
        for position in range(start, start + width):
            total *= 10
            total += self.characters[:, position] - ord("0")
        wide = total.astype(np.int64)
        return wide * int(10 ** (digits - width)) if digits and width else wide

    def month(self) -> Integers:
        if name := self.word("name"):
            return np.full(len(self.rows), _MONTHS[name])
        return self.number("month")


def layouts(text: pa.Array) -> Iterator[Layout]:
    """Each known layout of the column. Blank rows, and rows in no known layout, are in none."""
    if text.null_count == len(text):
        return
    shapes = Shapes.of(text)
    order = np.argsort(shapes.of_row, kind="stable")
    bounds = np.concatenate([[0], np.cumsum(np.bincount(shapes.of_row))])
    for code, shape in enumerate(shapes.distinct.cast(pa.large_binary()).to_pylist()):
        if b"99" not in shape or len(shape) > _LONGEST:
            continue
        written = shape.decode("latin-1")
        if match := next(filter(None, (p.fullmatch(written) for p in _PATTERNS)), None):
            rows = order[bounds[code] : bounds[code + 1]]
            alike = text_buffers(text if len(rows) == len(text) else text.take(rows))[1]
            yield Layout(rows, match, alike.reshape(len(rows), len(shape)))


@dataclass
class Written:
    """The wall clock of each row, and its distance from UTC where the text gives one."""

    clock: Moments
    offset: NDArray[np.timedelta64]
    how: str = "dates"

    @classmethod
    def blank(cls, rows: int) -> "Written":
        return cls(np.full(rows, _NAT), np.full(rows, np.timedelta64("NaT", "s")))


def read_dates(text: pa.Array, date_format: str | None, faults: Faults) -> Written:
    text = tidy(text, _BLANKS)
    if not has_only(text, bytes(range(128))):
        text = pc.replace_substring_regex(text, "[\u00a0\u2009\u202f]", " ")
    if not has_only(text, b"0123456789-/: TZ+"):
        text = pc.replace_substring_regex(text, r"^(\d{6}|\d{8})\.0$", r"\1")
    filled = as_mask(text.is_valid())
    order = next((o for o, start in _ORDERS.items() if re.match(start, date_format or "")), None)
    written = Written.blank(len(text))
    if date_format and not order:
        _read_by_format(text, filled, date_format, written)
    unsettled = np.zeros(len(text), bool)
    # A format that fits no row is meant for another column.
    if np.isnat(written.clock).all():
        unsettled = _read_by_layout(text, order, written, faults)
        if date_format and order:
            _read_by_format(text, filled & np.isnat(written.clock), date_format, written)
    unread = filled & np.isnat(written.clock) & ~unsettled
    cure = f"Correct them, or give their format with {option('date_format')}"
    if unread.any() and has_only(text.filter(unread), b"0123456789."):
        cure += f". If they count days, as in SAS and Stata, give {option('date_origin')}"
    faults.flag(
        unread,
        text,
        "that cannot be read as a date" + (f" in the format {date_format}" if date_format else ""),
        cure,
    )
    return written


def _read_by_format(text: pa.Array, wanted: Mask, date_format: str, written: Written) -> None:
    if not wanted.any():
        return
    encoded = pc.dictionary_encode(text.filter(wanted))
    distinct = Written.blank(len(encoded.dictionary))
    width = len(datetime(2025, 12, 25).strftime(date_format))
    for at, value in enumerate(encoded.dictionary.to_pylist()):
        with suppress(ValueError):
            # Stored as a number, 01072025 has lost its first digit and would read as 10 July.
            moment = datetime.strptime(
                value.zfill(width) if value.isdigit() else value, date_format
            )
            distinct.clock[at] = moment.replace(tzinfo=None)
            distinct.offset[at] = moment.utcoffset()
            written.how = f"dates in the format {date_format}"
    codes = encoded.indices.to_numpy()
    written.clock[wanted], written.offset[wanted] = distinct.clock[codes], distinct.offset[codes]


def _read_by_layout(text: pa.Array, order: str | None, written: Written, faults: Faults) -> Mask:
    """Fill in `written`. Returns the rows that were reported because their order is in doubt."""
    readings: dict[str, Moments] = {}
    for layout in layouts(text):
        rows = layout.rows
        if layout.word("serial"):
            written.clock[rows], written.how = _from_serial(layout), "spreadsheet day numbers"
        elif layout.word("epoch"):
            written.clock[rows], written.how = _from_epoch(layout), "Unix times"
            written.offset[rows] = 0
        else:
            time = _time_of_day(layout)
            if layout.word("zone") or layout.word("sign"):
                written.offset[rows] = _offset(layout)
            if layout.word("first"):
                readings = readings or {name: np.full(len(text), _NAT) for name in _ORDERS}
                for name, days in _days_by_order(layout).items():
                    readings[name][rows] = days + time
            else:
                day = layout.number("day") if layout.word("day") else np.ones(len(rows), np.int64)
                written.clock[rows] = _days(_year(layout, "year"), layout.month(), day) + time
    unsettled = np.zeros(len(text), bool)
    if not readings:
        return unsettled
    if order is None:
        order, unsettled = _settle_order(text, readings, faults)
    if faults.origin.spreadsheet:
        _flag_swapped(text, written.clock, readings[order], faults)
    written.clock = np.where(np.isnat(written.clock), readings[order], written.clock)
    written.how = f"dates, {order}"
    return unsettled


def _settle_order(text: pa.Array, readings: dict[str, Moments], faults: Faults) -> tuple[str, Mask]:
    fits = {name: ~np.isnat(moments) for name, moments in readings.items()}
    order, other = sorted(("day first", "month first"), key=lambda name: -int(fits[name].sum()))
    cure = f"Give the order with {option('date_format')}, such as %d/%m/%Y or %m/%d/%Y"
    if (against := fits[other] & ~fits[order]).any():
        fault = f"with the {other}, where others have the {order}"
        faults.flag(against, text, fault, "Write the whole column in one order")
        return order, against
    doubt = fits[order] & (readings[order] != readings[other])
    if np.array_equal(fits[order], fits[other]) and doubt.any():
        faults.flag(doubt, text, "with a day and a month that read both ways", cure)
        return order, doubt
    # Most dates with two-digit years can also start with the year, but then they scatter.
    rows = fits[order]
    if rows.any() and fits["year first"][rows].all():
        spans = [np.ptp(readings[name][rows]) for name in ("year first", order)]
        if spans[0] < spans[1]:
            cure = f"Give the order with {option('date_format')}, such as %y/%m/%d or %d/%m/%y"
            faults.flag(rows, text, "whose year could come first or last", cure)
    return order, against


def _flag_swapped(text: pa.Array, cells: Moments, typed: Moments, faults: Faults) -> None:
    """A spreadsheet set to another country swaps the dates it can and leaves the rest as text."""
    distinct = (np.unique(m[~np.isnat(m)].astype("M8[D]")) for m in (cells, typed))
    converted, left = ((days - days.astype("M8[M]")).astype(int) + 1 for days in distinct)
    if min(len(converted), len(left)) >= _FEWEST_SWAPPED and converted.max() <= 12 < left.min():
        faults.flag(
            ~np.isnat(cells),
            text,
            "whose day and month the spreadsheet seems to have swapped, "
            "since only the days after the 12th were left as text",
            "Use the file from which this sheet was made",
        )


def _days_by_order(layout: Layout) -> dict[str, Moments]:
    first, middle, year = layout.number("first"), layout.number("middle"), _year(layout, "year")
    days = {"day first": _days(year, middle, first), "month first": _days(year, first, middle)}
    if layout.word("first") == layout.word("year"):
        days["year first"] = _days(_year(layout, "first"), middle, layout.number("year"))
    return days


def _year(layout: Layout, field: str) -> Integers:
    year = layout.number(field)
    return year + np.where(year < 69, 2000, 1900) if len(layout.word(field)) == 2 else year


def _days(year: Integers, month: Integers, day: Integers) -> Moments:
    """NaT where there is no such day. A year too far away becomes 1900 or 2200, refused later."""
    return _calendar().take(
        np.ravel_multi_index((year - 1900, month, day), _calendar().shape, mode="clip")
    )


@cache
def _calendar() -> Moments:
    """Each day from 1900 to 2200 at [year - 1900, month, day], inside a border of NaT."""
    days = pd.date_range("1900-01-01", "2200-12-31")
    calendar = np.full((301, 14, 33), _NAT)
    calendar[days.year - 1900, days.month, days.day] = days
    return calendar


def _time_of_day(layout: Layout) -> NDArray[np.timedelta64]:
    hour, minute, second = (layout.number(field) for field in ("hour", "minute", "second"))
    real = (minute < 60) & (second <= 60)
    if half := layout.word("half"):
        real &= hour <= 12
        hour = hour % 12 + (12 if half == "p" else 0)
    time = ((hour * 60 + minute) * 60 + second) * 1_000_000 + layout.number("fraction", 6)
    return np.where(real & (time <= 86_400_000_000), time.view("m8[us]"), np.timedelta64("NaT"))


def _offset(layout: Layout) -> NDArray[np.timedelta64]:
    seconds = layout.number("zone_hour") * 3600 + layout.number("zone_minute") * 60
    return (-seconds if layout.word("sign") == "-" else seconds).view("m8[s]")


def _from_serial(layout: Layout) -> Moments:
    days = layout.number("serial")
    seconds = days * 86_400 + np.rint(layout.number("fraction", 9) * 86_400e-9).astype(np.int64)
    likely = (days >= _SERIALS[0]) & (days <= _SERIALS[1])
    return np.where(likely, _SERIAL_ZERO + seconds.view("m8[s]"), _NAT)


def _from_epoch(layout: Layout) -> Moments:
    seconds = layout.number("epoch")
    moments = (seconds * 1_000_000 + layout.number("fraction", 6)).view("M8[us]")
    return np.where((seconds >= _EPOCHS[0]) & (seconds < _EPOCHS[1]), moments, _NAT)
