"""Results as a person reads them in a terminal."""

from collections.abc import Iterable, Sequence

from .. import text as messages
from ..core.diagnosis import Diagnosis
from ..core.monitoring.alerts import Alert
from ..core.monitoring.history import History
from ..core.monitoring.overview import next_steps
from ..core.monitoring.standing import Standing, standing_of_sample
from ..core.operating import OperatingPoint
from ..core.records import Finding, Interval
from ..core.results import Result
from .console import say, say_table

_STYLE_OF = {"good": "bold green", "doubt": "bold yellow", "bad": "bold red"}


def interval(figure: Interval | None) -> str:
    if figure is None:
        return "not measured"
    ends = "" if figure.low is None else f" [{figure.low:.3f}, {figure.high:.3f}]"
    return f"{figure.estimate:.3f}{ends}"


def _words(findings: Sequence[Finding]) -> str:
    return " ".join(finding.text() for finding in findings)


def show_result(result: Result, diagnosis: Diagnosis) -> None:
    verdict, standing = result.verdict, standing_of_sample(result, diagnosis)
    say(f"Verdict: {verdict}", _STYLE_OF[standing.tone])
    say(messages.say(f"meaning.{verdict}"))
    if failed := standing.has("failed_test"):
        say(f"{messages.say('concern.failed_test')}. {_words(failed.findings)}", "yellow")
    for finding in (*result.reasons, *([result.missing.finding()] if result.missing else [])):
        say(finding.text())
    for finding in (*diagnosis.findings, *diagnosis.notes):
        say(finding.text())
    say(
        f"AUROC {interval(result.auroc)} on {result.cases:,} cases, "
        f"{result.events:,} events, {result.groups:,} groups.\n"
    )
    checks = [
        (
            f"{number} {check.name}",
            check.status,
            _words([*check.findings, *([check.missing.finding()] if check.missing else [])]),
        )
        for number, check in enumerate(result.checks, start=1)
    ]
    say_table(("Check", "Status", "Finding"), checks, wrapped=["Finding"])
    order = ("failed", "inconclusive", "held", "not_run")
    tests = sorted(result.falsification, key=lambda test: order.index(test.status))
    rows = [
        (
            test.name,
            test.status + " (post hoc)" * test.post_hoc + " (deviation)" * test.deviation,
            _words(test.findings[:1]),
        )
        for test in tests
    ]
    say()
    say_table(("Falsification test", "Status", "Finding"), rows, wrapped=["Finding"])
    if result.caveats:
        say("\nCaveats", "bold")
        for caveat in result.caveats:
            say(f"- {caveat.text()}")
    say(f"\nNext: {' '.join(standing.steps())}")


def show_operating_point(point: OperatingPoint) -> None:
    say("\nOperating point (apart from the verdict, and with less authority)", "bold")
    for best in point.best_thresholds[:1] if point.assumptions.best_by else ():
        under = f" with {best.constraint}" if best.constraint else ""
        say(f"- Best {best.metric}{under}: {best.value:.3f}, {_at(best.threshold.cutoff)}.")
    if own := point.at_cutoff:
        say(
            f"- At your cut-off: {own.flagged:,.0f} cases flagged, "
            f"with {own.tp:,.0f} of {point.events:,.0f} events."
        )
    if loss := point.weighted_loss:
        say(f"- Least weighted loss: {loss.best.total:,.2f}, {_at(loss.best.cutoff)}.")
    if cost := point.cost:
        for label, choice in (
            ("Best", cost.best),
            ("Best within capacity", cost.best_within_capacity),
        ):
            saving, unit = choice.monthly_saving, point.assumptions.currency or ""
            say(
                f"- {label}: {_at(choice.cutoff)}, "
                f"with {choice.monthly_flagged:,.0f} reviews a month, saving "
                f"{saving.estimate:,.0f} [{saving.low:,.0f}, {saving.high:,.0f}] {unit}".rstrip()
                + "."
            )
    if cards := point.card_precision:
        say(f"- Card precision at {cards.daily_cards}: {cards.precision:.3f}.")
    for finding in (*(cost.findings if cost else ()), *point.findings):
        say(f"- {finding.text()}")


def _at(cutoff: float | None) -> str:
    return "flagging nothing" if cutoff is None else f"at the cut-off {cutoff!r}"


def alert_label(alert: Alert) -> str:
    return f"{alert.kind} (critical)" if alert.severity == "critical" else alert.kind


def show_standing(standing: Standing, ahead: Iterable[Standing]) -> None:
    """Show a month. The later months in `ahead` have no verdict, but may change the advice."""
    say(f"{standing.month}: {'. '.join(standing.headlines())}.", _STYLE_OF[standing.tone])
    said: list[Finding] = []
    for findings in (*(concern.findings for concern in standing.concerns), standing.notes):
        if news := [finding for finding in findings if finding not in said]:
            say(_words(news))
            said += news
    if standing.sight and standing.month and not standing.has("degradation"):
        say(standing.sight.finding(standing.month).text())
    say(f"Next: {' '.join(next_steps(standing, ahead))}")


def show_months(
    history: History, alerts: Sequence[Alert], judged: Sequence[str], young: Sequence[str]
) -> None:
    rows = [
        (
            month,
            "\n".join(history.standings[month].states()),
            interval(history.results[month].result.auroc),
            "\n".join(alert_label(alert) for alert in alerts if alert.month == month),
        )
        for month in judged
    ]
    if rows:
        say_table(("Month", "Standing", "AUROC of the window", "Alerts"), rows, wrapped=["Alerts"])
        say()
        last = max(history.results)
        ahead = (standing for month, standing in history.standings.items() if month > last)
        show_standing(history.standings[judged[-1]], ahead)
        if (diagnosis := history.diagnoses.get(judged[-1])) and diagnosis.calibration_notes:
            say(_words(diagnosis.calibration_notes))
    for month in young:
        if shift := history.shifts.get(month):
            flags = shift.cutoff.findings if shift.cutoff else ()
            say(f"{month}, labels not mature: {_words((*flags, *shift.findings))}")


def show_outlook(standings: Iterable[Standing], outlook: Sequence[Finding]) -> None:
    """Show each warning from young labels that still stands, and then the latest look."""
    for standing in standings:
        for concern in standing.concerns:
            if concern.kind in ("early_warning", "labels_stalled"):
                headline = messages.say(f"concern.{concern.kind}")
                say(f"{standing.month}: {headline} ({concern.kind}).", _STYLE_OF["doubt"])
                say(_words(concern.findings))
                outlook = [f for f in outlook if f not in concern.findings]
    if any(finding.code != "early_looked" for finding in outlook):
        say(_words(outlook))
