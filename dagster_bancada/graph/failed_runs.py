"""From a run that Dagster failed to the record that raises `run_failed`.

A failure sensor sees each run once, even if it then raises. So it only marks the run, with a tag in
Dagster's own database, and the mark stays until the failure is stored or a retry has begun.
"""

from collections.abc import Sequence
from datetime import timedelta

import dagster as dg

from ..pipeline.model import Model
from ..pipeline.plan import Job, Task, record_run
from .layout import PARTITION_TAG, Layout, is_quiet, tag_run

_UNPARTITIONED: tuple[Job, ...] = ("watch", "early_warning", "retention", "standing")
_JOBS = ("monthly", "load", "early_notice", "show", *_UNPARTITIONED)
_WILL_RETRY, _RETRY = "dagster/will_retry", "dagster/auto_retry_run_id"
_UNSETTLED = "unsettled"
# Dagster can promise a retry and never launch it, as when the job is gone or its backfill ended.
_WAIT_FOR_RETRY = timedelta(minutes=10)


def is_ours(layout: Layout, run: dg.DagsterRun) -> bool:
    return run.job_name in map(layout.named, _JOBS) or any(
        key.path[:-1] == [layout.settings.name] for key in run.asset_selection or ()
    )


def mark(layout: Layout, instance: dg.DagsterInstance, run: dg.DagsterRun) -> None:
    tag_run(instance, run, _tag(layout), _UNSETTLED)


def unsettled(layout: Layout, instance: dg.DagsterInstance) -> Sequence[dg.RunRecord]:
    marked = dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE], tags={_tag(layout): _UNSETTLED})
    return instance.get_run_records(marked, ascending=True)


def settle(layout: Layout, instance: dg.DagsterInstance, model: Model) -> None:
    """Store each marked failure that no retry follows. A storage fault leaves the mark."""
    for record in unsettled(layout, instance):
        run = record.dagster_run
        if not (_is_retried(instance, run) or _is_overcome(instance, record)):
            # Dagster sets the tag a moment after it records the failure.
            promised = run.tags.get(_WILL_RETRY, str(instance.run_retries_enabled).lower())
            if promised == "true" and model.now - record.update_timestamp < _WAIT_FOR_RETRY:
                continue
            record_run(model, _task_of(layout, run), run.run_id, failed=True, quiet=is_quiet(run))
        tag_run(instance, run, _tag(layout), "settled")


def _tag(layout: Layout) -> str:
    """One for each model, since a run may hold the assets of several."""
    return f"bancada/failure.{layout.settings.name}"


def _task_of(layout: Layout, run: dg.DagsterRun) -> Task:
    if (month := run.tags.get(PARTITION_TAG)) and run.job_name != layout.named("show"):
        return Task("monthly", month)
    selected = run.asset_selection or ()
    jobs = (
        j for j in _UNPARTITIONED if run.job_name == layout.named(j) or layout.key(j) in selected
    )
    return Task(next(jobs, "standing"))


def _is_retried(instance: dg.DagsterInstance, run: dg.DagsterRun) -> bool:
    retry = instance.get_run_by_id(run.tags[_RETRY]) if _RETRY in run.tags else None
    return retry is not None and retry.status != dg.DagsterRunStatus.NOT_STARTED


def _is_overcome(instance: dg.DagsterInstance, record: dg.RunRecord) -> bool:
    """Whether a later run has done the same work. Nothing else would clear this failure."""
    run = record.dagster_run
    later = dg.RunsFilter(
        job_name=run.job_name,
        statuses=[dg.DagsterRunStatus.SUCCESS],
        tags={PARTITION_TAG: run.tags[PARTITION_TAG]} if PARTITION_TAG in run.tags else None,
        updated_after=record.create_timestamp,
    )
    return any(
        each.storage_id > record.storage_id
        and each.dagster_run.asset_selection in (None, run.asset_selection)
        for each in instance.get_run_records(later)
    )
