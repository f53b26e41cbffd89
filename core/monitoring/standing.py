"""A month's standing: its verdict together with everything that qualifies it.

Every page, alert, asset check and command shows this one record, so they cannot disagree.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, get_args

from pydantic import computed_field

from ...text import Language, say, variant_of
from ..diagnosis.records import Diagnosis, Variant
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Record
from ..results import Result, Verdict
from .acknowledged import Hold
from .early_warnings import EarlyWarning
from .episodes import Course, Episode, acceptance, gate_findings
from .evidence import Sight
from .months import MonthResult, ScoreShift
from .young_labels import Look

ConcernKind = Literal[
    "degradation",
    "unrecovered",
    "level_accepted",
    "not_certified",
    "blind",
    "early_warning",
    "suspected",
    "labels_stalled",
    "segment_blind",
    "cutoff_shift",
    "failed_test",
    "score_shift",
    "provisional",
    "awaiting_verdict",
]
"""The reasons why a month is not plain good news, gravest first."""
Tone = Literal["good", "doubt", "bad"]

# These verdicts are about the sample or the method, and say nothing against the score.
_UNJUDGED = ("invalid_sample", "insufficient_sample", "method_defect", "underpowered")
# Months with this many events rarely fall by chance under the ten that measuring needs.
_USUAL_EVENTS = 30


class Concern(Record):
    kind: ConcernKind
    findings: tuple[Finding, ...] = ()


class Standing(Record):
    """Where the score stands in one month, or in a single sample."""

    month: str | None
    verdict: Verdict | None
    concerns: tuple[Concern, ...]
    """The gravest comes first. With none, the score is certified and nothing qualifies that."""
    episode: Episode | None = None
    """The degradation that is open in this month."""
    notes: tuple[Finding, ...] = ()
    """News that is no concern, such as a recovery."""
    variant: Variant | None = None
    """What a fall was traced to, which changes its headline and the advice."""
    sight: Sight | None = None
    """The smallest drop that the month could have seen."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def state(self) -> str:
        """One word for tables: the gravest concern, or the verdict if that is the gravest."""
        return self._name(self.concerns[0]) if self.concerns else "certified"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def tone(self) -> Tone:
        if not self.concerns:
            return "good"
        refused = self.has("not_certified") and self.verdict not in _UNJUDGED
        return "bad" if refused or self.episode else "doubt"

    @property
    def known_concerns(self) -> list[Concern]:
        """The concerns that say more than that the month has no verdict yet."""
        return [concern for concern in self.concerns if concern.kind != "awaiting_verdict"]

    def has(self, *kinds: ConcernKind) -> Concern | None:
        return next((concern for concern in self.concerns if concern.kind in kinds), None)

    def states(self) -> list[str]:
        """Return the word for each concern, or only `certified`."""
        return [self._name(concern) for concern in self.concerns] or ["certified"]

    def headline(self, language: Language = "en") -> str:
        return self.headlines(language)[0]

    def headlines(self, language: Language = "en") -> list[str]:
        return [say(self.code("verdict", "concern", state), language) for state in self.states()]

    def steps(self, language: Language = "en") -> list[str]:
        """Return what to do next. Only a month with no concern says to keep the score in use."""
        codes = (self.code("next_step", "concern_step", state) for state in self.states())
        return list(dict.fromkeys(say(code, language) for code in codes))

    def _name(self, concern: Concern) -> str:
        return str(self.verdict) if concern.kind == "not_certified" else concern.kind

    def code(self, for_verdict: str, for_concern: str, state: str) -> str:
        """Return the code of a message about one of the states."""
        family = for_concern if state in get_args(ConcernKind) else for_verdict
        return variant_of(f"{family}.{state}", self.variant)


def standing_of_sample(result: Result, diagnosis: Diagnosis | None = None) -> Standing:
    return Standing(
        month=None,
        verdict=result.verdict,
        concerns=_by_gravity(_of_result(result)),
        notes=diagnosis.findings if diagnosis else (),
        variant=diagnosis.variant if diagnosis else None,
    )


def standing_of_month(
    month: str,
    judged: MonthResult | None,
    course: Course | None,
    shift: ScoreShift | None,
    *,
    hold: Hold | None = None,
    diagnosis: Diagnosis | None = None,
    warnings: Sequence[EarlyWarning] = (),
    stalled: Look | None = None,
) -> Standing:
    """Gather what is known about a month. `judged` is None while it has only an early notice."""
    sight = course.sight if course else None
    concerns = [*_of_month(judged, sight)] if judged else [Concern(kind="awaiting_verdict")]
    concerns += _of_young_labels(month, warnings, stalled)
    if course and course.suspicion:
        concerns.append(Concern(kind="suspected", findings=course.suspicion))
    settled = tuple(each.outcome for each in warnings if each.settled_in == month)
    is_open = course is not None and course.is_open
    concerns += [_of_decay(course, hold, diagnosis)] if course and is_open else []
    final = diagnosis if judged and not judged.provisional else None
    concerns += _of_diagnosis(final, shift, has_fallen=is_open)
    if shift and shift.shifted:
        concerns.append(Concern(kind="score_shift", findings=shift.findings))
    return Standing(
        month=month,
        verdict=judged.result.verdict if judged else None,
        concerns=_by_gravity(concerns),
        episode=course.episode if course and is_open and not course.closed_by else None,
        notes=(*(course.findings if course and not is_open else ()), *settled),
        sight=sight,
        variant=_traced_to(course, diagnosis) if course and is_open else None,
    )


