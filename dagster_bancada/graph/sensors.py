"""The sensors that deliver alerts, notice failed runs, and run again what is out of date.

They read the stored records, not Dagster's events, so a backfill's burst cannot hide a month.
"""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import dagster as dg

from ..alerting.outage import Audience
from ..alerting.outbox import Outbox
from ..core.monitoring.calendar import month_of
from ..core.records import Record
from ..errors import BancadaError, StorageError
from ..pipeline.model import Model
from ..pipeline.plan import Task, daily, out_of_date, to_recheck
from ..storage.rows import digest
from .failed_runs import is_ours, mark, settle, unsettled
from .jobs import Jobs, last_rechecks, request, scheduled
from .layout import PARTITION_TAG, Layout
from .outages import Tick, read_cursor, state_of, watched_tick
from .source_assets import upstream_keys
from .standing_assets import report_standing, to_show

SECONDS_BETWEEN_TICKS = 30
_RUNNING = dg.DefaultSensorStatus.RUNNING
# Dagster gives a sensor a minute, and the last message begun may take 25 seconds to time out.
_SECONDS_TO_SEND = 20
# A run that hangs must not keep its month's alerts, or the refresh, back for longer.
_WAIT_FOR_RUN = timedelta(minutes=10)
_UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
]


class UndeliveredError(Exception):
    """Turns the sensor's tick red. A later tick tries again."""


