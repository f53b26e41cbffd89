"""Which months raise what, and who is told."""

import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from decayed import with_levels
from scenario import BAD, COLUMNS, GOOD, Scenario, codes, months_of

from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core.monitoring.incidents import KINDS
from dagster_bancada.pipeline.plan import Task, due, out_of_date, record_run
from dagster_bancada.pipeline.verification import differences
from dagster_bancada.text import catalogue

FALL_AND_RECOVERY = months_of(GOOD, GOOD, BAD, BAD, GOOD)
STEADY = months_of(GOOD, GOOD, GOOD, GOOD)
FEBRUARY = STEADY.day.dt.month == 2
VERSIONED = COLUMNS | {"model_version": "version"}


def today_is(monkeypatch, *day):
    monkeypatch.setattr("dagster_bancada.pipeline.model.now", lambda: datetime(*day, tzinfo=UTC))


def month_by_month(scenario, *numbers):
    sent = []
    for number in numbers:
        scenario.judge(number)
        sent += scenario.deliver()
    return sent


def test_every_kind_of_incident_has_its_words():
    wanted = {f"{family}.{kind}" for kind in KINDS for family in ("incident", "incident_step")}
    assert wanted - catalogue("en").keys() == set()


def test_a_fall_warns_then_turns_critical_then_recovers_and_nothing_else_pages(tmp_path):
    scenario = Scenario(tmp_path, FALL_AND_RECOVERY)
    assert month_by_month(scenario, 1, 2, 3, 4, 5) == [
        "2025-03.degradation.1.warning",
        "2025-04.degradation.1.critical",
        "2025-05.recovered.1.info",
    ]
    opened, again, closed = Outbox(scenario.model).queued
    assert (opened.opens, again.opens, closed.closes) == (
        *["degradation.2025-03"] * 2,
        ("degradation.2025-03",),
    )
    # The fall fills April's window, so check 8 passes there.
    assert (scenario.timeline.final["2025-04"].result.verdict, scenario.states()[3]) == (
        "certified",
        "degradation",
    )


def test_good_news_waits_for_the_months_before_it(tmp_path):
    scenario = Scenario(tmp_path, FALL_AND_RECOVERY)
    assert month_by_month(scenario, 3, 5) == ["2025-03.degradation.1.warning"]
    assert month_by_month(scenario, 4) == [
        "2025-04.degradation.1.critical",
        "2025-05.recovered.1.info",
    ]


def test_a_fall_in_months_never_judged_pages_with_the_first_that_is(tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD, BAD, BAD, BAD))
    assert month_by_month(scenario, 4) == ["2025-04.degradation.1.critical"]
    assert scenario.timeline.standing.episode.since == "2025-02"
    assert scenario.timeline.reference.months == ("2025-01",)


def test_late_labels_that_undo_a_fall_send_a_correction_and_close_its_incident(decayed):
    decayed.save(with_levels(0.9, 0.9, 0.9))
    decayed.load("2025-03")
    assert decayed.deliver() == []
    decayed.catch_up()
    assert decayed.deliver() == ["2025-03.degradation.2.correction"]
    assert Outbox(decayed.model).queued[-1].closes == ("degradation.2025-03",)


def test_late_labels_that_undo_a_recovery_open_its_incident_again(decayed):
    decayed.go_on(0.92)
    assert decayed.deliver() == ["2025-04.recovered.1.info"]
    decayed.save(with_levels(0.9, 0.9, 0.75, 0.75))
    decayed.judge(4)
    assert sorted(decayed.deliver()) == [
        "2025-04.degradation.1.critical",
        "2025-04.recovered.2.correction",
    ]


def test_a_month_that_can_no_longer_be_measured_withdraws_nothing(decayed):
    frame = with_levels(0.9, 0.9, 0.75)
    decayed.save(frame.assign(score=frame.score.mask(frame.day >= "2025-03", 0.5)))
    decayed.judge(3)
    assert decayed.deliver() == ["2025-03.blind.1.warning"]


def test_a_score_that_was_never_any_good_pages_once(tmp_path):
    scenario = Scenario(tmp_path, STEADY.assign(score=-STEADY.score), window_months=1)
    assert month_by_month(scenario, 1, 2, 3) == ["2025-01.verdict_changed.1.warning"]


def test_what_was_loaded_quietly_is_told_with_the_first_live_month(tmp_path):
    scenario = Scenario(tmp_path, STEADY.assign(score=-STEADY.score), window_months=1)
    scenario.judge(1, quiet=True)
    assert month_by_month(scenario, 1, 2, 3) == ["2025-02.verdict_changed.1.warning"]


