"""What the user can say about a file, and which months are wanted from it."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from pydantic import field_validator

from ...errors import InputError
from ..parsing import Conventions
from ..parsing.words import quoted


class ReadOptions(Conventions):
    """How to read a file. Every setting is optional, and those of `Conventions` apply too.

    Parameters
    ----------
    encoding : str, optional
        A Python codec, such as "cp850". UTF-8, UTF-16 and Windows-1252 need no setting.
    delimiter : str, optional
        One character, or the word "tab". By default it is taken from the header.
    sheet : str, optional
        A workbook's sheet, by its name or its position counted from 1.
    escape : {"quote", "backslash"}, optional
        What precedes a quote inside a quoted field. The default is a backslash in files named
        as Spark names them (``part-00000...``), and a second quote in all others.
    row_names : bool, default False
        Whether each row starts with a name that has no title in the header. R's quoted row
        numbers need no setting.

    Examples
    --------
    >>> options = ReadOptions(delimiter="tab", date_format="DD/MM/YYYY", missing_scores=[-9999])
    >>> options.date_format, options.missing_scores
    ('%d/%m/%Y', (-9999.0,))
    """

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    escape: Literal["quote", "backslash"] | None = None
    row_names: bool = False

    @field_validator("encoding")
    @classmethod
    def _encoding_exists(cls, encoding: str | None) -> str | None:
        try:
            "a".encode("utf-8" if encoding is None else encoding)
        except (LookupError, ValueError):
            raise ValueError(
                f"{quoted(encoding)} is not an encoding; give a name such as utf-8 or cp1252"
            ) from None
        return encoding

    @field_validator("delimiter")
    @classmethod
    def _delimiter_is_a_character(cls, delimiter: str | None) -> str | None:
        if delimiter is None:
            return None
        if delimiter.lower() in ("tab", "\\t"):
            return "\t"
        if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
            raise ValueError("give one ASCII character, such as ';', or the word tab")
        return delimiter


@dataclass(frozen=True)
class DateFilter:
    """The days to read: from `first` up to, but not on, `end`."""

    column: str
    first: date
    end: date


@dataclass(frozen=True)
class MonthFilter:
    """A range of months to read.

    Parameters
    ----------
    column : str
        The date column that gives each row its month.
    first, last : str
        The first and the last month to keep, written like "2018-05".

    Examples
    --------
    >>> [str(moment)[:10] for moment in MonthFilter("day", "2018-05", "2018-06").bounds()]
    ['2018-05-01', '2018-07-01']
    """

    column: str
    first: str
    last: str

    def __post_init__(self) -> None:
        for month in (self.first, self.last):
            if not re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])", month):
                raise InputError(f"{quoted(month)} is not a month. Write it like 2018-05.")
        if self.first > self.last:
            raise InputError(f"The first month, {self.first}, is after the last, {self.last}.")

    def bounds(self) -> tuple[np.datetime64, np.datetime64]:
        """Return the first moment of the range, and the first moment after it."""
        end = np.datetime64(self.last) + np.timedelta64(1, "M")
        return np.datetime64(self.first).astype("M8[us]"), end.astype("M8[us]")
