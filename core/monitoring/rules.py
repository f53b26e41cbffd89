"""What is firing: one rule for each kind of incident. Who is told is decided in `incidents.py`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import groupby, takewhile

from ..records import Finding
from .calendar import add_months, month_of, month_range
from .course import Course, is_under
from .decisions import Acknowledgement
from .facts import Rules
from .history import DailyShift, History, Judgement, WeeklyLook
from .incidents import KINDS, Incident, Sighting
from .shift import ScoreShift
from .waves import Wave
from .young_labels import DAYS_BETWEEN_EXPORTS

# A sound score gets these now and then by chance, and then again in the windows that overlap.
_BY_CHANCE = {"unstable", "temporal_degradation", "no_incremental_gain", "method_defect"}
_BY_CHANCE |= {"underpowered", "insufficient_sample"}
_MONTHS_BEYOND_CHANCE = 3
_WAVE_STAYS_OPEN = timedelta(days=14)


@dataclass(frozen=True)
class Known:
    """What the rules read. `final` holds the months with a final verdict, in order."""

    history: History
    final: Mapping[str, Judgement]
    courses: Mapping[str, Course]
    shifts: Mapping[str, ScoreShift]
    rules: Callable[[str], Rules]
    now: datetime
    today: date
    last_month: str

    def is_fallen(self, month: str) -> bool:
        return month in self.courses and self.courses[month].is_open

    def answer(self, month: str) -> tuple[Finding, ...]:
        """The figures that were judged, and may be signed, stand while the course does."""
        judged, course = self.final[month], self.courses[month]
        return judged.answer if judged.course == course.state else course.answer


def firing(known: Known) -> list[Incident]:
    """Return every incident, the resolved ones too, by kind and then in the order of opening."""
    rules = (_degradations, _verdicts, _blindness, _sudden_shifts, _early_warnings, _stalls)
    more = (_of_diagnoses, _waves, _score_shifts, _fewer_events, _failed_runs)
    found = (incident for rule in (*rules, *more) for incident in rule(known))
    return [_with_acknowledgement(each, known) for each in sorted(found, key=lambda i: i.gravity)]


def _with_acknowledgement(incident: Incident, known: Known) -> Incident:
    taken = [
        each
        for each in known.history.decisions.acknowledgements
        if each.month in incident.months and incident.kind in each.alerts
    ]
    is_own_rule = incident.kind == "degradation"
    return replace(incident, taken=taken[-1]) if taken and not is_own_rule else incident


def _degradations(known: Known) -> Iterator[Incident]:
    inside = (each for each in known.courses.values() if each.episode and each.month in known.final)
    for _, courses in groupby(inside, key=lambda course: course.episode and course.episode.since):
        if (incident := _degradation(known, list(courses))).sightings:
            yield incident


def _degradation(known: Known, courses: Sequence[Course]) -> Incident:
    """It pages in each month that itself shows the fall, until someone takes it."""
    decided = known.history.decisions.acknowledgements
    sightings: list[Sighting] = []
    taken: Acknowledgement | None = None

    def lapse(at: datetime) -> None:
        nonlocal taken
        if taken and taken.has_expired(at):
            sightings.append(_expiry(taken, sightings[-1]))
            taken = None

    for course in courses:
        month, judged = course.month, known.final[course.month]
        if course.state == "recovered":
            end = Sighting(month, known.answer(month), judged.quiet, name="recovered")
            return Incident("degradation", sightings, end, taken=taken)
        lapse(judged.first_final_at or judged.recorded_at)
        seen = _fallen_month(known, course)
        worse = _worsening(known, course, taken, seen)
        sightings.append(worse or replace(seen, pages=seen.pages and not taken))
        taken = None if worse else taken
        for each in (each for each in decided if each.through == month):
            lapse(each.recorded_at)
            # Late labels can take the very month under the level at which it was taken.
            worse = _worsening(known, course, each, replace(seen, quiet=False))
            sightings += [worse] if worse else []
            taken = None if worse else each
        if course.state == "accepted":  # By a person, or by pinning a later period.
            said = (
                _in_own_words(taken, taken.finding()) if taken and taken.accepted else course.answer
            )
            end = Sighting(month, said, judged.quiet and not taken, name="level_accepted")
            return Incident("degradation", sightings, end, taken=taken)
    lapse(known.now)
    return Incident("degradation", sightings, taken=taken)


def _worsening(
    known: Known, course: Course, taken: Acknowledgement | None, seen: Sighting
) -> Sighting | None:
    level = taken.level if taken and course.is_open else None
    if not (taken and level and (worse := is_under(course, level, known.rules(course.month)))):
        return None
    since = Finding.of(f"worse_since_{'accepted' if taken.accepted else 'taken'}", by=taken.by)
    said = (since, worse, *seen.findings)
    return replace(seen, findings=said, pages=True, is_news=True, severity="critical")


def _expiry(taken: Acknowledgement, last: Sighting) -> Sighting:
    lapsed = Finding.of("ack_lapsed", by=taken.by, until=str(taken.until))
    said = (*_in_own_words(taken, lapsed), *last.findings)
    return Sighting(last.month, said, is_news=True, state=last.state, name="ack_expired")


def _fallen_month(known: Known, course: Course) -> Sighting:
    month, judged = course.month, known.final[course.month]
    seen = Sighting(month, known.answer(month), judged.quiet)
    if course.state == "unrecovered":
        # A month that cannot be measured says so in an incident of its own.
        pages = not (judged.month_refused or course.blind)
        return replace(seen, pages=pages, state="unrecovered", name="unrecovered")
    if course.state == "accepted":
        said = (*judged.answer, *course.answer) if judged.course == "degraded" else course.answer
        return replace(seen, findings=said, pages=False, state="level_accepted")
    before, diagnosis = known.courses.get(add_months(month, -1)), judged.diagnosis
    is_mix = diagnosis is not None and diagnosis.cause == "mix"
    why = diagnosis.findings[:2] if diagnosis and is_mix else ()
    return replace(
        seen,
        findings=(*seen.findings, *why),
        is_news=True,
        severity="critical" if before and before.state == "degraded" else "warning",
        variant="mix" if is_mix else course.variant,
    )


def _in_own_words(taken: Acknowledgement, first: Finding) -> tuple[Finding, ...]:
    return first, Finding.of("decision_note", note=taken.note)


def _runs_of_months(
    kind: str, months: Iterable[Sighting], subject: str = "", *, tells_end: int = 1
) -> Iterator[Incident]:
    """Group the months that show a fault. A sighting with no findings is a sound month.

    The end of an incident is told only if it lasted `tells_end` months.
    """
    sightings, sound = list[Sighting](), 0
    for seen in months:
        sound = 0 if seen.findings else sound + 1
        if seen.findings:
            sightings.append(seen)
        elif sightings and sound == KINDS[kind].months_to_end:
            said = (Finding.of(f"ended.{kind}", months=sound, month=seen.month),)
            end = Sighting(seen.month, said, seen.quiet, pages=len(sightings) >= tells_end)
            yield Incident(kind, sightings, end, subject)
            sightings = []
    if sightings:
        yield Incident(kind, sightings, subject=subject)


def _verdicts(known: Known) -> Iterator[Incident]:
    def sightings() -> Iterator[Sighting]:
        verdicts: list[str] = []
        for month, judged in known.final.items():
            verdict, window = judged.result.verdict, judged.window
            verdicts.append(verdict)
            if verdict == "certified":
                yield Sighting(month, (), judged.quiet)
                continue
            lasted = len([*takewhile(verdict.__eq__, reversed(verdicts))])
            failing = len([*takewhile("certified".__ne__, reversed(verdicts))])
            # A fall disturbs the checks for as long as a window holds it, and has its own incident.
            holds_fall = any(
                (course := known.courses.get(rows.month)) and course.episode for rows in window.rows
            )
            is_plain = verdict not in _BY_CHANCE
            is_sure = is_plain or (failing >= _MONTHS_BEYOND_CHANCE and not holds_fall)
            said = [Finding.of("verdict_lasts", verdict=verdict, months=lasted)]
            # One fall has one size, which its own incident gives.
            if not (holds_fall and verdict == "temporal_degradation"):
                said += judged.result.reasons
            if not is_sure:
                said.append(Finding.of("verdict_holds_fall" if holds_fall else "verdict_by_chance"))
            yield Sighting(
                month,
                tuple(said),
                judged.quiet,
                pages=is_sure and not (month in known.courses and known.courses[month].off_season),
                is_news=is_plain and lasted == 1,
                state=verdict,
                variant=None if is_sure else "unconfirmed",
            )

    return _runs_of_months("verdict_changed", sightings())


def _blindness(known: Known) -> Iterator[Incident]:
    """One refused month is one message: it is mended by running it again, not by the next one."""

    def sightings() -> Iterator[Sighting]:
        cause = None
        for month, judged in known.final.items():
            result, course = judged.result, known.courses.get(month)
            said = course.blind if course else ()
            if judged.month_refused or (result.verdict != "certified" and not result.temporal):
                said = (*result.reasons, *([result.missing.finding()] if result.missing else []))
            pages = not (course and course.off_season)
            is_news = judged.month_refused and said[0].code != cause
            cause = said[0].code if said else None
            yield Sighting(month, said, judged.quiet, pages, is_news)

    return _runs_of_months("blind", sightings(), tells_end=2)


def _of_diagnoses(known: Known) -> Iterator[Incident]:
    segments, recall, tests = list[Sighting](), list[Sighting](), list[Sighting]()
    for month, judged in known.final.items():
        failed = (test for test in judged.result.falsification if test.status == "failed")
        tests.append(Sighting(month, tuple(test.findings[0] for test in failed)))
        # A degradation covers these two, and its months are not sound ones that could end them.
        found = None if known.is_fallen(month) else judged.diagnosis
        if found and found.against == "reference":
            blind = found.findings if found.blind else ()
            fell = found.cutoff.findings if found.cutoff and found.cutoff.recall_fell else ()
            segments.append(Sighting(month, blind, judged.quiet))
            recall.append(Sighting(month, fell, judged.quiet))
    yield from _runs_of_months("segment_blind", segments)
    yield from _runs_of_months("cutoff_shift", recall, "recall")
    yield from _runs_of_months("failed_test", tests)


def _score_shifts(known: Known) -> Iterator[Incident]:
    scores, flags = list[Sighting](), list[Sighting]()
    for month, shift in known.shifts.items():
        judged = known.final.get(month)
        load = known.history.loads[month]
        # A mature month waits for its verdict, which may name the cause.
        quiet, pages = (
            load.quiet and (judged is None or judged.quiet),
            bool(judged) or not load.is_mature,
        )
        if shift.shifted is not None:
            scores.append(Sighting(month, shift.findings if shift.shifted else (), quiet, pages))
        if shift.shifted is not None or shift.cutoff_shifts:
            flags.append(Sighting(month, shift.cutoff_shifts, quiet, pages))
    yield from _runs_of_months("score_shift", scores)
    yield from _runs_of_months("cutoff_shift", flags)


def _fewer_events(known: Known) -> Iterator[Incident]:
    for month, judged in known.final.items():
        if (course := known.courses.get(month)) and course.fewer_events:
            told = Sighting(month, (), pages=False)
            yield Incident(
                "fewer_events", [Sighting(month, course.fewer_events, judged.quiet)], told
            )


def _waves(known: Known) -> Iterator[Incident]:
    """An attack is told once, as soon as the labels show it, and again if it was in fact missed."""
    seen = [(wave, each.quiet) for each in known.history.looks for wave in each.look.waves]
    for month, judged in known.final.items():
        course = known.courses.get(month)
        seen += [(wave, judged.quiet) for wave in (course.waves if course else ())]
    attacks: list[list[tuple[Wave, bool]]] = []
    for wave, quiet in seen:
        same = (each for each in attacks if _overlap(each[0][0], wave))
        if (attack := next(same, None)) is None:
            attacks.append(attack := [])
        attack.append((wave, quiet))
    for attack in attacks:
        first, latest = attack[0][0], attack[-1][0]
        month, missed = month_of(first.first), [wave.missed for wave, _ in attack]
        sightings = [
            Sighting(
                month,
                wave.findings,
                quiet,
                is_news=wave.missed and not any(missed[:number]),
                severity="warning" if wave.missed else "info",
                variant="missed" if wave.missed else None,
            )
            for number, (wave, quiet) in enumerate(attack)
        ]
        is_over = known.today - latest.last > _WAVE_STAYS_OPEN
        end = Sighting(month, (Finding.of("ended.fraud_wave", day=str(latest.last)),), pages=False)
        span = month_range(month, month_of(latest.last))
        yield Incident("fraud_wave", sightings, end if is_over else None, f"{first.first:%d}", span)


def _overlap(one: Wave, other: Wave) -> bool:
    """A month's end cuts an attack in two."""
    day = timedelta(days=1)
    return one.first <= other.last + day and other.first <= one.last + day


