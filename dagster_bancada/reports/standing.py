"""Where the score stands: the verdict, whatever overrides its good news, and what to do next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.records import Finding
from dagster_bancada.core.results import CheckName, Result, Verdict

from .dossier import Dossier
from .overrides import Override, overrides_by_month, own_alerts
from .wording import Words

Tone = Literal["good", "doubt", "bad"]

# These refusals are about the sample or the bench, and say nothing against the score.
_UNJUDGED: tuple[Verdict, ...] = (
    "invalid_sample",
    "insufficient_sample",
    "method_defect",
    "underpowered",
)
_ABOUT_THE_SCORE: tuple[CheckName, ...] = (
    "permutation_p",
    "incremental_gain",
    "stability",
    "temporal",
)
_IN_THE_HEADLINE = ("provisional", "reference_gate_fired")


@dataclass(frozen=True)
class Standing:
    tone: Tone
    headline: str
    sentence: str
    missing: str | None
    notices: tuple[tuple[str, str], ...]
    """A label and a sentence for each thing that must be read with the headline."""
    why: tuple[str, ...]
    steps: tuple[str, ...]
    sound: bool
    """Certified, with nothing that overrides it."""


def tone_of(verdict: Verdict) -> Tone:
    return "good" if verdict == "certified" else "doubt" if verdict in _UNJUDGED else "bad"


def standing(
    result: Result,
    month: MonthResult | None,
    history: Sequence[MonthResult],
    alerts: Sequence[Alert],
    words: Words,
) -> Standing:
    raised: dict[str, Alert] = {}
    overrides: tuple[Override, ...] = ()
    if month:
        raised = {a.kind: a for a in (*own_alerts(month), *alerts) if a.month == month.month}
        overrides = overrides_by_month([*history, month])[month.month]
    failed = [test.name for test in result.falsification if test.status == "failed"]
    verdict = result.verdict
    tone, headline = tone_of(verdict), words(f"verdict.{verdict}")
    sentence, noticed = words(f"meaning.{verdict}"), list(overrides)
    if verdict == "certified" and overrides:
        first = noticed.pop(0)
        tone, headline = "doubt", words(f"override.{first}")
        sentence = f"{words(f'override_meaning.{first}')} {words('window_certified')}"
    elif verdict == "temporal_degradation" and "degradation" in noticed:
        noticed.remove("degradation")
    if "degradation" in overrides:
        tone = "bad"

    notices = [(words(f"override.{n}"), words(f"override_meaning.{n}")) for n in noticed]
    if failed:
        names = "; ".join(words(f"test.{name}") for name in failed)
        notices.append((words("tests_failed"), f"{names}."))
    if "score_shift" in raised:
        notices.append((words("alert.score_shift"), words("shift_is_no_verdict")))
    return Standing(
        tone=tone,
        headline=headline,
        sentence=sentence,
        missing=words.finding(result.missing.finding()) if result.missing else None,
        notices=tuple(notices),
        why=tuple(dict.fromkeys(_why(result, raised, words))),
        steps=tuple(dict.fromkeys(map(words, _steps(verdict, overrides, raised, bool(failed))))),
        sound=verdict == "certified" and not overrides,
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


def _unsettled_gate(month: MonthResult, words: Words) -> Iterator[str]:
    gate, reference = month.reference_gate, month.reference
    if gate and reference and gate.status == "inconclusive":
        lead = Finding.of("against_reference", first=reference.first, last=reference.last)
        asked = [gate.missing.finding()] if gate.missing else []
        yield " ".join(words.sentences([lead, *gate.findings, *asked]))


def _why(result: Result, raised: dict[str, Alert], words: Words) -> Iterator[str]:
    alerted = [raised[kind].findings for kind in ("degradation", "blind") if kind in raised]
    asked = result.missing.finding() if result.missing else None
    told = [finding for findings in alerted for finding in findings if finding != asked]
    yield from words.sentences(reason for reason in result.reasons if reason not in told)
    yield from words.sentences(told)
    if "recovered" in raised:
        yield f"{words('alert.recovered')}."
    if result.verdict == "certified" and not alerted:
        passed = (result.check(name) for name in _ABOUT_THE_SCORE)
        yield from words.sentences(f for c in passed if c.status == "passed" for f in c.findings)
    # A change to "Certified" is no good news in a month that decayed or went unmeasured.
    if "verdict_changed" in raised and not (result.verdict == "certified" and alerted):
        yield words.finding(raised["verdict_changed"].findings[0])
    if "score_shift" in raised:
        yield from words.sentences(raised["score_shift"].findings)


def _steps(
    verdict: Verdict, overrides: Sequence[Override], raised: dict[str, Alert], failed: bool
) -> Iterator[str]:
    if verdict != "certified":
        yield f"next_step.{verdict}"
    yield from (f"alert_step.{name}" for name in overrides)
    if failed:
        yield "step_failed_test"
    if "recovered" in raised:
        yield "alert_step.recovered"
    if "score_shift" in raised:
        yield "step_shift"
    if verdict == "certified" and not overrides and not failed:
        yield "next_step.certified"
