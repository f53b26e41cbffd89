"""A model whose outbox a test fills, to try the sender without judging any month."""

from datetime import UTC, datetime, timedelta

from scenario import Scenario

from dagster_bancada.alerting.destinations import channels
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core.monitoring.incidents import Alert
from dagster_bancada.core.records import Finding
from dagster_bancada.pipeline.model import Model
from dagster_bancada.storage.ledger import Message

LASTS = Finding.of("verdict_lasts", verdict="temporal_degradation", months=3)


def alert(number, kind, severity="warning", findings=(LASTS,), **more):
    month = f"2025-{number:02}"
    more = {"incident": f"{kind}.{month}"} | more
    return Alert(month=month, kind=kind, severity=severity, findings=findings, **more)


class Planted(Scenario):
    def __init__(self, folder):
        super().__init__(folder, name="card_fraud", dagster_url="https://dagster.risk.example.com")
        self.now = datetime(2026, 3, 1, tzinfo=UTC)

    @property
    def model(self):
        return Model(self.settings, self.now)

    def wait(self, **span):
        self.now += timedelta(**span)

    def queue(self, *alerts, withdrawn=False):
        model = self.model
        for each in alerts:
            ends = withdrawn or each.resolves
            queued = model.ledger.whole(Message)
            message = Message(
                alert=each,
                number=sum(m.alert.key == each.key for m in queued) + 1,
                withdrawn=withdrawn,
                is_sent=True,
                opens=None if ends else each.incident,
                closes=(each.incident,) if ends else (),
                channels=tuple(channel.name for channel in channels(model.settings.alerts)),
                raised_at=self.now,
            )
            model.ledger.create(message, len(queued) + 1)

    def send(self, *alerts, **options):
        self.wait(seconds=30)
        self.queue(*alerts)
        return [entry.name for entry in Outbox(self.model).deliver(**options)]

    def pending(self):
        return [str(each) for each in Outbox(self.model).pending()]
