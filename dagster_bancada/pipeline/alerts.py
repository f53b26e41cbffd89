"""The alerts that a model's stored history raises, and their wording."""

from collections.abc import Mapping

from ..core.monitoring.alerts import Alert, derive_alerts
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import MonthResult
from .drift import Lookback
from .model import Model


def current_alerts(model: Model, results: Mapping[str, MonthResult] | None = None) -> list[Alert]:
    results = model.ledger.standing() if results is None else results
    degraded = {
        back.month
        for back in model.files.get_all("lookbacks", Lookback)
        if back.degraded
        and (after := results.get(add_months(back.month, 1)))
        and after.model_version == back.model_version
    }
    start = model.settings.start
    return derive_alerts(
        results.values(),
        model.ledger.shifts(),
        start=start,
        loud_from=model.settings.alerts_from or "",
        degraded_unjudged=degraded,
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
