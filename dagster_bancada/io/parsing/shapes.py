"""With every digit turned into 9, a million values have a handful of shapes.

Patterns are then tried on each shape once, rather than on each row.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import TEXT, matches, text_buffers, tidy
from .faults import Mask

_DIGITS_TO_NINES = bytes.maketrans(b"012345678", b"999999999")


@dataclass(frozen=True)
class Shapes:
    """The distinct shapes of a column of text, and which one each row has. A blank is empty."""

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
