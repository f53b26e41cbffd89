"""The Gini, the KS and the validators' tables, against SciPy, scikit-learn and pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats.contingency import relative_risk
from sklearn.metrics import roc_auc_score

from dagster_bancada.core import Columns, Result, validate
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.score_tables import ScoreTables, score_tables

ROLES = {"score": "score", "outcome": "fraud"}


def cases(seed=0, rows=5000, shift=0.0, strength=1.5):
    random = np.random.default_rng(seed)
    fraud = random.random(rows) < 0.04
    channel = random.choice(["app", "web", "store"], rows)
    return pd.DataFrame(
        {
            "fraud": fraud.astype(float),
            "score": random.normal(shift + strength * fraud + 0.4 * (channel == "app")),
            "channel": channel,
            "age": random.integers(18, 90, rows),
            "weight": random.integers(1, 4, rows),
        }
    )


def sample_of(frame, **more):
    return Sample.from_table(frame, Columns(**ROLES, **more))


def as_frame(records):
    return pd.DataFrame([each.to_dict() for each in records])


def repeated(frame):
    return frame.loc[frame.index.repeat(frame.weight)]


@pytest.mark.parametrize("digits", [0, 8])
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("weight", [None, "weight"])
def test_gini_and_ks_equal_scipys(digits, sign, weight):
    frame = cases().assign(score=lambda f: sign * f.score.round(digits))
    result = validate(frame, ROLES | {"weight": weight}, declared_by="tests")
    rows = repeated(frame) if weight else frame
    ks = stats.ks_2samp(rows.score[rows.fraud == 1], rows.score[rows.fraud == 0]).statistic
    assert result.ks.estimate == pytest.approx(ks)
    assert result.gini.estimate == pytest.approx(2 * roc_auc_score(rows.fraud, rows.score) - 1)
    assert result.gini.low == pytest.approx(2 * result.auroc.low - 1)
    assert result.ks.low < ks < result.ks.high


@pytest.mark.parametrize("strength", [0, 1.5])
def test_the_interval_of_the_ks_covers_the_truth(strength):
    truth = 2 * stats.norm.cdf(strength / 2) - 1
    random, fraud = np.random.default_rng(1), np.arange(2000) < 80
    tables = (
        pd.DataFrame({"fraud": fraud, "score": random.normal(strength * fraud)}) for _ in range(200)
    )
    found = [Bench.of(table, ROLES).ks for table in tables]
    assert np.mean([ks.low <= truth <= ks.high for ks in found]) >= 0.91
    assert np.mean([ks.width for ks in found]) < 0.25


def test_copies_within_a_group_do_not_narrow_the_ks():
    frame = cases().reset_index(names="customer")
    once, copied = (
        Bench.of(rows, ROLES | {"group": "customer", "case_id": "case"}).ks
        for rows in (
            frame.assign(case=frame.index),
            pd.concat([frame] * 4).assign(case=range(20000)),
        )
    )
    assert copied.width == pytest.approx(once.width)


def test_a_result_stored_without_them_still_opens():
    stored = validate(cases(), ROLES, declared_by="tests").to_dict()
    old = Result.from_dict({k: v for k, v in stored.items() if k not in ("gini", "ks", "revision")})
    assert (old.ks, old.revision, old.gini.to_dict()) == (None, 1, stored["gini"])


def test_the_bands_and_their_psi_equal_pandas():
    baseline, frame = cases(1), cases(2, shift=0.3)
    edges = [-np.inf, *baseline.score.quantile(np.arange(1, 10) / 10, "lower"), np.inf]
    by_band = frame.groupby(pd.cut(frame.score, edges))
    expected = by_band.agg(
        lowest=("score", "min"),
        highest=("score", "max"),
        cases=("fraud", "size"),
        events=("fraud", "sum"),
        rate=("fraud", "mean"),
    )[::-1].reset_index(drop=True)
    share = expected.cases / len(frame)
    expected = expected.assign(
        lift=expected.rate / frame.fraud.mean(),
        cumulative_capture=expected.events.cumsum() / frame.fraud.sum(),
        share=share,
        baseline_share=0.1,
        psi=(share - 0.1) * np.log(share / 0.1),
    )
    tables = score_tables(sample_of(frame), baseline=sample_of(baseline))
    pd.testing.assert_frame_equal(as_frame(tables.bands), expected, check_dtype=False)
    assert tables.psi == pytest.approx(expected.psi.sum())


def test_weights_give_the_tables_of_the_repeated_rows():
    frame, segments = cases(), ["channel", "age"]
    weighted = score_tables(sample_of(frame, weight="weight", segments=segments), cutoff=1.5)
    whole = score_tables(sample_of(repeated(frame), segments=segments), cutoff=1.5)
    pd.testing.assert_frame_equal(as_frame(weighted.bands), as_frame(whole.bands))
    for one, other in zip(weighted.segments, whole.segments, strict=True):
        assert one.flag_ratio.estimate == pytest.approx(other.flag_ratio.estimate)


def test_where_lower_is_riskier_the_tables_are_the_same():
    frame = cases()
    up = score_tables(sample_of(frame, segments=["channel"]), cutoff=1.5)
    reversed_ = frame.assign(score=-frame.score)
    down = score_tables(
        sample_of(reversed_, segments=["channel"], higher_is_riskier=False), cutoff=-1.5
    )
    assert down.segments == up.segments
    assert [(b.events, b.lowest) for b in down.bands] == [(b.events, -b.highest) for b in up.bands]


def test_a_score_that_is_mostly_zero_keeps_ten_bands_and_shows_its_shift():
    frame = cases().assign(score=lambda f: (f.score - 1.8).clip(0))
    grown = sample_of(frame.assign(score=frame.score * 100))
    tables = score_tables(grown, baseline=sample_of(frame))
    assert (len(tables.bands), tables.bands[-1].highest) == (10, 0)
    assert tables.psi > 0.25


def test_the_flag_rates_equal_pandas_and_their_intervals_scipys():
    frame = cases(rows=20_000)
    frame.loc[frame.score > 3.2, "fraud"] = np.nan
    cutoff = np.select([frame.index < 100, frame.index < 9000], [np.nan, 1.2], 1.6)
    tables = score_tables(sample_of(frame, segments=["channel"]), cutoff=cutoff)
    frame = frame.assign(flagged=frame.score >= cutoff)[100:]
    assert {row.value for row in tables.segments} == {"app", "web", "store"}
    for row in tables.segments:
        for rows, rate, ratio in (
            (frame, row.flag_rate, row.flag_ratio),
            (frame[frame.fraud == 0], row.good_flag_rate, row.good_flag_ratio),
        ):
            inside = rows.channel == row.value
            own, rest = rows.flagged[inside], rows.flagged[~inside]
            wilson = stats.binomtest(own.sum(), len(own)).proportion_ci(method="wilson")
            risk = relative_risk(own.sum(), len(own), rest.sum(), len(rest))
            assert (rate.estimate, ratio.estimate) == pytest.approx(
                (own.mean(), risk.relative_risk)
            )
            assert (rate.low, rate.high) == pytest.approx(wilson, rel=1e-3)
            assert (ratio.low, ratio.high) == pytest.approx(risk.confidence_interval(), rel=5e-3)


def test_numbers_are_banded_and_many_values_pooled_and_no_person_is_named():
    frame = cases().assign(payer=lambda f: [f"p{n % 50}@example.com" for n in f.index])
    frame.loc[:99, "age"] = np.nan
    rows = as_frame(score_tables(sample_of(frame, segments=["age", "payer"]), cutoff=1).segments)
    age, payer = rows[rows.column == "age"], rows[rows.column == "payer"]
    assert age.cases.tolist() == [*pd.qcut(frame.age, 4).value_counts(sort=False), 100]
    assert payer.cases.tolist() == [100] * 12 + [3800]
    assert payer.value.dropna().str.startswith("masked-").all()


@pytest.mark.parametrize(
    "change",
    [{"fraud": 0.0}, {"fraud": 1.0}, {"fraud": np.nan}, {"score": 1.0}, {"score": np.nan}],
)
@pytest.mark.parametrize("rows", [0, 1, 60])
@pytest.mark.parametrize("cutoff", [-9, 1, 9])
def test_no_odd_sample_breaks_the_tables(change, rows, cutoff):
    odd, usual = (
        sample_of(frame, segments=["channel", "age"], weight="weight")
        for frame in (cases(rows=rows).assign(**change), cases(rows=60))
    )
    for sample, baseline in ((odd, usual), (usual, odd)):
        tables = score_tables(sample, baseline=baseline, cutoff=cutoff)
        assert ScoreTables.from_dict(tables.to_dict()) == tables
        assert sum(band.cases for band in tables.bands) == sample.cases.total()
