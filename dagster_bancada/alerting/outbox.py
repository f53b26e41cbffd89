"""Alerts on their way out. Delivery is at least once, and what was delivered is not sent again."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from ..core.monitoring.alerts import Alert
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import MonthResult
from ..core.records import Record
from ..pipeline.alerts import current_alerts, delivered_before_upgrade
from ..pipeline.freshness import stale_months
from ..pipeline.model import Model
from .destinations import Destination, destinations
from .failures import failures
from .wording import wording

_CLAIM_SECONDS = 120
# A dead receiver costs a time-out for each alert, so the rest wait for the next attempt.
_FAILURES_PER_ATTEMPT = 3
_COMPARES_MONTHS = ("verdict_changed", "recovered")


class Entry(Record):
    """One turn in the story of a month and kind: raised, raised again otherwise, or withdrawn."""

    alert: Alert
    number: int
    withdrawn: bool
    channels: tuple[str, ...]
    """Those set when it was raised, so that a channel added later is not paged with history."""
    raised_at: datetime

    @property
    def name(self) -> str:
        ending = "over" if self.alert.kind == "run_failed" else "correction"
        state = ending if self.withdrawn else self.alert.severity
        return f"{self.alert.month}.{self.alert.kind}.{self.number}.{state}"


class Delivery(Record):
    attempts: int = 0
    delivered_at: datetime | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Pending:
    entry: Entry
    destination: Destination
    delivery: Delivery

    def __str__(self) -> str:
        tried = self.delivery
        why = f"{tried.problem} Attempts: {tried.attempts}." if tried.problem else "Not sent yet."
        return f"{self.entry.name} is undelivered to {self.destination.name}. {why}"


class Outbox:
    def __init__(self, model: Model) -> None:
        self._model, self._files = model, model.files

    def stories(self) -> dict[tuple[str, str], list[Entry]]:
        stories: dict[tuple[str, str], list[Entry]] = {}
        for entry in self._files.get_all("outbox/entries", Entry):
            stories.setdefault((entry.alert.month, entry.alert.kind), []).append(entry)
        return stories

    def unqueued(self) -> list[Entry]:
        """What the stored results say that the outbox does not say yet."""
        model, stories = self._model, self.stories()
        results = model.ledger.standing()
        raised: dict[tuple[str, str], Alert] = {
            (a.month, a.kind): a for a in (*current_alerts(model, results), *failures(model))
        }
        entries = []
        for key in sorted({*stories, *raised}):
            story, alert = stories.get(key, []), raised.get(key)
            told = story[-1] if story and not story[-1].withdrawn else None
            if alert and not (told and self._repeats(alert, told)):
                entries.append(self._entry(alert, len(story) + 1, withdrawn=False))
            elif told and not alert and _is_undone(told.alert, results):
                entries.append(self._entry(told.alert, len(story) + 1, withdrawn=True))
        if any(entry.number > 1 for entry in entries):
            settled = delivered_before_upgrade(model, results)
            entries = [
                e.model_copy(update={"channels": ()})
                if e.number > 1 and e.alert.month in settled and e.alert.kind != "run_failed"
                else e
                for e in entries
            ]
        if any(entry.alert.kind in _COMPARES_MONTHS for entry in entries):
            # Half-way through a refresh, a new month beside an old one is no change.
            stale = {add_months(m, n) for m in stale_months(model, results) for n in (0, 1)}
            entries = [
                e
                for e in entries
                if e.alert.kind not in _COMPARES_MONTHS or e.alert.month not in stale
            ]
        return entries

    def pending(self) -> list[Pending]:
        sent, current = set(self._files.names("outbox/delivered")), destinations(self._model)
        attempted, pending = set(self._files.names("outbox/attempts")), []
        for *earlier, entry in self.stories().values():
            unreached = {name for name in entry.channels if _receipt(entry, name) not in sent}
            # A channel that was replaced before it got the alert hands it on to those set now.
            names = {destination.name for destination in current}
            heirs = names - set(entry.channels)
            handed_on = bool(unreached - names) and not any(
                _receipt(entry, h) in sent for h in heirs
            )
            for destination in current:
                name, receipt = destination.name, _receipt(entry, destination.name)
                if entry.withdrawn:
                    told = any(_receipt(each, name) in sent for each in earlier)
                    # A failure that a later run overcame was no false alarm.
                    due = told and bool(entry.channels) and entry.alert.kind != "run_failed"
                else:
                    due = name in unreached or handed_on or receipt in attempted
                if due and receipt not in sent:
                    tried = self._files.get(f"outbox/attempts/{receipt}", Delivery)
                    pending.append(Pending(entry, destination, tried or Delivery()))
        return pending

    def account(self) -> list[tuple[Entry, str]]:
        """Every alert ever raised, and what became of it."""
        queued = [entry for story in self.stories().values() for entry in story]
        sent, waiting = self._files.names("outbox/delivered"), [p.entry for p in self.pending()]

        def state(entry: Entry) -> str:
            if entry in waiting or (entry.channels and entry not in queued):
                return "undelivered"
            if any(receipt.startswith(f"{entry.name}.") for receipt in sent):
                return "delivered"
            return "superseded" if entry.channels else "quiet"

        return [(e, state(e)) for e in sorted([*queued, *self.unqueued()], key=lambda e: e.name)]

    def deliver(self, seconds: float | None = None) -> list[Entry]:
        """Queue what is new, and send what is pending. Returns what went out."""
        for entry in self.unqueued():
            self._files.add(
                f"outbox/entries/{entry.alert.month}.{entry.alert.kind}.{entry.number:04}.json",
                entry,
            )
        started, failed, sent = time.monotonic(), Counter[str](), []
        for pending in sorted(self.pending(), key=lambda pending: pending.delivery.attempts):
            name = pending.destination.name
            if seconds is not None and time.monotonic() - started > seconds:
                break
            if failed[name] < _FAILURES_PER_ATTEMPT:
                if self._send(pending):
                    sent.append(pending.entry)
                else:
                    failed[name] += 1
        return sent

    @staticmethod
    def _repeats(alert: Alert, told: Entry) -> bool:
        # A month loaded quietly stays quiet, but a later run of it that fails is news.
        news = alert.kind == "run_failed" and told.alert.quiet and not alert.quiet
        return alert.severity == told.alert.severity and not news

    def _entry(self, alert: Alert, number: int, *, withdrawn: bool) -> Entry:
        model = self._model
        quiet = alert.quiet or alert.month < (model.settings.alerts_from or alert.month)
        names = () if quiet else tuple(destination.name for destination in destinations(model))
        return Entry(
            alert=alert, number=number, withdrawn=withdrawn, channels=names, raised_at=model.now
        )

    def _send(self, pending: Pending) -> bool:
        model, entry = self._model, pending.entry
        receipt, identity = (
            _receipt(entry, pending.destination.name),
            f"{model.settings.name}.{entry.name}",
        )
        with self._claim(receipt) as is_ours:
            if not is_ours or self._files.exists(f"outbox/delivered/{receipt}"):
                return False
            title, body = wording(model, entry.alert, withdrawn=entry.withdrawn)
            body += f"\nId: {identity}"
            severity = "info" if entry.withdrawn else entry.alert.severity
            problem = pending.destination.send(model, identity, title, body, severity)
            delivery = Delivery(
                attempts=pending.delivery.attempts + 1,
                delivered_at=None if problem else model.now,
                problem=problem,
            )
            self._files.put(f"outbox/{'attempts' if problem else 'delivered'}/{receipt}", delivery)
            return problem is None

    @contextmanager
    def _claim(self, receipt: str) -> Iterator[bool]:
        """Keeps a second sender away. The claim of a sender that died lapses with its time slot."""
        slot = int(self._model.now.timestamp()) // _CLAIM_SECONDS
        before, ours, after = (f"outbox/claims/{receipt}.{slot + step}" for step in (-1, 0, 1))
        if not self._files.create(ours, b""):
            yield False
            return
        try:
            yield not (self._files.exists(before) or self._files.exists(after))
        finally:
            self._files.remove(ours)


def _is_undone(alert: Alert, results: Mapping[str, MonthResult]) -> bool:
    """A month that can no longer be measured has not been shown to be sound."""
    result = results.get(alert.month)
    return alert.kind != "degradation" or bool(result and any(g.drop for g in result.gates))


def _receipt(entry: Entry, channel: str) -> str:
    return f"{entry.name}.{channel}.json"
