"""What a page says first: one answer, one comparison and one next step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self, get_args

from ..core.monitoring.answer import Comparison
from ..core.monitoring.decisions import Acknowledgement, Decision, Signature
from ..core.monitoring.facts import Figures
from ..core.monitoring.standing import Concern, Standing
from ..core.monitoring.timeline import Timeline
from ..core.operating.advice import Advice
from ..core.protocol import gate_is_open
from ..core.records import Finding, Interval
from ..core.results import Verdict
from .dossier import Dossier
from .wording import Words, rounded

STYLES = {
    "recall": "pct0",
    "amount_caught": "pct0",
    "auroc": "f3",
    "precision": "pct0",
    "flag_rate": "share",
    "event_rate": "share",
}
"""The figures that tiles and trends show, in the order of a reader's interest."""
OF_THE_SCORE = ("recall", "amount_caught", "auroc", "precision")

_VERDICTS = get_args(Verdict)
_MOST_TILES = 6
_TONE_OF = {"approve": "good", "conditional": "doubt", "reject": "bad"}
_IN_THE_HEADLINE = ("provisional", "reference_gate_fired")


def measure(figures: Figures | None, name: str) -> float | None:
    value = getattr(figures, name, None)
    return value.estimate if isinstance(value, Interval) else value


class Tile(NamedTuple):
    label: str
    value: str
    under: str
    fell: bool = False


class Said(NamedTuple):
    tone: str
    lead: str
    text: str = ""


@dataclass(frozen=True)
class Answer:
    """A standing in words, with the comparison that it rests on."""

    standing: Standing
    words: Words
    figures: Figures | None = None
    comparison: Comparison | None = None
    scope: str = ""
    """Which cases the figures are about."""
    advice: Advice | None = None

    @classmethod
    def of_month(cls, timeline: Timeline, standing: Standing, words: Words) -> Self:
        """The comparison that was judged, and may be signed, stands while the course does."""
        if (judged := timeline.judgements.get(standing.month or "")) is None:
            return cls(standing, words)
        found, course = judged.comparison, timeline.courses.get(judged.month)
        if course and judged.course != course.state:
            found = course.comparison
        if not (gate_is_open(judged.result.checks) or (found and found.fired)):
            return cls(standing, words)
        # Where check 8 is the answer, its two periods are the one comparison.
        if found is None or standing.state == "temporal_degradation":
            scope = words("scope.month", recent=words.short_month(judged.month))
            return cls(
                standing, words, timeline.judged_figures(judged.month), None, scope, judged.advice
            )
        periods = (words.months(each[0], each[-1]) for each in (found.recent, found.baseline))
        scope = words("scope.compared", recent=next(periods), baseline=next(periods))
        return cls(standing, words, found.now, found, scope, judged.advice)

    @classmethod
    def of_today(cls, timeline: Timeline, words: Words) -> Self:
        """An early warning rests on the young labels, and not on the latest verdict."""
        standing, looks = timeline.standing, [each.look for each in timeline.history.looks]
        look = next((each for each in reversed(looks) if each.warns), None)
        if standing.state == "early_warning" and look and (found := look.comparison):
            scope = words("scope.young", recent=words.days(look.first_day, look.last_day))
            return cls(standing, words, found.now, found, scope)
        return cls.of_month(timeline, standing, words)

    @property
    def headline(self) -> str:
        return self.standing.lead.headline(self.words.language)

    @property
    def text(self) -> str:
        lead, words = self.standing.lead, self.words
        if lead.kind == "certified" and self.standing.month:
            code = "answer.steady" if self.comparison else "answer.first"
            return words(code, month=self.standing.month)
        if lead.kind == "awaiting_verdict":
            return words("answer.awaiting_verdict")
        meaning = [words(f"meaning.{lead.kind}")] if lead.kind in _VERDICTS else []
        return " ".join([*meaning, *self._told(lead)])

    @property
    def step(self) -> str:
        return self.standing.lead.step(self.words.language)

    @cached_property
    def others(self) -> list[Said]:
        """The further concerns. A verdict's own figures are left to the full report."""
        standing, said = self.standing, []
        for each in standing.concerns[1:]:
            # During a degradation, check 8 would only give the same fall another name.
            if not (each.kind == "temporal_degradation" and standing.episode):
                told = [] if each.kind in (*_VERDICTS, "failed_test") else self._told(each)
                tone = standing.but(concerns=(each,)).tone
                said.append(Said(tone, each.headline(self.words.language), " ".join(told)))
        return said

    def _told(self, concern: Concern) -> list[str]:
        advised = self.advice.findings if self.advice else ()
        # The headline has named the verdict, which is all that this says in its first month.
        said = Finding.of("verdict_lasts", verdict=concern.kind, months=1)
        return self.words.sentences(f for f in concern.findings if f not in (*advised, said))

    @cached_property
    def tiles(self) -> list[Tile]:
        if self.figures is None:
            return []
        words, found, tiles = self.words, self.comparison, []
        fired = found is not None and found.fired
        quoted = ("amount_caught",) if self.standing.lead.variant == "money" else OF_THE_SCORE[:3]
        for name, style in STYLES.items():
            if (now := measure(self.figures, name)) is None:
                continue
            before = measure(found.before, name) if found else None
            under = "" if before is None else words("tile.before", was=words.value(before, style))
            fell = fired and name in quoted and now < (before or 0)
            tiles.append(Tile(words(f"measure.{name}"), words.value(now, style), under, fell))
        if found and fired and (loss := found.extra_monthly_loss or 0) > 0:
            cost = words.value(rounded(loss, 2), "money")
            tiles.insert(2, Tile(words("measure.loss"), cost, words("tile.a_month"), fell=True))
        among = words("tile.among", cases=self.figures.cases) if self.figures.cases else ""
        tiles.append(Tile(words("measure.events"), words.value(self.figures.events, "int"), among))
        return tiles[:_MOST_TILES]

    def suggestions(self, *, brief: bool) -> list[Said]:
        """Return the stop-gap, each rival and the overrides."""
        words, advice, said = self.words, self.advice or Advice(), []
        if gap := advice.stop_gap:
            if not (brief and gap.options):  # Its opening repeats the figures of the answer.
                said.append(Said("info", "", words.paragraph(gap.findings[:1])))
            lead = words("advice.stop_gap")
            said += [Said("info", lead, words.paragraph(each.findings)) for each in gap.options]
        for rival in advice.rivals:
            text = words.paragraph(rival.findings[: 2 if brief else None])
            tone = "good" if rival.decision == "promote" else "info"
            said.append(Said(tone, words("advice.rival"), text))
        if advice.overrides and not brief:
            findings = advice.overrides.findings
            said.append(Said("info", words("advice.overrides"), words.paragraph(findings)))
        return said


