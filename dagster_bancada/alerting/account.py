"""A model's whole record as plain data, for `bancada history --json` and the auditor's copy."""

from typing import Any

from ..core.monitoring.history import History
from ..core.monitoring.months import MonthResult
from ..pipeline.history import stored_history
from ..pipeline.model import Model
from .outbox import Outbox


def every_result(model: Model, history: History) -> list[MonthResult]:
    ledger = model.ledger
    return [ledger.with_battery(r) for month in history.results for r in ledger.results_of(month)]


def full_account(model: Model) -> dict[str, Any]:
    """It names no channel and quotes no error of one, since either may hold a secret."""
    history = stored_history(model)
    decisions = history.decisions
    return {
        "protocols": [version.to_dict() for version in model.ledger.versions()],
        "results": [result.to_dict() for result in every_result(model, history)],
        "standings": [standing.to_dict() for standing in history.standings.values()],
        "alerts": [
            entry.alert.to_dict()
            | {"id": entry.name, "withdrawn": entry.withdrawn, "state": state}
            | {"raised_at": entry.raised_at.isoformat()}
            for entry, state in Outbox(model).account()
        ],
        "acknowledgements": [each.to_dict() for each in decisions.acknowledgements],
        "signatures": [
            each.to_dict() | {"state": decisions.state_of(each)} for each in decisions.signatures
        ],
    }
