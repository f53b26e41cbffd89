"""What became of each attempt to deliver an alert."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from ..core.records import Record
from .files import Files
from .ledger import Message

_CLAIM_SECONDS = 120


class Delivery(Record):
    attempts: int = 0
    attempted_at: datetime | None = None
    delivered_at: datetime | None = None
    problem: str | None = None


def receipt(entry: Message, receiver: str) -> str:
    """The name under which a delivery to a whole channel, or to one of its services, is kept."""
    return f"{entry.name}.{receiver}.json"


class Receipts:
    def __init__(self, files: Files) -> None:
        self._files = files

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
