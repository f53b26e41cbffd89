"""Masks for the values of a segment or a source that could identify a person.

A mask is a keyed hash, since a card number is short enough to be found from an unkeyed one.
"""

import base64
import hashlib
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..io.parsing import Conventions, parse_table
from .columns import Columns
from .estimators.arrays import Codes, Flags, distinct
from .groups import groups_of_rows
from .policy import as_settings

FEWEST_GROUPS = 5
"""A value that fewer groups hold may be one person's."""

_PREFIX, _DIGITS = "masked-", 12
_MASK = f"^{_PREFIX}[0-9a-f]{{{_DIGITS}}}$"
_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
_CARD = r"\d(?:[ .-]?\d){12,}"
_EMAIL = r"[^\s@'\"“]+@[^\s@]+\.\w+"
_CPF = r"\d{3}\.\d{3}\.\d{3}-\d{2}"
PERSONAL_FORMS = f"{_CARD}|{_EMAIL}|{_CPF}"
# Whole numbers are codes, not quantities, if one is as long as a card's or most have nine digits.
_CARD_SIZED, _ACCOUNT_SIZED = 1e12, 1e8
# The frame records which of its columns are masked, since a part of it has fewer groups.
_DONE = "bancada_masked"
# Where a record holds the value of a segment or a source.
_FIELDS = ("value", "source", "name", "origin", "target", "first", "second", "weakest", "strongest")


def masked(frame: pd.DataFrame, columns: Columns, key: bytes | None = None) -> pd.DataFrame:
    """Return a parsed table with the personal values of its segments and its source masked.

    A value is personal if it has the form of a card number, an e-mail address or a CPF, or if
    fewer than five groups hold it. Quantities stay as they are, and so does a masked column.
    The default key is `key_of` the table.

    Examples
    --------
    >>> table = pd.DataFrame({"via": ["app"] * 5 + ["ana@example.com"]})
    >>> masked(table, Columns(score="s", outcome="y", segments=["via"]), b"key").via[4:].tolist()
    ['app', 'masked-1196c95ebed9']
    """
    done = frame.attrs.get(_DONE, [])
    names = [name for name in _maskable(frame, columns) if name not in done]
    if not names:
        return frame
    group, hidden = groups_of_rows(frame, columns), frame.copy(deep=False)
    for name in names:
        if _holds_quantities(frame[name]):
            continue
        code, values = _encoded(frame[name])
        if (personal := _personal(code, values, group, _is_an_id(name, columns))).any():
            key = key or key_of(frame, columns)
            masks = _masks(values.filter(personal), key)
            values = pc.replace_with_mask(values, pa.array(personal), masks)
        hidden[name] = pd.arrays.ArrowStringArray(values.take(pa.array(code, mask=code < 0)))
    hidden.attrs[_DONE] = [*done, *names]
    return hidden


def with_masks_of(table: Any, parsed: pd.DataFrame) -> pd.DataFrame:
    """Carry the record of the masked columns from a table to its parsed form."""
    if isinstance(table, pd.DataFrame) and _DONE in table.attrs:
        parsed.attrs[_DONE] = table.attrs[_DONE]
    return parsed


def key_of(frame: pd.DataFrame, columns: Columns) -> bytes:
    """Derive a key that only a holder of a parsed table can know, whatever its rows' order."""
    key = hashlib.sha256()
    for name in (columns.score, columns.amount):
        if name is not None and name in frame:
            key.update(np.sort(frame[name].dropna().to_numpy("<f8") + 0.0).tobytes())
    for name in sorted(_maskable(frame, columns)):
        if not _holds_quantities(frame[name]):
            key.update(np.sort(_hashes(_encoded(frame[name])[1], b"")).tobytes())
    return key.digest()


def mask_of(value: str, key: bytes) -> str:
    """Return the mask that a value would get."""
    return str(_masks(pa.array([value]), key)[0])


def unmask(
    mask: str,
    frame: Any,
    columns: Columns | dict[str, Any],
    key: bytes | None = None,
    *,
    conventions: Conventions | None = None,
) -> list[tuple[str, str]]:
    """Look a mask up in the rows that it came from.

    Parameters
    ----------
    mask : str
        The mask, as a result or a page shows it.
    frame, columns, conventions
        As they were given to `validate`.
    key : bytes, optional
        A monitored model's key. That of a single sample comes from its rows.

    Returns
    -------
    list of (str, str)
        Each column and value that has this mask.
    """
    columns = as_settings(Columns, columns)
    if key is None:
        frame = parse_table(frame, columns.kinds(), conventions).frame
        key = key_of(frame, columns)
    found = []
    for name in _maskable(frame, columns):
        values = _encoded(frame[name])[1]
        matching = values.filter(pc.equal(_masks(values, key), mask.strip()))
        found += [(name, value) for value in matching.to_pylist()]
    return found


