"""An alert in words."""

from ..core.monitoring.alerts import Alert
from ..pipeline.model import Model
from ..text import say, write

_ASSET_OF = {
    "degradation": "temporal_drift",
    "recovered": "temporal_drift",
    "score_shift": "score_shift",
}
_NEEDS_NO_VERDICT = ("score_shift", "run_failed")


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
        link = model.report_link(f"{month}/executive.{language}.html")
        lines.append(say("alert_report", language, link=link))
    return title, "\n".join(lines)
