"""What keeps a month from being good news, even when its window is certified."""

from collections.abc import Iterable
from typing import Literal

from dagster_bancada.core.monitoring.alerts import Alert, derive_alerts
from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.monitoring.months import MonthResult

Override = Literal["degradation", "blind", "provisional", "unrecovered"]


def own_alerts(month: MonthResult) -> list[Alert]:
    """A provisional month sends no alert, but its report must still say what the gates saw."""
    return derive_alerts([month.model_copy(update={"provisional": False})], start="")


def overrides_by_month(results: Iterable[MonthResult]) -> dict[str, tuple[Override, ...]]:
    """The gravest comes first."""
    by_month = {result.month: result for result in results}
    recovered = {
        a.month for a in derive_alerts(by_month.values(), start="") if a.kind == "recovered"
    }
    found: dict[str, tuple[Override, ...]] = {}
    for month, result in sorted(by_month.items()):
        before = by_month.get(add_months(month, -1))
        # As for alerts, a gap, a provisional month or a new model version starts afresh.
        was_degraded = (
            before is not None
            and not before.provisional
            and before.model_version == result.model_version
            and (before.degraded or "unrecovered" in found[before.month])
        )
        applies: dict[Override, bool] = {
            "degradation": result.degraded,
            "blind": any(alert.kind == "blind" for alert in own_alerts(result)),
            "provisional": result.provisional,
            "unrecovered": was_degraded and not result.degraded and month not in recovered,
        }
        found[month] = tuple(name for name, holds in applies.items() if holds)
    return found