def test_a_fault_that_began_before_alerts_from_is_told_in_its_first_month(tmp_path):
    frame = STEADY.assign(score=-STEADY.score)
    scenario = Scenario(tmp_path, frame, window_months=1, alerts_from="2025-03")
    assert month_by_month(scenario, 1, 2, 3, 4) == ["2025-03.verdict_changed.1.warning"]


def test_a_shift_pages_once_although_its_first_month_matures_into_a_fall(tmp_path, monkeypatch):
    frame = months_of(GOOD, GOOD, BAD, BAD, BAD)
    frame["score"] += frame.day >= "2025-03"
    scenario, sent = Scenario(tmp_path, frame, label_maturity_days=45), []
    for number in (4, 5, 6):
        today_is(monkeypatch, 2025, number, 20)
        for task in due(scenario.model):
            scenario.do(*task)
        sent += scenario.deliver()
    assert [name for name in sent if "score_shift" in name] == ["2025-03.score_shift.1.warning"]


def test_a_stricter_limit_pages_nobody_about_a_shift_that_is_over(tmp_path):
    frame = months_of(*[GOOD] * 5)
    scenario = Scenario(tmp_path, frame.assign(score=frame.score + 0.4 * (frame.day.dt.month == 3)))
    assert month_by_month(scenario, 1, 2, 3, 4, 5) == []
    scenario.change(max_psi=0.06)
    assert (scenario.alerts()[0], scenario.deliver()) == ((3, "score_shift", "warning"), [])


def test_a_check_that_fails_month_after_month_pages_although_no_fall_is_found(tmp_path):
    """Each month's score works in its first days, and then fades, so every window fails check 8."""
    frame = months_of(GOOD, GOOD, GOOD, GOOD)
    frame["score"] -= 1.3 * frame.outcome * (frame.day.dt.day > 15)
    scenario = Scenario(tmp_path, frame, window_months=1)
    scenario.judge(1, 2, 3, 4)
    assert scenario.alerts("verdict_changed", "degradation") == [(3, "verdict_changed", "warning")]
    assert scenario.states() == ["temporal_degradation"] * 4


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda f: f[~FEBRUARY | (f.day.dt.day < 11)], "days_lacking"),
        (lambda f: f[~FEBRUARY], "no_rows"),
        (
            lambda f: f.assign(
                outcome=f.outcome.mask(FEBRUARY, 1 - f.outcome),
                score=f.score.mask(FEBRUARY, -f.score),
            ),
            "event_rate_jumped",
        ),
    ],
    ids=["cut short", "empty", "swapped"],
)
def test_one_refused_month_is_one_message_and_is_left_out_of_later_windows(tmp_path, spoil, code):
    scenario = Scenario(tmp_path, spoil(STEADY), window_months=3)
    assert month_by_month(scenario, 1, 2, 3, 4) == ["2025-02.blind.1.warning"]
    february, march = (scenario.timeline.final[month] for month in ("2025-02", "2025-03"))
    assert (february.month_refused, codes(february.result.reasons)[0]) == (True, code)
    assert (march.result.verdict, march.result.cases) == ("certified", 3000)
    assert differences(scenario.model.ledger, february) == []
    scenario.save(STEADY)
    scenario.load("2025-02")
    scenario.catch_up()
    assert (scenario.deliver(), scenario.states()) == (
        ["2025-02.blind.2.correction"],
        ["certified"] * 4,
    )


def test_a_month_that_was_really_short_can_be_confirmed(tmp_path):
    scenario = Scenario(tmp_path, STEADY[~FEBRUARY | (STEADY.day.dt.day < 11)])
    assert scenario.judge(2).month_refused
    scenario.change(confirmed_months=["2025-02"])
    assert out_of_date(scenario.model) == ["2025-02"]
    assert "month_confirmed" in codes(scenario.judge(2).result.caveats)


def test_unscored_events_cannot_hide_under_another_version(tmp_path):
    frame = months_of(GOOD)
    lost = (frame.outcome == 1) & (frame.index % 2 == 0)
    frame = frame.assign(score=frame.score.mask(lost), version=np.where(lost, "fallback", "v1"))
    assert Scenario(tmp_path, frame, columns=VERSIONED).judge(1).result.verdict == "invalid_sample"


def test_a_worse_retraining_is_named_and_the_advice_is_to_go_back(tmp_path):
    frame = months_of(GOOD, GOOD, BAD)
    frame["version"] = np.where(frame.day < "2025-03-05", "v1", "v2")
    scenario = Scenario(tmp_path, frame, columns=VERSIONED)
    assert month_by_month(scenario, 3) == ["2025-03.degradation.1.warning"]
    (message,) = scenario.messages()
    assert ("v2" in message, "go back to that one" in message) == (True, True)


