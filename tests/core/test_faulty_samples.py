"""Samples that cannot support a figure, and exports with stray dates, copies or score codes."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dagster_bancada.core import (
    POPULATION_COLUMNS,
    Columns,
    Policy,
    compare_periods,
    population,
    validate,
)
from dagster_bancada.core.checks.sample_size import month_entry
from dagster_bancada.core.operating import Assumptions, capture, expected_cost, operating_point
from dagster_bancada.core.sample import Sample

HIGH, FADING = population("high"), population("fading")
PLAIN = Columns(score="score", outcome="outcome")
COSTS = {"review_cost": 8, "review_efficacy": 0.8, "monthly_volume": 700, "monthly_capacity": 50}


def judge(frame, columns=POPULATION_COLUMNS):
    return validate(frame, columns, declared_by="tests")


def counts_of(frame, columns=POPULATION_COLUMNS):
    return Sample.from_table(frame, columns).counts


def by_code(findings):
    assert all(finding.text("en") != finding.text("pt") for finding in findings)
    return {finding.code: finding.text() for finding in findings}


def with_events(events, cases):
    return pd.concat([HIGH[HIGH.outcome == 1][:events], HIGH[HIGH.outcome == 0][: cases - events]])


REFUSED = {
    "no_interval_few_groups": with_events(8, 300),
    "no_interval_invalid": HIGH.assign(outcome=HIGH.outcome.mask(HIGH.index % 5 == 0)),
    "no_interval_no_variation": HIGH.assign(score=HIGH.score + 99 * HIGH.outcome),
}


@pytest.mark.parametrize("why", REFUSED)
def test_a_sample_that_cannot_support_an_interval_gets_none_and_no_advice(why):
    result = judge(REFUSED[why])
    auroc = result.to_dict()["auroc"]
    assert (auroc["estimate"] > 0.5, auroc["low"], auroc["high"]) == (True, None, None)
    assert why in by_code(result.caveats)
    point = operating_point(REFUSED[why], POPULATION_COLUMNS, Assumptions(**COSTS, best_by="f1"))
    assert (point.cost, point.best_thresholds, point.capture) == (None, (), ())
    assert list(by_code(point.findings)) == ["operating_needs_entry_checks"]


def test_a_part_called_alone_does_the_arithmetic_and_gives_no_interval():
    frame = with_events(8, 300)
    cost = expected_cost(frame, POPULATION_COLUMNS, **COSTS)
    assert cost.best.monthly_saving.low is None
    assert "arithmetic_only" in by_code(cost.findings)
    assert capture(frame, POPULATION_COLUMNS)[0].event_share.low is None


def test_a_thin_period_has_no_interval_and_a_sample_short_of_the_policy_keeps_its_own():
    compared = compare_periods(HIGH, with_events(6, 300), POPULATION_COLUMNS)
    assert (compared.earlier.auroc.low > 0.5, compared.later.auroc.low) == (True, None)
    result = judge(with_events(20, 1000))
    assert (result.verdict, result.auroc.low > 0.5) == ("insufficient_sample", True)


@pytest.mark.parametrize(
    ("stray", "rows"),
    [("1970-01-01", 1), ("2099-12-31", 1), ("2024-09-15", 2), ("1970-01-01", 600)],
)
def test_stray_dates_are_set_aside_and_named(stray, rows):
    result = judge(FADING.assign(day=FADING.day.mask(FADING.index < rows, pd.Timestamp(stray))))
    assert result.verdict == "temporal_degradation"
    assert str(result.temporal.cut) == "2025-11-16"
    assert (str(result.counts.first_day), round(result.counts.months)) == ("2025-08-01", 6)
    assert (result.counts.stray_dates, result.counts.blank_dates) == (rows, 0)
    assert stray in by_code(result.caveats)["stray_dates"]


@pytest.mark.parametrize(
    "day",
    [
        HIGH.day.dt.to_period("Q").dt.start_time.mask(HIGH.index < 5, pd.Timestamp("2025-04-01")),
        HIGH.day.mask(HIGH.index < 800, HIGH.day - pd.Timedelta(days=730)),
        HIGH.day.mask(HIGH.index < 3, pd.Timestamp("2025-07-10")),
    ],
    ids=["a thin first quarter", "two batches", "a pilot"],
)
def test_honest_gaps_make_no_date_stray(day):
    assert counts_of(HIGH.assign(day=day)).stray_dates == 0


SMALL = with_events(13, 400)
COPIED = {
    "three times": pd.concat([SMALL] * 3),
    "a third twice": pd.concat([HIGH, HIGH[:1400]]),
    "the events twice": pd.concat([HIGH, HIGH[HIGH.outcome == 1]]),
    "a join that fans out": SMALL.sample(1200, replace=True, random_state=0),
}


@pytest.mark.parametrize("how", COPIED)
def test_copied_rows_are_refused(how):
    result = judge(COPIED[how])
    assert (result.verdict, list(by_code(result.reasons))) == ("invalid_sample", ["repeated_rows"])
    assert month_entry(result.counts, Policy()).status == "failed"


def test_a_period_of_copied_rows_is_not_compared():
    assert compare_periods(HIGH, COPIED["three times"], POPULATION_COLUMNS).fired is None


@pytest.mark.parametrize("digits", [1, 9])
def test_copies_are_seen_with_only_a_score_and_an_outcome(digits):
    frame = pd.concat([SMALL[["score", "outcome"]].round(digits)] * 3)
    assert judge(frame, PLAIN).verdict == "invalid_sample"
    assert counts_of(pa.Table.from_pandas(frame), PLAIN).repeated_rows >= 770


def test_an_unmapped_column_tells_rows_apart_and_a_few_copies_earn_a_caveat():
    assert (
        counts_of(COPIED["three times"].assign(note=range(1200), tags=[[]] * 1200)).repeated_rows
        == 0
    )
    result = judge(pd.concat([HIGH, HIGH[:400]]))
    assert (result.verdict, "some_repeated_rows" in by_code(result.caveats)) == ("certified", True)


def test_coarse_data_repeats_honestly():
    random = np.random.default_rng(0)
    for _ in range(60):
        rows, levels = int(10 ** random.uniform(2.5, 4.3)), 10 ** random.uniform(0, 3.5)
        outcome = random.random(rows) < 0.05
        score = ((random.standard_normal(rows) + outcome) * levels).round()
        day = pd.to_datetime(random.integers(random.integers(1, 30), size=rows), unit="D")
        frame = pd.DataFrame({"score": score, "outcome": outcome, "amount": score * 2, "day": day})
        assert counts_of(frame[["score", "outcome"]], PLAIN).repeated_rows == 0
        dated = Columns(**PLAIN.roles(), amount="amount", date="day")
        assert counts_of(frame, dated).repeated_rows == 0


@pytest.mark.parametrize(
    ("score", "codes"),
    [
        (HIGH.score, [-9999]),
        (HIGH.score, [-9999, -9998, 9999]),
        (HIGH.score.rank(pct=True), [-1]),
        ((600 + 70 * HIGH.score).round().clip(300, 850), [0]),
        (HIGH.score.round().clip(-1, 3), [999]),
        (HIGH.score.round().clip(-1, 3), []),
        (HIGH.score.clip(0, 2), []),
        (np.exp(3 * HIGH.score).round(), []),
    ],
)
def test_a_repeated_score_far_outside_the_rest_is_found(score, codes):
    score = np.r_[np.repeat(codes, 25), score[25 * len(codes) :]]
    for riskier in (True, False):
        counts = counts_of(
            HIGH.assign(score=score), Columns(**PLAIN.roles(), higher_is_riskier=riskier)
        )
        assert (list(counts.score_codes), counts.rows_with_score_code) == (codes, 25 * len(codes))


def test_the_caveat_names_the_code():
    result = judge(HIGH.assign(score=HIGH.score.mask(HIGH.index < 25, -9999)))
    assert (
        "25 cases have a score far outside the rest (-9999)"
        in by_code(result.caveats)["score_code"]
    )


def test_the_public_data_raises_none_of_these(public_data):
    loans = pd.read_csv(public_data / "lendingclub_2007_2011.csv")
    week = pd.read_parquet(public_data / "handbook_test_week.parquet")
    samples = [
        (loans, {"score": score, "outcome": "charged_off", **more})
        for score in ("score_sub_grade", "score_int_rate")
        for more in (
            {},
            {"amount": "amount"},
            {"date": "issue_date"},
            {"amount": "amount", "date": "issue_date"},
        )
    ]
    samples += [(week, {"score": s, "outcome": "tx_fraud"}) for s in ("score_tree2", "score_rf")]
    for frame, roles in samples:
        counts = counts_of(frame[list(roles.values())], Columns(**roles))
        assert (counts.repeated_rows, counts.stray_dates, counts.score_codes) == (0, 0, ()), roles
