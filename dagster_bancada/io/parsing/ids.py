"""Ids: text that is never rounded, merged or reinterpreted."""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import TEXT, as_mask, has_only, is_number, matches, number_as_text, tidy, without
from .faults import Faults, Mask
from .words import NULL_MARKERS

_DIGITS = string.digits.encode()
_NEVER_TIDIED = f"{string.ascii_letters}{string.digits}-_:/@".encode()
_SAMPLE = 2_000
_SCIENTIFIC = r"^\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+$"
_FROM_A_FLOAT = r"^(-?\d+)[.,]0$"


def parse_ids(values: pa.Array, faults: Faults) -> tuple[pa.Array, str]:
    """The ids as text, null where blank, and how they were read."""
    if pa.types.is_nested(values.type):
        faults.wrong_type(values, "ids")
    elif values.type == TEXT:
        values = _from_text(values, faults)
    elif is_number(values):
        if pa.types.is_floating(values.type):
            size = np.abs(values.to_numpy(zero_copy_only=False))
            _flag_rounded(size >= _first_inexact(size.dtype, faults), values, faults)
            values = pc.if_else(pc.is_nan(values), None, values)
        values = number_as_text(values)
    else:
        values = values.cast(TEXT)
    return values, "ids"


def _from_text(text: pa.Array, faults: Faults) -> pa.Array:
    if has_only(text, _DIGITS):
        return without(text, [""]) if pc.min(pc.binary_length(text)).as_py() == 0 else text
    if has_only(text, _NEVER_TIDIED):
        return without(text, NULL_MARKERS)
    # A source or a version has few values. If those are tidy, the rows need no look.
    if len(pc.unique(text[:_SAMPLE])) < _SAMPLE / 2:
        distinct, trial = pc.unique(text), Faults(faults.column, faults.origin)
        if _tidy_ids(distinct, trial).equals(distinct) and not trial.problems:
            return text
    return _tidy_ids(text, faults)


def _tidy_ids(text: pa.Array, faults: Faults) -> pa.Array:
    text = tidy(text, NULL_MARKERS)
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFC")
    if not matches(text, f"{_SCIENTIFIC}|{_FROM_A_FLOAT}").any():
        return text
    # One blank is enough for a data frame to save a column of integers as 123.0.
    whole = pc.replace_substring_regex(text, _FROM_A_FLOAT, r"\1")
    size = pc.abs(pc.if_else(matches(text, _FROM_A_FLOAT), whole, None).cast(pa.float64()))
    too_big = as_mask(pc.greater_equal(size, _first_inexact(np.dtype(np.float64), faults)))
    _flag_rounded(too_big | matches(text, _SCIENTIFIC), text, faults)
    return whole


def _first_inexact(dtype: np.dtype[np.floating], faults: Faults) -> float:
    """Return the size from which different ids share a float. Spreadsheets keep 15 digits."""
    return 1e15 if faults.origin.spreadsheet else 2.0 ** (np.finfo(dtype).nmant + 1)


def _flag_rounded(rounded: Mask, values: pa.Array, faults: Faults) -> None:
    faults.flag(
        rounded,
        values,
        "that may have lost digits as a floating-point number, which merges different ids",
        "Export the column again from its origin, as text or as integers",
    )
