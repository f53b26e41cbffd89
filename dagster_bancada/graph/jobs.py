"""A model's jobs, and the schedules that start whatever the plan says is due."""

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date, timedelta
from typing import Any

import dagster as dg

from ..pipeline.loading import remove_old_rows
from ..pipeline.model import Model
from ..pipeline.plan import Job, Task, daily, due, record_run, to_recheck
from .layout import PARTITION_TAG, QUIET_TAG, RECHECK_TAG, Layout
from .month_assets import LOAD_ASSETS, SHIFT_ASSETS

Jobs = Mapping[Job, Any]

# Labels mature on any day of the month, and two months can mature between monthly ticks.
_DAILY, _WEEKLY = "0 6 * * *", "0 7 * * 1"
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


def rechecks(layout: Layout, instance: dg.DagsterInstance, model: Model) -> list[Task]:
    since = model.now - _LONGEST_BETWEEN_RECHECKS
    runs = dg.RunsFilter(
        job_name=layout.named("load"), tags={RECHECK_TAG: "true"}, created_after=since
    )
    last_read: dict[str, date] = {
        record.dagster_run.tags[PARTITION_TAG]: record.create_timestamp.date()
        for record in instance.get_run_records(runs, ascending=True)
        if not record.dagster_run.is_failure
    }
    return to_recheck(model, last_read)


def request(layout: Layout, task: Task, key: str, *, names_job: bool = False) -> dg.RunRequest:
    # A recheck is quiet, since a source that is down would otherwise page once for each month.
    tags = {RECHECK_TAG: "true", QUIET_TAG: "true"} if task.job == "load" else {}
    job = layout.named(task.job) if names_job else None
    return dg.RunRequest(
        f"{task.job}-{task.work}-{key}", tags=tags, job_name=job, partition_key=task.month
    )


def schedules(layout: Layout, jobs: Jobs) -> list[dg.ScheduleDefinition]:
    Tasks = Callable[[Model, dg.DagsterInstance], list[Task]]  # noqa: N806

    def schedule(
        name: str, job: Job, description: str, tasks: Tasks | None = None
    ) -> dg.ScheduleDefinition:
        def tick(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
            model = Model(layout.settings, context.scheduled_execution_time)
            found = tasks(model, context.instance) if tasks else scheduled(model, job)
            requests = [request(layout, task, str(model.today)) for task in found]
            return requests or dg.SkipReason("Nothing is due.")

        return dg.ScheduleDefinition(
            name=layout.named(f"{name}_schedule"),
            job=jobs[job],
            description=description,
            execution_fn=tick,
            cron_schedule=_WEEKLY if job == "early_warning" else _DAILY,
            execution_timezone=layout.settings.time_zone,
            default_status=dg.DefaultScheduleStatus.RUNNING,  # A stopped one would look like health.
        )

    found = [
        schedule(
            "monthly", "monthly", "Judges a month as it matures, and daily until that succeeds."
        ),
        schedule(
            "early_notice", "early_notice", "Measures the score shift of a month that has ended."
        ),
        schedule("early_warning", "early_warning", "Looks at the young labels every Monday."),
        schedule("watch", "watch", "Watches yesterday's scores.", lambda model, _: daily(model)),
        schedule(
            "recheck",
            "load",
            "Loads recent judged months again. The refresh sensor judges those that changed.",
            lambda model, instance: rechecks(layout, instance, model),
        ),
    ]
    if "retention" in jobs:
        found.append(
            schedule("retention", "retention", "Removes old rows.", lambda *_: [Task("retention")])
        )
    return found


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
