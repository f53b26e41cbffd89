"""The sensors that deliver alerts, notice failed runs and refresh overtaken months.

They read the stored results, not Dagster's events, so a backfill's burst cannot hide a month.
"""

from collections.abc import Iterator

import dagster as dg

from ..monitor.alerts import record_failure
from ..monitor.freshness import stale_months
from ..monitor.loading import Loader
from ..monitor.model import Model
from ..monitor.outbox import Outbox
from ..monitor.waiting import waits
from ..storage.fingerprints import digest
from .jobs import Jobs
from .layout import MODEL_TAG, QUIET_TAG, Layout, is_quiet

_RUNNING = dg.DefaultSensorStatus.RUNNING
# Dagster gives a sensor a minute.
_SECONDS_TO_SEND = 30


class UndeliveredError(Exception):
    """Turns the sensor's tick red. The next tick tries again."""


def sensors(layout: Layout, jobs: Jobs) -> list[dg.SensorDefinition]:
    return [_alerts(layout), _failures(layout), _refresh(layout, jobs)]


def _alerts(layout: Layout) -> dg.SensorDefinition:
    @dg.sensor(name=layout.named("alerts"), default_status=_RUNNING, minimum_interval_seconds=30)
    def alerts(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Derives alerts from the stored results, in month order, and sends each one once."""
        outbox = Outbox(Model(layout.settings))
        sent = [entry.name for entry in outbox.deliver(_SECONDS_TO_SEND)]
        if failed := [str(pending) for pending in outbox.pending() if pending.delivery.problem]:
            raise UndeliveredError("\n".join(failed))
        return dg.SkipReason(f"Sent: {', '.join(sent) or 'nothing new'}.")

    return alerts


def _failures(layout: Layout) -> dg.SensorDefinition:
    name = layout.settings.name

    @dg.run_failure_sensor(name=layout.named("failures"), default_status=_RUNNING)
    def failures(context: dg.RunFailureSensorContext) -> None:
        """Raises run_failed when a run of this model fails and will not be retried."""
        run, model = context.dagster_run, Model(layout.settings)
        ours = run.tags.get(MODEL_TAG) == name or any(
            key.path[:-1] == [name] for key in run.asset_selection or ()
        )
        # In a backfill, a month that waits for another is picked up again by the refresh sensor.
        waiting = "dagster/backfill" in run.tags and any(w.run == run.run_id for w in waits(model))
        if ours and not waiting and run.tags.get("dagster/will_retry") != "true":
            month = run.tags.get("dagster/partition", "")
            month = month if month in model.ended_months() else model.last_mature()
            record_failure(model, month, run.run_id, quiet=is_quiet(run))

    return failures


def _refresh(layout: Layout, jobs: Jobs) -> dg.SensorDefinition:
    @dg.sensor(
        name=layout.named("refresh"),
        jobs=[jobs.monthly, jobs.load],
        default_status=_RUNNING,
        minimum_interval_seconds=300,
    )
    def refresh(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Re-runs months overtaken by late labels or an amendment, and those left waiting."""
        model = Model(layout.settings)
        results = model.ledger.standing()
        for month in stale_months(model, results):
            key = digest(results[month].stamp, results[month].number, len(model.versions))
            yield dg.RunRequest(f"{month}-{key}", job_name=jobs.monthly.name, partition_key=month)
        for wait in waits(model):
            loader, tags = (
                Loader(model, model.setup(wait.month)),
                {QUIET_TAG: str(wait.quiet).lower()},
            )
            lacking = [month for month in wait.awaited if not loader.has_rows(month)]
            job, months = (jobs.load, lacking) if lacking else (jobs.monthly, [wait.month])
            for month in months:
                key = f"{job.name}-{month}-{wait.run}"
                yield dg.RunRequest(key, job_name=job.name, partition_key=month, tags=tags)

    return refresh
