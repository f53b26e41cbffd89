"""Paging when a model is not being watched, so that its alerts cannot leave through the outbox.

Storage may be the very thing that is down, so the caller keeps the record of who was told.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from pydantic import Field, SecretStr

from ..core.records import Record
from ..io.notices import Line, Notice
from ..settings import ModelSettings
from ..storage.receipts import Delivery
from ..text import Language, say
from .destinations import Destination, destinations
from .outbox import is_time_to_retry

# A fault that mends itself sooner pages nobody.
GRACE = timedelta(minutes=2)


@dataclass(frozen=True)
class Audience:
    """The few settings that a page needs, which even a wrong settings file may hold."""

    model: str
    alerts: tuple[SecretStr, ...] = ()
    language: Language = "en"

    @classmethod
    def of(cls, settings: ModelSettings) -> Self:
        return cls(settings.name, settings.alerts, settings.languages[0])


class Outage(Record):
    since: datetime
    cause: str
    is_over: bool = False
    told: tuple[str, ...] = ()
    """The destinations that have heard of it, and not yet of its end."""
    failed: dict[str, Delivery] = Field(default_factory=dict)

    def owed(self, audience: Audience, now: datetime) -> list[Destination]:
        """Return the destinations that should now hear of the outage, or of its end."""
        if not self.is_over and now - self.since < GRACE:
            return []
        return [
            each
            for each in destinations(audience.alerts)
            if (each.key in self.told) == self.is_over
            and is_time_to_retry(self.failed.get(each.key, Delivery()), now)
        ]

    def after(self, destination: Destination, problem: str | None, now: datetime) -> Self:
        """Return this record after an attempt to tell `destination`."""
        key, failed = destination.key, dict(self.failed)
        tried = failed.pop(key, Delivery())
        if problem:
            failed[key] = Delivery(attempts=tried.attempts + 1, attempted_at=now, problem=problem)
        told = set(self.told) if problem else set(self.told) ^ {key}
        return self.model_copy(update={"told": tuple(sorted(told)), "failed": failed})

    def notice(self, audience: Audience) -> Notice:
        language, since = audience.language, f"{self.since:%Y-%m-%d %H:%M} UTC"
        incident = f"{audience.model}.monitor_down.{self.since:%Y-%m-%dT%H%M}"
        label, code = ("alert_resolved", "up") if self.is_over else ("severity.critical", "down")
        title = f"[{say(label, language)}] {audience.model}: {say(f'monitor_{code}', language)}"
        title += " (monitor_down)"
        first = Line(say(f"monitor_{code}_since", language, since=since))
        if self.is_over:
            return Notice(title, "info", [first], ids=[f"{incident}.over"], closes=[incident])
        step = Line(say("alert_next", language, step=say("monitor_down_step", language)), rank=1)
        lines = [first, Line(self.cause, rank=2), step]
        return Notice(title, "critical", lines, ids=[incident], opens=incident)
