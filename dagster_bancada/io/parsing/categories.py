"""Columns of names: outcomes, ids, segments and inputs."""

import math
import string
from contextlib import suppress
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import (
    TEXT,
    as_float64,
    as_mask,
    has_only,
    is_number,
    matches,
    number_as_text,
    plain_array,
    tidy,
    without,
)
from .conventions import EVENT_LABELS, NON_EVENT_LABELS, Conventions, label_key
from .numbers import Floats, parse_numbers
from .words import EXAMPLES, NULL_MARKERS, Faults, Mask, counted, listed, option, quoted

_LABELS_SHOWN = 10
_MOST_LABELS = 1_000
_BLANKS = frozenset({"na", *map(label_key, NULL_MARKERS)})

_DIGITS = string.digits.encode()
_NEVER_TIDIED = f"{string.ascii_letters}{string.digits}-_:/@".encode()
_SAMPLE = 2_000
_SCIENTIFIC = r"^\d(?:[.,]\d+[eE]\+?|[eE]\+)\d+$"
_FROM_A_FLOAT = r"^(-?\d+)[.,]0$"

# Leading zeros, or more digits than a float keeps, mark a code rather than a quantity.
_CODE = r"^0\d+$|^\d{16,}$"
_LARGEST_QUANTITY = 1e15
_NEED_WORK = (np.dtype(object), np.dtype(np.float32), np.dtype(np.float16), pd.Float32Dtype())


def label_meanings(conventions: Conventions) -> dict[str, float]:
    """Map each known label to 1, 0 or NaN."""
    events = set(map(label_key, conventions.event_labels))
    non_events = set(map(label_key, conventions.non_event_labels))
    meanings = dict.fromkeys(_BLANKS, 0.0 if conventions.blank_is_non_event else math.nan)
    # Once 0 or "no" is the event, the usual meaning of 1 or "yes" cannot be trusted.
    if not (events & NON_EVENT_LABELS or non_events & EVENT_LABELS):
        meanings |= dict.fromkeys(EVENT_LABELS, 1.0) | dict.fromkeys(NON_EVENT_LABELS, 0.0)
    meanings |= dict.fromkeys(events, 1.0) | dict.fromkeys(non_events, 0.0)
    return meanings | dict.fromkeys(map(label_key, conventions.unknown_labels), math.nan)


def changes_parsed_outcomes(conventions: Conventions) -> bool:
    """Tell whether 1, 0 or a blank is declared to mean something else than it usually does."""
    meanings = label_meanings(conventions)
    return conventions.blank_is_non_event or (meanings.get("1"), meanings.get("0")) != (1, 0)


def parse_outcomes(
    values: pa.Array, conventions: Conventions, faults: Faults
) -> tuple[Floats, str]:
    """Return the outcomes, and a phrase that says how they were read."""
    if is_number(values) and not changes_parsed_outcomes(conventions):
        numbers = values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all():
            return numbers, "outcomes, 1 for an event and 0 for a non-event"
    if not (values.type == TEXT or is_number(values) or pa.types.is_boolean(values.type)):
        faults.wrong_type(values, "outcomes")
        return np.empty(0), ""
    encoded = pc.dictionary_encode(values, null_encoding="encode")
    codes, distinct = encoded.indices.to_numpy(), encoded.dictionary
    if len(distinct) > _MOST_LABELS:
        shown = listed([quoted(value) for value in distinct[:EXAMPLES]], len(distinct))
        faults.add(f"has too many different values for an outcome: {shown}. Map another column.")
        return np.empty(0), ""
    text = number_as_text(distinct) if is_number(distinct) else distinct.cast(TEXT)
    labels = [label or "" for label in tidy(text, ()).to_pylist()]
    keys = [label_key(label) for label in labels]
    meanings = label_meanings(conventions)
    spelling = dict(zip(reversed(keys), reversed(labels), strict=True))
    if strange := [key for key in dict.fromkeys(keys) if key not in meanings]:
        shown_labels = []
        for key in strange[:_LABELS_SHOWN]:
            rows = np.flatnonzero(np.array([other == key for other in keys])[codes])
            first = faults.origin.place(int(rows[0]))
            shown_labels.append(
                f"{quoted(spelling[key])} ({counted(len(rows), 'row')}, first on {first})"
            )
        faults.add(
            f"has outcomes of no known meaning: {listed(shown_labels, len(strange))}. "
            f"Declare each with {option('event_labels')}, {option('non_event_labels')} "
            f"or {option('unknown_labels')}."
        )
        return np.empty(0), ""
    outcomes = np.array([meanings[key] for key in keys], dtype=np.float64)[codes]
    how = _describe({label: meanings[key] for key, label in spelling.items() if key})
    return outcomes, how + (", a blank for a non-event" if conventions.blank_is_non_event else "")


