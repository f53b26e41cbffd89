"""Saying what is wrong with a column, and where."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .words import counted, quoted

Mask = NDArray[np.bool_]
EXAMPLES = 3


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
