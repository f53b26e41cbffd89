"""A standing in words, as answers to three questions: does it work, what changed, what to do."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dagster_bancada.core.monitoring.standing import Standing, Tone
from dagster_bancada.core.records import Finding
from dagster_bancada.core.results import Result, Temporal
from dagster_bancada.text import messages

from .advice import cutoff_advice
from .dossier import Dossier
from .periods import judged_period, two_periods
from .wording import Words

_IN_THE_HEADLINE = ("provisional", "reference_gate_fired")
_NOT_A_CHANGE = ("not_certified", "blind", "failed_test", "provisional")
_QUOTED_SLICE = 0.05


@dataclass(frozen=True)
class Banner:
    tone: Tone
    headline: str
    sentence: str
    missing: str | None
    notices: tuple[tuple[str, str], ...]
    """A label and a sentence for each further concern."""


@dataclass(frozen=True)
class Story:
    banner: Banner
    sound: bool
    """True if the standing has no concern."""
    declined: str | None
    """The caveat on declined cases. It qualifies every figure, so it stands beside them."""
    why: list[str]
    changes: list[str]
    steps: list[str]
    advice: str | None
    caveats: list[str]


def tell(dossier: Dossier, words: Words) -> Story:
    """Put a dossier into sentences. No finding is told twice."""
    standing, result = dossier.standing, dossier.result
    changed = _fall_first(changes(dossier, words), dossier, words)
    declined = next((words.finding(f) for f in result.caveats if f.code == "declined"), None)
    told = " ".join([*changed, declined or ""]).lower()

    def untold(sentences: Iterable[str]) -> list[str]:
        return [text for text in dict.fromkeys(sentences) if text.lower() not in told]

    return Story(
        banner=_banner(standing, result, words),
        sound=not standing.concerns,
        declined=declined,
        why=untold(_why(dossier, words)),
        changes=changed,
        steps=standing.steps(words.language),
        advice=cutoff_advice(dossier, words),
        caveats=untold(_caveats(dossier, words)),
    )


def changes(dossier: Dossier, words: Words) -> Iterator[str]:
    """Yield the answer to "what changed", most important first."""
    standing = dossier.standing
    found = [f for c in standing.concerns if c.kind not in _NOT_A_CHANGE for f in c.findings]
    found += standing.notes
    # The diagnosis tells of the cut-off under more than one concern.
    found = [
        f
        for n, f in enumerate(found)
        if f.code not in {code for code, _ in messages("en", "diagnosis")} or f not in found[:n]
    ]
    compared = list(_comparisons(dossier, words, found))
    yield from words.sentences(_with_periods(f, dossier.result, words) for f in found)
    yield from compared
    if standing.sight and standing.month and not standing.has("degradation"):
        yield words.finding(standing.sight.finding(standing.month))
    elif not compared and not standing.episode and not standing.notes:
        yield words("nothing_compared")
    if all(finding.code != "version_changed" for finding in found):
        yield from _new_version(dossier, words)


def _fall_first(sentences: Iterable[str], dossier: Dossier, words: Words) -> list[str]:
    """Lead with the comparison that fell. It names the periods that the diagnosis is about."""
    gates = (dossier.month and dossier.month.reference_gate, dossier.result.temporal)
    falls = [words.finding(gate.findings[0]).lower() for gate in gates if gate and gate.fired]
    return sorted(sentences, key=lambda text: not (falls and falls[0] in text.lower()))


def _banner(standing: Standing, result: Result, words: Words) -> Banner:
    failed = [words(f"test.{t.name}") for t in result.falsification if t.status == "failed"]
    meanings = [
        words(standing.code("meaning", "meaning", state), tests="; ".join(failed))
        for state in standing.states()
    ]
    if standing.states()[:2] == ["degradation", "temporal_degradation"]:
        meanings[1] = words("verdict_on_window")  # Its usual meaning would repeat the headline.
    (headline, sentence), *notices = zip(standing.headlines(words.language), meanings, strict=True)
    missing = words.finding(result.missing.finding()) if result.missing else None
    return Banner(standing.tone, headline, sentence, missing, tuple(notices))


def _why(dossier: Dossier, words: Words) -> Iterator[str]:
    result, point = dossier.result, dossier.operating
    told = [result.missing.finding()] if result.missing else []
    for concern in dossier.standing.concerns:
        if concern.kind in ("not_certified", "blind"):
            fresh = [_with_periods(f, result, words) for f in concern.findings if f not in told]
            yield from words.sentences(fresh)
            told += concern.findings
    for test in result.falsification:
        if test.status == "failed" and test.findings:
            yield f"{words(f'test.{test.name}')}. {words.finding(test.findings[0])}"
    if dossier.diagnosis:
        yield from words.sentences(dossier.diagnosis.calibration_notes)
    declined = result.counts.declined
    if point and not dossier.standing.concerns and (declined is None or declined.controlled):
        dates = judged_period(result, dossier.month, words).dates
        for top in point.capture:
            if top.share == _QUOTED_SLICE and top.event_share.width is not None:
                events, when = words.span(top.event_share, "share"), f" ({dates})" if dates else ""
                yield words("capture_brief", share=top.share, when=when, events=events)


def _comparisons(dossier: Dossier, words: Words, told: list[Finding]) -> Iterator[str]:
    """Yield what the drift gates found. One that passed is left out while a degradation is open."""
    result, month = dossier.result, dossier.month
    doubted = dossier.standing.has("blind", "provisional")
    gates: list[tuple[Finding, Temporal]] = []
    if month and month.reference and month.reference_gate:
        frozen = month.reference
        lead = Finding.of("against_reference", first=frozen.first, last=frozen.last)
        gates.append((lead, month.reference_gate))
    within, is_read = result.temporal, result.check("temporal").status != "not_reached"
    if within and is_read and not (gates and within.status == "passed"):
        gates.append((_between_periods(result, words), within))
    if gates and all(gate.status == "passed" for _, gate in gates) and not (told or doubted):
        yield words("no_decay_found")
    for lead, gate in gates:
        is_news = not any(finding in told for finding in gate.findings)
        if is_news and not (gate.status == "passed" and dossier.standing.episode):
            asked = [gate.missing.finding()] if gate.missing else []
            yield " ".join(words.sentences([lead, *gate.findings, *asked]))


def _between_periods(result: Result, words: Words) -> Finding:
    dates = [period.dates for period in two_periods(result, words) if period.dates]
    if len(dates) < 2:
        return Finding.of("between_ends")
    return Finding.of("between_periods", earlier=dates[0], later=dates[1])


def _with_periods(finding: Finding, result: Result, words: Words) -> Finding:
    """Name both periods of check 8, where an alert names only the span of the two."""
    return _between_periods(result, words) if finding.code == "within_days" else finding


def _new_version(dossier: Dossier, words: Words) -> Iterator[str]:
    versions = [entry.judged.model_version for entry in dossier.entries if entry.judged]
    old, new = ([None, None, *versions])[-2:]
    if old and new and old != new:
        yield words("new_version", old=old, new=new)


def _caveats(dossier: Dossier, words: Words) -> Iterator[str]:
    """Yield the caveats. An inconclusive check also says how much data would settle it."""
    result = dossier.result
    findings = [f for f in result.caveats if not (dossier.month and f.code in _IN_THE_HEADLINE)]
    findings += [Finding.of("rounds_not_counted")] if dossier.round is None else []
    asked = {
        words.finding(check.findings[-1]): words.finding(check.missing.finding())
        for check in result.checks
        if check.status == "inconclusive" and check.findings and check.missing
    }
    for text in map(words.finding, findings):
        yield f"{text} {asked[text]}" if text in asked else text