def _describe(meanings: dict[str, float]) -> str:
    groups: dict[str, list[str]] = {"an event": [], "a non-event": [], "unknown": []}
    for label, meaning in sorted(meanings.items()):
        groups[{1.0: "an event", 0.0: "a non-event"}.get(meaning, "unknown")].append(quoted(label))
    parts = [f"{' or '.join(labels)} for {name}" for name, labels in groups.items() if labels]
    return ", ".join(["outcomes", *parts])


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


def parse_segment(
    column: pd.Series | pa.ChunkedArray, decimal: str | None, faults: Faults
) -> tuple[pd.Series, str]:
    """Return the column as floats if it holds quantities, and otherwise as text."""
    values = plain_array(column, "amount" if _holds_decimals(column) else "id")
    if pa.types.is_nested(values.type):
        faults.wrong_type(values, "segments")
        values = pa.nulls(len(values), TEXT)
    if is_number(values):
        numbers = np.array(as_float64(values).to_numpy(zero_copy_only=False))
        if not (np.abs(numbers) >= _LARGEST_QUANTITY).any():
            return pd.Series(numbers), "numbers"
        values = number_as_text(values)
    text = tidy(values.cast(TEXT), NULL_MARKERS)
    if faults.origin.delimiter and (found := as_quantities(text, decimal, faults)):
        return pd.Series(found[0]), found[1]
    if not pc.all(pc.string_is_ascii(text)).as_py():
        text = pc.utf8_normalize(text, "NFC")
    return pd.Series(pd.arrays.ArrowStringArray(text)), "text"


def parse_input(
    column: pd.Series | pa.ChunkedArray, decimal: str | None, faults: Faults
) -> tuple[pd.Series, str]:
    """Return a model's input as numbers or as text. There may be a hundred, so do little."""
    if isinstance(column, pd.Series) and column.dtype not in _NEED_WORK:
        return column, "it is"
    values = plain_array(column, "amount" if _holds_decimals(column) else "id")
    if values.type == pa.float32():
        # The decimals matter only where values are tied, and finding them is slow.
        sample = values.to_numpy(zero_copy_only=False)[:: len(values) // _SAMPLE + 1]
        fractions = sample[np.abs(sample - np.rint(sample)) > 0]
        if len(np.unique(fractions)) < 0.99 * len(fractions):
            encoded = pc.dictionary_encode(values)
            values = as_float64(encoded.dictionary).take(encoded.indices)
    elif faults.origin.delimiter:
        values = without(values, (*NULL_MARKERS, "NA"))
        has_points = decimal != "," and faults.origin.delimiter != ";"
        if has_points and not matches(values[:_SAMPLE], _CODE).any():
            with suppress(pa.ArrowInvalid):
                return values.cast(pa.float64()).to_pandas(), "numbers"
        if found := as_quantities(values, decimal, faults):
            return pd.Series(found[0]), found[1]
    return values.to_pandas(), "text" if values.type == TEXT else "it is"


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
