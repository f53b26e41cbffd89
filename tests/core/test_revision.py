"""What revision 2 of the numerics corrects, beside what revision 1 still gives."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dagster_bancada.core import compare_periods, validate
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.checks.control import control_correctness
from dagster_bancada.core.inference.influence import Influence
from dagster_bancada.core.policy import tolerated_drop
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.score_tables import score_tables
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
from dagster_bancada.core.validation import judge


def as_released(frame, method=2):
    bench = Bench(Sample.from_table(frame, SIMULATED_COLUMNS), method=method, revision=1)
    return judge(bench, declared_by="tests")


def judged(frame, **settings):
    return validate(frame, SIMULATED_COLUMNS, declared_by="tests", **settings)


def test_the_tolerance_is_one_step_of_the_normal_quantile_above_085():
    step = stats.norm.ppf(0.85) - stats.norm.ppf(0.80)
    for level in (0.86, 0.95, 0.985):
        fallen = level - tolerated_drop(0.05, level)
        assert stats.norm.ppf(level) - stats.norm.ppf(fallen) == pytest.approx(step)
    assert [tolerated_drop(0.05, level) for level in (0, 0.5, 0.85)] == [0.05] * 3
    assert 0 < tolerated_drop(0.05, 1) < tolerated_drop(1, 1) <= 1


@pytest.mark.parametrize("method", [1, 2])
def test_a_strong_score_that_loses_four_points_has_fallen(method):
    frame = simulate_months([0.985] * 3 + [0.945] * 2, np.random.default_rng(0), event_rate=0.05)
    old, new = as_released(frame, method), judged(frame, method=method)
    assert (old.revision, old.verdict) == (1, "certified")
    assert (new.revision, new.verdict) == (2, "temporal_degradation")
    early = frame.day < "2025-04"
    assert compare_periods(frame[early], frame[~early], SIMULATED_COLUMNS, method=method).fired


def with_guests(random, auroc, of_the_good, guest="guest"):
    frame = simulate_months([auroc] * 2, random, customers=400)
    guests = random.random(len(frame)) < np.where(frame.outcome == 1, 0.7, of_the_good)
    return frame.assign(customer=frame.customer.astype(str).mask(guests, guest))


@pytest.mark.parametrize("of_the_good", [0, 0.03, 0.2])
@pytest.mark.parametrize("guest", ["guest", None])
def test_a_guest_checkout_costs_a_sound_score_neither_its_gain_nor_its_interval(of_the_good, guest):
    frame = with_guests(np.random.default_rng(0), 0.8, of_the_good, guest)
    result = judged(frame)
    assert result.check("incremental_gain").status == "passed"
    assert result.check("incremental_gain").figures["baseline_auroc"] < 0.6
    assert result.auroc.width < 0.1
    assert result.counts.rows_with_shared_id == (frame.customer == "guest").sum()
    assert ("shared_id" in [caveat.code for caveat in result.caveats]) == bool(guest)


def test_a_guest_checkout_with_most_of_the_frauds_is_certified():
    frame = with_guests(np.random.default_rng(0), 0.8, 0.03)
    assert (as_released(frame).verdict, judged(frame).verdict) == (
        "no_incremental_gain",
        "certified",
    )


def test_a_guest_checkout_gives_a_useless_score_no_signal():
    random = np.random.default_rng(0)
    verdicts = [judged(with_guests(random, 0.5, 0.03)).verdict for _ in range(10)]
    assert "certified" not in verdicts


@pytest.mark.parametrize("sign", ["scores alike", "strikes in three days"])
def test_a_ring_stays_one_group(sign):
    frame = with_guests(np.random.default_rng(0), 0.5, 0)
    ring = frame.customer == "guest"
    if sign == "scores alike":
        frame.loc[ring, "score"] = 2 + 0.4 * frame.score
    else:
        frame.loc[ring, "score"] += 2
        frame.loc[ring, "day"] = np.resize(frame.day.unique()[:3], ring.sum())
    result = judged(frame)
    assert result.auroc.estimate > 0.8
    assert result.counts.rows_with_shared_id == 0
    assert result.verdict != "certified"


def test_a_few_large_groups_of_one_size_stay_groups():
    frame = simulate_months([0.8], np.random.default_rng(0), customers=5)
    assert judged(frame).verdict == "insufficient_sample"


def control_failures(revision, seeds):
    frame = simulate_months([0.8], np.random.default_rng(0), rows=1000, event_rate=0.04)
    sample = Sample.from_table(frame, SIMULATED_COLUMNS)
    benches = (Bench(sample, seed=seed, method=2, revision=revision) for seed in seeds)
    return [bench.seed for bench in benches if control_correctness(bench).status == "failed"]


def test_three_misses_by_chance_are_no_defect():
    unlucky = [662, 1416, 1839]  # All such seeds under 8,000.
    assert (control_failures(1, unlucky), control_failures(2, unlucky)) == (unlucky, [])


def test_a_real_bias_is_found_more_often_than_before(monkeypatch):
    sound = Influence.auroc
    monkeypatch.setattr(Influence, "auroc", lambda self, cases: sound(self, cases) - 0.08)
    before, now = (len(control_failures(revision, range(20))) for revision in (1, 2))
    assert now > before


def test_no_finite_table_crashes_a_validation_or_its_tables():
    random = np.random.default_rng(0)
    pools = {
        "score": ([0.5], [0, 1], np.linspace(0, 1, 999)),
        "outcome": ([0], [1], [0, 1, np.nan], [0] * 9 + [1], [0] * 4 + [1]),
        "customer": ([None], ["guest"], [None, "guest"], ["guest"] * 300 + [*map(str, range(300))]),
        "weight": ([0], [1], [1], [0, 0.5, 50]),
        "day": ([None], ["2025-01-01"], pd.date_range("2025-01-01", periods=60).astype(str)),
        "via": ([None], [1.5, np.inf], [10**14, 7], ["a@b.co", "app", None], np.arange(99) / 7),
    }
    roles = {"score": "score", "outcome": "outcome", "group": "customer", "date": "day"}
    roles |= {"weight": "weight", "segments": ["via"], "case_id": "case"}
    verdicts = set()
    for _ in range(150):
        rows = random.choice([0, 1, 30, 600, 600])
        drawn = {name: pool[random.integers(len(pool))] for name, pool in pools.items()}
        frame = pd.DataFrame({name: random.choice(pool, rows) for name, pool in drawn.items()})
        bench = Bench.of(frame.reset_index(names="case"), roles)
        verdicts.add(judge(bench, declared_by="tests").verdict)
        score_tables(bench.sample, baseline=bench.sample, cutoff=0.5)
    assert {"invalid_sample", "insufficient_sample", "no_signal"} <= verdicts
