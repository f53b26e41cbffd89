"""Runs that failed, which raise `run_failed`."""

from ..core.monitoring.alerts import Alert
from ..core.records import Finding
from ..pipeline.model import Model


def record_failure(model: Model, month: str, run: str, *, quiet: bool = False) -> None:
    """The error itself stays in the run's log, since it may quote rows or secrets."""
    findings = (Finding.of("run_did_not_finish", run=run),)
    alert = Alert(
        month=month, kind="run_failed", severity="warning", findings=findings, quiet=quiet
    )
    model.ledger.files.add(f"failures/{month}{'-quiet' if quiet else ''}.json", alert)


def clear_failure(model: Model, month: str) -> None:
    """After a run that succeeds, the month's next failure is news again."""
    for name in model.ledger.files.names("failures"):
        if name.startswith(month):
            model.ledger.files.remove(f"failures/{name}")


def failures(model: Model) -> list[Alert]:
    """A month's loud failure outranks its quiet one, which sorts first."""
    stored = model.ledger.files.get_all("failures", Alert)
    return list({alert.month: alert for alert in stored}.values())
