"""The kinds of incident, and the alerts that an incident raises.

A new kind is a row of `KINDS`, a rule in `rules.py`, and its words in `incidents.po`.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from ..records import Finding, Record
from .decisions import Acknowledgement

Severity = Literal["info", "warning", "critical"]


class Kind(NamedTuple):
    severity: Severity | None = "warning"
    """None for a kind that is shown, and pages nobody."""
    silenced_by: tuple[str, ...] = ()
    """Its causes. In a month that has one of them, it pages nobody."""
    months_to_end: int = 1
    """The sound months in a row that resolve it, so that a figure near its limit does not flap."""
    is_revised: bool = False
    """True if it follows from a month's rows, so that later rows can withdraw it."""


_CAUSES = ("degradation", "blind", "sudden_shift", "fraud_wave")
# fmt: off
KINDS: dict[str, Kind] = {
    "degradation": Kind(is_revised=True),
    "verdict_changed": Kind(silenced_by=("blind",), months_to_end=3, is_revised=True),
    "blind": Kind(is_revised=True),
    "sudden_shift": Kind(),
    "early_warning": Kind(),
    "labels_stalled": Kind(),
    "segment_blind": Kind(silenced_by=("degradation", "blind", "sudden_shift"), months_to_end=3,
                          is_revised=True),
    "fraud_wave": Kind(),
    "cutoff_shift": Kind(silenced_by=_CAUSES, months_to_end=2, is_revised=True),
    "failed_test": Kind(severity=None),
    "score_shift": Kind(silenced_by=(*_CAUSES, "cutoff_shift"),
                        months_to_end=2, is_revised=True),
    "fewer_events": Kind(severity="info", silenced_by=("blind",)),
    "run_failed": Kind(),
}
"""Gravest first. That order leads each page, table and message."""
# fmt: on


@dataclass(frozen=True)
class Sighting:
    """One time that an incident was seen, or seen to be over."""

    month: str
    findings: tuple[Finding, ...]
    quiet: bool = False
    """Seen while history was being loaded."""
    pages: bool = True
    """False if it is only shown: acknowledged, expected, or possibly chance."""
    is_news: bool = False
    """True if it pages although the incident has paged already."""
    state: str | None = None
    """What it makes of its month, if that is not the incident's kind."""
    name: str | None = None
    """What its alert is called, if that is not the incident's kind."""
    severity: Severity | None = None
    variant: str | None = None
    """Picks a more specific headline and advice."""


@dataclass(frozen=True)
class Incident:
    """One thing that is wrong, from when it was first seen until a stated reason ends it."""

    kind: str
    sightings: Sequence[Sighting]
    end: Sighting | None = None
    subject: str = ""
    """Tells it from others of its kind that began in the same month."""
    span: Sequence[str] = ()
    """The months that it bears on, if they are more than those of its sightings."""
    taken: Acknowledgement | None = None
    """The acknowledgement in force."""

    @property
    def since(self) -> str:
        return self.sightings[0].month

    @property
    def key(self) -> str:
        return ".".join(filter(None, (self.kind, self.since, self.subject)))

    @property
    def latest(self) -> Sighting:
        return self.sightings[-1]

    @property
    def gravity(self) -> int:
        return list(KINDS).index(self.kind)

    @cached_property
    def months(self) -> dict[str, Sighting]:
        """What it last said of each month that it bears on."""
        said = {each.month: each for each in self.sightings}
        return dict.fromkeys(self.span, self.latest) | said


class Alert(Record):
    """One change in an incident, which people are told of."""

    month: str
    kind: str
    severity: Severity
    findings: tuple[Finding, ...]
    quiet: bool = False
    """True if the alert is recorded, but sent to nobody."""
    variant: str | None = None
    incident: str
    """The incident's key, such as `degradation.2026-01`."""
    resolves: bool = False
    is_news: bool = False
    """True if it is sent although its incident has paged already."""
    tag: str = ""
    """Tells it from the month's other alerts of this kind."""

    @property
    def key(self) -> str:
        return f"{self.month}.{self.kind}" + (self.tag and f"-{self.tag}")

    @property
    def incident_kind(self) -> str:
        return self.incident.partition(".")[0]


def alerts_of(incidents: Sequence[Incident], loud_from: str = "") -> list[Alert]:
    """Return the alerts of some incidents, in month order. Those before `loud_from` are quiet."""
    present = {(each.kind, month) for each in incidents for month in each.months}
    turns: Counter[tuple[str, ...]] = Counter()
    alerts = []
    for incident in incidents:
        for seen in _paging(incident, present, loud_from):
            kind, resolves = seen.name or incident.kind, seen is incident.end
            turns[story := (seen.month, kind, incident.subject)] += 1
            turn = str(turns[story]) if turns[story] > 1 else ""
            alerts.append(
                Alert(
                    month=seen.month,
                    kind=kind,
                    severity="info" if resolves else seen.severity or _severity(incident),
                    findings=seen.findings,
                    quiet=seen.quiet,
                    variant=seen.variant,
                    incident=incident.key,
                    resolves=resolves,
                    is_news=seen.is_news,
                    tag="-".join(filter(None, (incident.subject, turn))),
                )
            )
    return sorted(alerts, key=lambda alert: alert.month)


def _severity(incident: Incident) -> Severity:
    return KINDS[incident.kind].severity or "info"


def _paging(
    incident: Incident, present: set[tuple[str, str]], loud_from: str
) -> Iterator[Sighting]:
    """An incident pages when it opens, when there is news of it, and when it is resolved.

    One that opened quietly also pages at its first sighting that is not quiet.
    """
    kind, raised, heard = KINDS[incident.kind], False, False
    for seen in incident.sightings if kind.severity else ():
        if seen.month < loud_from and seen.name != "ack_expired":
            seen = replace(seen, quiet=True)
        is_silenced = any((cause, seen.month) in present for cause in kind.silenced_by)
        if (
            seen.pages
            and not is_silenced
            and (seen.is_news or not (heard or (raised and seen.quiet)))
        ):
            yield seen
            raised, heard = True, heard or not seen.quiet
    if incident.end and incident.end.pages and (raised or incident.taken):
        yield incident.end
