"""`run`, `init`, `status`, `history`, `verify` and `test-alert`."""

import json
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest
from receivers import webhook
from scenario import BAD, COLUMNS, GOOD, Scenario, months_of

FALL = months_of(GOOD, BAD)
# The process dies between writing a result's draft and giving it its name.
KILLED_MID_WRITE = """
import os, signal
from dagster_bancada.cli import main
link = os.link
os.link = lambda a, b: os.kill(os.getpid(), signal.SIGKILL) if "/results/" in str(b) else link(a, b)
main()
"""


@pytest.mark.slow
def test_from_a_file_to_an_audited_history(bancada, tmp_path):
    FALL.to_csv("Cartões 2025.csv", sep=";", decimal=",", index=False)
    assert bancada("init", "Cartões 2025.csv").code == 0
    assert "selection bias" in bancada("run", "bancada.yaml").err
    assert bancada("init", "Cartões 2025.csv").code == 2
    assert (
        bancada(
            "init", "Cartões 2025.csv", "-o", "m.yaml", "--declare-no-selection-bias", "tests"
        ).code
        == 0
    )
    config = Path("m.yaml")
    assert "Due, with no verdict: 2025-01, 2025-02" in bancada("status", config).out
    with webhook() as hook:
        config.write_text(
            config.read_text("utf-8").replace("alerts: []", f"alerts: ['{hook.url}']"), "utf-8"
        )
        hook.status = 500
        assert bancada("test-alert", config).code == 1
        done = bancada("run", config, "--json")
        months = json.loads(done.out)
        assert (done.code, [month["month"] for month in months]) == (0, ["2025-01", "2025-02"])
        assert ["degradation" in month["alerts"] for month in months] == [False, True]
        assert months[1]["columns"] | COLUMNS == months[1]["columns"]
        assert "undelivered" in done.err
        assert bancada("status", config).code == 1
        hook.status = 200
        assert bancada("run", config, "--only-due", "--json").out.strip() == "[]"
        assert (bancada("status", config).code, bancada("test-alert", config).code) == (0, 0)
    assert sum("(degradation)" in message["title"] for message in hook.received) == 1
    assert "2025-02.degradation.1.warning" in bancada("history", config).out
    assert len(json.loads(bancada("history", config, "--json").out)["results"]) == 2
    assert bancada("verify", config).out == "2025-01 #1: matches\n2025-02 #1: matches\n"
    assert bancada("verify", config, "2024-01").code == 2


@pytest.mark.parametrize(
    ("settings", "flags", "cause"),
    [
        ({"data": "absent.parquet"}, [], "no file"),
        ({"columns": COLUMNS | {"score": "scor"}}, [], "'score'"),
        ({"data": {"asset": "scored"}}, [], "your own Dagster project"),
        ({}, ["--from", "2024-12"], "from 2025-01 to 2025-02"),
        ({}, ["--to", "march"], "--to: write a month"),
    ],
)
def test_bad_input_leaves_nothing_behind(bancada, tmp_path, settings, flags, cause):
    done = bancada("run", Scenario(tmp_path, FALL, **settings).config, *flags)
    assert (done.code, cause in done.err, "Traceback" in done.err) == (2, True, False)
    assert not (tmp_path / "store").exists()


def test_a_source_that_vanishes_raises_run_failed(bancada, tmp_path):
    scenario = Scenario(tmp_path, FALL)
    scenario.judge(1)
    (tmp_path / "scored.parquet").unlink()
    done = bancada("run", scenario.config, "--from", "2025-02")
    assert (done.code, "no file" in done.err, "Traceback" in done.err) == (2, True, False)
    assert (tmp_path / "store/fraud/alerts/fraud.2025-02.run_failed.1.warning.txt").exists()


@pytest.mark.slow
def test_young_months_get_the_early_notice_and_no_verdict(bancada, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "dagster_bancada.pipeline.model.now", lambda: datetime(2025, 3, 9, tzinfo=UTC)
    )
    shifted = FALL.assign(score=FALL.score + 2 * (FALL.day >= "2025-02"))
    scenario = Scenario(tmp_path, shifted, window_months=1, label_maturity_days=30)
    done = bancada("run", scenario.config)
    assert (done.code, list(scenario.model.ledger.latest_results())) == (0, ["2025-01"])
    assert scenario.alerts("score_shift") == [(2, "score_shift", "warning")]
    assert "2025-02, labels not mature: The score's PSI" in done.out


@pytest.mark.slow
def test_a_killed_process_leaves_nothing_half_written(bancada, tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD))
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_MID_WRITE, "run", scenario.config], capture_output=True
    )
    assert killed.returncode == -signal.SIGKILL
    assert scenario.model.ledger.latest_results() == {}
    assert bancada("status", scenario.config).code == 1
    assert bancada("run", scenario.config).code == 0
    assert bancada("verify", scenario.config).out == "2025-01 #1: matches\n"
