"""Which rows make up a month and its window."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from scenario import COLUMNS, GOOD, Scenario, codes, months_of

from dagster_bancada.core import InputError, validate
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS

FRAME = months_of(GOOD, GOOD, GOOD)
FEBRUARY = FRAME.day.dt.month == 2
SCORES, OUTCOMES = FRAME.drop(columns="outcome"), FRAME[["case", "outcome"]]
CHARGEBACKS = OUTCOMES[OUTCOMES.outcome == 1]


def two_tables(folder, scores=SCORES, outcomes=OUTCOMES, **declared):
    data = {"scores": "scored.parquet", "outcomes": "outcomes.parquet", **declared}
    scenario = Scenario(folder, scores, data=data)
    scenario.save(outcomes, "outcomes.parquet")
    return scenario


@pytest.fixture(scope="module")
def march(tmp_path_factory):
    return Scenario(tmp_path_factory.mktemp("one_table"), FRAME).judge(3)


def test_a_month_never_loaded_is_loaded_first_and_the_window_equals_validate(march):
    assert [rows.month for rows in march.window.rows] == ["2025-02", "2025-03"]
    direct = validate(
        FRAME[FRAME.day >= "2025-02"],
        SIMULATED_COLUMNS,
        declared_by="tests",
        policy=march.result.policy,
    )
    assert (march.result.checks, march.result.auroc) == (direct.checks, direct.auroc)


@pytest.mark.parametrize(("zone", "in_january"), [("America/Sao_Paulo", 1), ("UTC", 0)])
@pytest.mark.parametrize("typed", [True, False])
def test_a_case_belongs_to_the_month_of_the_declared_zone(tmp_path, zone, in_january, typed):
    moment = pd.Timestamp("2025-02-01T01:30Z") if typed else "2025-02-01T01:30Z"
    scenario = Scenario(tmp_path, FRAME, time_zone=zone)
    scenario.save(FRAME.iloc[:1].assign(day=moment))
    assert [scenario.load(key).counts.rows for key in ("2025-01", "2025-02")] == [
        in_january,
        1 - in_january,
    ]


@pytest.mark.parametrize(
    ("spoil", "verdict"),
    [
        (lambda f: f.assign(score=f.score.mask(FEBRUARY & (f.index % 4 == 0))), "invalid_sample"),
        (lambda f: f.assign(score=f.score.mask(FEBRUARY, 0.5)), "invalid_sample"),
        (lambda f: f.assign(score=f.score.mask(FEBRUARY, f.outcome)), "leakage"),
        (lambda f: f[~FEBRUARY], "insufficient_sample"),
    ],
)
def test_a_bad_month_is_refused_alone_and_left_out_of_later_windows(tmp_path, spoil, verdict):
    # In the window, a quarter of one month's scores would be under this limit.
    scenario = Scenario(tmp_path, spoil(FRAME), window_months=3, policy={"max_left_out": 0.15})
    february, march = scenario.judge(2), scenario.judge(3)
    assert (february.result.verdict, february.month_refused) == (verdict, True)
    assert scenario.alerts("blind") == [(2, "blind", "warning")]
    assert (march.result.verdict, march.result.cases) == ("certified", 3000)
    assert any("February 2025" in caveat.text() for caveat in march.result.caveats)


def test_undated_rows_are_counted_and_too_many_are_refused(tmp_path):
    scenario = Scenario(tmp_path, FRAME.assign(day=FRAME.day.mask(FRAME.index % 100 == 0)))
    assert [(c.code, c.values) for c in scenario.load("2025-01").caveats] == [
        ("undated_rows", {"rows": 45})
    ]
    scenario.save(FRAME.assign(day=FRAME.day.mask(FRAME.index % 10 == 0)))
    with pytest.raises(InputError, match="450 of 4500 rows have a blank 'day'"):
        scenario.load("2025-01")
    scenario.save(FRAME.assign(day=FRAME.day.mask((FRAME.index < 500) & (FRAME.outcome == 1))))
    with pytest.raises(InputError, match="events have a blank 'day'"):
        scenario.load("2025-01")


@pytest.mark.parametrize(
    ("outcomes", "declared"),
    [
        (OUTCOMES.sample(frac=1, random_state=0), {}),
        (CHARGEBACKS, {"absent_is_non_event": True}),
        (CHARGEBACKS[["case"]].astype(str), {"absent_is_non_event": True, "listed_is_event": True}),
        (CHARGEBACKS.assign(day=FRAME.day + pd.Timedelta("40D")), {"absent_is_non_event": True}),
    ],
    ids=["full", "chargebacks", "ids alone", "dated on arrival"],
)
def test_two_tables_give_the_result_of_one(tmp_path, march, outcomes, declared):
    joined = two_tables(tmp_path, outcomes=outcomes, **declared).judge(3)
    assert joined.result.checks == march.result.checks
    assert joined.window.rows[-1].fingerprint == march.window.rows[-1].fingerprint


def test_a_list_of_chargebacks_needs_the_declaration(tmp_path):
    with pytest.raises(InputError, match="absent_is_non_event"):
        two_tables(tmp_path, outcomes=CHARGEBACKS).judge(1)


def test_a_missing_outcome_column_is_never_taken_for_a_list_of_events(tmp_path):
    misspelt = OUTCOMES.rename(columns={"outcome": "outcomes"})
    with pytest.raises(InputError, match="listed_is_event"):
        two_tables(tmp_path, outcomes=misspelt, absent_is_non_event=True).judge(1)


def test_a_declined_case_can_be_marked_unknown(tmp_path):
    declined = OUTCOMES[OUTCOMES.outcome == 0].iloc[:9].assign(outcome=np.nan)
    scenario = two_tables(
        tmp_path, outcomes=pd.concat([CHARGEBACKS, declined]), absent_is_non_event=True
    )
    counts = scenario.load("2025-01").counts
    assert (counts.rows_without_outcome, counts.cases) == (9, 1491)


def test_a_case_that_is_disputed_twice_is_one_case(tmp_path, march):
    twice = pd.concat([OUTCOMES, CHARGEBACKS.iloc[-3:]])
    assert two_tables(tmp_path, outcomes=twice).judge(3).result.checks == march.result.checks


def test_dated_outcomes_with_no_score_refuse_their_own_month(tmp_path):
    lost = FEBRUARY & (FRAME.outcome == 1) & (FRAME.index % 2 == 0)
    scenario = two_tables(tmp_path, SCORES[~lost], OUTCOMES.assign(day=FRAME.day))
    assert scenario.load("2025-01").usable
    february = scenario.judge(2).result
    assert (february.verdict, february.counts.events_without_score) == (
        "invalid_sample",
        lost.sum(),
    )


def test_undated_outcomes_with_no_score_count_once_in_a_window(tmp_path):
    strays = pd.DataFrame({"case": [-1, -2], "outcome": 1})
    result = two_tables(tmp_path, outcomes=pd.concat([OUTCOMES, strays])).judge(2).result
    assert (result.verdict, result.counts.events_without_score) == ("certified", 2)
    assert "unscored_outcomes_undated" in codes(result.caveats)


def test_a_query_gets_the_months_bounds_as_parameters(tmp_path, march, monkeypatch):
    with closing(sqlite3.connect(tmp_path / "warehouse.db")) as database:
        FRAME.to_sql("scored", database)
    monkeypatch.setenv("WAREHOUSE", f"sqlite:///{tmp_path / 'warehouse.db'}")
    query = "select * from scored where day >= :start and day < :end"
    result = Scenario(tmp_path, data={"url": "WAREHOUSE", "query": query}).judge(3)
    assert (result.result, result.window) == (march.result, march.window)


def test_a_csv_that_changes_is_read_again(tmp_path):
    scenario = Scenario(tmp_path, data="scored.csv", columns=COLUMNS)
    for rows in (100, 200):
        FRAME.iloc[:rows].to_csv(tmp_path / "scored.csv", sep=";", decimal=",", index=False)
        assert scenario.load("2025-01").counts.rows == rows


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "America/Sao_Paulo"])
def test_a_date_that_is_also_the_time_of_scoring_keeps_its_local_day(tmp_path, zone):
    # In UTC, one of these hours falls on another day in each zone.
    frame = FRAME.assign(day=FRAME.day.dt.floor("D") + pd.to_timedelta(FRAME.index % 2 * 23, "h"))
    frame["known"] = frame.day + pd.Timedelta(days=9)
    timed = {"scored_at": "day", "outcome_at": "known"}
    results = [
        Scenario(tmp_path / name, frame, time_zone=zone, columns=COLUMNS | more).judge(2).result
        for name, more in {"date": {}, "both": timed}.items()
    ]
    assert results[1].temporal == results[0].temporal
    assert results[1].counts == results[0].counts
