"""Which alerts a model's results raise. They depend on the months, never on the order of runs."""

from collections.abc import Collection, Iterable, Iterator
from typing import Literal

from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Record
from .calendar import add_months
from .months import MonthResult, ScoreShift

Kind = Literal["degradation", "blind", "verdict_changed", "recovered", "score_shift", "run_failed"]
Severity = Literal["info", "warning", "critical"]

# Months with this many events rarely fall under the ten that measuring needs by chance.
_USUAL_EVENTS = 30


class Alert(Record):
    month: str
    kind: Kind
    severity: Severity
    findings: tuple[Finding, ...]
    quiet: bool = False
    """True if the alert is recorded, but sent to nobody."""
    episode: str | None = None
    """The first month of the degradation that this alert belongs to, or closes."""


def derive_alerts(
    results: Iterable[MonthResult],
    shifts: Iterable[ScoreShift] = (),
    *,
    start: str,
    loud_from: str = "",
    degraded_unjudged: Collection[str] = (),
) -> list[Alert]:
    """`results` holds each month's standing result.

    A notice that compares a month with the one before waits until that one is judged. A degradation
    cannot wait, so `degraded_unjudged` names months with no verdict yet in which a gate fires.
    """
    by_month = {
        result.month: result.model_copy(update={"quiet": result.quiet or result.month < loud_from})
        for result in results
        if not result.provisional
    }
    alerts = []
    unrecovered, version = False, None
    for month, result in sorted(by_month.items()):
        before = add_months(month, -1)
        previous = by_month.get(before)
        # A month with no rows has no version, and is no retraining.
        continues = previous is not None and result.model_version in (version, None)
        version = result.model_version or version
        unrecovered = unrecovered and continues
        raised: list[tuple[Kind, Severity, Iterable[Finding]]] = []
        if result.degraded:
            again = continues and previous.degraded if previous else before in degraded_unjudged
            raised.append(
                ("degradation", "critical" if again else "warning", _drops(result, again))
            )
            unrecovered = True
        elif unrecovered and _is_healthy(result):
            raised.append(("recovered", "info", _gate_findings(result, "passed")))
            unrecovered = False
        if reasons := list(_blindness(result)):
            raised.append(("blind", "warning", reasons))
        if (previous or month == start) and (change := _verdict_change(previous, result)):
            good = result.result.verdict == "certified" and not result.degraded
            raised.append(("verdict_changed", "info" if good else "warning", change))
        alerts += [
            Alert(
                month=month, kind=kind, severity=severity, findings=tuple(why), quiet=result.quiet
            )
            for kind, severity, why in raised
        ]
    alerts += [
        Alert(
            month=s.month,
            kind="score_shift",
            severity="warning",
            findings=s.findings,
            quiet=s.quiet,
        )
        for s in shifts
        if s.shifted
    ]
    return sorted(alerts, key=lambda alert: alert.month)


def _drops(result: MonthResult, again: bool) -> Iterator[Finding]:
    yield from _gate_findings(result, "failed")
    if again:
        yield Finding.of("degraded_again")


def _gate_findings(result: MonthResult, status: str) -> Iterator[Finding]:
    within, against = result.result.temporal, result.reference_gate
    if within and within.status == status:
        yield Finding.of("within_window", first=result.window.first, last=result.window.last)
        yield from within.findings
    if against and against.status == status and result.reference:
        yield Finding.of(
            "against_reference", first=result.reference.first, last=result.reference.last
        )
        yield from against.findings


def _is_healthy(result: MonthResult) -> bool:
    passed = [gate.status == "passed" for gate in result.gates]
    return bool(passed) and all(passed) and result.alone.events >= MIN_EVENTS_TO_MEASURE


def _blindness(result: MonthResult) -> Iterator[Finding]:
    window = result.result
    if not result.gates:
        yield from window.reasons
        yield from [window.missing.finding()] if window.missing else []
    elif all(gate.status == "inconclusive" for gate in result.gates):
        yield from _gate_findings(result, "inconclusive")
        asked = [gate.missing for gate in result.gates if gate.missing]
        yield from [min(asked, key=lambda missing: missing.cases).finding()] if asked else []
    elif result.alone.events < MIN_EVENTS_TO_MEASURE:
        # Check 8 would pass on the older months while the feed of rows or of labels is dead.
        usual = (window.events - result.alone.events) / max(len(result.window.rows) - 1, 1)
        if usual >= _USUAL_EVENTS:
            yield Finding.of("events_vanished", events=result.alone.events, usual=usual)
    yield from (caveat for caveat in window.caveats if caveat.code == "pinned_reference_refused")


def _verdict_change(previous: MonthResult | None, result: MonthResult) -> list[Finding]:
    """A first verdict that is a refusal counts, or a score that was never good would be silent."""
    verdict = result.result.verdict
    if previous and previous.quiet and not result.quiet and previous.result.verdict == verdict:
        previous = None  # Nobody was told of the months before.
    if verdict == (previous.result.verdict if previous else "certified"):
        return []
    if previous is None:
        return [Finding.of("first_verdict", verdict=verdict), *result.result.reasons]
    change = Finding.of("verdict_was", before=previous.result.verdict, verdict=verdict)
    return [change, *result.result.reasons]
