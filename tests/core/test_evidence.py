"""Evidence across months, against independent figures, and which changes of verdict are news."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from dagster_bancada.core.estimators.cases import Cases
from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.monitoring.episodes import Course
from dagster_bancada.core.monitoring.evidence import Contrast, Sums, place_month, weigh
from dagster_bancada.core.monitoring.quiet import Judged, verdict_changes
from dagster_bancada.core.synthetic.months import simulate_months


def cases_of(rows, weight=None):
    return Cases(rows.score.to_numpy(), rows.outcome.to_numpy() == 1, rows.customer.values, weight)


def placed(aurocs, random, **more):
    frame = simulate_months(aurocs, random, rows=1000, event_rate=0.06, customers=400, **more)
    by_month = frame.groupby(frame.day.dt.strftime("%Y-%m"))
    return [place_month(month, cases_of(rows)) for month, rows in by_month]


def test_a_months_sums_hold_its_weighted_auroc():
    random = np.random.default_rng(0)
    rows, weight = simulate_months([0.8], random).round({"score": 1}), random.random(4000) + 0.1
    expected = roc_auc_score(rows.outcome, rows.score, sample_weight=weight)
    assert place_month("2025-01", cases_of(rows, weight)).sums.auroc == pytest.approx(expected)


@pytest.mark.parametrize("bursts", [False, True])
def test_z_is_about_standard_normal_when_nothing_changed(bursts):
    random, z = np.random.default_rng(1), []
    for _ in range(120):
        *before, last = placed([0.85] * 4, random, bursts=bursts)
        z.append(Contrast(last.sums, Sums.pooled([each.sums for each in before])).z)
    assert abs(np.mean(z)) < 0.3
    assert 0.8 < np.std(z) < 1.2


def test_the_smallest_drop_is_seen_about_four_times_in_five():
    random = np.random.default_rng(2)
    stated = [weigh(m := placed([0.85] * 4, random), m, 0.05).sight.drop for _ in range(20)]
    fallen = [placed([0.85] * 3 + [0.85 - np.mean(stated)], random) for _ in range(80)]
    assert 0.65 < np.mean([weigh(m[-1:], m, 0.05).fall is not None for m in fallen]) < 0.93


def news_of(*verdicts):
    final = {add_months("2025-01", n): Judged(each, 2) for n, each in enumerate(verdicts)}
    courses = {month: Course(month=month, state="steady") for month in final}
    return [int(month[5:]) for month, _ in verdict_changes(final, courses, (), "2025-01")]


def test_a_verdict_on_its_threshold_pages_once_and_its_end_once():
    flipping = ["certified", *["unstable", "certified"] * 3]
    assert news_of(*flipping) == [4]
    assert news_of(*flipping, "certified", "certified") == [4, 9]


@pytest.mark.parametrize("verdict", ["leakage", "invalid_sample", "no_signal"])
def test_a_grave_verdict_pages_at_once(verdict):
    assert news_of("certified", verdict, verdict, "certified", verdict) == [2, 4, 5]
