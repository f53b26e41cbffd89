"""Alerts on their way out. Delivery is at least once, and what was delivered is not sent again."""

import math
import time
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, cached_property
from itertools import groupby

from ..core.monitoring.paging import news
from ..pipeline.model import Model
from ..storage.ledger import Message
from ..storage.receipts import Delivery, Receipts, receipt
from .destinations import LOG, Channel, Destination, channels
from .wording import notice_of

# A dead receiver costs a time-out for each message, so the rest wait for the next attempt.
_FAILURES_PER_ATTEMPT = 3
_FIRST_WAIT, _LONGEST_WAIT = timedelta(seconds=30), timedelta(hours=1)
# The receipt that says that the backlog of a replaced channel has reached its heir.
_HANDED_ON = "handed-on"


@dataclass(frozen=True)
class Pending:
    entry: Message
    destination: Destination
    delivery: Delivery

    @property
    def receipt(self) -> str:
        return receipt(self.entry, self.destination.key)

    def __str__(self) -> str:
        tried = self.delivery
        why = f"{tried.problem} Attempts: {tried.attempts}." if tried.problem else "Not sent yet."
        return f"{self.entry.name} is undelivered to {self.destination.name}. {why}"


def is_time_to_retry(tried: Delivery, now: datetime) -> bool:
    """Each failed attempt doubles the wait for the next, up to an hour."""
    wait = min(_FIRST_WAIT * 2 ** min(tried.attempts - 1, 20), _LONGEST_WAIT)
    return tried.attempted_at is None or now >= tried.attempted_at + wait


