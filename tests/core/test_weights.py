"""Weighted samples, against scikit-learn and against the rows that they stand for."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from dagster_bancada.core import (
    POPULATION_COLUMNS,
    Columns,
    InputError,
    Result,
    compare_periods,
    population,
    validate,
)
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.operating import Assumptions, operating_point, threshold_table
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.months import simulate_months

BATTERY = {"source": "channel", "ablated_score": "masked", "challenger_scores": ["rival"]}
PLAIN = Columns(**POPULATION_COLUMNS.roles(), **BATTERY, case_id="case")
WEIGHTED = PLAIN.model_copy(update={"weight": "weight"})
ASSUMED = Assumptions(
    review_cost=8,
    review_efficacy=0.8,
    monthly_volume=4000,
    monthly_capacity=200,
    cutoff=1.5,
    false_negative_cost="amount",
    false_positive_cost=5,
)


def drawn(seed=0, rows=1500, event_rate=0.12):
    random = np.random.default_rng(seed)
    frame = simulate_months([0.8], random, rows=rows, customers=rows // 3, event_rate=event_rate)
    return frame.assign(
        score=frame.score.round(2),
        channel=frame.customer % 2,
        masked=random.normal(size=rows),
        rival=(frame.score + random.normal(size=rows)).round(1),
        weight=random.integers(1, 4, rows),
    )


def everything(frame, columns, method=2):
    result = validate(frame, columns, declared_by="tests", cutoff=1.5, method=method)
    point = operating_point(frame, columns, ASSUMED, method=method)
    assert Result.from_dict(json.loads(json.dumps(result.to_dict()))) == result
    assert all(finding.text("pt") != finding.text("en") for finding in result.caveats)
    return result, point


def intervals(value, path=""):
    """Every interval inside some records, by its path."""
    if isinstance(value, dict) and "estimate" in value:
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    inner = ((key, part) for key, part in parts if isinstance(part, dict | list))
    return {k: v for key, part in inner for k, v in intervals(part, f"{path}/{key}").items()}


def figures(frame, columns, *parts, method=2):
    found = intervals([record.to_dict() for record in everything(frame, columns, method)])
    return {f"{path}/{part}": each[part] for path, each in found.items() for part in parts}


def codes(findings):
    return [finding.code for finding in findings]


@pytest.mark.parametrize("method", [1, 2])
def test_weighted_figures_are_scikit_learns(method):
    frame = drawn().assign(weight=np.random.default_rng(1).uniform(0.05, 0.9, 1500))
    result, point = everything(frame, WEIGHTED, method)
    y, score, weight = frame.outcome, frame.score, {"sample_weight": frame.weight}
    exactly = {"rel": 1e-9, "abs": 1e-9}
    assert result.auroc.estimate == pytest.approx(
        metrics.roc_auc_score(y, score, **weight), **exactly
    )
    assert point.average_precision.average_precision.estimate == pytest.approx(
        metrics.average_precision_score(y, score, **weight), **exactly
    )
    later = frame[frame.day.dt.date >= result.temporal.cut]
    assert result.temporal.later.auroc.estimate == pytest.approx(
        metrics.roc_auc_score(later.outcome, later.score, sample_weight=later.weight), **exactly
    )
    at = point.at_cutoff
    matrix = metrics.confusion_matrix(y, score >= 1.5, **weight)
    assert [at.tn, at.fp, at.fn, at.tp] == pytest.approx(matrix.ravel(), **exactly)
    table = threshold_table(frame, WEIGHTED)
    fpr, tpr, _ = metrics.roc_curve(y, score, drop_intermediate=False, **weight)
    assert np.c_[table.fpr, table.tpr] == pytest.approx(np.c_[fpr, tpr], **exactly)
    precision = metrics.precision_recall_curve(y, score, **weight)[0]
    assert table.precision[1:].tolist() == pytest.approx(precision[-2::-1], **exactly)


def test_whole_number_weights_give_the_estimates_of_the_repeated_rows():
    frame = drawn()
    repeated = frame.loc[frame.index.repeat(frame.weight)].assign(case=lambda f: range(len(f)))
    ours, theirs = figures(frame, WEIGHTED, "estimate"), figures(repeated, PLAIN, "estimate")
    # The control draws noise for each row, and lead time counts groups, which were not repeated.
    same = [path for path in theirs if not re.search("controls|falsification/6", path)]
    assert len(same) > 35
    assert [ours[path] for path in same] == pytest.approx([theirs[path] for path in same], abs=1e-9)


@pytest.mark.parametrize(("method", "factor"), [(2, 1000), (2, 0.001), (1, 0.3)])
def test_scaling_all_weights_changes_no_interval(method, factor):
    frame, parts = drawn(), ("estimate", "low", "high")
    scaled = figures(frame.assign(weight=frame.weight * factor), WEIGHTED, *parts, method=method)
    assert scaled == pytest.approx(figures(frame, WEIGHTED, *parts, method=method), rel=1e-6)


def test_equal_weights_change_no_check():
    frame = drawn().assign(weight=7.5)
    weighted, plain = (everything(frame, columns)[0] for columns in (WEIGHTED, PLAIN))
    assert [c.value for c in weighted.checks] == pytest.approx([c.value for c in plain.checks])
    assert (weighted.cases, weighted.counts.real_cases) == (1500, 11_250)


def test_every_interval_is_about_as_wide_as_the_bootstraps():
    frame = drawn(rows=3000)
    widths = []
    for method in (1, 2):
        low, high = (figures(frame, WEIGHTED, end, method=method) for end in ("low", "high"))
        widths.append(np.subtract(list(high.values()), list(low.values())))
    ratios = widths[1] / widths[0]
    assert len(ratios) > 45
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
    assert ratios == pytest.approx(1, abs=0.35)


@pytest.mark.parametrize(
    ("weight", "fault"), [(np.nan, "left blank"), (-1, "under zero"), (np.inf, "out of range")]
)
def test_a_bad_weight_is_refused_with_its_count(weight, fault):
    frame = drawn()
    frame["weight"] = frame.weight.where(frame.index >= 7, weight)
    with pytest.raises(InputError, match=f"'weight' has 7 values {fault}"):
        validate(frame, WEIGHTED, declared_by="tests")


def test_a_row_of_weight_0_is_neither_a_case_nor_left_out():
    frame = drawn()
    dropped = frame.index < 500
    result, _ = everything(frame.assign(weight=frame.weight * ~dropped), WEIGHTED)
    assert result.checks == everything(frame[~dropped], WEIGHTED)[0].checks
    assert (result.counts.left_out, "weightless_rows" in codes(result.caveats)) == (0, True)
    assert everything(frame.assign(weight=0), WEIGHTED)[0].verdict == "insufficient_sample"


def test_a_few_heavy_events_are_refused_as_few():
    frame = drawn()
    frame.loc[frame.index[frame.outcome == 1][:3], "weight"] = 500
    result, point = everything(frame, WEIGHTED)
    assert result.verdict == "insufficient_sample"
    assert "too_few_effective_events" in codes(result.reasons)
    assert (result.auroc.width, point.cost) == (None, None)
    assert result.missing.events > result.events


def thinned(frame, one_in):
    kept = frame[(frame.outcome == 1) | (frame.index % one_in == 0)]
    return kept.assign(weight=np.where(kept.outcome == 1, 1, one_in))


@pytest.mark.parametrize("date", ["day", None])
def test_thinning_does_not_leak_the_outcome_into_the_frequency(date):
    frame = thinned(drawn(rows=40_000, event_rate=0.02), 20)
    result = validate(frame, WEIGHTED.model_copy(update={"date": date}), declared_by="tests")
    assert result.check("incremental_gain").figures["baseline_auroc"] < 0.54


def test_the_null_allows_for_the_noise_of_few_non_events():
    random, columns = np.random.default_rng(3), Columns(score="s", outcome="y", weight="w")
    frame = pd.DataFrame({"s": random.random(600), "y": np.arange(600) < 400})
    null = Bench(Sample.from_table(frame.assign(w=np.where(frame.y, 1, 100)), columns)).null_aurocs
    assert null.mean() == pytest.approx(0.5, abs=0.01)
    assert null.std() == pytest.approx(np.sqrt((1 / 400 + 1 / 200) / 12), rel=0.1)


def test_a_leaky_pipeline_is_caught_in_a_weighted_sample():
    frame = thinned(drawn(rows=4000, event_rate=0.02), 10)
    leaky, sound = (lambda rows, labels: rows.score + labels), (lambda rows, labels: rows.score)
    results = [validate(frame, WEIGHTED, declared_by="tests", rescore=f) for f in (leaky, sound)]
    assert [result.check("null_mean").status for result in results] == ["failed", "passed"]


def test_two_periods_are_compared_by_their_weights():
    frame = drawn()
    hidden = frame.assign(weight=np.where((frame.outcome == 1) & (frame.score < 0.5), 12, 1))
    assert compare_periods(frame, hidden, WEIGHTED).fired
    assert compare_periods(frame, hidden, PLAIN).drop.estimate == 0


def test_a_large_sample_is_fitted_on_part_of_its_non_events_to_the_same_gain():
    frame = drawn(rows=120_000, event_rate=0.004)
    bench = Bench(Sample.from_table(frame, WEIGHTED), method=2)
    kept = bench.reduced.cases
    assert len(kept) < 51_000
    assert kept.total() == pytest.approx(bench.counts.real_cases, rel=1e-4)
    assert kept.event.sum() == bench.counts.events
    assert bench.reduced.estimator.aurocs(kept)[0].value == pytest.approx(
        bench.auroc.estimate, abs=1e-4
    )


def declined(frame, share=0.005):
    return frame.assign(outcome=frame.outcome.where(frame.score < frame.score.quantile(1 - share)))


@pytest.mark.parametrize("direction", [1, -1])
def test_declined_cases_are_noticed_and_the_bounds_are_the_extremes(direction):
    whole = population("high")
    frame = declined(whole, 0.002)
    columns = POPULATION_COLUMNS.model_copy(update={"higher_is_riskier": direction == 1})
    result, point = everything(frame.assign(score=frame.score * direction), columns)
    found, blank = result.counts.declined, frame.outcome.isna()
    assert codes(result.caveats)[0] == codes(point.findings)[0] == "declined"
    assert (found.rows, found.top_share, found.blank_share) == (8, 0.002, 1)
    assert found.from_score == frame.score[blank].min() * direction
    y, aurocs = frame.outcome.to_numpy(copy=True), []
    for outcomes in np.ndindex((2,) * 8):
        y[blank] = outcomes
        ranks = whole.score.rank()[y == 1]
        aurocs.append((ranks.mean() - (len(ranks) + 1) / 2) / (len(y) - len(ranks)))
    assert (found.lowest_auroc, found.highest_auroc) == pytest.approx((min(aurocs), max(aurocs)))


@pytest.mark.parametrize("seed", range(4))
def test_outcomes_that_are_blank_at_random_are_not_called_declined(seed):
    frame = drawn(seed, rows=20_000, event_rate=0.02)
    blank = np.random.default_rng(seed).random(len(frame)) < 0.04
    frame = pd.concat([thinned(frame[~blank], 20), frame[blank].assign(outcome=np.nan, weight=1)])
    for columns in (PLAIN, WEIGHTED):
        assert Sample.from_table(frame, columns).counts.declined is None


def test_a_control_group_with_few_events_earns_a_caveat():
    frame = drawn().sort_values("score").assign(weight=1)
    assert "thin_control_group" not in codes(everything(thinned(frame, 5), WEIGHTED)[0].caveats)
    frame.loc[frame.index[-2:], ["outcome", "weight"]] = 0, 50
    first = everything(frame, WEIGHTED)[0].caveats[0]
    assert (first.code, first.values) == ("thin_control_group", {"rows": 2, "events": 0})


def recipe(number, transactions):
    page = (Path(__file__).parents[2] / "docs" / "samples.md").read_text("utf-8")
    with closing(sqlite3.connect(":memory:")) as database:
        transactions.to_sql("transactions", database, index=False)
        return pd.read_sql(re.findall(r"```sql\n(.*?)```", page, re.S)[number], database)


@pytest.fixture(scope="module")
def warehouse():
    frame = drawn(5, rows=40_000, event_rate=0.15)
    names = {"case": "transaction_id", "customer": "customer_id", "outcome": "is_fraud"}
    return frame.rename(columns=names)[[*names.values(), "day", "amount", "score"]]


@pytest.mark.parametrize("number", range(2))
def test_the_manuals_queries_give_the_figures_of_the_whole(warehouse, number):
    top = (warehouse.score >= warehouse.score.quantile(0.92)) & (number > 0)
    control = top & (top.cumsum() % 50 == 0)
    seen = warehouse.assign(is_fraud=warehouse.is_fraud.mask(top & ~control))
    extract = recipe(number, seen.assign(in_control_group=control))
    roles = {"score": "score", "outcome": "is_fraud", "amount": "amount", "group": "customer_id"}
    truth, true_point = everything(warehouse, Columns(**roles))
    result, point = everything(extract, Columns(**roles, weight="weight"))
    assert result.check("sample_size").status == "passed"
    assert ("control_group" in codes(result.caveats)) == (number > 0)
    assert "declined" not in codes(result.caveats)
    for ours, true in (
        (result.auroc, truth.auroc),
        (point.capture[2].event_share, true_point.capture[2].event_share),
        (point.cost.at_cutoff.monthly_saving, true_point.cost.at_cutoff.monthly_saving),
    ):
        assert ours.low < true.estimate < ours.high
    if number:
        unweighted = everything(extract, Columns(**roles))[0]
        assert unweighted.auroc.estimate < result.auroc.low
        assert "declined" in codes(unweighted.caveats)