def halves_compared(dossier: Dossier, words: Words) -> str:
    """Tell a single sample's one comparison, which is check 8's, unless that is the answer."""
    result = dossier.result
    compared, is_read = result.temporal, result.check("temporal").status != "not_reached"
    if compared is None or not is_read:
        return words("nothing_compared")
    dates = [words.days(half.first, half.last) for half in dossier.halves]
    lead = Finding.of("between_ends")
    if dates and all(dates):
        lead = Finding.of("between_periods", earlier=dates[0], later=dates[1])
    if result.verdict == "temporal_degradation":
        return ""
    asked = [compared.missing.finding()] if compared.missing else []
    return words.paragraph([lead, *compared.findings, *asked])


def caveats(dossier: Dossier, words: Words) -> Iterator[str]:
    """Yield the caveats. An inconclusive check also says how much data would settle it."""
    result, shown_apart = dossier.result, ("declined", *(_IN_THE_HEADLINE if dossier.month else ()))
    findings = [each for each in result.caveats if each.code not in shown_apart]
    findings += [Finding.of("rounds_not_counted")] if dossier.round is None else []
    asked = {
        words.finding(check.findings[-1]): words.finding(check.missing.finding())
        for check in result.checks
        if check.status == "inconclusive" and check.findings and check.missing
    }
    for text in dict.fromkeys(map(words.finding, findings)):
        yield f"{text} {asked[text]}" if text in asked else text


def decided(timeline: Timeline, month: str, words: Words) -> list[Said]:
    acknowledged = timeline.history.decisions.acknowledgements_of(month)[::-1]
    return [*signed_in(timeline, month, words), *(taken(each, words) for each in acknowledged)]


def signed_in(timeline: Timeline, month: str, words: Words) -> list[Said]:
    """Return a month's signatures. The current ones come first, and the gravest leads."""
    signatures = timeline.signatures(month)[::-1]
    current = [signed(each, words) for each, state in signatures if state == "current"]
    current.sort(key=lambda said: ("bad", "doubt", "good").index(said.tone))
    past = [
        Said("info", f"{words(f'signature.{state}')}: {signed(each, words).lead}", each.note)
        for each, state in signatures
        if state != "current"
    ]
    return [*current, *past]


def signed(signature: Signature, words: Words) -> Said:
    lead = _by(f"ruling.{signature.decision}", signature, words)
    return Said(_TONE_OF[signature.decision], lead, signature.note)


def taken(decision: Acknowledgement, words: Words) -> Said:
    lead = _by(f"decision.{'accepted' if decision.accepted else 'acknowledged'}", decision, words)
    until = f", {words('decision.until', until=decision.until)}" if decision.until else ""
    return Said("info", lead + until, decision.note)


def _by(what: str, decision: Decision, words: Words) -> str:
    return words("decided", what=words(what), by=decision.by, day=decision.recorded_at.date())
