"""The sensors that deliver alerts and notice failed runs.

They read the stored results, not Dagster's events, so a backfill's burst cannot hide a month.
"""

import time

import dagster as dg

from ..alerting.failures import record_failure
from ..alerting.outbox import Outbox
from ..pipeline.model import Model
from ..pipeline.waiting import waits
from .jobs import JOB_NAMES
from .layout import Layout, is_quiet

SECONDS_BETWEEN_TICKS = 30
_WILL_RETRY = "dagster/will_retry"
_RUNNING = dg.DefaultSensorStatus.RUNNING
# Dagster gives a sensor a minute.
_SECONDS_TO_SEND = 30


class UndeliveredError(Exception):
    """Turns the sensor's tick red. The next tick tries again."""


def alert_sensors(layout: Layout) -> list[dg.SensorDefinition]:
    return [_alerts(layout), _failures(layout)]


def _alerts(layout: Layout) -> dg.SensorDefinition:
    @dg.sensor(
        name=layout.named("alerts"),
        default_status=_RUNNING,
        minimum_interval_seconds=SECONDS_BETWEEN_TICKS,
    )
    def alerts(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Derives alerts from the stored results, in month order, and sends each one once."""
        outbox = Outbox(Model(layout.settings))
        sent = [entry.name for entry in outbox.deliver(_SECONDS_TO_SEND)]
        if failed := [str(pending) for pending in outbox.pending() if pending.delivery.problem]:
            raise UndeliveredError("\n".join(failed))
        return dg.SkipReason(f"Sent: {', '.join(sent) or 'nothing new'}.")

    return alerts


def _failures(layout: Layout) -> dg.SensorDefinition:
    name, own_jobs = layout.settings.name, set(map(layout.named, JOB_NAMES))

    @dg.run_failure_sensor(
        name=layout.named("failures"),
        default_status=_RUNNING,
        minimum_interval_seconds=SECONDS_BETWEEN_TICKS,
    )
    def failures(context: dg.RunFailureSensorContext) -> None:
        """Raises run_failed when a run of this model fails and will not be retried."""
        run, model = context.dagster_run, Model(layout.settings)
        ours = run.job_name in own_jobs or any(
            key.path[:-1] == [name] for key in run.asset_selection or ()
        )
        # In a backfill, a month that waits for another is picked up again by the refresh sensor.
        waiting = "dagster/backfill" in run.tags and any(w.run == run.run_id for w in waits(model))
        if ours and not waiting and not _will_retry(context.instance, run):
            month = run.tags.get("dagster/partition", "")
            month = month if month in model.ended_months() else model.last_mature()
            record_failure(model, month, run.run_id, quiet=is_quiet(run))

    return failures


def _will_retry(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    """Dagster sets the tag a moment after it records the failure."""
    for _ in range(10):
        if not instance.run_retries_enabled or _WILL_RETRY in run.tags:
            break
        time.sleep(0.5)
        run = instance.get_run_by_id(run.run_id) or run
    return run.tags.get(_WILL_RETRY) == "true"
