"""The words of cells and messages: how they compare, which mean no value, and what is wrong."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# What databases, spreadsheets and data tools write for a missing value. No id looks like these.
NULL_MARKERS = ("", "NULL", "null", "(null)", "\\N", "NaN", "nan", "<NA>", "N/A", "#N/A", "#N/D")
# In a number or a date these are blanks too, whereas "NA" may well be a source or a customer.
BLANK_MARKERS = (
    *NULL_MARKERS,
    *("NA", "na", "n/a", "N/D", "n/d", "NAN", "NaT", "Null", "None", "none"),
    *("-", "--", "\u2013", "\u2014", "."),
)
PADDING = " \t\r\n\u00a0\u2007\u2009\u202f\u200b\u200e\u200f\ufeff"

Mask = NDArray[np.bool_]
EXAMPLES = 3


def fold(text: str) -> str:
    """The text without its case, accents, padding and invisible characters."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(text.casefold().split())


def quoted(value: object) -> str:
    """Quote a user's value for a message, shortened and with control characters escaped."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def option(field: str) -> str:
    """Name a reading option as a flag and as a YAML setting."""
    flag = field.replace("_", "-").replace("labels", "label").replace("scores", "score")
    return f"--{flag} (in YAML, read.{field})"


@dataclass(frozen=True)
class Origin:
    """What a reader knows about the file behind a table."""

    lines: NDArray[np.int64] | None = None
    """Each row's line in a text file or a sheet. Without them, messages count rows from 1."""
    delimiter: str | None = None
    spreadsheet: bool = False
    files: Sequence[tuple[int, str]] = ()
    """For a folder, each file's first row and its name."""

    def place(self, row: int) -> str:
        if self.lines is None:
            return f"row {row + 1}"
        file = next((f" of {name}" for first, name in reversed(self.files) if first <= row), "")
        return f"line {self.lines[row]}{file}"


@dataclass
class Faults:
    """Gathers the problems of one column."""

    column: str
    origin: Origin
    problems: list[str] = field(default_factory=list)

    def add(self, problem: str) -> None:
        self.problems.append(f"Column {quoted(self.column)} {problem}")

    def flag(self, wrong: Mask, values: pa.Array, fault: str, cure: str) -> None:
        """Report the rows in `wrong`, if there are any."""
        if count := int(wrong.sum()):
            rows = np.flatnonzero(wrong)[:EXAMPLES].tolist()
            shown = [f"{quoted(values[row])} on {self.origin.place(row)}" for row in rows]
            self.add(f"has {counted(count, 'value')} {fault}: {listed(shown, count)}. {cure}.")

    def wrong_type(self, values: pa.Array, wanted: str) -> None:
        self.add(f"holds values of type {values.type}, not {wanted}. Map another column.")


def listed(shown: Sequence[str], count: int) -> str:
    """Join the things shown, and say how many more of `count` there are."""
    return ", ".join(shown) + (f" and {count - len(shown):,} more" if count > len(shown) else "")
