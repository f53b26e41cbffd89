"""What the user can say about a file, and which months are wanted from it."""

import re
from dataclasses import dataclass

import numpy as np
from pydantic import field_validator

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing import Conventions
from dagster_bancada.io.parsing.words import quoted


class ReadOptions(Conventions):
    """Each setting replaces something that is otherwise found from the file."""

    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    """A sheet's name, or its position counted from 1."""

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
class MonthFilter:
    """The months from `first` to `last` inclusive, as keys like "2018-05", by a date column."""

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
        """The first moment inside, and the first one after."""
        end = np.datetime64(self.last) + np.timedelta64(1, "M")
        return np.datetime64(self.first).astype("M8[us]"), end.astype("M8[us]")
