"""A model's jobs, and the schedules that start them."""

from dataclasses import dataclass
from typing import Any

import dagster as dg

from ..core.monitoring.calendar import last_month_ended
from ..pipeline.early import why_no_look
from ..pipeline.freshness import months_to_recheck, unjudged_months
from ..pipeline.model import Model
from ..pipeline.replay import DAYS_TO_EARLY_NOTICE
from ..pipeline.retention import remove_old_rows
from .layout import QUIET_TAG, RECHECK_TAG, Layout

# Labels mature on any day of the month, and two months can mature between monthly ticks.
DAILY = "0 6 * * *"
WEEKLY = "0 7 * * 1"
JOB_NAMES = ("monthly", "load", "early_notice", "early_warning", "retention")
_LOAD = ("scores", "outcomes", "scored_outcomes")
# A stopped schedule would look like health.
_RUNNING = dg.DefaultScheduleStatus.RUNNING


@dataclass(frozen=True)
class Jobs:
    monthly: Any
    load: Any
    score_shift: Any
    early_warning: Any


def asset_jobs(
    layout: Layout, keys: set[dg.AssetKey], executor: dg.ExecutorDefinition | None
) -> Jobs:
    def job(name: str, selected: set[dg.AssetKey], description: str) -> Any:
        return dg.define_asset_job(
            layout.named(name),
            dg.AssetSelection.assets(*sorted(selected)),
            description=description,
            executor_def=executor,
        )

    shift, early = layout.key("score_shift"), layout.key("early_warning")
    return Jobs(
        job("monthly", keys - {early}, "Load one month, judge its window and write the report."),
        job("load", set(map(layout.key, _LOAD)), "Load one month and gate it alone."),
        job(
            "early_notice",
            {layout.key("scores"), shift},
            "Measure a month's score shift, with no labels.",
        ),
        job("early_warning", {early}, "Look at the labels that have already arrived."),
    )


def schedules(layout: Layout, jobs: Jobs) -> list[dg.ScheduleDefinition]:
    settings = layout.settings
    daily: dict[str, Any] = {
        "cron_schedule": DAILY,
        "execution_timezone": settings.time_zone,
        "default_status": _RUNNING,
    }

    @dg.schedule(name=layout.named("monthly_schedule"), job=jobs.monthly, **daily)
    def monthly(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Judges a month on the morning that its labels mature, and daily until it succeeds."""
        model = Model(settings, context.scheduled_execution_time)
        results = model.ledger.latest_results()
        due = unjudged_months(model, results)
        # History from before the first verdict is for the user to backfill.
        first = min([*results, model.last_mature(), settings.end or model.last_mature()])
        due = [month for month in due if month >= first]
        if not due:
            return dg.SkipReason("Every month whose labels have matured has its verdict.")
        return [dg.RunRequest(run_key=month, partition_key=month) for month in due]

    @dg.schedule(name=layout.named("early_notice_schedule"), job=jobs.score_shift, **daily)
    def early_notice(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Measures the score shift of the month that has just ended."""
        model = Model(settings, context.scheduled_execution_time)
        month = last_month_ended(model.now, settings.time_zone, days_ago=DAYS_TO_EARLY_NOTICE)
        if month not in model.ended_months() or model.ledger.shifts.get(month):
            return dg.SkipReason("No month awaits its early notice.")
        return dg.RunRequest(run_key=month, partition_key=month)

    @dg.schedule(name=layout.named("recheck_schedule"), job=jobs.load, **daily)
    def recheck(context: dg.ScheduleEvaluationContext) -> list[dg.RunRequest] | dg.SkipReason:
        """Loads recent judged months again. The refresh sensor re-runs those that changed."""
        model = Model(settings, context.scheduled_execution_time)
        # Quiet, since a source that is down would otherwise page once for each of these months.
        tags = {RECHECK_TAG: "true", QUIET_TAG: "true"}
        return [
            dg.RunRequest(run_key=month, partition_key=month, tags=tags)
            for month in months_to_recheck(model, model.ledger.latest_results())
        ] or dg.SkipReason("No month has a verdict yet.")

    weekly: dict[str, Any] = daily | {"cron_schedule": WEEKLY}

    @dg.schedule(name=layout.named("early_warning_schedule"), job=jobs.early_warning, **weekly)
    def early_warning(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Looks at the young labels every Monday."""
        model = Model(settings, context.scheduled_execution_time)
        return dg.SkipReason(reason.text()) if (reason := why_no_look(model)) else dg.RunRequest()

    if settings.retention_months is None:
        return [monthly, early_notice, early_warning, recheck]
    retention = dg.ScheduleDefinition(
        name=layout.named("retention_schedule"), job=_retention_job(layout), **daily
    )
    return [monthly, early_notice, early_warning, recheck, retention]


def _retention_job(layout: Layout) -> dg.JobDefinition:
    @dg.op(name=layout.named("remove_old_rows"))
    def remove(context: dg.OpExecutionContext) -> None:
        months = remove_old_rows(Model(layout.settings))
        context.log.info(f"Months whose rows were removed: {', '.join(months) or 'none'}.")

    @dg.job(
        name=layout.named("retention"),
        executor_def=dg.in_process_executor,
    )
    def retention() -> None:
        """Remove archived rows past the retention. Results stay."""
        remove()

    return retention
