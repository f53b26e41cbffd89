"""Any column as one Arrow array of a plain type, and the text operations that parsers share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError
from .words import PADDING, Mask, quoted

Kind = Literal[
    "score", "amount", "weight", "outcome", "id", "date", "instant", "segment", "raw", "input"
]

TEXT = pa.large_string()
# MySQL's drivers return a BIT(1) as one byte.
_BITS = {b"\x00": 0, b"\x01": 1}

_DIGITS_TO_NINES = bytes.maketrans(b"012345678", b"999999999")


def plain_array(column: pd.Series | pa.ChunkedArray, kind: Kind) -> pa.Array:
    """Convert a column to one Arrow array, with categories unpacked and all text of one type."""
    if isinstance(column, pd.Series):
        column = from_pandas(column, kind)
    if pa.types.is_dictionary(column.type):
        column = _unpack_categories(column)
    if isinstance(column.type, pa.BaseExtensionType):  # UUIDs, and pandas' periods and intervals
        cells = _one_chunk(column).to_pandas()
        if isinstance(cells.dtype, pd.PeriodDtype):
            cells = cells.dt.to_timestamp()
        column = from_pandas(cells.astype(object), kind)
    if column.null_count == len(column):
        return pa.nulls(len(column), TEXT)
    if pa.types.is_decimal(column.type):
        if kind in ("score", "amount"):
            column = as_float64(column)
        else:
            column = pc.replace_substring_regex(column.cast(TEXT), r"\.0*$|^(0)E-\d+$", r"\1")
    elif column.type in (pa.string(), pa.string_view()):
        column = column.cast(TEXT)
    elif "binary" in str(column.type):
        column = _from_objects(column.to_pylist(), kind)
    elif column.type == pa.float16():
        halves, rows = np.unique(column.to_numpy(zero_copy_only=False), return_inverse=True)
        column = pa.array(halves.astype(str).astype(np.float32)[rows], from_pandas=True)
    return _one_chunk(column)


def _one_chunk(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column


def _unpack_categories(column: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    chunks = column.chunks if isinstance(column, pa.ChunkedArray) else [column]
    # Arrow cannot take from the string views in which Polars keeps its categories.
    plain = TEXT if column.type.value_type == pa.string_view() else column.type.value_type
    return pa.chunked_array([c.dictionary.cast(plain).take(c.indices) for c in chunks], plain)


def from_pandas(column: pd.Series, kind: Kind) -> pa.Array | pa.ChunkedArray:
    if column.dtype != object:
        try:
            return pa.array(column)
        except (pa.ArrowException, TypeError, OverflowError):
            column = column.astype(object)  # sparse, or categories of mixed types
    return _from_objects(column.where(column.notna(), None).tolist(), kind)


def _from_objects(cells: list[Any], kind: Kind) -> pa.Array:
    types = set(map(type, cells)) - {type(None)}
    if types in ({str}, {float}, {bool}):
        return pa.array(cells)
    if kind == "outcome" and types <= {bytes, bytearray, memoryview}:
        cells = [cell and _BITS.get(bytes(cell), cell) for cell in cells]
    if kind not in ("score", "amount"):
        return pa.array([None if cell is None else cell_text(cell) for cell in cells], TEXT)
    if types <= {int, float, Decimal}:
        return pa.array(np.array(cells, dtype=np.float64), from_pandas=True)
    return pa.array([None if cell is None else _number_text(cell) for cell in cells], TEXT)


def cell_text(cell: object) -> str:
    """Write a cell of any type as text that the parsers read back to the same value."""
    if isinstance(cell, float | np.floating) and cell.is_integer():
        # With its ".0", a float too big to be an exact id is still known for one.
        return f"{cell:.0f}" if abs(float(cell)) < 1e15 else f"{cell:.1f}"
    if isinstance(cell, Decimal) and cell.is_finite():
        return str(int(cell)) if cell == int(cell) else f"{cell:f}"
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, bytes | bytearray | memoryview):
        text = bytes(cell).decode("latin-1")
        return text if text.isascii() and text.isprintable() else cell.hex()
    return str(cell)


def _number_text(cell: object) -> str:
    """Write a number with no decimal mark (1299e-3), so that it fits a column with either."""
    if isinstance(cell, float | np.floating | Decimal) and math.isfinite(cell):
        sign, digits, exponent = Decimal(str(cell)).as_tuple()
        return f"{'-' * sign}{''.join(map(str, digits))}e{exponent}"
    return cell_text(cell)


def is_number(values: pa.Array) -> bool:
    return bool(pa.types.is_integer(values.type) or pa.types.is_floating(values.type))


def as_float64(values: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Return the decimals that were written. A plain cast turns float32's 0.9 into 0.89999998."""
    if values.type == pa.float32() or pa.types.is_decimal(values.type):
        values = values.cast(TEXT)
    return values.cast(pa.float64(), safe=False)