def model_sensors(layout: Layout, jobs: Jobs) -> list[dg.SensorDefinition]:
    every = {"default_status": _RUNNING, "minimum_interval_seconds": SECONDS_BETWEEN_TICKS}

    @dg.sensor(name=layout.named("alerts"), **every)  # type: ignore[arg-type]
    def alerts(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Sends each alert of the timeline once, and pages if storage is down."""
        work = partial(_deliver, layout, context.instance)
        return watched_tick(context, Audience.of(layout.settings), work)

    @dg.run_failure_sensor(name=layout.named("failures"), **every)  # type: ignore[call-overload,untyped-decorator]
    def failures(context: dg.RunFailureSensorContext) -> None:
        """Marks this model's failed runs. Those that are not retried raise run_failed."""
        if is_ours(layout, context.dagster_run):
            mark(layout, context.instance, context.dagster_run)
            # The run has left the standing's check with no story, and alerts link to that.
            with suppress(BancadaError, OSError):
                report_standing(context.instance, layout, Model(layout.settings))

    @dg.sensor(
        name=layout.named("refresh"),
        jobs=[jobs[job] for job in ("monthly", "load", "watch", "standing", "show")],
        default_status=_RUNNING,
        minimum_interval_seconds=2 * SECONDS_BETWEEN_TICKS,
    )
    def refresh(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Judges again what is out of date, follows the upstream assets, and shows the standing."""
        return _refresh(layout, context.instance, context.cursor)

    return [alerts, failures, refresh]


def _in_progress(layout: Layout, instance: dg.DagsterInstance, model: Model) -> list[dg.DagsterRun]:
    recent = dg.RunsFilter(statuses=_UNFINISHED, updated_after=model.now - _WAIT_FOR_RUN)
    runs = (record.dagster_run for record in instance.get_run_records(recent))
    return [run for run in runs if is_ours(layout, run)]


def _last_made(instance: dg.DagsterInstance, key: dg.AssetKey) -> dg.EventLogRecord | None:
    return next(iter(instance.fetch_materializations(key, 1).records), None)


def _deliver(layout: Layout, instance: dg.DagsterInstance, idle_at: str | None) -> Tick:
    # Dagster is asked first, so that storage is read after whatever Dagster knows of was stored.
    verdict, watch = (_last_made(instance, layout.key(name)) for name in ("verdict", "watch"))
    model = Model(layout.settings)
    state = state_of(model, [each and each.storage_id for each in (verdict, watch)])
    if state == idle_at and not unsettled(layout, instance):
        return Tick("Sent: nothing new.", idle_at)
    running = {run.tags.get(PARTITION_TAG, "") for run in _in_progress(layout, instance, model)}
    month, history = verdict.partition_key if verdict else None, model.history
    is_lacking = month and month not in (*history.judgements, *history.damaged)
    if is_lacking or (watch and model.ledger.revision() is None):
        raise StorageError(
            f"Dagster holds {f'a verdict for {month}' if is_lacking else 'a daily watch'} that "
            f"{model.ledger.files.root} lacks. Runs and sensors must share `storage`: if they "
            "share no disk, use a bucket."
        )
    settle(layout, instance, model)
    outbox = Outbox(model)
    sent = outbox.deliver(_SECONDS_TO_SEND, back_off=True, running=running)
    pending = outbox.pending()
    failed = [str(each) for each in pending if each.delivery.problem]
    return Tick(
        f"Sent: {', '.join(dict.fromkeys(each.name for each in sent)) or 'nothing new'}.",
        None if pending or outbox.unqueued() else state,
        UndeliveredError("\n".join(failed)) if failed else None,
    )


class _Followed(Record):
    """The refresh sensor's cursor."""

    idle_at: str | None = None
    event: int | None = None
    """The latest materialization of an upstream asset that has been acted on."""


def _refresh(layout: Layout, instance: dg.DagsterInstance, cursor: str | None) -> dg.SensorResult:
    model, followed = Model(layout.settings), read_cursor(_Followed, cursor)
    made = filter(None, (_last_made(instance, key) for key in upstream_keys(layout.settings)))
    latest = max(made, key=lambda record: record.storage_id, default=None)
    event = latest.storage_id if latest else 0
    state = state_of(model, event)
    if state == followed.idle_at or _in_progress(layout, instance, model):
        return dg.SensorResult(skip_reason="Nothing has changed, or a run is still in progress.")
    requests = _follow(layout, instance, model, latest, followed.event) if latest else []
    requests += _judge_again(model, but={each.partition_key for each in requests})
    if model.history.loads or model.history.shifts or model.history.runs:
        # A month that is about to be judged again will be shown by that run.
        waiting = out_of_date(model)
        tasks = (task for task in to_show(instance, layout, model) if task.month not in waiting)
        requests += [request(model, task, state) for task in tasks]
    return dg.SensorResult(requests, cursor=_Followed(idle_at=state, event=event).model_dump_json())


def _judge_again(model: Model, but: Collection[str | None]) -> list[dg.RunRequest]:
    """Ask for one month at a time, since its run may change the later ones' baseline."""
    history, mature = model.history, model.months_through(model.last_mature())
    months = sorted({*out_of_date(model), *history.damaged}.intersection(mature))
    # A run that fails adds no load or judgement, so it is asked for once a day.
    loads = [each.number for each in history.loads.values()]
    key = digest(
        loads, [each.number for each in history.judgements.values()], str(model.settings.amendment)
    )
    tasks = [Task("monthly", month) for month in months[:1] if month not in but]
    return [request(model, task, key, from_archive=True) for task in tasks]


def _follow(
    layout: Layout,
    instance: dg.DagsterInstance,
    model: Model,
    latest: dg.EventLogRecord,
    followed: int | None,
) -> list[dg.RunRequest]:
    """Ask for what the upstream assets' materializations may have changed."""
    requests, remade = list[dg.RunRequest](), set[str]()
    if latest.storage_id != followed:
        if followed is not None:
            remade = _months_made(layout, instance, followed).intersection(model.timeline.final)
        due = scheduled(model, "monthly")
        loads = (Task("load", month) for month in sorted(remade - {task.month for task in due}))
        requests += [request(model, task, latest.storage_id) for task in (*due, *loads)]
        requests += [request(model, task) for task in daily(model) if _found_no_rows(model)]
    # An asset with no partitions does not say which months changed, so each waits for its turn.
    last_read = last_rechecks(layout, instance, model)
    changed_on = datetime.fromtimestamp(latest.timestamp, ZoneInfo(model.settings.time_zone)).date()
    return requests + [
        request(model, task)
        for task in to_recheck(model, last_read)
        if task.work not in remade and last_read.get(task.work, changed_on) <= changed_on
    ]


def _found_no_rows(model: Model) -> bool:
    """Tell whether this morning's watch came before yesterday's rows did."""
    yesterday = model.today - timedelta(days=1)
    days = model.ledger.days.get(month_of(yesterday))
    return days is not None and (days.by_day.set_index("day")["cases"].get(yesterday) == 0)


def _months_made(layout: Layout, instance: dg.DagsterInstance, after: int) -> set[str]:
    """Return the months of the upstream partitions made after an event, by their keys' start."""
    months = set[str]()
    for key in upstream_keys(layout.settings):
        since, cursor, has_more = dg.AssetRecordsFilter(key, after_storage_id=after), None, True
        while has_more:
            records, cursor, has_more = instance.fetch_materializations(since, 1000, cursor)
            months |= {record.partition_key[:7] for record in records if record.partition_key}
    return months
