"""A fall stays open until the score is shown to be back, whatever else changes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scenario import BAD, COLUMNS, GOOD, Scenario, codes, months_of

from dagster_bancada.alerting.wording import wording
from dagster_bancada.pipeline.alerts import current_alerts

FALSE_RECOVERY = Path(__file__).parents[1] / "fixtures" / "format-1-false-recovery"
VERSIONED = COLUMNS | {"model_version": "version"}


def test_a_fall_inside_the_first_window_never_becomes_the_reference(tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD, BAD, BAD, BAD))
    april = scenario.judge(4)
    assert (april.result.verdict, april.reference) == ("certified", None)
    assert scenario.model.ledger.references() == []
    assert scenario.history.standings["2025-04"].episode.since == "2025-02"
    assert scenario.alerts("degradation", "recovered") == [(4, "degradation", "critical")]


def test_a_pin_over_the_fall_is_refused_and_one_after_it_accepts_the_level(tmp_path):
    frame = months_of(GOOD, BAD, BAD, BAD)
    over = Scenario(tmp_path / "over", frame, reference={"first": "2025-01", "last": "2025-02"})
    assert "pinned_reference_holds_a_fall" in codes(over.judge(4).result.caveats)
    assert over.states() == ["degradation"]
    after = Scenario(tmp_path / "after", frame, reference={"first": "2025-02", "last": "2025-03"})
    after.judge(4)
    standing = after.history.standings["2025-04"]
    assert (standing.state, codes(standing.notes)) == ("certified", ["level_accepted"])
    assert after.alerts("recovered") == []


@pytest.mark.parametrize("window", [1, 6], ids=["with a reference", "before the first reference"])
def test_a_worse_retraining_is_held_to_the_version_before(tmp_path, window):
    frame = months_of(GOOD, BAD, BAD)
    frame["version"] = np.where(frame.day < "2025-02-05", "v1", "v2")
    scenario = Scenario(tmp_path, frame, columns=VERSIONED, window_months=window)
    february = scenario.judge(2)
    assert february.result.cases == frame.day.between("2025-02-05", "2025-02-28").sum()
    scenario.judge(3)
    assert scenario.states() == ["degradation", "degradation"]
    assert {each.model_version for each in scenario.model.ledger.references()} <= {"v1"}
    first = next(each for each in current_alerts(scenario.model) if each.kind == "degradation")
    assert "version changed from v1 to v2" in " ".join(each.text() for each in first.findings)
    for advice in (
        wording(scenario.model, first)[1],
        *scenario.history.standings["2025-03"].steps(),
    ):
        assert "go back to that one" in advice
        assert "plan a retraining" not in advice


def test_a_sound_retraining_recovers_and_earns_its_own_reference(tmp_path):
    frame = months_of(GOOD, BAD, GOOD, GOOD)
    frame["version"] = np.where(frame.day < "2025-03", "v1", "v2")
    frame["score"] += 3 * (frame.day >= "2025-04")
    scenario = Scenario(tmp_path, frame, columns=VERSIONED, window_months=1)
    april = scenario.judge(2, 3, 4)
    assert (april.reference.model_version, april.reference.first) == ("v2", "2025-03")
    assert scenario.alerts("degradation", "recovered", "score_shift") == [
        (2, "degradation", "warning"),
        (3, "recovered", "info"),
        (4, "score_shift", "warning"),
    ]


def test_an_upgrade_corrects_a_false_recovery_and_pages_only_about_new_months(tmp_path):
    shutil.copytree(FALSE_RECOVERY, tmp_path, dirs_exist_ok=True)
    written = yaml.safe_load((tmp_path / "model.yaml").read_text())
    scenario = Scenario(tmp_path, window_months=6, **written)
    assert (tmp_path / "store/fraud/outbox/entries/2025-07.recovered.0001.json").exists()
    assert scenario.states()[-2:] == ["degradation", "degradation"]
    assert (scenario.alerts("recovered"), scenario.deliver()) == ([], [])
    assert scenario.judge(8).reference is None
    assert scenario.deliver() == []
    scenario.judge(9)
    assert scenario.deliver() == ["2025-09.degradation.1.critical"]


@pytest.mark.slow
@pytest.mark.parametrize("method", [1, 2])
def test_the_early_fall_of_the_public_cases(bancada, tmp_path, public_data, method):
    frame = pd.read_parquet(public_data / "cases" / "early-fall.parquet")
    columns = {"score": "score", "outcome": "outcome", "group": "customer", "date": "day"}
    usual = {"window_months": 6, "mode": "standard", "method": method}
    scenario = Scenario(tmp_path, frame, columns=columns, start="2024-01", **usual)
    months = json.loads(bancada("run", scenario.config, "--json").out)
    assert not any("recovered" in month["alerts"] for month in months)
    for month in months[2:]:
        assert month["standing"]["state"] in ("degradation", "unrecovered")
        assert {"degradation", "unrecovered"} & set(month["alerts"])