def _early_warnings(known: Known) -> Iterator[Incident]:
    """A warning stands until a mature month confirms it, or all the months warned of are sound."""
    run: list[WeeklyLook] = []
    for each in known.history.looks:
        if run and _settled(known, run, each.judged_through):
            yield _early_warning(known, run)
            run = []
        if each.look.worsens if known.is_fallen(each.judged_through) else each.look.warns:
            run.append(each)
    if run:
        yield _early_warning(known, run)


def _early_warning(known: Known, run: Sequence[WeeklyLook]) -> Incident:
    sightings, paged = list[Sighting](), run[0].look.drop or 0.0
    for each in run:
        look, month = each.look, _warned_of([each])[-1]
        drop = look.drop or 0.0
        is_worse = drop > max(2 * paged, paged + known.rules(month).max_drop)
        paged = drop if is_worse else paged
        variant = "further" if known.is_fallen(each.judged_through) else look.variant
        sightings.append(
            Sighting(month, look.findings, each.quiet, True, is_worse, variant=variant)
        )
    end = _settled(known, run, max(known.final, default=""))
    return Incident("early_warning", sightings, end, span=_warned_of(run))


def _warned_of(run: Sequence[WeeklyLook]) -> list[str]:
    first, last = run[0].look, run[-1].look
    return month_range(month_of(first.first_day or first.day), month_of(last.last_day or last.day))


