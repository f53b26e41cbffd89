"""The fold: from what is on record to each month's standing, the incidents and the baseline.

It is pure, and what it concludes is never stored as a fact. Everything else only shows it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, partial
from statistics import fmean
from typing import Any, TypeVar

from ..records import Finding, Record
from .calendar import add_months, month_range
from .course import Course, follow
from .decisions import Signature, SignatureState, gravest
from .facts import Facts, Figures, Rules
from .history import History, Judgement, MonthRows, Window
from .incidents import Alert, Incident, Sighting, alerts_of
from .rounds import Protocol
from .rules import Known, firing
from .shift import ScoreShift, score_shift
from .standing import Concern, Standing, verdict_concern

T = TypeVar("T")

_MONTHS_OF_EVIDENCE = 12


@dataclass
class Memo:
    """Spares a fold the months whose inputs are the very objects that an earlier fold was given."""

    _kept: dict[object, tuple[Sequence[object], object, Any]] = field(default_factory=dict)

    def get(self, key: object, same: Sequence[object], equal: object, make: Callable[[], T]) -> T:
        kept = self._kept.get(key)
        if not (kept and [*map(id, kept[0])] == [*map(id, same)] and kept[1] == equal):
            kept = self._kept[key] = (same, equal, make())
        made: T = kept[2]
        return made


class Reference(Record):
    """The baseline in a few figures."""

    first: str
    last: str
    months: tuple[str, ...]
    model_version: str | None
    cases: int
    events: int
    auroc: float | None


@dataclass(frozen=True)
class Timeline:
    """A model's history as it stands at `now`, which is `today` in the model's time zone."""

    history: History
    rules: Callable[[str], Rules]
    now: datetime
    today: date
    last_month: str
    """That of today, or the model's last if it has ended."""
    loud_from: str = ""
    """Alerts about earlier months are recorded, but sent to nobody."""
    memo: Memo = field(default_factory=Memo)

    @cached_property
    def courses(self) -> dict[str, Course]:
        """The course of each month that was read with mature labels, judged or not."""
        decided = self.history.decisions.acknowledgements
        accepted = {each.through: each.level for each in decided if each.accepted}
        courses: list[Course] = []
        for month, load in sorted(self.history.loads.items()):
            if load.is_mature:
                rules, level = self.rules(month), accepted.get(month)
                made = self.memo.get(
                    ("course", month),
                    (load, level, *courses[-1:]),
                    rules,
                    partial(follow, load.facts, courses, rules, usable=load.usable, accepted=level),
                )
                courses.append(made)
        return {course.month: course for course in courses}

    @cached_property
    def shifts(self) -> dict[str, ScoreShift]:
        """Each loaded month's scores against the baseline's, which needs no labels."""
        shifts: dict[str, ScoreShift] = {}
        earlier: list[Facts] = []
        course = shift = None
        for month, load in sorted(self.history.loads.items()):
            rules, baseline = self.rules(month), course.baseline if course else ()
            shift = shifts[month] = self.memo.get(
                ("shift", month),
                (load, course, shift),
                rules,
                partial(score_shift, load.facts, earlier, baseline, rules),
            )
            earlier.append(load.facts)
            course = self.courses.get(month, course)
        return shifts

    @cached_property
    def judgements(self) -> dict[str, Judgement]:
        return dict(sorted(self.history.judgements.items()))

    @cached_property
    def final(self) -> dict[str, Judgement]:
        return {month: each for month, each in self.judgements.items() if not each.provisional}

    @cached_property
    def incidents(self) -> list[Incident]:
        found = (self.history, self.final, self.courses, self.shifts)
        return firing(Known(*found, self.rules, self.now, self.today, self.last_month))

    @property
    def open_incidents(self) -> list[Incident]:
        return [incident for incident in self.incidents if incident.end is None]

    @cached_property
    def alerts(self) -> list[Alert]:
        return alerts_of(self.incidents, self.loud_from)

    def baseline(self, before: str = "9999-12") -> Sequence[Facts]:
        """Return the healthy months that a month is compared with, by default the next one."""
        earlier = [course for month, course in self.courses.items() if month < before]
        return earlier[-1].baseline if earlier else ()

    @property
    def reference(self) -> Reference | None:
        if not (months := self.baseline()):
            return None
        figures = [each.figures for each in months]
        levels = [(each.auroc.estimate, each.events) for each in figures if each.auroc]
        return Reference(
            first=months[0].month,
            last=months[-1].month,
            months=tuple(each.month for each in months),
            model_version=months[-1].model_version,
            cases=round(sum(each.cases for each in figures)),
            events=round(sum(each.events for each in figures)),
            auroc=fmean(*zip(*levels, strict=True)) if levels else None,
        )

    def figures(self, month: str) -> Figures | None:
        """Return a month's own figures. A young month has those of the labels known so far."""
        load = self.history.loads.get(month)
        looks = [] if load and load.is_labelled else self.history.looks[-1:]
        young = [each.figures[month] for each in looks if month in each.figures]
        return young[0] if young else load.facts.figures if load else None

    def judged_figures(self, month: str) -> Figures | None:
        """Return a month's figures as they are compared, without the days of a fraud wave."""
        course = self.courses.get(month)
        if course and course.calm.set_apart:
            return Figures.of(course.facts.tallies, course.calm.events)
        return self.figures(month)

    def window(self, month: str, protocol: Protocol) -> Window:
        """Return a month's window as the loads stand. It lacks a month whose rows are not there."""
        months = [
            each for each in protocol.window_of(month) if each == month or self.has_rows(each)
        ]
        months = [month] if self.is_refused(month) else months
        kept = [each for each in months if each == month or not self.is_refused(each)]
        return Window(
            first=months[0],
            last=month,
            rows=tuple(map(self.rows, kept)),
            left_out=tuple(self.rows(each) for each in months if each not in kept),
        )

    def has_rows(self, month: str) -> bool:
        load = self.history.loads.get(month)
        return load is not None and load.is_labelled and self.history.has_rows(load.rows)

    def can_judge_again(self, judged: Judgement) -> bool:
        """A verdict stands for good once some of its rows are gone, as after retention."""
        loads = self.history.loads
        return all(r.month not in loads or self.has_rows(r.month) for r in judged.window.rows)

    def rows(self, month: str) -> MonthRows:
        course, rows = self.courses.get(month), self.history.loads[month].rows
        days = [
            date.fromordinal(day)
            for wave in (course.waves if course and not self.is_refused(month) else ())
            for day in range(wave.first.toordinal(), wave.last.toordinal() + 1)
        ]
        return rows.but(wave_days=tuple(days)) if days else rows

    def is_refused(self, month: str) -> bool:
        course = self.courses.get(month)
        return not self.history.loads[month].usable or bool(course and course.refused)

    @cached_property
    def overtaken(self) -> list[str]:
        """The months whose verdict rests on rows, or on a course, that have changed since."""
        return [
            month
            for month, judged in self.final.items()
            # A month's course is a new object whenever it, or a month before it, is loaded anew.
            if self.memo.get(
                ("differs", month),
                (judged, self.courses.get(month)),
                None,
                partial(self._differs, judged),
            )
            and self.can_judge_again(judged)
        ]

    def _differs(self, judged: Judgement) -> bool:
        course = self.courses.get(judged.month)
        if course is None or judged.month_refused != self.is_refused(judged.month):
            return True
        if judged.course not in (None, course.state) and course.state != "accepted":
            return True
        windows = (judged.window, self.window(judged.month, judged.protocol))
        then, now = ([(r.month, r.content, r.wave_days) for r in each.rows] for each in windows)
        return then != now

    def is_settled(self, month: str) -> bool:
        """Tell whether good news about a month rests on evidence that is whole and current."""
        first = max(add_months(month, -_MONTHS_OF_EVIDENCE), min(self.final, default=month))
        through = min(month, max(self.final, default=first))
        unsettled = {*self.overtaken, *self.history.damaged}
        unsettled |= {*month_range(first, through)} - {*self.final} if self.final else set()
        return not any(first <= each <= month for each in unsettled)

    def signatures(self, month: str) -> list[tuple[Signature, SignatureState]]:
        judged = self.judgements.get(month)
        return self.history.decisions.signatures_of(month, judged.fingerprints if judged else ())

    def current_signatures(self, month: str) -> list[Signature]:
        return [each for each, state in self.signatures(month) if state == "current"]

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """The standing of each month of which anything is known, in order."""
        seen: dict[str, list[tuple[Incident, Sighting]]] = {}
        for incident in self._of_the_score:
            for month, sighting in incident.months.items():
                # A mature month speaks for itself.
                if not (incident.kind == "early_warning" and (incident.end or month in self.final)):
                    seen.setdefault(month, []).append((incident, sighting))
        months = sorted({*self.judgements, *self.history.loads, *seen})
        return {month: self._standing(month, seen.get(month, [])) for month in months}

    @cached_property
    def standing(self) -> Standing:
        """Where the score stands today: each open incident and objection, on the latest verdict."""
        month = max(self.final, default=None)
        own = self.standings[month] if month else Standing(month=None, verdict=None, concerns=())
        lasting = [
            (each, each.latest)
            for each in self._of_the_score
            if each.end is None and (each.latest.month >= (month or "") or each.kind in _UNDATED)
        ]
        signed = sorted({each.month for each in self.history.decisions.signatures})
        accepted = [each for each in own.concerns if each.kind == "level_accepted"]
        concerns = [*accepted, *self._concerns(lasting, signed)]
        concerns += [] if month else [Concern(kind="awaiting_verdict")]
        return own.but(concerns=tuple(concerns))

    @property
    def _of_the_score(self) -> list[Incident]:
        return [incident for incident in self.incidents if incident.kind != "run_failed"]

    def _standing(self, month: str, seen: Sequence[tuple[Incident, Sighting]]) -> Standing:
        judged, course = self.judgements.get(month), self.courses.get(month)
        concerns = self._concerns(seen, [month])
        if judged is None:
            concerns.append(Concern(kind="awaiting_verdict"))
        elif judged.provisional:
            young = Concern(kind="provisional", findings=(Finding.of("provisional"),))
            concerns = [*verdict_concern(judged.result), *concerns, young]
        is_open = course is not None and course.is_open
        return Standing(
            month=month,
            verdict=judged.result.verdict if judged else None,
            concerns=tuple(concerns),
            episode=course.episode if course and is_open and judged else None,
            notes=tuple(self._notes(month)),
            ruling=gravest(self.current_signatures(month)),
        )

    def _concerns(
        self, seen: Sequence[tuple[Incident, Sighting]], signed: Sequence[str]
    ) -> list[Concern]:
        """An objection comes after a degradation, and before the rest."""
        concerns = [
            Concern(kind=each.state or incident.kind, findings=each.findings, variant=each.variant)
            for incident, each in seen
        ]
        objections = tuple(
            Finding.of("rejected_by", by=each.by, month=month, note=each.note)
            for month in signed
            for each in self.current_signatures(month)
            if each.decision == "reject"
        )
        if objections:
            place = sum(incident.kind == "degradation" for incident, _ in seen)
            concerns.insert(place, Concern(kind="rejected", findings=objections))
        return concerns

    def _notes(self, month: str) -> Iterator[Finding]:
        for each in self.incidents:
            if (
                each.kind in ("degradation", "early_warning")
                and each.end
                and each.end.month == month
            ):
                yield from each.end.findings[:1]
            elif each.kind == "degradation" and each.taken and not each.end:
                yield from (
                    [each.taken.finding()] if each.taken.month <= month in each.months else []
                )


# These are about today, whichever month they began in.
_UNDATED = ("degradation", "sudden_shift", "early_warning", "labels_stalled")
