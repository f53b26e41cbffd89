"""A model's jobs, and the schedules that start whatever the plan says is due."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date, timedelta
from typing import Any

import dagster as dg

from ..pipeline.loading import remove_old_rows
from ..pipeline.model import Model
from ..pipeline.plan import Job, Task, daily, due, record_run, to_recheck
from .layout import FROM_ARCHIVE_TAG, PARTITION_TAG, QUIET_TAG, RECHECK_TAG, Layout
from .month_assets import LOAD_ASSETS, SHIFT_ASSETS
from .source_assets import upstream_keys

Jobs = Mapping[Job, Any]

# Every schedule ticks daily: labels mature on any day, and what failed is tried the next morning.
EACH_MORNING, AFTER_THE_VERDICTS = "0 6 * * *", "0 7 * * *"
_SCHEDULES: dict[Job, str] = {
    "monthly": "Judges a month as it matures, and daily until that succeeds.",
    "early_notice": "Measures the score shift of a month that has ended.",
    "early_warning": "Looks at the young labels each Monday, and daily until that succeeds.",
    "watch": "Watches yesterday's scores.",
    "load": "Loads recent judged months again. The refresh sensor judges those that changed.",
    "retention": "Removes old rows.",
}
_DAY_TAG = "bancada/day"
_LONGEST_BETWEEN_RECHECKS = timedelta(days=29)


def asset_jobs(
    layout: Layout, month: Collection[dg.AssetKey], executor: dg.ExecutorDefinition | None
) -> Jobs:
    today = ("standing", "reference")
    described: dict[Job, tuple[Iterable[str], str]] = {
        "monthly": ((*(key.path[-1] for key in month), *today), "Load one month and judge it."),
        "load": (LOAD_ASSETS, "Load one month and gate it alone."),
        "early_notice": ((*SHIFT_ASSETS, "standing"), "Measure a month's score shift."),
        "early_warning": (("early_warning", "standing"), "Look at the labels that have arrived."),
        "watch": (("watch", "standing"), "Watch the finished days, with no labels."),
        "show": (("verdict", "alert"), "Show a judged month's standing again. It reads no rows."),
        "standing": (today, "Bring the pages and Dagster up to date with the records."),
    }
    jobs: dict[Job, Any] = {
        job: dg.define_asset_job(
            layout.named(job),
            dg.AssetSelection.assets(*sorted(map(layout.key, assets))),
            description=description,
            executor_def=executor,
        )
        for job, (assets, description) in described.items()
    }
    if layout.settings.retention_months:
        jobs["retention"] = _retention_job(layout)
    return jobs


def scheduled(model: Model, job: Job) -> list[Task]:
    """Return a job's due tasks. History from before the first verdict is the user's to backfill."""
    mature = model.last_mature()
    first = min([*model.history.judgements, mature, model.settings.end or mature])
    return [task for task in due(model) if task.job == job and (task.month or first) >= first]


def last_rechecks(layout: Layout, instance: dg.DagsterInstance, model: Model) -> dict[str, date]:
    """Return the day of each month's latest recheck that did not fail."""
    since = model.now - _LONGEST_BETWEEN_RECHECKS
    recent = dg.RunsFilter(
        job_name=layout.named("load"), tags={RECHECK_TAG: "true"}, created_after=since
    )
    runs = (record.dagster_run for record in instance.get_run_records(recent, ascending=True))
    return {
        run.tags[PARTITION_TAG]: date.fromisoformat(run.tags[_DAY_TAG])
        for run in runs
        if _DAY_TAG in run.tags and not run.is_failure
    }


def request(
    model: Model, task: Task, key: object = "", *, from_archive: bool = False
) -> dg.RunRequest:
    """Ask for a task. A sensor starts it once a day, and again for each new `key`."""
    tags = {FROM_ARCHIVE_TAG: "true"} if from_archive else {}
    if task.job == "load":
        # A recheck is quiet, since a source that is down would otherwise page once for each month.
        tags |= {RECHECK_TAG: "true", QUIET_TAG: "true", _DAY_TAG: str(model.today)}
    return dg.RunRequest(
        f"{task.job}-{task.work}-{model.today}-{key}",
        tags=tags,
        job_name=f"{model.settings.name}_{task.job}",
        partition_key=task.month,
    )


def schedules(layout: Layout, jobs: Jobs) -> list[dg.ScheduleDefinition]:
    def tasks(job: Job, model: Model, context: dg.ScheduleEvaluationContext) -> list[Task]:
        if job == "load":
            # With upstream assets, the refresh sensor rechecks in each week that they change.
            weekly = not upstream_keys(layout.settings)
            return to_recheck(model, last_rechecks(layout, context.instance, model), weekly=weekly)
        if job == "watch":
            return daily(model)
        return [Task(job)] if job == "retention" else scheduled(model, job)

    def schedule(job: Job) -> dg.ScheduleDefinition:
        def tick(context: dg.ScheduleEvaluationContext) -> Iterator[dg.RunRequest | dg.SkipReason]:
            model = Model(layout.settings, context.scheduled_execution_time)
            requests = [request(model, task) for task in tasks(job, model, context)]
            yield from requests
            if not requests:
                yield dg.SkipReason("Nothing is due.")

        return dg.ScheduleDefinition(
            name=layout.named(f"{'recheck' if job == 'load' else job}_schedule"),
            job=jobs[job],
            description=_SCHEDULES[job],
            execution_fn=tick,
            cron_schedule=AFTER_THE_VERDICTS if job == "early_warning" else EACH_MORNING,
            execution_timezone=layout.settings.time_zone,
            # A stopped one would look like health.
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )

    return [schedule(job) for job in _SCHEDULES if job in jobs]


def _retention_job(layout: Layout) -> dg.JobDefinition:
    @dg.op(name=layout.named("remove_old_rows"))
    def remove(context: dg.OpExecutionContext) -> None:
        months = remove_old_rows(model := Model(layout.settings))
        record_run(model, Task("retention"), context.run.run_id, failed=False)
        context.log.info(f"Months whose rows were removed: {', '.join(months) or 'none'}.")

    @dg.job(name=layout.named("retention"), executor_def=dg.in_process_executor)
    def retention() -> None:
        """Remove archived rows past the retention. Facts and verdicts stay."""
        remove()

    return retention
