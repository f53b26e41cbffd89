"""The schedule and the sensors under a real daemon."""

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
import sqlalchemy
from receivers import free_port, mailbox, wait_until, webhook
from scenario import AFTER_THE_VERDICT, BAD, GOOD, Scenario, months_of
from young import SETTINGS, known_on, late_labels

from dagster_bancada.core.monitoring.calendar import add_months, month_of

# The schedule ticks at six in the morning and the sensors twice a minute, which no test can await.
HURRIED = """
import sys
if "grpc" in sys.orig_argv:
    from dagster_bancada.graph import alert_sensors, jobs
    jobs.DAILY = "* * * * *"
    alert_sensors.SECONDS_BETWEEN_TICKS = 3
"""
LOCATION = "dagster_bancada.cli.location"
LAUNCH = """
mutation($location: String!) { launchRun(executionParams: {
  selector: {
    repositoryLocationName: $location, repositoryName: "__repository__", jobName: "fraud_monthly"
  }
  executionMetadata: {tags: [{key: "dagster/partition", value: "2025-01"}]}
}) { __typename } }
"""


@pytest.mark.slow
def test_a_daemon_turns_a_degraded_month_into_one_alert(tmp_path):
    port, reports_port = free_port(), free_port()
    opener = build_opener(ProxyHandler({}))
    (tmp_path / "sitecustomize.py").write_text(HURRIED)
    with webhook() as hook, mailbox() as box:
        scenario = Scenario(
            tmp_path,
            months_of(GOOD, BAD),
            alerts=[hook.url, box.url],
            report_url=f"http://127.0.0.1:{reports_port}",
        )
        environment = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"}
        command = [
            sys.executable,
            "-m",
            "dagster_bancada",
            "ui",
            scenario.config,
            "--port",
            str(port),
        ]
        with subprocess.Popen(command, env=environment | {"PYTHONPATH": str(tmp_path)}) as ui:
            try:
                wait_until(
                    lambda: box.received and (tmp_path / "store/fraud/reports/index.html").exists(),
                    240,
                )
                link = hook.received[0]["message"].partition("Report: ")[2].split()[0]
                assert b"February 2025" in opener.open(link).read()

                (tmp_path / "scored.parquet").unlink()
                query = json.dumps({"query": LAUNCH, "variables": {"location": LOCATION}}).encode()
                answer = opener.open(
                    Request(
                        f"http://127.0.0.1:{port}/graphql",
                        query,
                        {"Content-Type": "application/json"},
                    )
                )
                assert "LaunchRunSuccess" in answer.read().decode()
                wait_until(lambda: len(box.received) == len(hook.received) == 2)
            finally:
                ui.terminate()
    titles = [message["title"] for message in hook.received]
    assert [title.rpartition(" ")[2] for title in titles] == ["(degradation)", "(run_failed)"]
    assert [message["Subject"] for message in box.received] == titles
    assert ui.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


WEEKLY_LOCATION = """
import dagster as dg
import pandas as pd
from dagster_bancada import ModelSettings, build_definitions
from dagster_bancada.graph import alert_sensors, jobs

jobs.WEEKLY = "* * * * *"
alert_sensors.SECONDS_BETWEEN_TICKS = 3


@dg.asset
def scored():
    return pd.read_parquet("file/scored.parquet")


models = (ModelSettings.from_yaml(f"{name}/model.yaml") for name in ("file", "query", "upstream"))
defs = dg.Definitions.merge(
    dg.Definitions(assets=[scored]),
    *(build_definitions(each, executor=dg.in_process_executor) for each in models),
)
"""


@pytest.mark.slow
def test_the_weekly_schedule_warns_from_a_file_a_query_and_an_upstream_asset(tmp_path):
    today = datetime.now(UTC).date()
    start = add_months(month_of(today), -4)
    rows = known_on(late_labels(0.9, 0.9, 0.9, 0.65, 0.65, start=start), str(today))
    url = f"sqlite:///{tmp_path / 'warehouse.db'}"
    rows.to_sql("scored", sqlalchemy.create_engine(url), index=False)
    sources = {
        "file": "scored.parquet",
        "query": {"url": url, "query": "select * from scored where day >= :start and day < :end"},
        "upstream": {"asset": "scored"},
    }
    (home := tmp_path / "home").mkdir()
    (home / "dagster.yaml").write_text("telemetry: {enabled: false}")
    (tmp_path / "location.py").write_text(WEEKLY_LOCATION)
    with dg.DagsterInstance.from_config(str(home)) as instance:
        dg.materialize([dg.asset(name="scored")(lambda: rows)], instance=instance)
    with webhook() as hook:
        for name, data in sources.items():
            settings = SETTINGS | {"name": name, "start": start, "end": None, "alerts": hook.url}
            scenario = Scenario(tmp_path / name, rows, **settings)
            scenario.run("monthly", add_months(start, 1), but=AFTER_THE_VERDICT)
            scenario.change(data=data)
        daemon = [Path(sys.executable).with_name("dagster-daemon"), "run", "-f", "location.py"]
        environment = os.environ | {"DAGSTER_HOME": str(home)}

        def warned():
            titles = [message["title"] for message in hook.received]
            return sorted(t.split()[1] for t in titles if t.endswith("(early_warning)"))

        with subprocess.Popen(daemon, cwd=tmp_path, env=environment) as running:
            try:
                wait_until(lambda: len(warned()) >= len(sources), 400)
            finally:
                running.terminate()
    assert warned() == [f"{name}," for name in sources]