def test_a_period_pinned_after_a_fall_accepts_its_level(tmp_path):
    pin = {"first": "2025-02", "last": "2025-03"}
    scenario = Scenario(tmp_path, with_levels(0.9, 0.75, 0.75, 0.75, 0.75), reference=pin)
    assert month_by_month(scenario, 2, 3, 4, 5)[-1] == "2025-04.level_accepted.1.info"
    assert (scenario.states()[-1], scenario.alerts("recovered")) == ("certified", [])


def test_a_young_month_is_provisional_and_raises_nothing_until_it_matures(tmp_path, monkeypatch):
    scenario = Scenario(tmp_path, months_of(GOOD, BAD))
    today_is(monkeypatch, 2025, 5, 29, 23)
    assert (scenario.judge(2).provisional, scenario.alerts()) == (True, [])
    today_is(monkeypatch, 2025, 5, 30)
    assert not scenario.judge(2).provisional
    assert scenario.alerts() == [(2, "degradation", "warning")]


def test_labels_read_too_early_are_read_again_for_a_later_window(tmp_path, monkeypatch):
    frame = months_of(GOOD, GOOD)
    scenario = Scenario(tmp_path, frame.assign(outcome=0))
    today_is(monkeypatch, 2025, 2, 3)
    scenario.judge(1)
    scenario.save(frame)
    today_is(monkeypatch, 2025, 12, 1)
    assert scenario.judge(2).result.events == frame.outcome.sum()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda april: april, None),
        (lambda april: april.assign(score=april.score + 1), "psi_high"),
        (lambda april: april.assign(score=april.score.mask(april.index % 2 == 0)), "scores_blank"),
        (lambda april: april.iloc[:0], "no_scores"),
    ],
)
def test_a_score_shift_needs_no_labels(tmp_path, monkeypatch, change, code):
    scenario = Scenario(tmp_path, STEADY, label_maturity_days=45)
    april = change(STEADY[STEADY.day >= "2025-04"]).assign(outcome=np.nan)
    scenario.save(pd.concat([STEADY[STEADY.day < "2025-04"], april]))
    today_is(monkeypatch, 2025, 5, 3)
    scenario.do("early_notice", "2025-04")
    assert scenario.alerts() == ([(4, "score_shift", "warning")] if code else [])
    assert (code or "psi_low") in codes(scenario.timeline.shifts["2025-04"].findings)
    assert scenario.timeline.judgements == {}


def test_a_failed_run_pages_once_is_a_problem_and_ends_with_a_success(decayed):
    task = Task("monthly", "2025-03")
    record_run(decayed.model, task, "first", failed=True, quiet=True)
    assert decayed.deliver() == []
    for run in ("second", "third"):
        record_run(decayed.model, task, run, failed=True)
    assert len(decayed.deliver()) == 1
    assert "Run second did not finish" in decayed.problems()[0]
    record_run(decayed.model, task, "fourth", failed=False)
    assert (len(decayed.deliver()), decayed.problems()) == (1, [])
    assert decayed.messages()[-1].startswith("[Resolved]")


def test_a_month_with_no_weight_is_refused_and_stops_no_later_one(tmp_path, bancada):
    frame = STEADY[STEADY.day < "2025-04"].assign(weight=1.0 - FEBRUARY)
    scenario = Scenario(tmp_path, frame, columns=COLUMNS | {"weight": "weight"})
    months = json.loads(bancada("backtest", scenario.config, "--json").out)["months"]
    assert [month["verdict"] == "certified" for month in months] == [True, False, True]


def test_a_month_that_cannot_be_read_stops_no_later_one(tmp_path):
    scenario = Scenario(tmp_path, STEADY, data="scored.db.csv")
    url = f"sqlite:///{tmp_path / 'warehouse.db'}"
    STEADY.assign(
        score=STEADY.score.astype(str).mask(FEBRUARY & (STEADY.day.dt.day == 15), "oops")
    ).to_sql("t", url)
    scenario.change(
        data={"url": url, "query": "select * from t where day >= :start and day < :end"}
    )
    march = scenario.judge(3).result
    assert (march.verdict, "months_unread" in codes(march.caveats)) == ("certified", True)


@pytest.mark.slow
@pytest.mark.parametrize("method", [1, 2])
def test_both_methods_follow_the_same_monitoring_rules(tmp_path, public_data, method):
    frame = pd.read_parquet(public_data / "cases" / "early-fall.parquet")
    columns = {"score": "score", "outcome": "outcome", "group": "customer", "date": "day"}
    usual = {"window_months": 6, "mode": "standard", "method": method}
    scenario = Scenario(tmp_path, frame, columns=columns, start="2024-01", **usual)
    scenario.catch_up()
    assert {kind for _, kind, _ in scenario.alerts()} == {"degradation"}
    assert set(scenario.states()[2:]) <= {"degradation", "unrecovered"}