def scrub(stored: Any, frame: pd.DataFrame | None, columns: Columns, key: bytes) -> Any:
    """Mask the personal values in a record, as plain data, that was made from unmasked rows.

    Without the rows, a value is known to be personal only by its form, or by being a group's id.
    """
    masks: dict[str, str] = {}

    def is_personal(value: str, column: Any) -> bool:
        if frame is not None and value.endswith("…"):
            return True  # Cut short, so it cannot be looked up.
        return bool(re.search(PERSONAL_FORMS, value)) or value in few or _is_an_id(column, columns)

    def collect(part: Any) -> None:
        if isinstance(part, dict) and part.get("kind", "value") == "value":
            texts = (part[field] for field in _FIELDS if isinstance(part.get(field), str))
            for value in (each for text in texts for each in text.split(" + ")):
                if not re.match(_MASK, value) and is_personal(value, part.get("column")):
                    masks[value] = mask_of(value, key)
        for inner in part.values() if isinstance(part, dict) else part:
            if isinstance(inner, dict | list):
                collect(inner)

    def hide(part: Any, field: str = "") -> Any:
        if isinstance(part, dict):
            return {name: hide(inner, name) for name, inner in part.items()}
        if isinstance(part, list):
            return [hide(inner, field) for inner in part]
        if field in ("over", "up_to") and abs(part or 0) >= _CARD_SIZED:
            return None
        if not isinstance(part, str):
            return part
        if field in _FIELDS:
            part = " + ".join(masks.get(value, value) for value in part.split(" + "))
        if field in ("value", "message"):  # The ends of a band of numbers are not quoted.
            part = re.sub(rf"(?<![\w.,-]){_CARD}", lambda card: mask_of(card[0], key), part)
        return re.sub("(?<=“)[^”]+", lambda quoted: hide(quoted[0], "source"), part)

    few = set() if frame is None else _personal_values(frame, columns)
    collect([stored])
    return hide(stored)


def _personal_values(frame: pd.DataFrame, columns: Columns) -> set[str]:
    group, found = groups_of_rows(frame, columns), set()
    for name in _maskable(frame, columns):
        if not _holds_quantities(frame[name]):
            code, values = _encoded(frame[name])
            personal = _personal(code, values, group, _is_an_id(name, columns))
            found.update(values.filter(personal).to_pylist())
    return found


def _maskable(frame: pd.DataFrame, columns: Columns) -> list[str]:
    """A column that is also the amount, a date or the version must keep its meaning."""
    kinds = columns.kinds()
    return [
        name
        for name in dict.fromkeys((*columns.segments, columns.source))
        if name is not None and name in frame and name != columns.model_version
        if kinds[name] in ("segment", "id", "raw")
    ]


def _is_an_id(name: Any, columns: Columns) -> bool:
    return name is not None and name in (columns.group, columns.case_id)


def _holds_quantities(cells: pd.Series) -> bool:
    if not pd.api.types.is_numeric_dtype(cells):
        return False
    size = np.abs(cells.dropna().to_numpy(np.float64))
    size = size[np.isfinite(size)]
    if size.max(initial=0) < _ACCOUNT_SIZED or (size % 1).any():
        return True
    return bool(size.max() < _CARD_SIZED and np.median(size) < _ACCOUNT_SIZED)


def _encoded(cells: pd.Series) -> tuple[Codes, pa.Array]:
    """Each row's place among the distinct values, or -1 for a blank, and those values as text."""
    code, values = pd.factorize(cells)
    if pd.api.types.is_float_dtype(values):
        values = pd.Index([f"{number:.15g}" for number in values])
    text = pa.array(values.astype("string[pyarrow]"), pa.large_string())
    return code, text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


def _personal(code: Codes, values: pa.Array, group: Codes, is_an_id: bool) -> Flags:
    def matching(pattern: str, among: Flags) -> Flags:
        found = np.zeros(len(values), np.bool_)
        found[among] = pc.match_substring_regex(values.filter(among), pattern)
        return found

    width = np.int64(group.max(initial=0)) + 1
    pairs = distinct((code * width + group)[code >= 0])
    personal = (np.bincount(pairs // width, minlength=len(values)) < FEWEST_GROUPS) | is_an_id
    personal |= matching(PERSONAL_FORMS, ~personal)
    return personal & ~matching(_MASK, personal)


def _hashes(values: pa.Array, key: bytes) -> np.ndarray:
    """pandas hashes text with SipHash, whose key it takes as 16 characters."""
    characters = base64.b85encode(hashlib.sha256(key).digest())[:16].decode()
    text = values.to_numpy(zero_copy_only=False)
    return np.asarray(pd.util.hash_array(text, hash_key=characters, categorize=False), "<u8")


def _masks(values: pa.Array, key: bytes) -> pa.Array:
    hashed = _hashes(values, key).view(np.uint8).reshape(-1, 8)[:, : _DIGITS // 2]
    digits = _HEX[np.dstack([hashed >> 4, hashed & 15])].reshape(-1, _DIGITS)
    prefix = np.tile(np.frombuffer(_PREFIX.encode(), np.uint8), (len(digits), 1))
    text = np.hstack([prefix, digits])
    masks = pa.Array.from_buffers(pa.binary(text.shape[1]), len(text), [None, pa.py_buffer(text)])
    return masks.cast(pa.large_string())
