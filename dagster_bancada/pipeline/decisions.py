"""What acknowledging and signing share: the declaration, and putting it on record."""

import unicodedata
from typing import Any

from ..core.monitoring.calendar import as_month
from ..errors import InputError
from ..storage.ledger import D
from .model import Model

_LONGEST_NAME, _LONGEST_NOTE = 100, 2000
# They reorder what follows them, so that a page would not read as it was written.
_DIRECTIONAL = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def record(model: Model, decision: D) -> D:
    """Add a decision to the audit trail, and show it in the pages."""
    from .reporting import refresh_pages  # Matplotlib is slow to import, and a refusal needs none.

    stored = model.ledger.add_decision(decision)
    refresh_pages(model)
    return stored


def declaration(model: Model, month: str, by: str, note: str) -> dict[str, Any]:
    """Return the fields that every decision has, checked."""
    try:
        month = as_month(month)
    except ValueError as error:
        raise InputError(f"month: {error}.") from None
    return {
        "number": 0,
        "month": month,
        "by": _text("by", " ".join(by.split()), _LONGEST_NAME),
        "note": _text("note", "\n".join(note.strip().splitlines()), _LONGEST_NOTE),
        "recorded_at": model.now,
    }


def _text(field: str, text: str, longest: int) -> str:
    if not 0 < len(text) <= longest:
        raise InputError(f"{field}: write from 1 to {longest:,} characters.")
    for character in sorted(set(text) - {"\n", "\t"}):
        is_control = unicodedata.category(character) in ("Cc", "Cs")
        if is_control or unicodedata.bidirectional(character) in _DIRECTIONAL:
            raise InputError(f"{field}: remove the control character U+{ord(character):04X}.")
    return text
