"""The graph as people see it, in the real Dagster UI and a real browser."""

import os
import socket
import subprocess
import sys

import pytest
from receivers import free_port, wait_until
from scenario import BAD, GOOD, Scenario, months_of

LOCATION = "dagster_bancada.cli.location"


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.slow
def test_the_graph_runs_from_the_source_to_the_alert(bancada, tab, tmp_path):
    scenario, port = Scenario(tmp_path, months_of(GOOD, BAD)), free_port()
    assert bancada("run", scenario.config, "--from", "2025-02").code == 0
    command = [sys.executable, "-m", "dagster_webserver", "-h", "127.0.0.1", "-p", str(port)]
    variables = {
        "DAGSTER_HOME": str(tmp_path / "store/.dagster"),
        "BANCADA_CONFIG": str(scenario.config),
    }

    def node(name):
        link = tab.locator(f'foreignObject:has([title="{name}"], :text-is("{name}"))')
        return link.first.text_content()

    with subprocess.Popen([*command, "-m", LOCATION], env=os.environ | variables) as server:
        try:
            wait_until(lambda: is_listening(port))
            tab.set_viewport_size({"width": 2800, "height": 1400})
            tab.goto(f"http://127.0.0.1:{port}/locations/{LOCATION}/asset-groups/fraud")
            wait_until(lambda: all("Passed" in node(name) for name in ("alert", "falsification")))
            assert node("source").startswith("source")
            assert "2 / 7 Passed" in node("falsification")
            assert "0 / 1 Passed" in node("alert")
            # January was never run: February's run loaded it, and the lineage says so.
            wait_until(lambda: "100% filled" in node("scored_outcomes"), 60)
            assert "50% filled" in node("verdict")
        finally:
            server.terminate()
