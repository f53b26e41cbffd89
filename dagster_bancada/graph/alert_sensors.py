"""The sensors that deliver alerts and notice failed runs.

They read the stored results, not Dagster's events, so a backfill's burst cannot hide a month.
"""

from functools import partial

import dagster as dg

from ..alerting.outage import Audience
from ..alerting.outbox import Outbox
from ..pipeline.model import Model
from .failed_runs import PARTITION, is_ours, mark, settle
from .layout import Layout
from .outages import Finish, watched_tick

SECONDS_BETWEEN_TICKS = 30
_RUNNING = dg.DefaultSensorStatus.RUNNING
# Dagster gives a sensor a minute, and the last message begun may take 25 seconds to time out.
_SECONDS_TO_SEND = 20


class UndeliveredError(Exception):
    """Turns the sensor's tick red. A later tick tries again."""


def alert_sensors(layout: Layout) -> list[dg.SensorDefinition]:
    return [_alerts(layout), _failures(layout)]


def _alerts(layout: Layout) -> dg.SensorDefinition:
    @dg.sensor(
        name=layout.named("alerts"),
        default_status=_RUNNING,
        minimum_interval_seconds=SECONDS_BETWEEN_TICKS,
    )
    def alerts(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Sends each alert of the stored results once, and pages if storage is down."""
        work = partial(_deliver, layout, context.instance)
        return watched_tick(context, Audience.of(layout.settings), work)

    return alerts


def _deliver(layout: Layout, instance: dg.DagsterInstance) -> Finish:
    model = Model(layout.settings)
    settle(layout, instance, model)
    started = instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED]))
    runs = [record.dagster_run for record in started]
    running = {run.tags.get(PARTITION, "") for run in runs if is_ours(layout, run)}
    outbox = Outbox(model)
    sent = outbox.deliver(_SECONDS_TO_SEND, back_off=True, running=running)
    failed = [str(pending) for pending in outbox.pending() if pending.delivery.problem]

    def finish() -> dg.SkipReason:
        if failed:
            raise UndeliveredError("\n".join(failed))
        names = dict.fromkeys(entry.name for entry in sent)
        return dg.SkipReason(f"Sent: {', '.join(names) or 'nothing new'}.")

    return finish


def _failures(layout: Layout) -> dg.SensorDefinition:
    @dg.run_failure_sensor(
        name=layout.named("failures"),
        default_status=_RUNNING,
        minimum_interval_seconds=SECONDS_BETWEEN_TICKS,
    )
    def failures(context: dg.RunFailureSensorContext) -> None:
        """Marks this model's failed runs. Those that are not retried raise run_failed."""
        mark(layout, context.instance, context.dagster_run)

    return failures
