"""The schedule and the sensors under a real daemon, started by `bancada ui`."""

import json
import os
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from receivers import free_port, mailbox, wait_until, webhook
from scenario import BAD, GOOD, Scenario, months_of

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
