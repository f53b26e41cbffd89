import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from scenario import GOOD, months_of
from scipy import special

FLAGS = [
    "--score",
    "score",
    "--outcome",
    "outcome",
    "--date",
    "day",
    "--declare-no-selection-bias",
    "tests",
]


@pytest.fixture
def cases(bancada):
    frame = months_of(GOOD, GOOD, GOOD, GOOD, GOOD)
    frame["channel"] = np.where(frame.customer % 3, "web", "[red]app")
    failing = (frame.day >= "2025-04") & (frame.channel != "web")
    frame["score"] = special.expit(frame.score - 1.81 * frame.outcome * failing)
    frame.to_csv("cases.csv", index=False)
    frame[frame.day < "2025-04"].to_csv("steady.csv", index=False)


def test_a_sample_that_fell_is_diagnosed_between_check_8_s_periods(bancada, cases):
    flags = ("validate", "cases.csv", *FLAGS, "--segment", "channel", "--cutoff", "0.8")
    result = json.loads(bancada(*flags, "--json").out)
    found = result["diagnosis"]
    assert [(each["column"], each["value"]) for each in found["named"]] == [("channel", "[red]app")]
    assert found["drop"]["estimate"] == pytest.approx(result["temporal"]["drop"]["estimate"])
    assert found["cutoff"]["recall"]["change"]["high"] < 0

    shown = bancada(*flags, "--score-is-probability", "--report", "out").out
    assert "concentrated where channel is “[red]app”" in shown
    assert "probabilities are too high" in shown
    assert "concentrated where channel" in Path("out/executive.en.html").read_text("utf-8")
    assert "Predicted against observed" in Path("out/report.en.html").read_text("utf-8")


def test_a_steady_sample_gets_only_its_calibration_and_keeps_its_verdict(bancada, cases):
    flags = ("validate", "steady.csv", *FLAGS, "--json")
    plain = json.loads(bancada(*flags).out)
    more = json.loads(bancada(*flags, "--segment", "channel", "--score-is-probability").out)
    assert "diagnosis" not in plain
    assert more["checks"] == plain["checks"]
    assert more["diagnosis"]["splits"] == []
    assert more["diagnosis"]["calibration"]["observed_events"] == more["events"]


def test_init_writes_the_segments(bancada, cases):
    assert "'chanel'" in bancada("init", "cases.csv", "--segment", "chanel").err
    bancada("init", "cases.csv", "--segment", "Channel", "--score-is-probability")
    columns = yaml.safe_load(Path("bancada.yaml").read_text())["columns"]
    assert (columns["segments"], columns["score_is_probability"]) == (["channel"], True)
