"""When a degradation opens, how long it stays open, and what closes it.

A degradation opens on the evidence gathered across months or, under method 1, when a drift gate
fires. It closes only on evidence that the score is back at its level before the fall, or when a
person accepts the lower level. Months with no result, refused months and a new model version all
leave it open.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from ..policy import FIRST_METHOD, MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval, Record
from .baseline import Baseline
from .calendar import add_months
from .decisions import Acknowledgement
from .evidence import Comparison, Sight
from .months import Observation

State = Literal["steady", "degraded", "unrecovered", "recovered"]


class Episode(Record):
    """One degradation, from the month in which it was first seen."""

    since: str
    level: Interval
    """The AUROC before the fall."""
    began: str | None = None
    """The month in which the fall probably began. Method 1 does not say."""


class Course(Record):
    """What one month says about decay, given the months before it."""

    month: str
    state: State
    episode: Episode | None = None
    findings: tuple[Finding, ...] = ()
    again: bool = False
    """True if the month before was degraded too."""
    gate_fired: bool = False
    closed_by: Acknowledgement | None = None
    """The decision that accepted this month's level, and so closed its degradation."""
    sees_accepted_fall: bool = False
    """True while the window still reaches back before a fall that was accepted."""
    suspicion: tuple[Finding, ...] = ()
    """Under method 2, what a drift gate found that the evidence does not bear out."""
    sight: Sight | None = None
    """None under method 1, and if there were too few events to weigh."""
    healthy: tuple[str, ...] = ()
    """The latest months, up to this one, that a later month may be compared with."""

    @property
    def is_open(self) -> bool:
        return self.state in ("degraded", "unrecovered")

    @property
    def can_be_reference(self) -> bool:
        return not self.is_open and not self.gate_fired


def follow(
    observations: Iterable[Observation], acknowledgements: Iterable[Acknowledgement] = ()
) -> dict[str, Course]:
    """Return the course of each observed month. The order of `observations` does not matter."""
    watch = _Watch()
    accepted = {each.month: each for each in acknowledgements if each.accepted}
    for seen in sorted(observations, key=lambda each: each.month):
        watch.observe(seen)
        if seen.month in accepted:
            watch.close(seen, accepted[seen.month])
    return watch.courses


def gate_findings(seen: Observation, status: str) -> Iterator[Finding]:
    """Yield what each drift gate with this `status` found, after the periods that it compared."""
    if seen.within and seen.within.status == status:
        yield Finding.of("within_days", first=seen.first_day, last=seen.last_day)
        yield from seen.within.findings
    if seen.reference and seen.reference_gate and seen.reference_gate.status == status:
        yield Finding.of("against_reference", first=seen.reference.first, last=seen.reference.last)
        yield from seen.reference_gate.findings


