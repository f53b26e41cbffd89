"""Results as a person reads them in a terminal."""

from collections.abc import Sequence

from .. import text as messages
from ..core.diagnosis import Diagnosis
from ..core.monitoring.standing import Standing, standing_of_sample
from ..core.monitoring.timeline import Timeline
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
        say(f"{messages.say('incident.failed_test')}. {_words(failed.findings)}", "yellow")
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
    say(f"\nNext: {standing.lead.step()}")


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


def show_standing(standing: Standing) -> None:
    """Show where a score stands: the gravest concern first, and one next step."""
    lead, month = standing.lead, f" Last verdict: {standing.month}, {standing.verdict}."
    say(
        f"{lead.headline()} ({lead.kind}).{month if standing.month else ''}",
        _STYLE_OF[standing.tone],
    )
    for line in filter(None, (_words(lead.findings), _words(standing.notes))):
        say(line)
    say(f"Next: {lead.step()}")
    for concern in standing.concerns[1:]:
        say(f"Also: {concern.headline()} ({concern.kind}). {_words(concern.findings)}".rstrip())


def show_months(timeline: Timeline, months: Sequence[str]) -> None:
    def row(month: str) -> tuple[str, ...]:
        judged, figures = timeline.judgements.get(month), timeline.judged_figures(month)
        is_measured = judged is not None and judged.result.temporal is not None
        alerts = (
            each.kind
            + (" (critical)" if each.severity == "critical" else "")
            + (" (ended)" if each.resolves and each.kind == each.incident_kind else "")
            for each in timeline.alerts
            if each.month == month
        )
        auroc = interval(figures.auroc if figures and is_measured else None)
        return month, timeline.standings[month].state, auroc, "\n".join(alerts)

    if rows := [row(month) for month in months if month in timeline.standings]:
        say_table(("Month", "Standing", "AUROC", "Alerts"), rows, wrapped=["Alerts"])
        say()
