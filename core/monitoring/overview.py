"""One model at a glance: where it stands, and what awaits a person."""

from collections.abc import Iterator, Sequence

from ..records import Finding, Record
from .course import Episode
from .decisions import Acknowledgement, Signature
from .facts import Figures
from .standing import Standing
from .timeline import Timeline

_MONTHS_OF_TREND = 12


class Glance(Record):
    model: str
    config: str
    broken: bool = False
    """True if its settings or its storage cannot be used. Nothing is then said of the score."""
    problems: tuple[str, ...] = ()
    """Those of the monitor itself."""
    notes: tuple[str, ...] = ()
    standing: Standing | None = None
    """Today's. Its `month` is the latest with a final verdict."""
    degradation: Episode | None = None
    acknowledgement: Acknowledgement | None = None
    """Of the open degradation, while it is in force."""
    signatures: tuple[Signature, ...] = ()
    """The current ones of that month, and every objection that stands."""
    trend: dict[str, Figures] = {}  # noqa: RUF012 (pydantic copies defaults)
    """The figures of the latest months that were judged, and not refused."""
    extra_monthly_loss: float | None = None
    currency: str | None = None
    outlook: tuple[Finding, ...] = ()
    """What the latest watch and look found, or why there is none."""
    awaits: tuple[Finding, ...] = ()
    reports: str | None = None

    @property
    def gravity(self) -> tuple[bool, ...]:
        """Sorts the worst last. A monitor that does not work outranks acknowledged news."""
        tone = self.standing.tone if self.standing else "doubt"
        return (
            self.broken,
            tone == "bad" and self.acknowledgement is None,
            bool(self.problems),
            tone == "bad",
            any(each.code == "awaits.incident" for each in self.awaits),
            tone != "good",
            bool(self.awaits),
        )


def worst_first(glances: Sequence[Glance]) -> list[Glance]:
    by_name = sorted(glances, key=lambda each: (each.model, each.config))
    return sorted(by_name, key=lambda each: each.gravity, reverse=True)


def score_at_a_glance(timeline: Timeline) -> dict[str, object]:
    """Return the fields of a `Glance` that a timeline settles."""
    standing, final = timeline.standing, timeline.final
    fall = next((each for each in timeline.open_incidents if each.kind == "degradation"), None)
    fallen = [final[month].comparison for month in (fall.months if fall else ())]
    losses = [each.extra_monthly_loss for each in fallen if each and each.fired]
    signed = sorted({each.month for each in timeline.history.decisions.signatures})
    return {
        "standing": standing,
        "degradation": standing.episode,
        "acknowledgement": fall and fall.taken and fall.taken.in_brief(),
        "signatures": [
            each
            for month in signed
            for each in timeline.current_signatures(month)
            if month == standing.month or each.decision == "reject"
        ],
        "trend": {
            month: figures
            for month in [*final][-_MONTHS_OF_TREND:]
            if final[month].result.temporal and (figures := timeline.judged_figures(month))
        },
        "extra_monthly_loss": losses[-1] if losses else None,
        "awaits": tuple(_awaiting(timeline, signed)),
    }


def _awaiting(timeline: Timeline, signed: Sequence[str]) -> Iterator[Finding]:
    paged = {
        each.incident for each in timeline.alerts if each.severity != "info" and not each.quiet
    }
    for each in timeline.open_incidents:
        if not each.taken and (each.key in paged or each.kind == "degradation"):
            name = Finding.of(f"incident.{each.kind}")
            yield Finding.of(
                "awaits.incident", incident=name, month=max(s.month for s in each.sightings)
            )
    for month in sorted({*[*timeline.final][-1:], *signed}):
        if not timeline.current_signatures(month):
            yield Finding.of(
                "awaits.new_signature" if month in signed else "awaits.signature", month=month
            )
