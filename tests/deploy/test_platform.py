"""The whole deployment at work: Postgres, Redis, two workers, the daemon, the webserver and S3."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import boto3
import psutil
import pytest

from .models import BACKFILLED, LEAKY_MONTH, tables
from .operating import backfill, delivered, finished, history, let_sensors_look, limit_reads
from .processes import is_alive, run

MEASURED_CHECKS = (
    "control_correctness",
    "control_power",
    "permutation_p",
    "incremental_gain",
    "stability",
    "temporal",
)


def run_embedded(stack, model, months):
    home = stack.folder / "embedded"
    options = {"cwd": home, "env": stack.image.environment | {"OMP_NUM_THREADS": "1"}}
    del options["env"]["DAGSTER_HOME"]
    run(["bancada", "run", f"{model}.yaml", "--from", months[0], "--to", months[-1]], **options)
    return json.loads(run(["bancada", "history", f"{model}.yaml", "--json"], **options))


def results(history):
    """Whole: every figure, fingerprint and number of a result, less the time it was recorded."""
    return [result | {"recorded_at": None} for result in history["results"]]


@pytest.fixture(scope="module")
def embedded(stack, webserver):
    """Backfills two models on the platform, and meanwhile makes the histories to compare with."""
    with ThreadPoolExecutor(1) as aside:
        twins = {
            m: aside.submit(run_embedded, stack, m, months) for m, months in BACKFILLED.items()
        }
        for model, months in BACKFILLED.items():
            backfill(stack, model, months[0], months[-1])
        for model, months in BACKFILLED.items():
            finished(stack, webserver, f"{model}_monthly", months, seconds=1200)
    return {model: twin.result() for model, twin in twins.items()}


@pytest.mark.parametrize(("model", "months"), BACKFILLED.items())
def test_a_backfill_gives_the_embedded_runs_results(stack, webserver, embedded, model, months):
    runs = webserver.runs(f"{model}_monthly")
    assert sorted((run.month, run.status) for run in runs) == [(m, "SUCCESS") for m in months]
    stored = results(history(stack, model))
    assert [result["month"] for result in stored] == months
    assert stored == results(embedded[model])
    report = f"platform/{model}/reports/{months[-1]}/executive.en.html"
    assert (
        model in boto3.client("s3").get_object(Bucket="results", Key=report)["Body"].read().decode()
    )


def test_a_query_on_timestamptz_cuts_months_in_the_models_zone(stack, embedded):
    day = tables()["warehouse"]["day"]
    local, utc = (d.dt.strftime("%Y-%m").value_counts() for d in (day, day.dt.tz_convert("UTC")))
    assert local["2025-01"] != utc["2025-01"]
    for result in history(stack, "warehouse")["results"]:
        if result["month"] != LEAKY_MONTH:
            assert result["alone"]["cases"] == local[result["month"]]


def test_steps_spread_over_both_workers_and_pass_nothing_by_disk(stack, webserver, embedded):
    runs = webserver.runs("example_monthly")
    taken = [webserver.workers(run) for run in runs]
    assert all(set(steps) == {"example_month", "example_today"} for steps in taken)
    assert {worker for steps in taken for worker in steps.values()} == {"worker-1", "worker-2"}
    kinds = {event["kind"] for event in webserver.events(runs[-1])}
    assert "ExecutionStepOutputEvent" in kinds
    assert not kinds & {"HandledOutputEvent", "LoadedInputEvent"}
    home = stack.image.workdir / "home"
    assert not [path for path in (home / "storage").rglob("*") if path.is_file()]


def test_a_failed_gate_holds_across_workers(stack, webserver, embedded):
    (whole,) = finished(stack, webserver, "warehouse_monthly", [LEAKY_MONTH])
    checks = webserver.checks(whole)
    assert (checks["month_leakage"], checks["certified"]) == (False, False)
    (sound,) = finished(stack, webserver, "warehouse_monthly", ["2025-04"])
    assert checks.keys().isdisjoint(MEASURED_CHECKS)
    assert webserver.checks(sound).keys() >= set(MEASURED_CHECKS)
    before = history(stack, "warehouse")["results"]
    refused, after = (before[BACKFILLED["warehouse"].index(LEAKY_MONTH) + step] for step in (0, 1))
    assert refused["result"]["verdict"] == "leakage"
    assert [check["status"] for check in refused["result"]["checks"][2:]] == ["not_reached"] * 6
    assert [rows["month"] for rows in after["window"]["left_out"]] == [LEAKY_MONTH]

    # Now in a run of its own, on the worker that did not close the gate.
    closer = webserver.workers(whole)["warehouse_month"]
    stack.processes.stop(closer)
    try:
        webserver.launch(
            "__ASSET_JOB", LEAKY_MONTH, assets=["warehouse/signal", "warehouse/verdict"]
        )
        (alone,) = finished(stack, webserver, "__ASSET_JOB", [LEAKY_MONTH])
    finally:
        stack.start(closer)
    assert set(webserver.workers(alone).values()) == {"worker-1", "worker-2"} - {closer}
    assert webserver.checks(alone) == {"certified": False}
    assert history(stack, "warehouse")["results"] == before


@pytest.fixture(scope="module")
def unharmed(stack):
    return run_embedded(stack, "interrupted", ["2025-01", "2025-02"])


@contextmanager
def holding_the_pool(stack, webserver, month):
    """Yields the process of a month's step, which stands still in the only place of the pool."""
    models = stack.image.workdir / "models"
    limit_reads(stack, 1)
    (models / "hold").touch()
    try:
        webserver.launch("interrupted_monthly", month)
        held = stack.processes.wait_for("a held step", lambda: next(models.glob("held-*"), None))
        held.unlink()
        yield psutil.Process(int(held.name.removeprefix("held-")))
    finally:
        (models / "hold").unlink()


