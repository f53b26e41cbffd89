"""Scores and amounts, with the decimal mark settled from the whole column."""

import string
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .cells import (
    TEXT,
    Shapes,
    as_float64,
    has_only,
    is_number,
    matches,
    tidy,
    tidy_with_shapes,
    with_decimal_point,
)
from .conventions import Conventions
from .words import BLANK_MARKERS, Faults, Mask, option

Floats = NDArray[np.float64]

_SPACES = " \u00a0\u2007\u2009\u202f"
_MINUSES = "\u2212\u2013-"
_GAPS = f"{_SPACES}'\u2019"
_SPACE = f"[{_SPACES}]*"
_CURRENCY = r"(?:r\$|[A-Z]{0,3}\$|[€£¥₹]|BRL|USD|EUR|GBP|MXN|ARS|CLP|COP|CAD|AUD|CHF|JPY|INR)"
_DECORATION = f"{_SPACES}{_MINUSES}+()%$€£¥₹r{string.ascii_uppercase}"
# A spreadsheet's accounting format shows zero as a currency sign and a dash.
_ACCOUNTING_ZERO = f"^{_CURRENCY}{_SPACE}-$|^-{_SPACE}{_CURRENCY}$"
_MARK_NAMES = {".": "a decimal point", ",": "a decimal comma"}


def _grammar(mark: str, thousands: str) -> str:
    """Build the pattern for every way to write a number with this decimal mark."""
    grouped = rf"[1-9]\d{{0,2}}(?:(?:[{thousands}]\d{{3}})+|(?:[{_GAPS}]\d{{3}})+)"
    lakhs = rf"|[1-9]\d?(?:,\d\d)+,\d{{3}}[{mark}]\d+" if mark == "." else ""
    plain = rf"(?:\d+[{mark}]?\d*|[{mark}]\d+)"
    digits = rf"(?:{plain}|{grouped}(?:[{mark}]\d+)?{lakhs})"
    sign, currency = f"[+{_MINUSES}]{_SPACE}", f"{_SPACE}{_CURRENCY}{_SPACE}"
    money = f"(?:{currency}{digits}|{digits}(?:{currency}|{_SPACE}%)?)"
    forms = (
        rf"(?:{sign})?(?:{money}|{plain}[eE][-+]?\d+)",
        f"{currency}{sign}{digits}",
        f"{money}{_SPACE}[{_MINUSES}]",
        rf"\({_SPACE}{money}{_SPACE}\)",
        rf"{currency}\({digits}\)",
    )
    return f"^(?:{'|'.join(forms)})$"


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_OTHER = {".": ",", ",": "."}


def parse_numbers(
    values: pa.Array, kind: Literal["score", "amount"], declared: str | None, faults: Faults
) -> tuple[Floats, str]:
    """Return the numbers, with NaN for blanks, and a phrase that says how they were read."""
    if values.type == TEXT:
        numbers, how = _from_text(values, kind, declared, faults)
    elif is_number(values) or pa.types.is_boolean(values.type):
        numbers = as_float64(values).to_numpy(zero_copy_only=False)
        how = "numbers"
    else:
        faults.wrong_type(values, "numbers")
        return np.empty(0), ""
    faults.flag(np.isinf(numbers), values, "out of range", "Give a finite number or a blank")
    return numbers, how


def parse_scores(values: pa.Array, conventions: Conventions, faults: Faults) -> tuple[Floats, str]:
    """Read scores as `parse_numbers` does, with NaN for the codes that stand for no score."""
    codes = conventions.missing_scores
    written = [f"{code:.15g}" for code in codes]
    if codes and values.type == TEXT:
        # A code says nothing of the scores' own scale or decimal mark.
        values = tidy(values, written)
    scores, how = parse_numbers(values, "score", conventions.decimal, faults)
    if not codes:
        return scores, how
    stored = as_float64(pa.array(codes, values.type)) if values.type == pa.float32() else codes
    scores = np.where(np.isin(scores, stored), np.nan, scores)
    return scores, f"{how}, with {' or '.join(written)} for no score"


def parse_weights(values: pa.Array, conventions: Conventions, faults: Faults) -> tuple[Floats, str]:
    """Read weights as amounts are read. Every row needs one, and none may be negative."""
    weights, how = parse_numbers(values, "amount", conventions.decimal, faults)
    cure = "Give each row the number of cases that it stands for, which is 0 or more"
    faults.flag(np.isnan(weights), values, "left blank", cure)
    faults.flag(np.isfinite(weights) & (weights < 0), values, "under zero", cure)
    return weights, how


