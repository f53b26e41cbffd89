"""The guards against a faulty export and a moved score stay quiet on real businesses."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from followed import RULES, codes, courses_of, facts_of, months, shifts_of, story, story_facts

from dagster_bancada.core import Columns
from dagster_bancada.core.monitoring.calendar import month_range
from dagster_bancada.core.monitoring.facts import Facts
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS

CASE_COLUMNS = Columns(score="score", outcome="y", date="day")


def refused(frame, columns=SIMULATED_COLUMNS, rules=RULES):
    courses = courses_of(facts_of(frame, columns), rules)
    return {course.month: codes(course.refused) for course in courses if course.refused}


def moved(facts):
    found = {
        s.month: (s.findings[:1] if s.shifted else ()) + s.cutoff_shifts for s in shifts_of(facts)
    }
    return {month: codes(findings) for month, findings in found.items() if findings}


def case(public_data, name):
    frame = pd.read_parquet(public_data / "cases" / name)
    return facts_of(frame.assign(day=pd.to_datetime(frame.day)), CASE_COLUMNS)


def test_the_handbooks_months(public_data):
    frame = pd.read_parquet(public_data / "handbook_scored.parquet")
    columns = Columns(score="score_rf", outcome="tx_fraud", group="customer_id", date="tx_datetime")
    assert refused(frame[frame.customer_id % 12 == 0], columns) == {}


def test_lending_clubs_growth_and_dates_of_month_precision(public_data):
    loans = pd.read_csv(public_data / "lendingclub_2007_2011.csv", parse_dates=["issue_date"])
    columns = Columns(score="score_sub_grade", outcome="charged_off", date="issue_date")
    courses = courses_of(facts_of(loans, columns))
    assert not any(course.refused or course.waves for course in courses)
    assert not any(course.blind for course in courses[24:])


def test_a_yearly_peak_is_judged_and_is_no_news(public_data):
    facts = case(public_data, "yearly-peak.parquet")
    for course in courses_of(facts)[1:]:
        assert course.comparison
        assert not (course.is_open)
        assert not (course.fewer_events)
        assert not (course.blind)
    assert moved(facts) == {}


def test_a_cut_short_export_is_refused_and_holidays_are_not():
    frame = months([0.85] * 12)
    holidays = frame.day.isin(pd.date_range("2025-12-24", periods=3))
    frame = frame[(frame.day.dt.day_of_week < 5) & ~holidays]
    assert refused(frame) == {}
    short = frame[frame.day < "2025-12-11"]
    assert refused(short) == {"2025-12": ["days_lacking"]}
    assert refused(short, rules=replace(RULES, confirmed=True)) == {}
    assert codes(courses_of(frame[frame.day < "2025-10-29"])[-1].caveats) == ["month_ends_early"]


def test_exports_that_are_cut_short_month_after_month_stay_refused():
    frame = months([0.85] * 7)
    found = refused(frame[(frame.day < "2025-06") | (frame.day.dt.day < 12)])
    assert [*found] == ["2025-06", "2025-07"]


def test_lasting_changes_of_days_and_volume_are_judged():
    frame = months([0.85] * 7)
    early = frame.day < "2025-04"
    assert refused(frame[early | (frame.day.dt.day_of_week < 5)]) == {}
    assert refused(frame[early | (frame.case % 12 == 0)]) == {}


def test_swapped_outcomes_and_missing_non_events_are_refused():
    frame = months([0.85] * 5, event_rate=0.016)
    late, both = (
        frame.day >= "2025-04",
        {month: ["event_rate_jumped"] for month in ("2025-04", "2025-05")},
    )
    assert refused(frame.assign(outcome=frame.outcome ^ late)) == both
    assert refused(frame[~late | (frame.outcome == 1) | (frame.case % 40 == 0)]) == both


def test_a_business_that_closes_every_winter_is_news_in_its_first_at_most():
    frame = months([0.85] * 30, start="2023-04", rows=2000)
    frame = frame[(frame.day.dt.strftime("%m-%d").between("03-12", "11-15"))]
    facts = [
        Facts.of(
            m,
            frame[frame.day.dt.to_period("M") == m],
            SIMULATED_COLUMNS,
            time_zone="UTC",
            cutoff=None,
        )
        for m in month_range("2023-04", "2025-09")
    ]
    news = [
        c.month for c in courses_of(facts) if c.refused or c.blind or c.fewer_events or c.is_open
    ]
    assert news
    assert max([*news, *moved(facts)]) <= "2024-04"


@pytest.mark.parametrize("name", ["rollout", "caught_attack", "new_market", "more_declines"])
def test_scores_have_not_shifted_in_a_peak_or_a_planned_change(name):
    assert moved(story_facts(story(name).frame)) == {}


def test_the_flag_rate_is_news_only_under_an_unchanged_cutoff():
    frame = months([0.85] * 5)
    assert moved(facts_of(frame, cutoff=lambda rows: 1.5 + (rows.day >= "2025-03-15"))) == {}
    squeezed = frame.score.mask(
        (frame.day >= "2025-05") & (frame.score > 1.6), 1.2 + frame.score / 4
    )
    assert moved(facts_of(frame.assign(score=squeezed), cutoff=2)) == {
        "2025-05": ["flag_rate_fell"]
    }


def test_the_psi_is_that_of_the_baselines_deciles():
    frame = months([0.85] * 4)
    late = frame.day >= "2025-04"
    frame["score"] += 0.7 * late
    edges = [-np.inf, *frame.score[~late].quantile(np.arange(1, 10) / 10), np.inf]
    seen = np.histogram(frame.score[late], edges)[0] / late.sum()
    shift = shifts_of(facts_of(frame))[-1]
    assert shift.shifted
    assert shift.psi == pytest.approx((seen - 0.1) @ np.log(seen / 0.1), rel=0.05)


def test_a_dominant_value_does_not_hide_the_rest(public_data):
    shifts = shifts_of(case(public_data, "mostly-zero.parquet"))
    assert [shift.shifted for shift in shifts[1:]] == [False] * 5 + [True] * 2
    assert shifts[6].psi == pytest.approx(0.33, abs=0.1)


def test_one_score_in_a_hundred_grows_a_hundredfold():
    frame = months([0.85] * 4, rows=20_000)
    score = np.maximum(frame.score - 2.7, 0) * np.where(frame.day >= "2025-04", 100, 1)
    assert moved(facts_of(frame.assign(score=score))) == {"2025-04": ["psi_of_the_rest"]}


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (lambda rows, hit: rows.assign(score=rows.score.mask(hit)), "scores_blank"),
        (lambda rows, hit: rows.assign(score=rows.score.mask(hit, 0.0)), "score_piled_up"),
        (lambda rows, hit: rows[hit | (rows.day < "2025-04")], "volume_far"),
    ],
)
def test_a_fault_in_the_feed_of_scores(fault, code):
    frame = months([0.85] * 4)
    hit = (frame.day >= "2025-04") & (frame.case % 10 == 0)
    assert moved(facts_of(fault(frame, hit))) == {"2025-04": [code]}
