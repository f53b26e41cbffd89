"""A model's stored history, and each of its months as `bancada run --json` gives it."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.diagnosis import Diagnosis
from ..core.monitoring.alerts import Alert
from ..core.monitoring.history import History
from ..core.monitoring.months import MonthResult
from .model import Model


def stored_history(model: Model, results: Mapping[str, MonthResult] | None = None) -> History:
    """Read the history. `results` spares reading each month's latest result again."""
    ledger = model.ledger
    results = ledger.latest_results() if results is None else results
    return History(
        map(ledger.with_battery, results.values()),
        ledger.shifts.all(),
        (lookback.observation for lookback in model.shelves.lookbacks.all()),
        decisions=ledger.decisions(results),
        now=model.now,
        looks=model.shelves.looks.all(),
        diagnoses={m: found for m in results if (found := stored_diagnosis(model, results[m]))},
    )


def stored_diagnosis(model: Model, result: MonthResult) -> Diagnosis | None:
    return model.ledger.annex(result, "diagnosis", Diagnosis)


def month_summary(history: History, alerts: Sequence[Alert], month: str) -> dict[str, Any]:
    judged, shift = history.results[month], history.shifts.get(month)
    return judged.result.to_dict() | {
        "month": month,
        "standing": history.standings[month].to_dict(),
        "alerts": [alert.kind for alert in alerts if alert.month == month],
        "provisional": judged.provisional,
        "round": judged.round,
        "model_version": judged.model_version,
        "reference_gate": judged.reference_gate and judged.reference_gate.to_dict(),
        "diagnosis": (diagnosis := history.diagnoses.get(month)) and diagnosis.to_dict(),
        "score_shift": shift and shift.to_dict(),
    }
