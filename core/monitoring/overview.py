"""One model at a glance: where it stands, and what awaits a person."""

from collections.abc import Iterable, Iterator, Sequence

from ...text import Language, say
from ..records import Finding, Record
from .acknowledged import Hold
from .alerts import Alert
from .episodes import Episode
from .history import History
from .standing import Standing

# These wait for the acknowledgement of their degradation, and not for one of their own.
_OF_A_DEGRADATION = ("degradation", "unrecovered", "ack_expired")
_ONLY_YOUNG = ("awaiting_verdict", "provisional")


class Glance(Record):
    model: str
    config: str
    broken: bool = False
    """True if its settings or its storage cannot be used. Nothing is then said of the score."""
    problems: tuple[str, ...] = ()
    """Those of the monitor itself."""
    notes: tuple[str, ...] = ()
    standing: Standing | None = None
    """Of the latest month that has a verdict."""
    degradation: Episode | None = None
    hold: Hold | None = None
    ahead: tuple[Standing, ...] = ()
    """The other months that have a warning, and no final verdict yet."""
    outlook: tuple[Finding, ...] = ()
    """What the latest look at the young labels found, or why there is none."""
    awaits: tuple[Finding, ...] = ()
    reports: str | None = None

    @property
    def watch(self) -> Finding:
        """In a few words, whether young labels are watched. A blank would read as good news."""
        said = {finding.code: finding for finding in self.outlook}
        if "early_looked" not in said:
            return Finding.of("overview.no_look")
        is_sighted = not {"young_fell", "young_steady"}.isdisjoint(said)
        state = "old" if "early_look_is_old" in said else "made" if is_sighted else "blind"
        return Finding.of(f"overview.look_{state}", **said["early_looked"].values)

    @property
    def gravity(self) -> tuple[bool, ...]:
        """Sorts the worst last. A monitor that does not work outranks acknowledged news."""
        tone = self.standing.tone if self.standing else "doubt"
        is_bad = tone == "bad" or self.degradation is not None
        is_taken = self.hold is not None and self.hold.state == "held"
        has_alerts = any(each.code == "awaits.alerts" for each in self.awaits)
        return (
            self.broken,
            is_bad and not is_taken,
            bool(self.problems),
            is_bad,
            has_alerts,
            tone != "good" or bool(self.ahead),
            bool(self.awaits),
        )


def worst_first(glances: Sequence[Glance]) -> list[Glance]:
    by_name = sorted(glances, key=lambda each: (each.model, each.config))
    return sorted(by_name, key=lambda each: each.gravity, reverse=True)


def score_at_a_glance(history: History, alerts: Sequence[Alert]) -> dict[str, object]:
    """Return the fields of a `Glance` that a history settles."""
    latest, final = max(history.results, default=""), max(history.final_months, default="")
    return {
        "standing": history.standings.get(latest),
        "degradation": history.open_episode,
        "hold": history.open_hold,
        "ahead": tuple(
            standing
            for month, standing in history.standings.items()
            if final < month != latest and warnings_in(standing)
        ),
        "awaits": tuple(_awaiting(history, alerts)),
    }


def warnings_in(standing: Standing) -> list[str]:
    return [state for state in standing.states() if state not in _ONLY_YOUNG]


def next_steps(
    latest: Standing | None, ahead: Iterable[Standing], language: Language = "en"
) -> list[str]:
    """Return what to do now. "Keep the score in use" is out of date once a later month warns."""
    later = [
        say(f"concern_step.{concern.kind}", language)
        for standing in ahead
        for concern in standing.known_concerns
    ]
    own = latest.steps(language) if latest and (latest.concerns or not later) else []
    return list(dict.fromkeys([*own, *later]))


def _awaiting(history: History, alerts: Sequence[Alert]) -> Iterator[Finding]:
    latest, hold = max(history.final_months, default=""), history.open_hold
    if history.open_episode and not (hold and hold.state == "held"):
        yield Finding.of(f"awaits.{hold.state if hold else 'degradation'}", month=latest)
    waiting: dict[str, list[str]] = {}
    for alert in alerts:
        taken = history.decisions.acknowledgements_of(alert.month)
        is_recent = alert.month >= latest or alert.kind == "run_failed"
        if (
            is_recent
            and not (alert.quiet or alert.severity == "info" or alert.kind in _OF_A_DEGRADATION)
            and not any(alert.kind in each.alerts for each in taken)
        ):
            waiting.setdefault(alert.month, []).append(alert.kind)
    for month, kinds in sorted(waiting.items()):
        yield Finding.of("awaits.alerts", month=month, kinds=kinds)
    for month in history.decisions.unsigned(history.results):
        again = history.decisions.signatures_of(month)
        yield Finding.of("awaits.new_signature" if again else "awaits.signature", month=month)