def _settled(known: Known, run: Sequence[WeeklyLook], through: str) -> Sighting | None:
    warned, day = _warned_of(run), str(run[0].look.day)
    # A further fall is confirmed only by its own months, since the earlier ones are fallen anyway.
    first = warned[-1] if known.is_fallen(run[0].judged_through) else warned[0]
    for month in month_range(first, through) if through else ():
        if month in known.final and (course := known.courses.get(month)):
            if course.state in ("degraded", "accepted"):
                said = Finding.of("early_warning_confirmed", day=day)
                return Sighting(month, (said,), pages=False)
            if month >= warned[-1] and course.comparison and not known.is_fallen(month):
                said = Finding.of("early_warning_withdrawn", day=day)
                return Sighting(month, (said,), known.final[month].quiet)
    return None


def _stalls(known: Known) -> Iterator[Incident]:
    """A feed that is refreshed monthly stalls every month, which is news only the first time."""
    telling = [e for e in known.history.looks if e.look.stall or e.look.warns is not None]
    runs = [list(run) for _, run in groupby(telling, key=lambda each: each.look.stall is None)]
    stalled_until = date.min
    for run, after in zip(runs, [*runs[1:], []], strict=False):
        first = run[0].look
        if first.stall is None:
            continue
        is_fresh = (first.day - stalled_until).days > DAYS_BETWEEN_EXPORTS
        sightings = [
            Sighting(
                month_of(look.day),
                (look.stall,),
                each.quiet,
                pages=is_fresh or (look.day - first.day).days > DAYS_BETWEEN_EXPORTS,
            )
            for each in run
            if (look := each.look).stall
        ]
        said = (Finding.of("ended.labels_stalled"),)
        ends = [Sighting(month_of(each.look.day), said, each.quiet) for each in after[:1]]
        # Once the model's last month has its verdict, no label is awaited and no look follows.
        if not ends and known.last_month in known.final:
            ends = [Sighting(known.last_month, (), pages=False)]
        yield Incident("labels_stalled", sightings, next(iter(ends), None))
        stalled_until = run[-1].look.day


