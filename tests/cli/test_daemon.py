"""A backfill, the schedules and the sensors under a real daemon."""

import json
import os
import socket
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import dagster as dg
import pytest
from receivers import free_port, mailbox, wait_until, webhook
from scenario import BAD, GOOD, Scenario, months_of
from young import SETTINGS, known_on, late_labels

from dagster_bancada.core.monitoring.calendar import add_months, month_of

pytestmark = pytest.mark.slow

# The sensors tick twice a minute. No schedule may tick, whenever the test runs.
HURRIED = """
import sys
if "grpc" in sys.orig_argv:
    from dagster_bancada.graph import jobs, sensors
    jobs.EACH_MORNING = jobs.AFTER_THE_VERDICTS = "0 6 29 2 *"
    sensors.SECONDS_BETWEEN_TICKS = 3
"""
BACKFILL = """
mutation($months: [String!]) { launchPartitionBackfill(backfillParams: {
  selector: {partitionSetName: "fraud_monthly_partition_set", repositorySelector: {
    repositoryLocationName: "dagster_bancada.cli.location", repositoryName: "__repository__"
  }}
  partitionNames: $months
}) { __typename } }
"""


def test_a_backfill_of_three_months_judges_three_and_gives_one_alert(tmp_path):
    port, opener = free_port(), build_opener(ProxyHandler({}))
    (tmp_path / "sitecustomize.py").write_text(HURRIED)
    variables = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"}
    variables["PYTHONPATH"] = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    months = ["2025-02", "2025-03", "2025-04"]

    def backfill(months):
        query = json.dumps({"query": BACKFILL, "variables": {"months": months}}).encode()
        json_to = Request(f"http://127.0.0.1:{port}/graphql", query)
        json_to.add_header("Content-Type", "application/json")
        try:
            return "LaunchBackfillSuccess" in opener.open(json_to).read().decode()
        except OSError:  # The server is still starting.
            return False

    with webhook() as hook, mailbox() as box:
        settings = {"alerts": [hook.url, box.url], "report_url": f"http://127.0.0.1:{free_port()}"}
        scenario = Scenario(tmp_path, months_of(GOOD, GOOD, GOOD, BAD, BAD), **settings)
        command = [sys.executable, "-m", "dagster_bancada", "ui", scenario.config, f"--port={port}"]
        with subprocess.Popen(command, env=variables) as ui:
            try:
                wait_until(lambda: backfill(months), 300)
                wait_until(lambda: box.received and hook.received, 600)
                link = hook.received[0]["message"].partition("Report: ")[2].split()[0]
                assert b"April 2025" in opener.open(link).read()
                (tmp_path / "scored.parquet").unlink()
                assert backfill(["2025-05"])
                wait_until(lambda: len(box.received) == len(hook.received) == 2, 400)
            finally:
                ui.terminate()
    with dg.DagsterInstance.from_config(str(tmp_path / "store/.dagster")) as instance:
        runs = instance.get_runs(dg.RunsFilter(job_name="fraud_monthly"))
    assert sorted(run.tags["dagster/partition"] for run in runs) == [*months, "2025-05"]
    assert [judged[:2] for judged in scenario.model.ledger.judgements()] == [(m, 1) for m in months]
    titles = [message["title"] for message in hook.received]
    assert [title.rpartition(" ")[2] for title in titles] == ["(degradation)", "(run_failed)"]
    assert [message["Subject"] for message in box.received] == titles
    assert ui.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


EVERY_MINUTE = """
import dagster as dg
from dagster_bancada import ModelSettings, build_definitions
from dagster_bancada.graph import jobs, sensors

jobs.EACH_MORNING = jobs.AFTER_THE_VERDICTS = "* * * * *"
sensors.SECONDS_BETWEEN_TICKS = 3
defs = build_definitions(ModelSettings.from_yaml("model.yaml"), executor=dg.in_process_executor)
defs = dg.Definitions.merge(dg.Definitions(assets=[dg.asset(name="scored")(lambda: None)]), defs)
"""


def test_the_daily_watch_and_the_weekly_look_fire_and_read_an_upstream_asset(tmp_path):
    today = datetime.now(UTC)
    start, day = add_months(month_of(today), -4), str(today.date())
    rows = known_on(late_labels(0.9, 0.9, 0.9, 0.65, 0.65, start=start), day)
    rows = rows.assign(score=rows.score.mask(rows.day.rank(method="dense", ascending=False) <= 3))
    (tmp_path / "dagster.yaml").write_text(
        "telemetry: {enabled: false}\nconcurrency: {runs: {max_concurrent_runs: 2}}"
    )
    (tmp_path / "location.py").write_text(EVERY_MINUTE)
    daemon = [Path(sys.executable).with_name("dagster-daemon"), "run", "-f", "location.py"]
    variables = os.environ | {"DAGSTER_HOME": str(tmp_path)}

    def has_paged(kind):
        return any(f"({kind})" in each["title"] + each["message"] for each in hook.received)

    def has_fired(job):
        tags = {"dagster/schedule_name": f"fraud_{job}_schedule"}
        return instance.get_runs(dg.RunsFilter(tags=tags, statuses=[dg.DagsterRunStatus.SUCCESS]))

    with webhook() as hook, dg.DagsterInstance.from_config(str(tmp_path)) as instance:
        dg.materialize([dg.asset(name="scored")(lambda: rows)], instance=instance)
        scenario = Scenario(tmp_path, rows, **SETTINGS, start=start, end=None, alerts=hook.url)
        scenario.catch_up()
        scenario.change(data={"asset": "scored"})
        with subprocess.Popen(daemon, cwd=tmp_path, env=variables) as running:
            try:
                wait_until(lambda: has_fired("watch") and has_fired("early_warning"), 600)
                wait_until(lambda: has_paged("sudden_shift") and has_paged("early_warning"), 300)
            finally:
                running.terminate()
    assert not has_paged("run_failed")