class _Watch:
    def __init__(self) -> None:
        self.courses: dict[str, Course] = {}
        self._episode: Episode | None = None
        self._opened_under: object = None
        self._since_last_fall: list[Observation] = []
        self._accepted_from = ""
        self._given_up: tuple[Observation, Acknowledgement] | None = None
        self._last_sound: dict[str | None, Observation] = {}
        self._baseline = Baseline()

    def observe(self, seen: Observation) -> None:
        accepted = self._accept(seen)
        self._follow_reference(seen)
        evidence = self._baseline.weigh(seen)
        course = self._judge(seen, evidence.fall)
        if not seen.provisional:
            self._baseline.add(seen)
            if course.is_open and (episode := course.episode):
                self._baseline.fell(episode.began or episode.since, seen.month)
            elif course.state == "recovered":
                self._baseline.recovered(seen.month)
        sees_fall = seen.first_month < self._accepted_from
        if sees_fall and self._given_up and seen.within and seen.within.fired:
            accepted += [acceptance(self._given_up[1]), Finding.of("window_holds_accepted_fall")]
        self.courses[seen.month] = course.model_copy(
            update={
                "findings": (*course.findings, *accepted),
                "gate_fired": seen.gate_fired,
                "sees_accepted_fall": sees_fall,
                "suspicion": () if course.is_open else self._suspicion(seen),
                "sight": evidence.sight,
                "healthy": self._baseline.healthy(),
            }
        )
        if seen.provisional:
            return
        if course.is_open and self._episode is None:
            self._opened_under = seen.reference
        self._episode = course.episode if course.is_open else None
        self._since_last_fall = self._measured(seen) if course.state == "unrecovered" else []
        if not course.is_open and seen.window_auroc:
            self._last_sound.pop(seen.model_version, None)
            self._last_sound[seen.model_version] = seen

    def close(self, seen: Observation, decision: Acknowledgement) -> None:
        """Close the degradation by a decision. That lapses if the month no longer shows one."""
        course, level = self.courses[seen.month], decision.accepted
        if not (level and course.is_open and not seen.provisional):
            return
        self._baseline.accept(level.first, level.last, level.model_version)
        self.courses[seen.month] = course.but(closed_by=decision, healthy=self._baseline.healthy())
        self._episode, self._since_last_fall = None, []
        self._accepted_from, self._given_up = level.first, (seen, decision)
        self._last_sound.pop(seen.model_version, None)
        self._last_sound[seen.model_version] = seen.model_copy(update={"window_auroc": level.auroc})

    def _accept(self, seen: Observation) -> list[Finding]:
        """Close the degradation if a person has since pinned a reference that lies after it."""
        pin, episode = seen.reference, self._episode
        if not (episode and pin and pin.pinned and pin.last >= episode.since):
            return []
        if pin == self._opened_under:
            return []
        self._episode, self._accepted_from = None, pin.first
        return [Finding.of("level_accepted", since=episode.since, first=pin.first, last=pin.last)]

    def _follow_reference(self, seen: Observation) -> None:
        reference = None if self._accepted_instead(seen) else seen.reference
        if reference and reference.pinned:
            self._baseline.accept(reference.first, reference.last, reference.model_version)
        elif reference:
            self._baseline.start_with(reference.model_version)

    def _judge(self, seen: Observation, fall: Comparison | None) -> Course:
        episode, began = self._episode, None
        if fall is None:
            level, findings = self._fall(seen)
        else:
            level, findings, began = fall.contrast.level(), [fall.finding()], fall.recent[0].month
            findings += [] if episode else [Finding.of("fall_began", began=began)]
        if level:
            before = self.courses.get(add_months(seen.month, -1))
            again = before is not None and before.state == "degraded"
            findings += self._version_change(seen)
            findings += [Finding.of("degraded_again")] if again else []
            findings += [still_open(episode)] if episode else []
            return Course(
                month=seen.month,
                state="degraded",
                episode=episode or Episode(since=seen.month, level=level, began=began),
                findings=tuple(findings),
                again=again,
            )
        if episode is None:
            return Course(month=seen.month, state="steady")
        months = self._measured(seen)
        if seen in months and not seen.provisional and (back := _is_back(months, episode)):
            return Course(month=seen.month, state="recovered", episode=episode, findings=(back,))
        own = seen.alone.auroc if seen in months else None
        doubt = Finding.of("not_shown_back", **own.to_dict()) if own else Finding.of("back_unknown")
        return Course(
            month=seen.month,
            state="unrecovered",
            episode=episode,
            findings=(still_open(episode), doubt),
        )

    def _without_accepted_fall(self, seen: Observation) -> Observation:
        """Leave out each gate that still compares with a level that a person has given up."""
        if seen.first_month < self._accepted_from:
            seen = seen.model_copy(update={"within": None})
        if self._accepted_instead(seen):
            seen = seen.model_copy(update={"reference_gate": None})
        return seen

    def _suspicion(self, seen: Observation) -> tuple[Finding, ...]:
        fired = tuple(gate_findings(self._without_accepted_fall(seen), "failed"))
        return (*fired, Finding.of("fall_unconfirmed")) if fired else ()

    def _fall(self, seen: Observation) -> tuple[Interval | None, list[Finding]]:
        """Return the level from which the score has fallen, if it has, and the evidence.

        Under method 2 this opens no degradation. It only shows that an open one goes on.
        """
        if seen.method_version != FIRST_METHOD:
            return _under(seen, self._episode.level if self._episode else None)
        accepted, seen = self._accepted_instead(seen), self._without_accepted_fall(seen)
        levels = [gate.earlier.auroc for gate in seen.gates if gate.fired and gate.earlier.auroc]
        if levels:
            return max(levels, key=lambda level: level.estimate), [*gate_findings(seen, "failed")]
        last_version = self._last_version(seen)
        if self._episode:
            level: Interval | None = self._episode.level
        elif accepted:
            level = accepted
        else:
            level = last_version.window_auroc if last_version and not seen.reference else None
        return _under(seen, level)

    def _accepted_instead(self, seen: Observation) -> Interval | None:
        """Return the accepted level, for a month whose run began before it was accepted."""
        if self._given_up is None:
            return None
        then, decision = self._given_up
        is_same = (seen.reference, seen.model_version) == (then.reference, then.model_version)
        return decision.accepted.auroc if decision.accepted and is_same else None

    def _last_version(self, seen: Observation) -> Observation | None:
        others = [each for name, each in self._last_sound.items() if name != seen.model_version]
        return others[-1] if others else None

    def _version_change(self, seen: Observation) -> list[Finding]:
        held_to = seen.reference or self._last_version(seen)
        if held_to is None or held_to.model_version == seen.model_version:
            return []
        return [Finding.of("version_changed", old=held_to.model_version, new=seen.model_version)]

    def _measured(self, seen: Observation) -> list[Observation]:
        """Return the measured months of this model version since the score was last seen down."""
        months = [*self._since_last_fall, seen]
        return [m for m in months if own_auroc(m) and m.model_version == seen.model_version]