class Outbox:
    def __init__(self, model: Model) -> None:
        self._model, self._records = model, Receipts(model.ledger.files)

    @cached_property
    def queued(self) -> list[Message]:
        self._model.history  # noqa: B018 (reading it migrates an older store first)
        return self._model.ledger.whole(Message)

    def unqueued(self) -> list[Message]:
        """Return what the timeline says that the outbox does not say yet."""
        model = self._model
        names = tuple(each.name for each in channels(model.settings.alerts))
        return [
            Message(**vars(each), channels=names if each.is_sent else (), raised_at=model.now)
            for each in news(model.timeline, self.queued)
        ]

    def pending(self) -> list[Pending]:
        return [each for *_, waiting in self._open_accounts() for each in waiting]

    def account(self) -> list[tuple[Message, str]]:
        """Return every alert ever raised, and what became of it."""
        sent, waiting = self._records.delivered(), [each.entry for each in self.pending()]

        def state(entry: Message) -> str:
            if entry in waiting or (entry.channels and entry not in self.queued):
                return "undelivered"
            if any(name.startswith(f"{entry.name}.") for name in sent):
                return "delivered"
            return "superseded" if entry.channels else "quiet"

        return [
            (e, state(e)) for e in sorted([*self.queued, *self.unqueued()], key=lambda e: e.name)
        ]

    def deliver(
        self, seconds: float | None = None, *, back_off: bool = False, running: Collection[str] = ()
    ) -> list[Message]:
        """Queue what is new, send what is pending, and return what went out.

        Parameters
        ----------
        seconds : float, optional
            No message is begun after this long.
        back_off : bool
            Leave a message that failed until its wait is over. For a caller that loops.
        running : collection of str
            Months with a run in progress, which may yet add to their one message.
        """
        deadline = time.monotonic() + (math.inf if seconds is None else seconds)
        for message in self.unqueued():
            if message.alert.month in running:
                continue
            if not self._model.ledger.create(message, len(self.queued) + 1):
                del self.queued  # Another sender is queueing, perhaps from later records.
                break
            self.queued.append(message)
        accounts = list(self._open_accounts())
        queues: dict[str, dict[str, Pending]] = {}
        for each in (each for *_, waiting in accounts for each in waiting):
            queues.setdefault(each.destination.key, {})[each.entry.name] = each

        def serve(queue: dict[str, Pending]) -> list[Message]:
            return self._serve(_by_month(list(queue.values())), deadline, back_off)

        # Side by side, so that a receiver that hangs delays no other.
        with ThreadPoolExecutor(max(len(queues), 1)) as pool:
            sent = [entry for entries in pool.map(serve, queues.values()) for entry in entries]
        if accounts:
            self._close(accounts)
        return sent

    def _open_accounts(self) -> Iterator[tuple[Message, str, list[Pending]]]:
        """Yield each message and channel with no receipt yet, and the services of it that wait."""
        sent, attempted = self._records.delivered(), self._records.attempted()
        current, services_of = channels(self._model.settings.alerts), cache(Channel.destinations)
        stories: dict[str, list[Message]] = {}
        for each in self.queued:
            stories.setdefault(each.alert.key, []).append(each)
        for *earlier, entry in stories.values():
            for channel in current:
                whole = receipt(entry, channel.name)
                if whole in sent or not _may_be_owed(entry, channel, current, sent, attempted):
                    continue
                owed = services_of(channel)
                if entry.withdrawn:
                    owed = [each for each in owed if _was_told(earlier, each, sent)]
                if owed:
                    names = {each: receipt(entry, each.key) for each in owed}
                    waiting = [
                        Pending(entry, each, self._attempts(name, attempted))
                        for each, name in names.items()
                        if name not in sent
                    ]
                    yield entry, channel.name, waiting

    def _attempts(self, name: str, attempted: Collection[str]) -> Delivery:
        return self._records.attempts(name) if name in attempted else Delivery()

    def _close(self, accounts: Sequence[tuple[Message, str, list[Pending]]]) -> None:
        """A channel's own receipt holds when its URLs change, and where they are not known."""
        sent, attempted = self._records.delivered(), self._records.attempted()
        done = Delivery(delivered_at=self._model.now)
        for entry, channel, waiting in accounts:
            whole = receipt(entry, channel)
            lacking = {each.receipt for each in waiting} - sent
            if not lacking and not entry.withdrawn and channel not in entry.channels:
                self._records.record(receipt(entry, _HANDED_ON), done)
            if whole not in sent and not lacking:
                self._records.record(whole, done)
            elif whole not in attempted and lacking & attempted:
                self._records.record(whole, Delivery(problem="Not every service has it yet."))

    def _serve(
        self, messages: Iterator[list[Pending]], deadline: float, back_off: bool
    ) -> list[Message]:
        sent, unsent, failures = list[Message](), set[str](), 0
        for message in messages:
            if failures == _FAILURES_PER_ATTEMPT or time.monotonic() > deadline:
                break
            entries = [each.entry for each in message]
            # With no URL to try there is nobody to spare, and a mended setting works at once.
            resting = (back_off and not message[0].destination.problem) and not any(
                is_time_to_retry(each.delivery, self._model.now) for each in message
            )
            # A recovery that overtook its degradation would leave that incident open for ever.
            overtakes = any(unsent.intersection(entry.closes) for entry in entries)
            if resting or overtakes or not self._send(message):
                failures += not (resting or overtakes)
                unsent.update(entry.opens for entry in entries if entry.opens)
            else:
                sent += entries
        return sent

    def _send(self, message: Sequence[Pending]) -> bool:
        model, records, first = self._model, self._records, message[0]
        with records.claim(f"{first.entry.alert.month}.{first.destination.key}", model.now) as ours:
            message = [each for each in message if ours and not records.is_delivered(each.receipt)]
            if not message:
                return False
            notice = notice_of(model, [each.entry for each in message])
            if first.destination.key == LOG:
                text = f"{notice.title}\n{notice.body()}\n"
                model.ledger.files.write(f"alerts/{notice.ids[0]}.txt", text.encode())
            problem = first.destination.send(notice)
            for each in message:
                delivery = Delivery(
                    attempts=each.delivery.attempts + 1,
                    attempted_at=model.now,
                    delivered_at=None if problem else model.now,
                    problem=problem,
                )
                records.record(each.receipt, delivery)
            return problem is None


def _by_month(queue: list[Pending]) -> Iterator[list[Pending]]:
    """What was raised together about one month goes as one message."""

    def batch(each: Pending) -> tuple[datetime, str]:
        return each.entry.raised_at, each.entry.alert.month

    return (list(together) for _, together in groupby(sorted(queue, key=batch), key=batch))


def _may_be_owed(
    entry: Message,
    channel: Channel,
    current: Sequence[Channel],
    sent: Collection[str],
    attempted: Collection[str],
) -> bool:
    if entry.withdrawn:
        return bool(entry.channels)
    names = {each.name for each in current}
    unreached = {name for name in entry.channels if receipt(entry, name) not in sent}
    # A channel that was replaced before it got the alert hands it on to those set now.
    heirs = {*names, _HANDED_ON} - set(entry.channels)
    handed_on = bool(unreached - names) and not any(receipt(entry, h) in sent for h in heirs)
    return channel.name in unreached or handed_on or receipt(entry, channel.name) in attempted


def _was_told(earlier: Sequence[Message], destination: Destination, sent: Collection[str]) -> bool:
    """Whether it got the alert as it was last raised, and so is owed its withdrawal."""
    names = (destination.channel, destination.key)
    told = [e for e in earlier if any(receipt(e, name) in sent for name in names)]
    return bool(told) and not told[-1].withdrawn
