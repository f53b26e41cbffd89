"""A column to divide the cases by. It holds numbers or text, and no cell of it is refused."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import TEXT, is_number, matches, number_as_text, plain_array, tidy
from .faults import Faults
from .numbers import parse_numbers
from .words import NULL_MARKERS

# Leading zeros, or more digits than a float keeps, mark a code rather than a quantity.
_CODE = r"^0\d+$|^\d{16,}$"
_LARGEST_QUANTITY = 1e15


def parse_segment(
    column: pd.Series | pa.ChunkedArray, decimal: str | None, faults: Faults
) -> tuple[pd.Series, str]:
    """Return the column as floats if it holds quantities, and otherwise as text."""
    values = plain_array(column, "amount" if _holds_decimals(column) else "id")
    if pa.types.is_nested(values.type):
        faults.wrong_type(values, "segments")
        values = pa.nulls(len(values), TEXT)
    if is_number(values):
        numbers = values.to_numpy(zero_copy_only=False).astype(np.float64)
        if not (np.abs(numbers) >= _LARGEST_QUANTITY).any():
            return pd.Series(numbers), "numbers"
        values = number_as_text(values)
    text = tidy(values.cast(TEXT), NULL_MARKERS)
    if faults.origin.delimiter and (found := as_quantities(text, decimal, faults)):
        return pd.Series(found[0]), found[1]
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFC")
    return pd.Series(pd.arrays.ArrowStringArray(text)), "text"


def _holds_decimals(column: pd.Series | pa.ChunkedArray) -> bool:
    """Tell whether the cells are a database's or a sheet's numbers, which Arrow would not guess."""
    if not isinstance(column, pd.Series):
        return bool(pa.types.is_decimal(column.type))
    cells = column.dropna() if column.dtype == object else ()
    return len(cells) > 0 and all(
        type(cell) in (int, float, Decimal) and abs(cell) < _LARGEST_QUANTITY for cell in cells
    )


def as_quantities(
    text: pa.Array, decimal: str | None, faults: Faults
) -> tuple[NDArray[np.float64], str] | None:
    """Return a text file's column as numbers, and how they were read, unless it holds others."""
    trial = Faults(faults.column, faults.origin)
    numbers, how = parse_numbers(text, "score", decimal, trial)
    return None if trial.problems or matches(text, _CODE).any() else (numbers, how)
