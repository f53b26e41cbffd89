"""A standing in words: the headline, what qualifies it, the reasons and the next steps."""

from collections.abc import Iterator
from dataclasses import dataclass

from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.monitoring.standing import Standing, Tone
from dagster_bancada.core.records import Finding
from dagster_bancada.core.results import CheckName, Result

from .dossier import Dossier
from .wording import Words

_ABOUT_THE_SCORE: tuple[CheckName, ...] = (
    "permutation_p",
    "incremental_gain",
    "stability",
    "temporal",
)
_IN_THE_HEADLINE = ("provisional", "reference_gate_fired")


@dataclass(frozen=True)
class Story:
    tone: Tone
    headline: str
    sentence: str
    missing: str | None
    notices: tuple[tuple[str, str], ...]
    """A label and a sentence for each further concern."""
    why: tuple[str, ...]
    steps: tuple[str, ...]
    sound: bool
    """True if the standing has no concern."""


def tell(standing: Standing, result: Result, words: Words) -> Story:
    meanings = [_meaning(state, result, words) for state in standing.states()]
    (headline, sentence), *notices = zip(standing.headlines(words.language), meanings, strict=True)
    return Story(
        tone=standing.tone,
        headline=headline,
        sentence=sentence,
        missing=words.finding(result.missing.finding()) if result.missing else None,
        notices=tuple(notices),
        why=tuple(dict.fromkeys(_why(standing, result, words))),
        steps=tuple(standing.steps(words.language)),
        sound=not standing.concerns,
    )


def caveats(dossier: Dossier, words: Words) -> list[str]:
    """Whatever was inconclusive also says how much data would settle it."""
    result, month = dossier.result, dossier.month
    findings = [f for f in result.caveats if not (month and f.code in _IN_THE_HEADLINE)]
    findings += [Finding.of("rounds_not_counted")] if dossier.round is None else []
    asked = {
        words.finding(check.findings[-1]): words.finding(check.missing.finding())
        for check in result.checks
        if check.status == "inconclusive" and check.findings and check.missing
    }
    texts = dict.fromkeys(map(words.finding, findings))
    own = [f"{text} {asked[text]}" if text in asked else text for text in texts]
    return [*(_unsettled_gate(month, words) if month else ()), *own]


def _meaning(state: str, result: Result, words: Words) -> str:
    failed = [words(f"test.{t.name}") for t in result.falsification if t.status == "failed"]
    return words(f"meaning.{state}", tests="; ".join(failed))


def _unsettled_gate(month: MonthResult, words: Words) -> Iterator[str]:
    gate, reference = month.reference_gate, month.reference
    if gate and reference and gate.status == "inconclusive":
        lead = Finding.of("against_reference", first=reference.first, last=reference.last)
        asked = [gate.missing.finding()] if gate.missing else []
        yield " ".join(words.sentences([lead, *gate.findings, *asked]))


def _why(standing: Standing, result: Result, words: Words) -> Iterator[str]:
    told = [result.missing.finding()] if result.missing else []
    for concern in standing.concerns:
        if concern.kind not in ("failed_test", "provisional"):
            yield from words.sentences(f for f in concern.findings if f not in told)
            told += concern.findings
    yield from words.sentences(standing.notes)
    if not standing.has("not_certified", "degradation", "unrecovered", "blind"):
        passed = (result.check(name) for name in _ABOUT_THE_SCORE)
        yield from words.sentences(f for c in passed if c.status == "passed" for f in c.findings)
