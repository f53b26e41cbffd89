"""A model's months in calendar order, with the months that have no result kept as gaps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.calendar import month_range
from dagster_bancada.core.monitoring.history import History
from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.monitoring.standing import Concern, Standing


@dataclass(frozen=True)
class Entry:
    month: str
    judged: MonthResult | None
    standing: Standing | None
    alerts: tuple[Alert, ...]

    @property
    def warnings(self) -> list[Concern]:
        """The concerns that are known before the month has a verdict."""
        return self.standing.known_concerns if self.standing else []

    def raised(self, kind: str) -> bool:
        return any(alert.kind == kind for alert in self.alerts)


def timeline(
    results: Sequence[MonthResult], alerts: Sequence[Alert], standings: Mapping[str, Standing]
) -> list[Entry]:
    """Return an entry for each month, including those with a warning and no result yet."""
    by_month = {result.month: result for result in results}
    standings = standings or History(results).standings
    months = {*by_month, *standings, *(alert.month for alert in alerts)}
    return [
        Entry(
            month,
            by_month.get(month),
            standings.get(month),
            tuple(alert for alert in alerts if alert.month == month),
        )
        for month in (month_range(min(months), max(months)) if months else ())
    ]