@pytest.mark.parametrize(("month", "victim"), [("2025-01", "its step"), ("2025-02", "all of it")])
def test_a_month_completes_after_a_worker_is_killed(stack, webserver, unharmed, month, victim):
    """The retry needs the dead step's place in the pool."""
    processes = stack.processes
    with holding_the_pool(stack, webserver, month) as step:
        (worker,) = [name for name in processes.running if step in processes.family(name)]
        assert worker.startswith("worker")
        if victim == "its step":
            os.kill(step.pid, signal.SIGKILL)
        else:
            processes.stop(worker, signal.SIGKILL)
            stack.start(worker)

    runs = finished(stack, webserver, "interrupted_monthly", [month])
    assert not is_alive(step)
    assert (runs[0].status, runs[-1].status) == ("FAILURE", "SUCCESS")
    assert runs[1].parent == runs[0].id
    expected = [result for result in results(unharmed) if result["month"] <= month]
    assert results(history(stack, "interrupted")) == expected
    verified = stack.exec("code", "bancada", "verify", "models/interrupted.yaml", month)
    assert verified.strip() == f"{month} #1: matches"


def test_bad_input_is_not_retried_and_is_reported_once(stack, webserver, receiver):
    webserver.launch("broken_monthly", "2025-01")
    runs = finished(stack, webserver, "broken_monthly", ["2025-01"])
    assert [run.status for run in runs] == ["FAILURE"]
    alert = ["broken.2025-01.run_failed.1.warning"]
    assert delivered(stack, receiver, "broken", alert) == alert
    with pytest.raises(AssertionError, match=r"(?s)exited 1:.*Due, with no verdict"):
        stack.exec("code", "bancada", "status", "models/broken.yaml")