def _traced_to(course: Course, diagnosis: Diagnosis | None) -> Variant | None:
    """A new model version is the first suspect, unless the mix alone explains the fall."""
    variant = diagnosis.variant if diagnosis else None
    is_new = any(finding.code == "version_changed" for finding in course.findings)
    return "version" if is_new and variant != "mix" else variant


def explained(course: Course, diagnosis: Diagnosis | None) -> tuple[Finding, ...]:
    """Return an open degradation's findings with the diagnosis, which leads if the month fell."""
    answer = diagnosis.findings if diagnosis else ()
    return answer + course.findings if course.state == "degraded" else course.findings + answer


def _of_decay(course: Course, hold: Hold | None, diagnosis: Diagnosis | None) -> Concern:
    if course.closed_by:
        fall = (finding for finding in course.findings if finding.code != "degradation_open")
        return Concern(kind="level_accepted", findings=(acceptance(course.closed_by), *fall))
    return Concern(
        kind="degradation" if course.state == "degraded" else "unrecovered",
        findings=(*explained(course, diagnosis), *([hold.finding] if hold else [])),
    )


def _of_young_labels(
    month: str, warnings: Sequence[EarlyWarning], stalled: Look | None
) -> Iterator[Concern]:
    for each in warnings:
        if each.month == month and each.state == "pending":
            yield Concern(kind="early_warning", findings=(*each.look.findings, each.outcome))
    if stalled and stalled.stall and stalled.month == month:
        yield Concern(kind="labels_stalled", findings=(stalled.stall,))


def _of_diagnosis(
    diagnosis: Diagnosis | None, shift: ScoreShift | None, *, has_fallen: bool
) -> Iterator[Concern]:
    """Yield what the AUROC alone misses. An open degradation covers segments and recall."""
    if diagnosis and diagnosis.blind and not has_fallen:
        yield Concern(kind="segment_blind", findings=diagnosis.findings)
    measured = diagnosis.cutoff if diagnosis and diagnosis.against == "reference" else None
    shifts = measured.shifts if measured else ()
    if has_fallen:
        shifts = tuple(each for each in shifts if each.code != "recall_fell")
    if measured and shifts:
        yield Concern(kind="cutoff_shift", findings=shifts if has_fallen else measured.findings)
    elif shift and shift.cutoff and shift.cutoff.shifts:
        yield Concern(kind="cutoff_shift", findings=shift.cutoff.shifts)


def _by_gravity(concerns: Iterable[Concern]) -> tuple[Concern, ...]:
    return tuple(sorted(concerns, key=lambda concern: get_args(ConcernKind).index(concern.kind)))


def _of_result(result: Result) -> Iterator[Concern]:
    if result.verdict != "certified":
        yield Concern(kind="not_certified", findings=result.reasons)
    if failed := [test for test in result.falsification if test.status == "failed"]:
        yield Concern(kind="failed_test", findings=tuple(f for t in failed for f in t.findings[:1]))


def _of_month(judged: MonthResult, sight: Sight | None) -> Iterator[Concern]:
    yield from _of_result(judged.result)
    if reasons := tuple(_blindness(judged, sight)):
        yield Concern(kind="blind", findings=reasons)
    if judged.provisional:
        yield Concern(kind="provisional", findings=(Finding.of("provisional"),))


def _blindness(judged: MonthResult, sight: Sight | None) -> Iterator[Finding]:
    window, seen = judged.result, judged.observation
    if not seen.gates:
        yield from window.reasons
        yield from [window.missing.finding()] if window.missing else []
    elif (sight is None or sight.is_blind) and all(g.status == "inconclusive" for g in seen.gates):
        yield from gate_findings(seen, "inconclusive")
        asked = [gate.missing for gate in seen.gates if gate.missing]
        yield from [min(asked, key=lambda missing: missing.cases).finding()] if asked else []
    elif judged.alone.events < MIN_EVENTS_TO_MEASURE:
        # Check 8 would pass on the older months while the feed of rows or of labels is dead.
        usual = (window.events - judged.alone.events) / max(len(judged.window.rows) - 1, 1)
        if usual >= _USUAL_EVENTS:
            yield Finding.of("events_vanished", events=judged.alone.events, usual=usual)
    yield from (caveat for caveat in window.caveats if caveat.code.startswith("pinned_reference"))