def _from_text(
    text: pa.Array, kind: str, declared: str | None, faults: Faults
) -> tuple[Floats, str]:
    text, shapes = tidy_with_shapes(text, BLANK_MARKERS)
    shapes = shapes.with_leading_zeros(text)
    fits = {mark: shapes.match(grammar) for mark, grammar in _GRAMMARS.items()}
    zero = shapes.match(_ACCOUNTING_ZERO)
    faults.flag(
        ~(fits["."] | fits[","] | zero | shapes.match("^$")),
        text,
        "that cannot be read as a number",
        "Give a finite number or a blank, or map another column",
    )
    mark, why = _settle_mark(text, shapes, fits, kind, declared, faults)
    if faults.problems:
        return np.empty(0), ""
    how = f"numbers with {_MARK_NAMES[mark]}{why}" if mark else "numbers"
    digits = with_decimal_point(text, shapes, _OTHER[mark]) if mark else text
    if not has_only(shapes.distinct, b"09.,"):
        digits = pc.utf8_trim(pc.if_else(zero, "0", digits) if zero.any() else digits, _DECORATION)
    if matches(shapes.distinct, f"[09][{_GAPS}]9").any():
        digits = pc.replace_substring_regex(digits, f"[{_GAPS}]", "")
    percent = shapes.match("%")
    if percent.any():
        # Moving the exponent gives exactly the number that 0.85 does; dividing by 100 may not.
        suffix = pc.if_else(percent, "e-2", "").cast(TEXT)
        digits = pc.binary_join_element_wise(digits, suffix, pa.scalar("", TEXT))
        how += ", percentages as fractions"
    numbers = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    if percent.any() and numbers[percent].max() <= 1:
        faults.flag(
            ~percent & (numbers > 1),
            text,
            "over 1 with no % sign, among percentages",
            "Write the whole column on one scale",
        )
    negative = shapes.match(f"^[^0-9]*[({_MINUSES}]|[{_MINUSES}]$") & ~zero
    return np.where(negative, -numbers, numbers), how


def _settle_mark(
    text: pa.Array,
    shapes: Shapes,
    fits: dict[str, Mask],
    kind: str,
    declared: str | None,
    faults: Faults,
) -> tuple[str | None, str]:
    """Return the column's decimal mark, if it needs one, and the reason if it is not evident."""
    proves = {mark: fits[mark] & ~fits[_OTHER[mark]] for mark in fits}
    proven = [mark for mark in fits if proves[mark].any()]
    if len(proven) == 2:
        mark = declared or max(proven, key=lambda mark: int(proves[mark].sum()))
        faults.flag(
            proves[_OTHER[mark]],
            text,
            f"with {_MARK_NAMES[_OTHER[mark]]}, where others have {_MARK_NAMES[mark]}",
            "Write the whole column with one decimal mark",
        )
        return None, ""
    if proven and declared in (None, proven[0]):
        return proven[0], ""
    either = fits["."] & fits[","]
    pointed = either & shapes.match("[.]")
    ambiguous = either & shapes.match("[.,]")
    if proven:
        # The option may be meant for another column, so it yields where nothing is in doubt.
        if kind == "amount" and ambiguous.any():
            faults.flag(
                proves[proven[0]],
                text,
                f"with {_MARK_NAMES[proven[0]]}, against the declared mark",
                f"Correct them, or change {option('decimal')}",
            )
        return proven[0], ", as its values show"
    if not ambiguous.any():
        return None, ""
    if declared:
        return declared, ", as declared"
    only_points = np.array_equal(pointed, ambiguous)
    if kind == "score" and np.array_equal(ambiguous, either) and (only_points or not pointed.any()):
        # Every score has three decimals, and either reading ranks them alike.
        return ("." if only_points else ","), ""
    if faults.origin.delimiter == ";" and only_points:
        return ",", " (points separate thousands, as is usual with semicolons)"
    faults.flag(
        ambiguous,
        text,
        "whose mark could separate thousands or decimals",
        f"Name the decimal mark, '.' or ',', with {option('decimal')}",
    )
    return None, ""
