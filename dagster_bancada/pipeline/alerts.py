"""The alerts that a model's stored history raises."""

from collections.abc import Mapping

from ..core.monitoring.alerts import OF_DECISIONS, Alert, derive_alerts
from ..core.monitoring.calendar import add_months
from ..core.monitoring.history import History
from ..core.monitoring.months import MonthResult
from .history import stored_history
from .model import Model


def current_alerts(model: Model, results: Mapping[str, MonthResult] | None = None) -> list[Alert]:
    return alerts_of(model, stored_history(model, results))


def alerts_of(model: Model, history: History) -> list[Alert]:
    """Return a history's alerts. Those that only an upgrade brought to light page nobody."""
    settings, first = model.settings, _first_release_results(model, history.results)
    return [
        alert.model_copy(update={"quiet": True})
        if alert.month in first and not _was_raised(alert, first, history.results)
        else alert
        for alert in derive_alerts(
            history, start=settings.start, loud_from=settings.alerts_from or ""
        )
    ]


def _was_raised(
    alert: Alert, first: Mapping[str, MonthResult], latest: Mapping[str, MonthResult]
) -> bool:
    """Tell whether the first release raised this alert too, and so may have left it unsent."""
    if alert.kind in OF_DECISIONS:  # A person asked for it since.
        return True
    if alert.kind == "degradation":
        return first[alert.month].degraded
    months = {"blind": [alert.month], "verdict_changed": [alert.month, add_months(alert.month, -1)]}
    return alert.kind in months and all(
        first[month].result.verdict == latest[month].result.verdict
        for month in months[alert.kind]
        if month in first
    )


def delivered_before_upgrade(model: Model, results: Mapping[str, MonthResult]) -> set[str]:
    """Return the months whose alerts may be corrected on record, but must not page again."""
    return set(_first_release_results(model, results))


def _first_release_results(
    model: Model, results: Mapping[str, MonthResult]
) -> dict[str, MonthResult]:
    """Return what the first release found in each month whose rows and protocol are unchanged."""
    found = {}
    for month, latest in results.items():
        for result in model.ledger.results_of(month) if latest.number > 1 else [latest]:
            if result.monitor_version == 1 and not result.provisional and result.repeats(latest):
                found[month] = result
    return found
