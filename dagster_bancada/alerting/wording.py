"""Alerts in words, in the model's first language."""

from collections.abc import Iterator, Sequence
from typing import get_args

from ..core.monitoring.incidents import KINDS, Alert, Severity
from ..core.monitoring.paging import AlertEvent
from ..io.notices import Line, Notice
from ..pipeline.model import Model
from ..settings import ModelSettings
from ..text import Language, say, variant_of, write

# A message that is cut keeps each alert's first findings, with its figures, and its next step.
_FINDINGS_BEFORE_STEP = 2
_LISTS_MISSED = ("degradation", "early_warning", "fraud_wave", "segment_blind")

ASSET_OF = {
    "sudden_shift": "watch",
    "early_warning": "early_warning",
    "labels_stalled": "early_warning",
}
"""The asset whose check tells of each kind of incident, if that is not `standing`."""

TRIAL_BYTES = 4000
"""Longer than the message of a month in which every kind of alert is raised at once."""


def notice_of(model: Model, events: Sequence[AlertEvent]) -> Notice:
    """Return one message for these events of one month, under the title of the gravest."""
    settings, (first, *others) = model.settings, sorted(events, key=_gravity)
    name, language, month = settings.name, settings.languages[0], first.alert.month
    lines = [*_lines(model, first)]
    for other in others:
        lines += [Line(_heading(other, language)), *_lines(model, other, later=1)]
    links = {
        "Dagster": dagster_link(settings, first.alert),
        say("alert_report", language): report_link(model, month, first.alert.incident),
    }
    opened = next((each.opens for each in (first, *others) if each.opens), None)
    return Notice(
        _heading(first, language, f" {name}, {write(month, 'month', language)}:"),
        "info" if first.withdrawn and not first.opens else first.alert.severity,
        lines,
        links,
        ids=[f"{name}.{each.name}" for each in (first, *others)],
        opens=opened and f"{name}.{opened}",
        closes=[f"{name}.{key}" for key in sorted({key for each in events for key in each.closes})],
    )


def dagster_link(settings: ModelSettings, alert: Alert | None = None) -> str:
    """Return the page that tells an incident's story: a check's, or the run's if one failed.

    Any other page of an asset is green, for having been materialized.
    """
    if alert and alert.kind == "run_failed" and not alert.resolves:
        return f"{settings.dagster_url}/runs/{alert.findings[0].values['run']}"
    asset = ASSET_OF.get(alert.incident_kind if alert else "", "standing")
    return f"{settings.dagster_url}/assets/{settings.name}/{asset}?view=checks"


def report_link(model: Model, month: str, incident: str) -> str:
    """Return the month's page if its verdict found the incident, and else the dashboard's entry."""
    kind = incident.partition(".")[0]
    if month in model.history.judgements and kind not in (*ASSET_OF, "run_failed"):
        return model.report_link(f"{month}/executive.{model.settings.languages[0]}.html")
    return f"{model.report_link('index.html')}#{incident}"


def trial_notice(settings: ModelSettings) -> Notice:
    """Return a test message as long as the longest alert. It resolves its own incident."""
    language, identity = settings.languages[0], f"{settings.name}.test"
    lines = [Line(say("alert_test", language))]
    while sum(len(line.text.encode()) for line in lines) < TRIAL_BYTES:
        lines.append(Line(say("alert_test_filler", language, line=len(lines) + 1), rank=1))
    title, links = f"[test] {settings.name}", {"Dagster": dagster_link(settings)}
    return Notice(title, "info", lines, links, [identity], opens=identity, closes=[identity])


def _gravity(event: AlertEvent) -> tuple[bool, int, int]:
    alert = event.alert
    severity = get_args(Severity).index(alert.severity)
    return event.withdrawn, -severity, list(KINDS).index(alert.incident_kind)


def _is_plain_end(alert: Alert) -> bool:
    return alert.resolves and alert.kind == alert.incident_kind


def _heading(event: AlertEvent, language: Language, subject: str = "") -> str:
    alert = event.alert
    label, family = f"severity.{alert.severity}", "incident"
    if event.withdrawn:
        label = "alert_correction"
    elif _is_plain_end(alert):
        label, family = "alert_resolved" if alert.variant is None else label, "incident_end"
    name = say(variant_of(f"{family}.{alert.kind}", alert.variant), language)
    return f"[{say(label, language)}]{subject} {name} ({alert.kind})"


def _lines(model: Model, event: AlertEvent, later: int = 0) -> Iterator[Line]:
    alert, language = event.alert, model.settings.languages[0]
    if event.withdrawn:
        yield Line(say("alert_withdrawn", language), 1)
        return
    for number, finding in enumerate(alert.findings):
        yield Line(finding.text(language), (1 if number < _FINDINGS_BEFORE_STEP else 5) + later)
    if not _is_plain_end(alert):
        step = say(variant_of(f"incident_step.{alert.kind}", alert.variant), language)
        yield Line(say("alert_next", language, step=step), 3 + later)
    has_policy = model.settings.operating.cutoff is not None or model.settings.columns.decision
    if alert.kind in _LISTS_MISSED and has_policy and not alert.resolves:
        yield Line(say("alert_lists_missed", language, month=alert.month), 4 + later)