def _sudden_shifts(known: Known) -> Iterator[Incident]:
    stories: dict[str, list[DailyShift]] = {}
    for each in known.history.shifts:
        if each.shift.noticed_on <= known.today:
            stories.setdefault(each.shift.key, []).append(each)
    for key, story in stories.items():
        latest, month = story[-1].shift, month_of(story[0].shift.since)
        sightings = [
            Sighting(month, each.shift.findings, each.quiet, is_news=each.shift.worsened)
            for each in story
            if each.shift.until is None
        ]
        # A change that became the new normal is no good news, and is not worded as such.
        variant = None if latest.recovered else "lasting"
        end = Sighting(month, latest.findings, story[-1].quiet, variant=variant)
        last = month_of(latest.until) if latest.until else max(known.last_month, month)
        if sightings:
            span = month_range(month, last)
            yield Incident("sudden_shift", sightings, end if latest.until else None, key, span)


def _failed_runs(known: Known) -> Iterator[Incident]:
    failing: dict[str, list[Sighting]] = {}

    def incident(work: str, end: Sighting | None = None) -> Incident:
        sightings = failing.pop(work)
        return Incident("run_failed", sightings, end, "" if work == sightings[0].month else work)

    for each in known.history.runs:
        if each.failed:
            said = (Finding.of("run_did_not_finish", run=each.run),)
            failing.setdefault(each.work, []).append(Sighting(each.month, said, each.quiet))
        elif each.work in failing:
            yield incident(each.work, Sighting(each.month, (Finding.of("ended.run_failed"),)))
    yield from map(incident, list(failing))
