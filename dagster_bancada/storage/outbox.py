"""The outbox's records: what was raised, and what became of each attempt to deliver it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from ..core.monitoring.alerts import Alert
from ..core.records import Record
from .files import Files

_CLAIM_SECONDS = 120


class Entry(Record):
    """One turn in the story of a month and kind: raised, raised again otherwise, or withdrawn."""

    alert: Alert
    number: int
    withdrawn: bool
    channels: tuple[str, ...]
    """Those set when it was raised, so that a channel added later is not paged with history."""
    raised_at: datetime
    tells_resolution: bool = False
    """False in the first release's entries, whose resolved failures were never meant to be sent."""

    @property
    def name(self) -> str:
        ending = "over" if self.alert.kind == "run_failed" else "correction"
        state = ending if self.withdrawn else self.alert.severity
        return f"{self.alert.month}.{self.alert.kind}.{self.number}.{state}"


class Delivery(Record):
    attempts: int = 0
    attempted_at: datetime | None = None
    delivered_at: datetime | None = None
    problem: str | None = None


Stories = dict[tuple[str, str], list[Entry]]
"""The entries of each month and kind, in order."""


def receipt(entry: Entry, receiver: str) -> str:
    """The name under which a delivery to a whole channel, or to one of its services, is kept."""
    return f"{entry.name}.{receiver}.json"


class OutboxRecords:
    def __init__(self, files: Files) -> None:
        self._files = files

    def stories(self) -> Stories:
        stories: Stories = {}
        for entry in self._files.get_all("outbox/entries", Entry):
            stories.setdefault((entry.alert.month, entry.alert.kind), []).append(entry)
        return stories

    def queue(self, entry: Entry) -> None:
        name = f"{entry.alert.month}.{entry.alert.kind}.{entry.number:04}.json"
        self._files.add(f"outbox/entries/{name}", entry)

    def delivered(self) -> set[str]:
        return set(self._files.names("outbox/delivered"))

    def is_delivered(self, name: str) -> bool:
        return self._files.exists(f"outbox/delivered/{name}")

    def attempted(self) -> set[str]:
        return set(self._files.names("outbox/attempts"))

    def attempts(self, name: str) -> Delivery:
        return self._files.get(f"outbox/attempts/{name}", Delivery) or Delivery()

    def record(self, name: str, delivery: Delivery) -> None:
        folder = "attempts" if delivery.problem else "delivered"
        self._files.put(f"outbox/{folder}/{name}", delivery)

    @contextmanager
    def claim(self, name: str, now: datetime) -> Iterator[bool]:
        """Keep a second sender away. The claim of a sender that died lapses with its time slot."""
        slot = int(now.timestamp()) // _CLAIM_SECONDS
        before, ours, after = (f"outbox/claims/{name}.{slot + step}" for step in (-1, 0, 1))
        if not self._files.create(ours, b""):
            yield False
            return
        try:
            yield not (self._files.exists(before) or self._files.exists(after))
        finally:
            self._files.remove(ours)
