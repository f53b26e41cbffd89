"""The paper's table, from the generator in the package."""

from datetime import date, datetime
from functools import cache

import pytest

from dagster_bancada.core import POPULATION_COLUMNS, InputError, Policy, population, validate

# AUROC, gain, range, drop and verdict, as published.
PAPER = {
    "high": (0.8689, 0.316, 0.055, 0.030, "certified"),
    "moderate": (0.7320, 0.173, 0.055, 0.036, "certified"),
    "no_signal": (0.4953, -0.006, 0.042, 0.032, "no_signal"),
    "blind_high_ticket": (0.7222, 0.154, 0.394, 0.122, "unstable"),
    "fading": (0.7703, 0.223, 0.140, 0.303, "temporal_degradation"),
}


@cache
def judged(name, **overrides):
    policy = Policy.for_mode("standard", **overrides)
    return validate(population(name), POPULATION_COLUMNS, declared_by="tests", policy=policy)


def test_the_first_row_is_the_papers():
    row = population("high").iloc[0]
    assert (row.customer, row.outcome, row.day) == (1129, 0, datetime(2025, 8, 28))
    assert (row.amount, row.score) == pytest.approx((142.344176, 1.071233), abs=1e-6)


@pytest.mark.parametrize("name", PAPER)
def test_published_figures(name):
    auroc, gain, spread, drop, verdict = PAPER[name]
    result = judged(name)
    assert (result.verdict, result.events, result.groups) == (verdict, 80, 1974)
    assert result.auroc.estimate == pytest.approx(auroc, abs=0.0005)
    assert result.check("incremental_gain").value == pytest.approx(gain, abs=0.035)
    assert result.check("stability").value == pytest.approx(spread, abs=0.002)
    assert result.check("temporal").value == pytest.approx(drop, abs=0.002)
    p = result.check("permutation_p").value
    assert p == pytest.approx(0.562, abs=0.1) if name == "no_signal" else p < 0.005


def test_short_stops_at_check_1_and_still_reports_its_auroc():
    result = judged("short")
    assert result.verdict == "insufficient_sample"
    assert result.auroc.estimate == pytest.approx(0.7660, abs=0.0005)
    assert [check.status for check in result.checks] == ["failed"] + ["not_reached"] * 7
    assert result.temporal is None
    assert result.missing.events >= 25 - result.events
    assert result.missing.months > 0


def test_mirrors_amount_adds_nothing_to_the_amount():
    result = judged("mirrors_amount")
    assert (result.verdict, result.events) == ("no_incremental_gain", 81)
    assert result.auroc.estimate == pytest.approx(0.6735, abs=0.0005)
    assert result.check("stability").value == pytest.approx(0.081, abs=0.002)
    assert result.check("temporal").value == pytest.approx(-0.049, abs=0.002)


def test_borderline_is_underpowered_at_a_width_of_015():
    result = judged("borderline", max_interval_width=0.15)
    assert (result.verdict, result.events) == ("underpowered", 34)
    assert result.auroc.estimate == pytest.approx(0.7859, abs=0.0005)
    assert result.missing.events > 0
    later = result.check("stability"), result.check("temporal")
    assert [check.status for check in later] == ["not_reached"] * 2
    assert [check.value for check in later] == pytest.approx([0.141, 0.129], abs=0.002)


def test_fading_in_detail():
    result = judged("fading")
    periods = result.temporal
    assert periods.cut == date(2025, 11, 16)
    assert (periods.earlier.cases, periods.earlier.events) == (2389, 45)
    assert (periods.later.cases, periods.later.events) == (1611, 35)
    assert periods.earlier.auroc.estimate == pytest.approx(0.9023, abs=0.0005)
    assert periods.later.auroc.estimate == pytest.approx(0.5997, abs=0.0005)
    # An end of a 1,000-resample interval has a simulation error of about 0.005.
    assert (periods.drop.low, periods.drop.high) == pytest.approx((0.193, 0.411), abs=0.015)
    gain = result.check("incremental_gain")
    assert gain.figures["out_of_time_gain"] == pytest.approx(0.1087, abs=0.035)
    assert gain.figures["optimism"] == gain.value - gain.figures["out_of_time_gain"]


def test_the_bare_range_rule_would_stop_fading_at_check_7():
    assert judged("fading").check("stability").status == "inconclusive"
    assert judged("fading", stability_rule="range").verdict == "unstable"


def test_an_unknown_population_is_named():
    with pytest.raises(InputError, match="blind_high_ticket"):
        population("blind")