def acceptance(decision: Acknowledgement) -> Finding:
    level = decision.accepted
    assert level
    return Finding.of(
        "accepted_by",
        by=decision.by,
        auroc=level.auroc.estimate,
        first=level.first,
        last=level.last,
    )


def _under(seen: Observation, level: Interval | None) -> tuple[Interval | None, list[Finding]]:
    own = own_auroc(seen)
    if level and own and is_under(own, level, seen.max_drop):
        return level, [Finding.of("under_level", auroc=own.estimate, level=level.estimate)]
    return None, []


def still_open(episode: Episode) -> Finding:
    return Finding.of("degradation_open", since=episode.since, level=episode.level.estimate)


def own_auroc(seen: Observation) -> Interval | None:
    alone = seen.alone
    enough = min(alone.events, alone.cases - alone.events) >= MIN_EVENTS_TO_MEASURE
    has_interval = alone.auroc is not None and alone.auroc.width is not None
    return alone.auroc if seen.window_auroc and enough and has_interval else None


def _margins(figure: Interval) -> tuple[float, float]:
    """Return how far an interval reaches under its estimate, and over it."""
    if figure.low is None or figure.high is None:
        return 0.0, 0.0
    return figure.estimate - figure.low, figure.high - figure.estimate


def is_under(own: Interval, level: Interval, max_drop: float) -> bool:
    """Apply check 8's rule to two figures that were measured apart."""
    drop = level.estimate - own.estimate
    return drop > max(max_drop, math.hypot(_margins(level)[0], _margins(own)[1]))


def _is_back(months: Sequence[Observation], episode: Episode) -> Finding | None:
    """Look for latest months whose joint interval rules out that the score is still down.

    A level that was itself measured on few events is met anywhere within its own interval.
    """
    level, max_drop = episode.level, months[-1].max_drop
    floor = level.estimate - max(max_drop, _margins(level)[0])
    for count in range(1, len(months) + 1):
        figures = [(m.alone.events, own) for m in months[-count:] if (own := own_auroc(m))]
        events = sum(weight for weight, _ in figures)
        auroc = sum(weight * own.estimate for weight, own in figures) / events
        low = auroc - math.hypot(*(weight * _margins(own)[0] for weight, own in figures)) / events
        if auroc < level.estimate - max_drop:
            return None
        if low > floor:
            return Finding.of(
                "back_at_level",
                first=months[-count].month,
                auroc=auroc,
                low=low,
                level=level.estimate,
                since=episode.since,
            )
    return None