def test_each_alert_arrives_once(stack, webserver, receiver, embedded, unharmed):
    """Through the backfill, the retries, a quiet backfill, a re-run and a restart of the daemon."""
    expected = {m: receiver.ids("embedded", m) for m in (*BACKFILLED, "interrupted")}
    assert "example.2025-10.degradation.1.warning" in expected["example"]
    assert f"warehouse.{LEAKY_MONTH}.blind.1.warning" in expected["warehouse"]
    assert expected["interrupted"]
    for model, alerts in expected.items():
        delivered(stack, receiver, model, alerts)

    stack.processes.stop("daemon")
    stack.start("daemon")
    webserver.launch("example_monthly", "2025-10")
    backfill(stack, "interrupted", "2025-03", "2025-03", "--tags", '{"bancada/quiet": "true"}')
    assert finished(stack, webserver, "example_monthly", ["2025-10"])[-1].status == "SUCCESS"
    assert finished(stack, webserver, "interrupted_monthly", ["2025-03"])[-1].status == "SUCCESS"
    let_sensors_look(stack, webserver, *expected)
    for model, alerts in expected.items():
        assert receiver.ids("platform", model) == alerts
    stack.exec("code", "bancada", "status", "models/warehouse.yaml")
    quiet = [a for a in history(stack, "interrupted")["alerts"] if a["month"] == "2025-03"]
    assert {alert["state"] for alert in quiet} == {"quiet"}


def test_the_daily_watch_waits_for_the_pool_and_pages_no_old_news(
    stack, webserver, receiver, embedded
):
    heard = delivered(stack, receiver, "warehouse", receiver.ids("embedded", "warehouse"))
    with holding_the_pool(stack, webserver, "2025-01"):
        watch, later = map(webserver.launch, ("warehouse_watch", "warehouse_standing"))
        stack.processes.wait_for("a run with no read", lambda: webserver.status(later) == "SUCCESS")
        assert webserver.status(watch) == "QUEUED"

    (watched,) = finished(stack, webserver, "warehouse_watch", [None])
    assert (watched.status, webserver.checks(watched)["sudden_shift"]) == ("SUCCESS", True)
    alerts = history(stack, "warehouse")["alerts"]
    assert LEAKY_MONTH in [each["month"] for each in alerts if each["kind"] == "sudden_shift"]
    assert {each["state"] for each in alerts if each["kind"] == "sudden_shift"} == {"quiet"}
    assert receiver.ids("platform", "warehouse") == heard


def test_a_wrong_file_is_shown_and_paged_and_a_reload_mends_it(
    stack, webserver, receiver, embedded
):
    """The other tests ran beside this file. The workers must take the changed files up too."""
    assert webserver.broken_models() == ["mistyped"]
    (paged,) = stack.processes.wait_for("a page", lambda: receiver.ids("platform", "mistyped"))
    assert paged.startswith("mistyped.monitor_down.")
    stack.processes.wait_for(
        "a red tick", lambda: "windw_" in str(webserver.ticks("mistyped_alerts"))
    )

    models = stack.image.workdir / "models"
    for file, wrong, right in (
        ("mistyped.yaml", "windw_months", "window_months"),
        ("broken.yaml", "no_such_table", "warehouse"),
    ):
        (models / file).write_text((models / file).read_text().replace(wrong, right))
    webserver.reload()
    webserver.stop_schedules()
    assert webserver.broken_models() == []
    webserver.launch("broken_monthly", "2025-01")
    assert finished(stack, webserver, "broken_monthly", ["2025-01"])[-1].status == "SUCCESS"
    delivered(stack, receiver, "broken", ["broken.2025-01.run_failed-2.1.info"])
    assert delivered(stack, receiver, "mistyped", [f"{paged}.over"]) == [paged, f"{paged}.over"]


def test_no_password_reaches_a_log_or_dagsters_tables(stack, embedded):
    given = stack.services["code"]["environment"]
    secrets = [given[name].encode() for name in ("POSTGRES_PASSWORD", "REDIS_PASSWORD")]
    texts = {log.name: log.read_bytes() for log in stack.folder.glob("*.log")}
    texts["Dagster's tables"] = run(["pg_dump", stack.database]).encode()
    assert [name for name, text in texts.items() if any(s in text for s in secrets)] == []
