"""The ways to write a date, and the fields of a column that is written in them.

A pattern reads each shape once, and tells at which bytes the fields of all its rows lie.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .cells import text_buffers
from .shapes import Shapes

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
