"""The estimators against scikit-learn and against plain loops."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from dagster_bancada.core import POPULATION_COLUMNS, Columns, population
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.checks.gain import GainModel, grouped_folds
from dagster_bancada.core.checks.null_mean import measure_probes
from dagster_bancada.core.estimators.logistic import fit_logistic
from dagster_bancada.core.sample import Sample, codes_in_text_order, repeats_among

COLUMNS = Columns(score="s", outcome="y", group="g")
scores = st.integers(-3, 3).map(float) | st.floats(-1e300, 1e300)
tables = st.lists(st.tuples(scores, st.booleans(), st.integers(0, 7)), min_size=2, max_size=60).map(
    lambda rows: pd.DataFrame(rows, columns=["s", "y", "g"])
)


def bench_of(frame, columns=COLUMNS):
    return Bench(Sample.from_table(frame, columns))


def pairwise_auroc(score, event, weight):
    above = (score[event, None] > score[~event]) + (score[event, None] == score[~event]) / 2
    pairs = weight[event].sum() * weight[~event].sum()
    return weight[event] @ above @ weight[~event] / pairs if pairs else np.nan


@given(tables)
def test_auroc_agrees_with_scikit_learn(frame):
    assume(frame.y.nunique() == 2)
    bench, expected = bench_of(frame), roc_auc_score(frame.y, frame.s)
    assert bench.auroc.estimate == pytest.approx(expected, abs=1e-12)
    assert measure_probes(bench.sample).auroc == pytest.approx(expected, abs=1e-12)


@settings(max_examples=20)
@given(tables)
def test_the_fast_bootstrap_agrees_with_a_loop_over_the_same_resamples(frame):
    assume(frame.y.nunique() == 2)
    bench = bench_of(frame)
    sample, resamples = bench.sample, np.hstack(list(bench.estimator.batches())).T.astype(float)
    assert (resamples.sum(axis=1) == frame.g.nunique()).all()
    looped = np.array(
        [pairwise_auroc(sample.score, sample.event, w[sample.group]) for w in resamples]
    )
    np.testing.assert_allclose(bench.auroc_of().resampled, looped, atol=1e-12)
    auroc = bench.auroc_of().interval()
    assert [auroc.low, auroc.high] == pytest.approx(np.nanpercentile(looped, [2.5, 97.5]))
    assert auroc.dropped == np.isnan(looped).sum()


def test_a_resample_equals_scikit_learn_on_the_repeated_rows():
    bench = bench_of(population("high").round({"score": 1}), POPULATION_COLUMNS)
    sample = bench.sample
    for number, weights in enumerate(next(bench.estimator.batches()).T[:5]):
        rows = np.repeat(np.arange(4000), weights[sample.group].astype(int))
        expected = roc_auc_score(sample.event[rows], sample.score[rows])
        assert bench.auroc_of().resampled[number] == pytest.approx(expected, abs=1e-12)


def test_more_pairs_than_32_bits_hold():
    y = np.arange(100_002) % 2
    frame = pd.DataFrame({"y": y, "s": y + np.random.default_rng(0).standard_normal(len(y))})
    auroc = bench_of(frame, Columns(score="s", outcome="y")).auroc
    assert auroc.estimate == pytest.approx(roc_auc_score(frame.y, frame.s), abs=1e-12)
    assert auroc.low < auroc.estimate < auroc.high


def test_repeating_each_customers_rows_does_not_narrow_the_interval():
    frame = population("high")
    repeated = pd.concat([frame] * 4).assign(row=range(16_000))
    grouped = bench_of(repeated, POPULATION_COLUMNS).auroc.width
    assert grouped == pytest.approx(bench_of(frame, POPULATION_COLUMNS).auroc.width)
    assert bench_of(repeated, Columns(score="score", outcome="outcome")).auroc.width < 0.6 * grouped


def test_shuffles_stay_centred_when_the_score_follows_group_size():
    random = np.random.default_rng(1)
    sizes = random.choice([1, 30], 600, p=[0.9, 0.1])
    group = np.repeat(np.arange(600), sizes)
    burst = np.isin(group, np.flatnonzero(sizes == 30)[:20]) & (random.random(len(group)) < 0.3)
    frame = pd.DataFrame({"g": group, "y": burst, "s": sizes[group] + random.random(len(group))})
    null = bench_of(frame).null_aurocs
    assert abs(null.mean() - 0.5) < 4 * null.std() / np.sqrt(len(null))


@pytest.mark.parametrize("strength", [0.5, 2, 50])
def test_the_logistic_fit_agrees_with_scikit_learn(strength):
    random = np.random.default_rng(2)
    x = random.standard_normal((3, 2000))
    y = strength * x[0] - x[1] + random.logistic(size=2000) > 2
    oracle = LogisticRegression(C=1, tol=1e-10, max_iter=10_000).fit(x.T, y)
    fitted = fit_logistic(np.vstack([np.ones(2000), x]), y)
    assert fitted == pytest.approx([*oracle.intercept_, *oracle.coef_[0]], rel=5e-3, abs=1e-3)


def test_frequency_counts_only_a_groups_earlier_days():
    sample = Sample.from_table(population("borderline"), POPULATION_COLUMNS)
    earlier = [
        ((sample.group == g) & (sample.day < d)).sum()
        for g, d in zip(sample.group, sample.day, strict=True)
    ]
    model = GainModel.of(sample)
    frequency = model.full[1 + model.signals.index("frequency")]
    np.testing.assert_allclose(frequency, (earlier - np.mean(earlier)) / np.std(earlier), atol=1e-6)


def test_folds_keep_groups_whole_and_share_the_events():
    sample = Sample.from_table(population("high"), POPULATION_COLUMNS)
    fold = grouped_folds(sample.cases, np.random.default_rng(3))
    assert pd.Series(fold).groupby(sample.group).nunique().max() == 1
    assert np.ptp(np.bincount(fold[sample.event])) <= 2


@given(st.lists(st.none() | st.text("019", min_size=1, max_size=18) | st.sampled_from(["1", "a"])))
def test_ids_are_numbered_as_pandas_numbers_them(values):
    ids = pd.Series(values, dtype="string[pyarrow]")
    assert codes_in_text_order(ids).tolist() == pd.factorize(ids, sort=True)[0].tolist()
    assert repeats_among(ids.dropna()) == ids.dropna().duplicated().sum()