def joined(name: str, parts: Sequence[pa.Array | pa.ChunkedArray]) -> pa.ChunkedArray:
    """Join the pieces of a column that comes from several files or partitions."""
    # A writer gives any type to a column that is blank throughout its file.
    parts = [pa.nulls(len(part)) if part.null_count == len(part) else part for part in parts]
    parts = [_unpack_categories(p) if pa.types.is_dictionary(p.type) else p for p in parts]
    if len(types := {str(part.type) for part in parts} - {"null"}) > 1:
        parts = [as_float64(part) if part.type == pa.float32() else part for part in parts]
    try:
        tables = [pa.table({name: part}) for part in parts]
        return pa.concat_tables(tables, promote_options="permissive")[name]
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        raise InputError(
            f"Column {quoted(name)} has types that do not agree between the files or partitions: "
            f"{', '.join(sorted(types))}. Write them again with one type."
        ) from None


def number_as_text(values: pa.Array) -> pa.Array:
    """Write numbers as text, so that 123 and 123.0 both give "123"."""
    if pa.types.is_integer(values.type):
        return values.cast(TEXT)
    whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**63))
    text = pc.if_else(whole, values, None).cast(pa.int64(), safe=False).cast(TEXT)
    return pc.coalesce(text, pc.if_else(whole, None, values).cast(TEXT))


def tidy(text: pa.Array, blanks: Sequence[str]) -> pa.Array:
    """Remove padding and Excel's ="..." wrapper, and turn the `blanks` into nulls."""
    text = pc.utf8_trim(text, PADDING)
    if pc.any(pc.starts_with(text, "=")).as_py():
        text = pc.utf8_trim(pc.replace_substring_regex(text, '^="(.*)"$', r"\1"), PADDING)
    return without(text, blanks)


def without(text: pa.Array, blanks: Sequence[str]) -> pa.Array:
    blank = pc.is_in(text, pa.array(blanks, TEXT))
    return pc.if_else(blank, None, text) if blank.true_count else text


def as_mask(condition: pa.Array) -> Mask:
    """Convert to a NumPy mask in which a null is false."""
    mask: Mask = condition.fill_null(False).to_numpy(zero_copy_only=False)
    return mask


def matches(text: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(text, pattern))


def text_buffers(text: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """Return the offsets at which the values start and end, and all their bytes."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int64, len(text) + 1, text.offset * 8)
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def has_only(text: pa.Array, characters: bytes) -> bool:
    """Tell whether the column uses only these characters, much faster than a pattern can."""
    return not len(text) or not text_buffers(text)[1].tobytes().translate(None, characters)


@dataclass(frozen=True)
class Shapes:
    """The distinct shapes of a column of text, and which one each row has. A blank is empty.

    With every digit turned into 9, a million values have a handful of shapes. Patterns are then
    tried on each shape once, rather than on each row.
    """

    distinct: pa.Array
    of_row: NDArray[np.intp]

    @classmethod
    def of(cls, text: pa.Array) -> "Shapes":
        starts, characters = text_buffers(text.fill_null(""))
        nines = _text_array(starts, characters.tobytes().translate(_DIGITS_TO_NINES))
        encoded = pc.dictionary_encode(nines)
        return cls(encoded.dictionary, encoded.indices.to_numpy().astype(np.intp))

    def with_leading_zeros(self, text: pa.Array) -> "Shapes":
        """Keep a first digit that is 0, which tells 0.850 from 1.850."""
        starts, characters = text_buffers(text.fill_null(""))
        if not len(characters):
            return self
        first_digit = pc.find_substring(self.distinct, "9").to_numpy()
        zero = characters.take(starts[:-1] + first_digit[self.of_row], mode="clip") == ord("0")
        zeroed = pc.replace_substring(self.distinct, "9", "0", max_replacements=1)
        distinct = pa.concat_arrays([self.distinct, zeroed])
        return Shapes(distinct, self.of_row + zero * len(zeroed))

    def match(self, pattern: str) -> Mask:
        return matches(self.distinct, pattern)[self.of_row]


def tidy_with_shapes(text: pa.Array, blanks: Sequence[str]) -> tuple[pa.Array, Shapes]:
    """Do what `tidy` does, but skip the work when the shapes show that none is needed."""
    shapes = Shapes.of(text)
    if tidy(shapes.distinct, blanks).equals(shapes.distinct):
        return text, shapes
    text = tidy(text, blanks)
    return text, Shapes.of(text)


def with_decimal_point(text: pa.Array, shapes: Shapes, thousands: str) -> pa.Array:
    """Drop one mark and make the other a point, in one pass over the column's bytes."""
    lengths = pc.binary_length(pc.replace_substring(shapes.distinct, thousands, "")).to_numpy()
    starts = np.zeros(len(text) + 1, np.int64)
    np.cumsum(lengths[shapes.of_row], out=starts[1:])
    characters = text_buffers(text.fill_null(""))[1].tobytes()
    plain = _text_array(
        starts, characters.translate(bytes.maketrans(b",", b"."), thousands.encode())
    )
    return pc.if_else(text.is_valid(), plain, None) if text.null_count else plain


def _text_array(starts: NDArray[np.int64], characters: bytes) -> pa.Array:
    buffers = [None, pa.py_buffer(starts), pa.py_buffer(characters)]
    return pa.Array.from_buffers(TEXT, len(starts) - 1, buffers)
