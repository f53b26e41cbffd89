"""Alerts in words, in the model's first language."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import get_args

from ..core.monitoring.alerts import Alert, Kind
from ..io.notices import Line, Notice
from ..pipeline.model import Model
from ..settings import ModelSettings
from ..storage.outbox import Entry, Stories
from ..text import Language, say, variant_of, write
from .incidents import closes, opens

_ASSET_OF = {
    "degradation": "temporal_drift",
    "unrecovered": "temporal_drift",
    "recovered": "temporal_drift",
    "ack_expired": "temporal_drift",
    "level_accepted": "temporal_drift",
    "segment_blind": "diagnosis",
    "score_shift": "score_shift",
    "cutoff_shift": "score_shift",
    "early_warning": "early_warning",
    "labels_stalled": "early_warning",
}
_NEEDS_NO_VERDICT = ("score_shift", "cutoff_shift", "early_warning", "labels_stalled", "run_failed")
_SEVERITIES = ("critical", "warning", "info")
# A cut message keeps each alert's first findings, which hold its figures, before its next step.
_FINDINGS_BEFORE_STEP = 2
TRIAL_BYTES = 4000
"""Longer than the message of a month in which every kind of alert is raised at once."""


def wording(model: Model, alert: Alert, *, withdrawn: bool = False) -> tuple[str, str]:
    """Return the title and the body of one alert."""
    notice = _notice(model, [(alert, withdrawn)])
    return notice.title, notice.body()


def notice_of(model: Model, entries: Sequence[Entry], stories: Stories) -> Notice:
    """Return one message for these entries of one month, under the title of the gravest."""
    name, entries = model.settings.name, sorted(entries, key=_gravity)
    opened = next(filter(None, map(opens, entries)), None)
    closed = set().union(*(closes(entry, stories) for entry in entries))
    return replace(
        _notice(model, [(entry.alert, entry.withdrawn) for entry in entries]),
        ids=[f"{name}.{entry.name}" for entry in entries],
        opens=opened and f"{name}.{opened}",
        closes=[f"{name}.{each}" for each in sorted(closed)],
    )


def trial_notice(settings: ModelSettings) -> Notice:
    """Return a test message as long as the longest alert. It resolves its own incident."""
    language, identity = settings.languages[0], f"{settings.name}.test"
    lines = [Line(say("alert_test", language))]
    while sum(len(line.text.encode()) for line in lines) < TRIAL_BYTES:
        lines.append(Line(say("alert_test_filler", language, line=len(lines) + 1), rank=1))
    links = {"Dagster": f"{settings.dagster_url}/assets/{settings.name}/verdict"}
    title = f"[test] {settings.name}"
    return Notice(title, "info", lines, links, [identity], opens=identity, closes=[identity])


def _gravity(entry: Entry) -> tuple[bool, int, int]:
    return (
        entry.withdrawn,
        _SEVERITIES.index(entry.alert.severity),
        get_args(Kind).index(entry.alert.kind),
    )


def _notice(model: Model, alerts: Sequence[tuple[Alert, bool]]) -> Notice:
    settings, (first, withdrawn) = model.settings, alerts[0]
    language, month = settings.languages[0], first.month
    subject = f" {settings.name}, {write(month, 'month', language)}:"
    lines = [*_lines(first, withdrawn, language)]
    for other in alerts[1:]:
        lines += [Line(_heading(*other, language)), *_lines(*other, language, later=1)]
    asset = _ASSET_OF.get(first.kind, "verdict")
    view = "" if asset == "early_warning" else f"?view=partitions&partition={month}"
    links = {"Dagster": f"{settings.dagster_url}/assets/{settings.name}/{asset}{view}"}
    if any(alert.kind not in _NEEDS_NO_VERDICT for alert, _ in alerts):
        page = f"{month}/executive.{language}.html"
        links[say("alert_report", language)] = model.report_link(page)
    title = _heading(first, withdrawn, language, subject)
    return Notice(title, "info" if withdrawn else first.severity, lines, links)


def _heading(alert: Alert, withdrawn: bool, language: Language, subject: str = "") -> str:
    label, name = f"severity.{alert.severity}", variant_of(f"alert.{alert.kind}", alert.variant)
    if withdrawn and alert.kind == "run_failed":
        label, name = "alert_resolved", "run_succeeded"
    elif withdrawn and alert.kind == "labels_stalled":
        label, name = "alert_resolved", "labels_resumed"
    elif withdrawn:
        label = "alert_correction"
    return f"[{say(label, language)}]{subject} {say(name, language)} ({alert.kind})"


def _lines(alert: Alert, withdrawn: bool, language: Language, later: int = 0) -> Iterator[Line]:
    if withdrawn:
        own = alert.kind in ("run_failed", "early_warning", "labels_stalled")
        yield Line(say(f"alert_withdrawn.{alert.kind}" if own else "alert_withdrawn", language), 1)
        return
    figures = [each for each in alert.findings] or alert.findings
    for number, finding in enumerate(alert.findings):
        rank = 1 if number == 0 or finding in figures[:_FINDINGS_BEFORE_STEP] else 5
        yield Line(finding.text(language), rank + later)
    step = say(variant_of(f"alert_step.{alert.kind}", alert.variant), language)
    yield Line(say("alert_next", language, step=step), 3 + later)
