"""A month whose export went wrong is blind, and never replaces a result."""

import json

import numpy as np
import pandas as pd
import pytest
from scenario import BAD, GOOD, Scenario, codes, months_of

from dagster_bancada.pipeline.verification import differences

FRAME = months_of(GOOD, GOOD, GOOD)
FEBRUARY = FRAME.day.dt.month == 2
# Nine events in ten of this month are lost, and dozens remain.
HALF_DEAD = FRAME.assign(outcome=FRAME.outcome.mask(FEBRUARY & (FRAME.index % 10 > 0), 0))
SWAPPED = FRAME.assign(
    outcome=FRAME.outcome.mask(FEBRUARY, 1 - FRAME.outcome),
    score=FRAME.score.mask(FEBRUARY, -FRAME.score),
)


def judged(done):
    assert done.code == 0, done.err
    return {month["month"]: month for month in json.loads(done.out)}


@pytest.mark.parametrize(
    ("frame", "code"),
    [(HALF_DEAD, "event_rate_fell"), (SWAPPED, "event_rate_jumped")],
    ids=["half-dead labels", "swapped outcomes"],
)
def test_a_month_unlike_those_before_is_blind_and_left_out(tmp_path, frame, code):
    scenario = Scenario(tmp_path, frame, window_months=3)
    february, march = scenario.judge(2), scenario.judge(3)
    (objection, cure) = february.result.reasons
    assert (february.result.verdict, objection.code) == ("invalid_sample", code)
    rates = frame.groupby(frame.day.dt.month).outcome.mean()
    assert (objection.values["rate"], objection.values["usual"]) == (rates[2], rates[1])
    assert february.result.auroc.low is None
    assert scenario.alerts("blind", "degradation") == [(2, "blind", "warning")]
    assert (march.result.verdict, march.result.cases) == ("certified", 3000)
    assert differences(scenario.model.ledger, february) == []
    assert "confirmed_months" in cure.text()


def test_a_change_that_is_real_can_be_confirmed(tmp_path):
    scenario = Scenario(tmp_path, HALF_DEAD)
    assert scenario.judge(2).month_refused
    scenario.change(confirmed_months=["2025-02"])
    assert any("Out of date" in problem for problem in scenario.problems())
    february = scenario.judge(2)
    assert not february.month_refused
    assert "month_confirmed" in codes(february.result.caveats)


@pytest.mark.slow
def test_a_cut_export_is_blind_until_it_is_whole_and_cannot_undo_a_verdict(bancada, tmp_path):
    fall = months_of(GOOD, BAD)
    cut = fall[fall.day < "2025-02-11"]
    scenario = Scenario(tmp_path, cut)
    scenario.judge(1, 2)
    assert codes(scenario.history.results["2025-02"].result.reasons)[0] == "days_lacking"
    assert scenario.alerts("blind") == [(2, "blind", "warning")]
    assert bancada("status", scenario.config).out.count("The month is not whole") == 1

    scenario.save(fall)
    assert "Changed at the source since the verdict: 2025-02." in scenario.problems()
    again = judged(bancada("run", scenario.config, "--from", "2025-02", "--only-due", "--json"))
    assert again["2025-02"]["verdict"] == "temporal_degradation"

    scenario.save(cut)
    refused = bancada("run", scenario.config, "--from", "2025-02")
    assert (refused.code, "--accept-lost-rows" in refused.err) == (2, True)
    assert scenario.history.results["2025-02"].result.verdict == "temporal_degradation"
    accepted = bancada("run", scenario.config, "--from", "2025-02", "--accept-lost-rows", "--json")
    assert judged(accepted)["2025-02"]["standing"]["tone"] != "good"


@pytest.mark.slow
def test_late_chargebacks_are_noticed_and_refresh_every_window_that_holds_them(bancada, tmp_path):
    frame = months_of(GOOD, GOOD)
    late = (frame.day < "2025-02") & (frame.index % 8 == 0)
    scenario = Scenario(tmp_path, frame.assign(outcome=frame.outcome.mask(late, 0)))
    scenario.judge(1, 2, whole=True)
    scenario.deliver()
    assert bancada("status", scenario.config).code == 0
    scenario.save(frame)
    status = bancada("status", scenario.config)
    assert (status.code, "since the verdict: 2025-01" in status.out) == (1, True)
    again = judged(bancada("run", scenario.config, "--only-due", "--json"))
    assert [month["events"] for month in again.values()] == [
        frame.outcome[:1500].sum(),
        frame.outcome.sum(),
    ]
    assert bancada("status", scenario.config).code == 0


def test_a_source_that_cannot_be_read_is_not_called_unchanged(bancada, tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD))
    scenario.judge(1)
    (tmp_path / "scored.parquet").unlink()
    assert "Not compared with the source: 2025-01." in bancada("status", scenario.config).out


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda score, hit: score.mask(hit), "scores_blank"),
        (lambda score, hit: score.mask(hit & (score.index % 3 == 0), 0.25), "score_piled_up"),
    ],
)
def test_blank_and_fallback_scores_are_a_shift(tmp_path, spoil, code):
    hit = FEBRUARY & pd.Series(np.random.default_rng(0).random(len(FRAME)) < 0.45)
    scenario = Scenario(tmp_path, FRAME.assign(score=spoil(FRAME.score, hit)))
    scenario.run("early_notice", "2025-02")
    assert codes(scenario.history.shifts["2025-02"].findings)[0] == code
    assert scenario.alerts() == [(2, "score_shift", "warning")]
    assert scenario.model.ledger.references() == []
