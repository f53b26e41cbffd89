"""`run`, `init`, `status`, `history`, `verify` and `test-alert`."""

import json
import resource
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
die = lambda: os.kill(os.getpid(), signal.SIGKILL)
os.link = lambda a, b: die() if "/judgements/" in str(b) else link(a, b)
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


def test_status_opens_with_a_crash_until_a_run_mends_it(bancada, decayed, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("dagster_bancada.core.monitoring.watch.run_watch", lambda *_, **__: 1 / 0)
        assert bancada("run", decayed.config, "--only-due").code == 3
    status = bancada("status", decayed.config)
    assert (status.code, "The run failed" in status.out.splitlines()[0]) == (1, True)
    assert "no run has failed" not in status.out
    assert bancada("run", decayed.config, "--only-due").code == 0
    assert bancada("status", decayed.config).code == 0


def test_status_says_where_the_watch_cannot_run(bancada, tmp_path):
    scenario = Scenario(tmp_path, FALL.assign(day=FALL.day.dt.to_period("M").dt.start_time))
    scenario.do("watch")
    for given in (scenario.config, tmp_path):
        assert "cannot run: the dates give only the month" in bancada("status", given).out


@pytest.mark.slow
@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_disk_that_takes_no_more_gives_a_message_and_loses_nothing(
    bancada, tmp_path, is_first_run
):
    scenario = Scenario(tmp_path, FALL)
    if not is_first_run:
        bancada("run", scenario.config, "--to", "2025-01")
    size = 30_000 if is_first_run else 300_000
    done = subprocess.run(
        [sys.executable, "-m", "dagster_bancada", "run", scenario.config],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert "Traceback" not in done.stderr
    assert (done.returncode, "Free some space" in done.stderr) == (2, True)
    assert [bancada(each, scenario.config).code for each in ("run", "status", "verify")] == [0] * 3


def test_a_source_that_vanishes_raises_run_failed(bancada, tmp_path):
    scenario = Scenario(tmp_path, FALL)
    scenario.judge(1)
    (tmp_path / "scored.parquet").unlink()
    done = bancada("run", scenario.config, "--from", "2025-02")
    assert (done.code, "no file" in done.err, "Traceback" in done.err) == (2, True, False)
    assert (tmp_path / "store/fraud/alerts/fraud.2025-02.run_failed.1.warning.txt").exists()


@pytest.mark.slow
def test_young_months_are_watched_and_get_no_verdict(bancada, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "dagster_bancada.pipeline.model.now", lambda: datetime(2025, 3, 9, tzinfo=UTC)
    )
    shifted = FALL.assign(score=FALL.score + 2 * (FALL.day >= "2025-02"))
    scenario = Scenario(tmp_path, shifted, window_months=1, label_maturity_days=30)
    done = bancada("run", scenario.config)
    assert (done.code, list(scenario.timeline.judgements)) == (0, ["2025-01"])
    assert scenario.timeline.shifts["2025-02"].shifted
    assert (2, "sudden_shift", "warning") in scenario.alerts()


@pytest.mark.slow
def test_a_killed_process_leaves_nothing_half_written(bancada, tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD))
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_MID_WRITE, "run", scenario.config], capture_output=True
    )
    assert killed.returncode == -signal.SIGKILL
    assert scenario.timeline.judgements == {}
    assert bancada("status", scenario.config).code == 1
    assert bancada("run", scenario.config).code == 0
    assert bancada("verify", scenario.config).out == "2025-01 #1: matches\n"
