"""A model's months in calendar order, with the months that have no result kept as gaps."""

from collections.abc import Sequence
from dataclasses import dataclass

from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.calendar import month_range
from dagster_bancada.core.monitoring.months import MonthResult

from .overrides import Override, overrides_by_month


@dataclass(frozen=True)
class Entry:
    month: str
    judged: MonthResult | None
    alerts: tuple[Alert, ...]
    overrides: tuple[Override, ...]

    def raised(self, kind: str) -> bool:
        return any(alert.kind == kind for alert in self.alerts)


def timeline(results: Sequence[MonthResult], alerts: Sequence[Alert]) -> list[Entry]:
    """A month may have an alert and no result yet: a score shift needs no labels."""
    by_month = {result.month: result for result in results}
    months = by_month.keys() | {alert.month for alert in alerts}
    overrides = overrides_by_month(results)
    return [
        Entry(
            month,
            by_month.get(month),
            tuple(a for a in alerts if a.month == month),
            overrides.get(month, ()),
        )
        for month in (month_range(min(months), max(months)) if months else ())
    ]
