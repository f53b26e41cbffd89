"""Binding a validator's decision to one result."""

from typing import get_args

from ..core.monitoring.decisions import Ruling, Signature
from ..errors import InputError
from .decisions import declaration, record
from .freshness import stale_months, unfinished_months
from .history import stored_history
from .model import Model

_SHORTEST_FINGERPRINT = 8


def sign(
    model: Model, month: str, *, by: str, decision: str, note: str, fingerprint: str | None = None
) -> Signature:
    """Bind a decision to the month's latest result, which must have `fingerprint` if given."""
    declared, history = declaration(model, month, by, note), stored_history(model)
    month = declared["month"]
    if decision not in get_args(Ruling):
        raise InputError(f"decision: choose one of {', '.join(get_args(Ruling))}.")
    result = history.results.get(month)
    if result is None:
        raise InputError(f"{month} has no result to sign. `bancada history` lists those stored.")
    if result.provisional:
        raise InputError(f"{month} is provisional. Sign it once its labels have matured.")
    if unfinished_months(model, {month: result}) or stale_months(model, {month: result}):
        raise InputError(f"{month} is out of date, or has no report. Run it again, then sign it.")
    stored = model.ledger.fingerprint(result)
    if fingerprint is not None and len(fingerprint) < _SHORTEST_FINGERPRINT:
        raise InputError(f"fingerprint: give at least {_SHORTEST_FINGERPRINT} of its characters.")
    if not stored.startswith((fingerprint or "").lower()):
        raise InputError(
            f"The latest result of {month} is {stored[:12]}, not the one that you name. "
            "Read its report again before you sign."
        )
    signature = Signature.from_dict(
        declared
        | {"decision": decision, "result": result.number, "fingerprint": stored}
        | {"standing": history.standings[month].state}
    )
    return record(model, signature)
