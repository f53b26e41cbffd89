"""Method 2's estimator, against scikit-learn, the jackknife and the bootstrap."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from dagster_bancada.core.estimators.cases import Cases
from dagster_bancada.core.estimators.placements import auroc, placements
from dagster_bancada.core.inference.influence import Influence


def drawn(seed, size=600, groups=150, decimals=1, rate=0.2):
    random = np.random.default_rng(seed)
    event = random.random(size) < rate
    score = (random.normal(size=size) + event).round(decimals)
    return Cases(score, event, random.integers(groups, size=size), random.uniform(0.1, 3, size))


@pytest.mark.parametrize("ascending", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_placements_are_weighted_shares_of_pairs(seed, ascending):
    cases = drawn(seed)
    cases = cases.take(np.argsort(cases.score)) if ascending else cases
    events, others = cases.take(cases.event), cases.take(~cases.event)
    wins = (np.sign(events.score[:, None] - others.score) + 1) / 2
    placed = placements(cases)
    assert placed[cases.event] == pytest.approx(np.average(wins, 1, others.weight))
    assert placed[~cases.event] == pytest.approx(np.average(wins, 0, events.weight))
    expected = roc_auc_score(cases.event, cases.score, sample_weight=cases.weight)
    assert auroc(cases) == pytest.approx(expected, abs=1e-12)
    assert Influence(cases).auroc(cases).value == pytest.approx(expected, abs=1e-12)


def jackknife_error(figure, cases):
    without = [figure(cases.take(cases.group != group)) for group in np.unique(cases.group)]
    return np.std(without) * np.sqrt(len(without))


def test_the_error_of_a_paired_difference_is_the_jackknifes():
    cases = drawn(5)
    estimator = Influence(cases)
    difference = estimator.auroc(cases) - estimator.auroc(cases.scored(np.abs(cases.score)))
    expected = jackknife_error(lambda c: auroc(c) - auroc(c.scored(np.abs(c.score))), cases)
    assert difference.error == pytest.approx(expected, rel=0.02)


def test_the_error_of_a_mean_is_the_jackknifes():
    cases = drawn(6)
    [mean] = Influence(cases).means([cases.score], cases.group, cases.weight)
    expected = jackknife_error(lambda c: np.average(c.score, weights=c.weight), cases)
    assert mean.error == pytest.approx(expected, rel=1e-3)


def test_events_in_one_group_give_no_interval():
    cases = drawn(7)
    cases = Cases(cases.score, cases.event, np.where(cases.event, 0, cases.group))
    assert Influence(cases).auroc(cases).interval().width is None
