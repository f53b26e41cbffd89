"""The sensor that runs again the months that are out of date or were left waiting."""

from collections.abc import Iterator

import dagster as dg

from ..pipeline.freshness import stale_months, unfinished_months
from ..pipeline.loading import Loader
from ..pipeline.model import Model
from ..pipeline.waiting import waits
from ..storage.rows import digest
from .alert_sensors import SECONDS_BETWEEN_TICKS, alert_sensors
from .jobs import Jobs
from .layout import QUIET_TAG, Layout

# A run that is still writing its pages must not be taken for one that was killed.
_MINUTES_TO_FINISH = 15


def sensors(layout: Layout, jobs: Jobs) -> list[dg.SensorDefinition]:
    return [*alert_sensors(layout), _refresh(layout, jobs)]


def _refresh(layout: Layout, jobs: Jobs) -> dg.SensorDefinition:
    @dg.sensor(
        name=layout.named("refresh"),
        jobs=[jobs.monthly, jobs.load],
        default_status=dg.DefaultSensorStatus.RUNNING,
        minimum_interval_seconds=2 * SECONDS_BETWEEN_TICKS,
    )
    def refresh(context: dg.SensorEvaluationContext) -> Iterator[dg.RunRequest]:
        """Re-runs months that are out of date, unfinished or waiting for others."""
        model = Model(layout.settings)
        results = model.ledger.latest_results()
        # One at a time, since a run reloads rows that the next window holds. Retried daily.
        unfinished = unfinished_months(model, results, _MINUTES_TO_FINISH)
        for month in dict.fromkeys([*stale_months(model, results)[:1], *unfinished[:1]]):
            key = digest(results[month].number, len(model.versions), str(model.now.date()))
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
