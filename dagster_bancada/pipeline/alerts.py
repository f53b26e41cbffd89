"""The alerts that a model's stored history raises, and their wording."""

from collections.abc import Mapping
from urllib.parse import quote

from ..core.monitoring.alerts import Alert, derive_alerts
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import MonthResult
from ..core.records import Finding
from ..text import say, write
from .drift import Lookback
from .model import Model

_ASSET_OF = {
    "degradation": "temporal_drift",
    "recovered": "temporal_drift",
    "score_shift": "score_shift",
}
_NEEDS_NO_VERDICT = ("score_shift", "run_failed")


def current_alerts(model: Model, results: Mapping[str, MonthResult] | None = None) -> list[Alert]:
    results = model.ledger.standing() if results is None else results
    degraded = {
        back.month
        for back in model.files.get_all("lookbacks", Lookback)
        if back.degraded
        and (after := results.get(add_months(back.month, 1)))
        and after.model_version == back.model_version
    }
    start = model.settings.start
    return derive_alerts(
        results.values(),
        model.ledger.shifts(),
        start=start,
        loud_from=model.settings.alerts_from or "",
        degraded_unjudged=degraded,
    )


def record_failure(model: Model, month: str, run: str, *, quiet: bool = False) -> None:
    """The error itself stays in the run's log, since it may quote rows or secrets."""
    findings = (Finding.of("run_did_not_finish", run=run),)
    alert = Alert(
        month=month, kind="run_failed", severity="warning", findings=findings, quiet=quiet
    )
    model.files.add(f"failures/{month}{'-quiet' if quiet else ''}.json", alert)


def clear_failure(model: Model, month: str) -> None:
    """After a run that succeeds, the month's next failure is news again."""
    for name in model.files.names("failures"):
        if name.startswith(month):
            model.files.remove(f"failures/{name}")


def failures(model: Model) -> list[Alert]:
    """A month's loud failure outranks its quiet one, which sorts first."""
    return list({alert.month: alert for alert in model.files.get_all("failures", Alert)}.values())


def report_link(model: Model, page: str) -> str:
    if base := model.settings.report_url:
        return f"{base}/{quote(page)}"
    return (model.files.root / "reports" / page).as_uri()


def wording(model: Model, alert: Alert, *, withdrawn: bool = False) -> tuple[str, str]:
    """The title and the body, in the model's first language."""
    settings, month = model.settings, alert.month
    language = settings.languages[0]
    label = say("alert_correction" if withdrawn else f"severity.{alert.severity}", language)
    subject = f"{settings.name}, {write(month, 'month', language)}"
    title = f"[{label}] {subject}: {say(f'alert.{alert.kind}', language)} ({alert.kind})"
    if withdrawn:
        lines = [say("alert_withdrawn", language)]
    else:
        lines = [finding.text(language) for finding in alert.findings]
        lines.append(say("alert_next", language, step=say(f"alert_step.{alert.kind}", language)))
    asset = f"{settings.name}/{_ASSET_OF.get(alert.kind, 'verdict')}"
    lines.append(
        f"Dagster: {settings.dagster_url}/assets/{asset}?view=partitions&partition={month}"
    )
    if alert.kind not in _NEEDS_NO_VERDICT:
        link = report_link(model, f"{month}/executive.{language}.html")
        lines.append(say("alert_report", language, link=link))
    return title, "\n".join(lines)
