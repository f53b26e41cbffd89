"""Small versions of the studies in benchmarks/.

A bound is the count that a method exactly on its target would pass 199 times in 200.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from dagster_bancada.core import Policy, validate
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.estimators.cases import Cases
from dagster_bancada.core.estimators.placements import auroc
from dagster_bancada.core.inference.bootstrap import TAIL, Bootstrap, expanded_tail
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months

sys.path.append(str(Path(__file__).parents[2]))
from benchmarks import alerts, coverage, data_missing, falsification, verdicts
from benchmarks.trials import averages, run_trials

RISK = 0.005


def study(trial, name, count):
    return averages(run_trials(trial, f"test {name}", count))


def count_of(rate):
    return round(rate["mean"] * rate["trials"])


def assert_at_most(rate, target):
    bound = stats.binom.isf(RISK, rate["trials"], target)
    assert count_of(rate) <= bound < rate["trials"]


def assert_at_least(rate, target):
    bound = stats.binom.ppf(RISK, rate["trials"], target)
    assert count_of(rate) >= bound > 0


@pytest.mark.parametrize(
    ("bursts", "stable", "degraded"), [(False, 0.01, 0.96), (True, 0.02, 0.79)]
)
def test_stable_months_are_quiet_and_degraded_ones_alert(bursts, stable, degraded):
    def trial(random):
        courses = alerts.courses_of(alerts.step_series(bursts, random))
        months = {"stable": alerts.STABLE[-1], "degraded": alerts.DEGRADED[1]}
        return {name: courses[month].state == "degraded" for name, month in months.items()}

    rates = study(trial, f"step {bursts}", 16)
    assert_at_most(rates["stable"], stable)
    assert_at_least(rates["degraded"], degraded)


def test_a_slow_slide_is_not_absorbed_by_the_baseline():
    rate = study(lambda random: {"seen": alerts.slide_trial(False, random) <= 10}, "slide", 8)
    assert_at_least(rate["seen"], 0.9)


@pytest.mark.parametrize(
    ("name", "trial"),
    [("high", partial(verdicts.healthy_trial, "high")), ("bursts", verdicts.healthy_bursts_trial)],
)
def test_a_healthy_score_is_certified_and_the_control_is_unbiased(name, trial):
    rates = study(trial, name, 14)
    assert_at_least(rates["certified"], 0.9)
    assert_at_most(rates["check_3.fails"], 0.01)
    assert_at_most(rates["check_7.fails"], 0.05)
    for target in (0.65, 0.8):
        recovered = rates[f"recovered.{target}"]
        errors = stats.t.isf(RISK / 2, recovered["trials"] - 1)
        assert recovered["mean"] == pytest.approx(target, abs=errors * recovered["standard_error"])


@pytest.mark.parametrize(
    ("trial", "rule"),
    [(verdicts.blind_high_ticket_trial, "check_7.fails"), (verdicts.fading_trial, "check_8.fires")],
)
def test_a_flawed_score_is_caught(trial, rule):
    assert_at_least(study(trial, rule, 6)[rule], 0.95)


def test_a_useless_score_with_bursts_is_seldom_beyond_chance():
    assert_at_most(study(verdicts.useless_bursts_trial, "useless", 30)["check_5.passes"], 0.075)


@pytest.mark.parametrize(
    ("bursts", "plain", "expanded"), [(True, 0.91, 0.935), (False, 0.94, 0.94)]
)
def test_auroc_intervals_cover_the_truth(bursts, plain, expanded):
    rates = study(partial(coverage.auroc_trial, bursts), f"auroc {bursts}", 50)
    assert_at_least(rates["influence.covers"], 0.935)
    assert_at_least(rates["thinned.covers"], 0.93)
    rates = study(partial(coverage.bootstrap_trial, bursts), f"auroc {bursts}", 25)
    assert_at_least(rates["percentile.covers"], plain)
    assert_at_least(rates["expanded.covers"], expanded)
    assert 1 < rates["expanded.width"]["mean"] / rates["percentile.width"]["mean"] < 1.15


def test_capture_intervals_cover_the_truth():
    rates = study(coverage.CapturePopulation(400_000).trial, "capture", 12)
    covers = [rate for name, rate in rates.items() if name.endswith("covers")]
    assert len(covers) == 7
    for rate in covers:
        assert_at_least(rate, 0.93)


@pytest.mark.parametrize("name", ["insufficient_sample", "underpowered"])
def test_the_data_asked_for_usually_lifts_the_refusal(name):
    rates = study(data_missing.CASES[name].trial, name, 6)
    assert_at_least(rates["past_checks_1_and_4"], 0.8)


@pytest.mark.parametrize("bursts", [False, True])
def test_the_battery_seldom_fails_a_sound_score(bursts):
    sound, _ = falsification.CASES["sound"]
    rates = study(partial(falsification.trial, sound, bursts), f"battery {bursts}", 6)
    failures = [rate for name, rate in rates.items() if name.endswith("failed")]
    assert len(failures) == 7
    for rate in failures:
        assert_at_most(rate, 0.05)


def test_a_wide_interval_of_precision_does_not_fail_a_moderate_score():
    moderate, _ = falsification.CASES["moderate score"]
    rates = study(partial(falsification.trial, moderate, True), "battery moderate", 60)
    assert_at_most(rates["prevalence: failed"], 0.05)
    assert count_of(rates["prevalence: inconclusive"]) > 0


def test_the_expanded_rule_widens_what_validate_reports_and_moves_no_estimate():
    month = simulate_months([0.85], np.random.default_rng(1), bursts=True)
    policy = Policy(interval_rule="expanded")
    wide = validate(month, SIMULATED_COLUMNS, declared_by="test", policy=policy).auroc
    plain = Bench(Sample.from_table(month, SIMULATED_COLUMNS)).auroc
    assert wide.low < plain.low < plain.estimate == wide.estimate < plain.high < wide.high


def events_in(group, others=0):
    """Events in these groups, then non-events that fill the groups in turn."""
    event = np.arange(len(group) + others) < len(group)
    return Cases(np.zeros(len(event)), event, np.r_[group, np.arange(others)].astype(int))


def test_the_expanded_tail_counts_a_ring_as_few_groups_and_fades_with_many():
    twenty = expanded_tail(events_in(np.arange(20)))
    # Student's t at 19 degrees of freedom is 2.093, and 2.093 * sqrt(20 / 19) is 2.147.
    assert twenty == pytest.approx(stats.norm.sf(2.147), rel=2e-3)
    assert expanded_tail(events_in(np.r_[np.arange(20), [0] * 10])) < twenty
    assert expanded_tail(events_in(np.arange(100_000))) == pytest.approx(TAIL, rel=1e-3)
    for degenerate in (np.arange(0), np.zeros(5, int)):
        assert 0 <= expanded_tail(events_in(degenerate)) < TAIL


def test_resamples_drawn_in_blocks_are_multinomial():
    groups = 70_000  # One full block and a short one.
    bootstrap = Bootstrap(events_in(np.arange(groups), groups), seed=1)
    totals, in_short_block = bootstrap.replicate(
        lambda weights: weights.sum(axis=0), lambda weights: weights[2**16 :].sum(axis=0)
    )
    assert (totals.resampled == groups).all()
    expected = stats.binom(groups, 1 - 2**16 / groups)
    assert stats.kstest(in_short_block.resampled, expected.cdf).pvalue > RISK


def test_every_group_of_a_full_block_is_as_likely_to_be_drawn():
    bootstrap = Bootstrap(events_in(np.arange(2**16), 2**16), seed=1)
    picks = sum(weights.sum(axis=1, dtype=float) for weights in bootstrap.batches())
    assert stats.chisquare(picks).pvalue > RISK


@pytest.mark.filterwarnings("error")
def test_the_grid_of_scores_is_exact_at_the_ends_of_floating_point():
    random = np.random.default_rng(1)
    extremes = [0, 5e-324, -5e-324, 1e-300, 1, 1 + 2**-52, -1, 1.7e308, -1.7e308]
    event = np.arange(12) < 3
    for score in random.choice(extremes, (200, 12)):
        found = auroc(Cases(score, event, np.arange(12)))
        above = score[event, None] > score[~event]
        assert found == pytest.approx(np.mean(above + (score[event, None] == score[~event]) / 2))
