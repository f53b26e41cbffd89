"""The sensors that deliver alerts, notice failed runs, and run again what is out of date.

They read the stored records, not Dagster's events, so a backfill's burst cannot hide a month.
"""

from datetime import timedelta
from functools import partial

import dagster as dg

from ..alerting.outage import Audience
from ..alerting.outbox import Outbox
from ..errors import StorageError
from ..pipeline.model import Model
from ..pipeline.plan import Task, daily, out_of_date
from ..pipeline.publishing import outdated_pages
from ..storage.rows import digest
from .failed_runs import is_ours, mark, settle, unsettled
from .jobs import Jobs, rechecks, request, scheduled
from .layout import PARTITION_TAG, Layout
from .outages import Tick, state_of, watched_tick
from .source_assets import upstream_keys
from .standing_assets import is_standing_shown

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


def sensors(layout: Layout, jobs: Jobs) -> list[dg.SensorDefinition]:
    every = {"default_status": _RUNNING, "minimum_interval_seconds": SECONDS_BETWEEN_TICKS}

    @dg.sensor(name=layout.named("alerts"), **every)  # type: ignore[arg-type]
    def alerts(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Sends each alert of the timeline once, and pages if storage is down."""
        work = partial(_deliver, layout, context.instance)
        return watched_tick(context, Audience.of(layout.settings), work)

    @dg.run_failure_sensor(name=layout.named("failures"), **every)  # type: ignore[call-overload,untyped-decorator]
    def failures(context: dg.RunFailureSensorContext) -> None:
        """Marks this model's failed runs. Those that are not retried raise run_failed."""
        mark(layout, context.instance, context.dagster_run)

    @dg.sensor(
        name=layout.named("refresh"),
        jobs=[jobs[job] for job in ("monthly", "load", "watch", "standing")],
        default_status=_RUNNING,
        minimum_interval_seconds=2 * SECONDS_BETWEEN_TICKS,
    )
    def refresh(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Judges again what is out of date, follows the upstream assets, and shows the standing."""
        return _refresh(layout, context.instance, context.cursor or "")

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


def _refresh(layout: Layout, instance: dg.DagsterInstance, cursor: str) -> dg.SensorResult:
    model, (idle_at, _, followed) = Model(layout.settings), cursor.partition(" ")
    made = (_last_made(instance, key) for key in upstream_keys(layout.settings))
    upstream = str(max((each.storage_id for each in made if each), default=""))
    state = state_of(model, upstream)
    if state == idle_at or _in_progress(layout, instance, model):
        return dg.SensorResult(skip_reason="Nothing has changed, or a run is still in progress.")
    history = model.history
    today, requests = str(model.today), list[dg.RunRequest]()
    if upstream != followed:
        tasks = (*daily(model), *scheduled(model, "monthly"), *rechecks(layout, instance, model))
        requests += [request(layout, task, today, names_job=True) for task in tasks]
    # One month at a time, since its run may change what the later ones are compared with. A run
    # that fails adds no load or judgement, so it is asked for once a day.
    months = {*out_of_date(model), *history.damaged}
    numbers = [
        [load.number for load in history.loads.values()],
        [each.number for each in history.judgements.values()],
    ]
    for month in sorted(months & {*model.months_through(model.last_mature())})[:1]:
        key = digest(today, numbers, str(model.settings.amendment))
        requests.append(request(layout, Task("monthly", month), key, names_job=True))
    is_shown = is_standing_shown(instance, layout, model) and not outdated_pages(model)
    if (history.loads or history.shifts) and not is_shown:
        requests.append(request(layout, Task("standing"), state, names_job=True))
    return dg.SensorResult(requests, cursor=f"{state} {upstream}")
