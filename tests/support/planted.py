"""A model whose alerts and clock a test sets, to try their delivery without judging months."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from scenario import Scenario

from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.records import Finding

FELL = Finding.of("reference_gate_fired", earlier=0.9, later=0.712, low=0.12, high=0.25)


def alert(number, kind, severity="warning", findings=(FELL,), **more):
    month = f"2025-{number:02}"
    return Alert(month=month, kind=kind, severity=severity, findings=findings, **more)


class Planted(Scenario):
    def __init__(self, folder, patch):
        super().__init__(folder, name="card_fraud", dagster_url="https://dagster.risk.example.com")
        self.raised, self.method, self.now = [], 1, datetime(2026, 3, 1, tzinfo=UTC)
        patch.setattr("dagster_bancada.pipeline.model.now", lambda: self.now)
        patch.setattr(
            "dagster_bancada.storage.ledger.Ledger.latest_results", lambda _: self._results()
        )
        news = "dagster_bancada.alerting.news"
        patch.setattr(f"{news}.current_alerts", lambda *_: self.raised)
        patch.setattr(f"{news}.stored_history", lambda *_: SimpleNamespace(standings={}))
        patch.setattr(f"{news}.stale_months", lambda *_: [])
        patch.setattr(f"{news}.delivered_before_upgrade", lambda *_: set())

    def _results(self):
        result = SimpleNamespace(method_version=self.method)
        judged = SimpleNamespace(
            result=result,
            recorded_at=datetime(2026, 1, 1, tzinfo=UTC),
            gates=[SimpleNamespace(drop=True)],
        )
        return {f"2025-{number:02}": judged for number in range(1, 13)}

    def wait(self, **span):
        self.now += timedelta(**span)

    def send(self, *alerts, **options):
        self.raised += alerts
        self.wait(seconds=30)
        return [entry.name for entry in Outbox(self.model).deliver(**options)]

    def pending(self):
        return [str(each) for each in Outbox(self.model).pending()]
