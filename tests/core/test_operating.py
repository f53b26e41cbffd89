import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from sklearn import metrics

from dagster_bancada.core import POPULATION_COLUMNS, Columns, InputError, Policy, population
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.estimators import ranking
from dagster_bancada.core.operating import (
    Assumptions,
    OperatingPoint,
    average_precision,
    best_threshold,
    capture,
    card_precision,
    expected_cost,
    operating_point,
    threshold_table,
    weighted_loss,
)
from dagster_bancada.core.operating.point import measure_operating_point
from dagster_bancada.core.sample import Sample

PLAIN = Columns(score="s", outcome="y")
PRICED = Columns(score="s", outcome="y", amount="v")
EXAMPLE = pd.DataFrame(
    {"y": [1, 1] + [0] * 8, "s": [0.9, 0.35, 0.45, 0.4, 0.2, 0.2, 0.2, 0.1, 0.1, 0]}
)
# The example's scores, on enough distinct cases to pass the entry checks.
ENOUGH = pd.concat([EXAMPLE] * 30, ignore_index=True).reset_index()
COSTS = {"review_cost": 8, "review_efficacy": 0.8, "monthly_volume": 700, "monthly_capacity": 10}
EVERYTHING = Assumptions(
    **COSTS, cutoff=2, daily_cards=3, false_negative_cost="amount", false_positive_cost=5
)


def codes(record):
    for finding in record.findings:
        assert finding.text("en") != finding.text("pt")
    return {finding.code for finding in record.findings}


@pytest.fixture(scope="module")
def high():
    return population("high")


def test_the_handbooks_threshold_example():
    table = threshold_table(EXAMPLE, PLAIN).set_index("threshold")
    errors = [table[table.index >= t]["misclassification_error"].iloc[-1] for t in (1, 0.5, 0.3)]
    assert errors == pytest.approx([0.2, 0.1, 0.2])
    assert table.loc[np.inf, ["tp", "fp", "precision", "fdr"]].tolist() == [0, 0, 0, 0]
    assert table.loc[0.35, "f1"] == table.loc[0.9, "f1"] == pytest.approx(2 / 3)
    for metric, value in (("balanced_error_rate", 0.125), ("g_mean", 0.866)):
        best = best_threshold(EXAMPLE, PLAIN, metric)
        assert (best.threshold.cutoff, best.value) == (0.35, pytest.approx(value, abs=5e-4))
        assert (best.threshold.metrics["tpr"], best.threshold.metrics["precision"]) == (1, 0.5)
    assert best_threshold(EXAMPLE, PLAIN, "f1").threshold.cutoff == 0.9


def test_a_constraint_moves_the_best_threshold_or_leaves_none():
    assert best_threshold(EXAMPLE, PLAIN, "precision").threshold.cutoff == 0.9
    assert best_threshold(EXAMPLE, PLAIN, "precision", "TPR >= 80%").threshold.cutoff == 0.35
    assert best_threshold(EXAMPLE, PLAIN, "tpr", "fpr<=0,125").threshold.cutoff == 0.9
    unmet = Assumptions(best_by="tpr", constraint="f1>=0.9")
    assert "constraint_unmet" in codes(operating_point(ENOUGH, PLAIN, unmet))


def test_the_threshold_table_agrees_with_scikit_learn(high):
    y, s = high["outcome"], high["score"].round()
    for row in threshold_table(pd.DataFrame({"s": s, "y": y}), PLAIN).itertuples():
        flagged = (s >= row.threshold).astype(int)
        tn, fp, fn, tp = metrics.confusion_matrix(y, flagged).ravel()
        assert (row.tp, row.fp, row.tn, row.fn) == (tp, fp, tn, fn)
        precision, recall, f1, _ = metrics.precision_recall_fscore_support(
            y, flagged, zero_division=0
        )
        ours = [row.npv, row.precision, row.tnr, row.tpr, row.f1]
        assert ours == pytest.approx([*precision, *recall, f1[1]])
        assert row.false_omission_rate == pytest.approx(fn / max(fn + tn, 1))
        assert row.fdr == pytest.approx(fp / max(fp + tp, 1))


def test_the_handbooks_test_week(public_data):
    week = pd.read_parquet(public_data / "handbook_test_week.parquet")
    roles = {"outcome": "tx_fraud", "group": "customer_id", "date": "tx_datetime"}
    columns = Columns(score="score_logreg", **roles)
    found = average_precision(week, columns)
    assert found.average_precision.estimate == pytest.approx(0.605485, abs=5e-7)
    assert found.multiple.estimate == pytest.approx(0.605485 * 58264 / 385, abs=1e-3)
    assert card_precision(week, columns, 100).precision == pytest.approx(0.291429, abs=5e-7)


@pytest.mark.parametrize("outcomes", [[1, 1, 0, 0], [0, 0, 1, 1], [0, 1, 0, 1]])
def test_tied_scores_are_captured_pro_rata(outcomes):
    (top,) = capture(pd.DataFrame({"y": outcomes, "s": 0.5}), PLAIN, [0.5])
    assert (top.event_share.estimate, top.events, top.interval_only) == (0.5, 1, True)


def test_card_precision_shares_a_tie_and_drops_caught_cards():
    rows = [("a", 1, 9, 1), ("b", 1, 5, 1), ("c", 1, 5, 0), ("a", 1, 0, 0)]
    rows += [("a", 2, 9, 1), ("b", 2, 8, 1), ("c", 2, 7, 0), ("d", 2, 6, 1), ("e", 2, 5, 1)]
    frame = pd.DataFrame(rows, columns=["g", "d", "s", "y"])
    frame["d"] = pd.to_datetime(frame["d"], unit="D")
    found = card_precision(frame, Columns(score="s", outcome="y", group="g", date="d"), 2)
    # Day 1 catches a and half of b. Day 2 checks the other half of b, c, and half of d.
    assert found.precision == pytest.approx((1.5 / 2 + 1 / 2) / 2)


AMOUNTS = st.one_of(st.integers(-20, 200).map(float), st.just(np.nan))
CASES = st.lists(st.tuples(st.integers(0, 6), st.booleans(), AMOUNTS), max_size=25)


@given(CASES, st.integers(0, 30), st.sampled_from([0, 0.5, 1]), st.integers(0, 100), st.booleans())
def test_cost_and_loss_agree_with_brute_force(rows, price, efficacy, capacity, riskier):
    rows = [*rows, (3, True, 50.0), (2, False, 10.0)]
    frame, to_month = pd.DataFrame(rows, columns=["s", "y", "v"]), 100 / len(rows)
    columns = PRICED.model_copy(update={"higher_is_riskier": riskier})
    cost, loss, load = {}, {}, {}
    for cutoff in [None, *sorted({s for s, _, _ in rows}, reverse=riskier)]:
        cost[cutoff] = loss[cutoff] = load[cutoff] = 0
        for s, y, v in rows:
            flagged = cutoff is not None and (s >= cutoff if riskier else s <= cutoff)
            lost = v if y and v > 0 else 0
            cost[cutoff] += price + (1 - efficacy) * lost if flagged else lost
            loss[cutoff] += (1 if y else price) if flagged else (lost if y else 0)
            load[cutoff] += flagged
    fitting = [cutoff for cutoff in cost if load[cutoff] * 100 <= capacity * len(rows)]

    assumed = {"review_cost": price, "review_efficacy": efficacy, "monthly_capacity": capacity}
    found = expected_cost(frame, columns, **assumed, monthly_volume=100, cutoff=3)
    expected = (min(cost, key=cost.get), min(fitting, key=cost.get), 3)
    points = (found.best, found.best_within_capacity, found.at_cutoff)
    for point, cutoff in zip(points, expected, strict=True):
        assert (point.cutoff, point.within_capacity) == (cutoff, cutoff in fitting)
        assert point.monthly_cost == pytest.approx(cost[cutoff] * to_month)
        saving = (cost[None] - cost[cutoff]) * to_month
        assert point.monthly_saving.estimate == pytest.approx(saving, abs=1e-9)
    drawn = [cost[cutoff] * to_month for cutoff in found.curve.cutoff]
    assert found.curve.monthly_cost == pytest.approx(drawn)

    matrix = {"false_negative_cost": "amount", "false_positive_cost": price}
    best = weighted_loss(frame, columns, **matrix, true_positive_cost=1).best
    assert (best.cutoff, best.total) == (min(loss, key=loss.get), min(loss.values()))


def test_a_miss_may_cost_a_fixed_sum():
    matrix = {"false_negative_cost": 10, "false_positive_cost": 3, "true_negative_cost": 1}
    loss = weighted_loss(EXAMPLE, PLAIN, **matrix, cutoff=0.5)
    assert (loss.best.cutoff, loss.best.total, loss.best.per_case) == (0.35, 12, 1.2)
    assert (loss.at_cutoff.total, loss.flagging_nothing.total) == (18, 28)
    assert codes(loss) == {"right_decisions_are_free", "arithmetic_only"}


@pytest.mark.parametrize("cells", [1, 300, ranking._CACHED_CELLS])
def test_intervals_agree_with_a_plain_loop_over_the_same_resamples(high, monkeypatch, cells):
    monkeypatch.setattr(ranking, "_CACHED_CELLS", cells)
    frame = high.head(900).assign(score=lambda f: f["score"].round(1))
    bench = Bench(Sample.from_table(frame, POPULATION_COLUMNS), Policy(min_events=10))
    point, sample = measure_operating_point(bench, EVERYTHING), bench.sample
    figures = []
    for weights in np.hstack(list(bench.estimator.batches())).T:
        rows = np.repeat(np.arange(900), weights[sample.group].astype(int))
        s, y, lost = sample.score[rows], sample.event[rows], (sample.amount * sample.event)[rows]
        if not y.any():
            continue
        precision = np.mean([y[s >= level].mean() for level in s[y]])
        edge = np.sort(s)[::-1][int(np.ceil(0.1 * len(s))) - 1]
        top = (s > edge) + (s == edge) * (0.1 * len(s) - (s > edge).sum()) / (s == edge).sum()
        saving = 700 * np.mean((s >= 2) * (0.8 * lost - 8))
        captured = (top @ y / y.sum(), top @ lost / lost.sum())
        figures.append((precision, precision / y.mean(), *captured, saving))
    ranked, tenth = point.average_precision, point.capture[2]
    ours = (ranked.average_precision, ranked.multiple, tenth.event_share, tenth.amount_share)
    ours += (point.cost.at_cutoff.monthly_saving,)
    expected = np.percentile(figures, [2.5, 97.5], axis=0).T
    assert np.array([(each.low, each.high) for each in ours]) == pytest.approx(expected)
    oracle = metrics.average_precision_score(sample.event, sample.score)
    assert ranked.average_precision.estimate == pytest.approx(oracle)


def test_the_record_is_small_survives_json_and_ignores_row_order(high):
    frame = high.assign(score=high["score"].round(2))
    point = operating_point(frame, POPULATION_COLUMNS, EVERYTHING)
    text = json.dumps(point.to_dict(), allow_nan=False)
    assert len(text) < 40_000
    assert OperatingPoint.from_dict(json.loads(text)) == point
    assert operating_point(frame.iloc[::-1], POPULATION_COLUMNS, EVERYTHING) == point
    assert {"saving_is_optimistic", "best_is_over_capacity"} <= codes(point.cost)
    area = metrics.auc(point.curves.fpr, point.curves.tpr)
    assert area == pytest.approx(metrics.roc_auc_score(frame["outcome"], frame["score"]), abs=0.01)


def test_thresholds_keep_the_users_direction():
    mirrored = EXAMPLE.assign(s=1000 - 1000 * EXAMPLE["s"])
    columns = Columns(score="s", outcome="y", higher_is_riskier=False)
    table = threshold_table(mirrored, columns)
    assert table["threshold"].tolist() == [-np.inf, 100, 550, 600, 650, 800, 900, 1000]
    assert table.iloc[:, 1:].equals(threshold_table(EXAMPLE, PLAIN).iloc[:, 1:])
    mirrored = ENOUGH.assign(s=1000 - 1000 * ENOUGH["s"])
    at = operating_point(mirrored, columns, Assumptions(cutoff=600)).at_cutoff
    assert (at.cutoff, at.tp, at.fp) == (600, 30, 60)


def test_without_assumptions_nothing_is_invented():
    point = operating_point(ENOUGH, PLAIN, Assumptions(review_cost=0, cutoff=70))
    assert (point.cost, point.weighted_loss, point.card_precision) == (None, None, None)
    assert point.capture[0].amount_share is None
    assert {"cost_needs_amount", "loss_needs_matrix", "cutoff_flags_nothing"} <= codes(point)
    said = " ".join(finding.text() for finding in point.findings)
    assert "Supply --review-efficacy, --monthly-volume, --monthly-capacity (" in said


@pytest.mark.parametrize(
    ("amounts", "code", "priced"),
    [
        ([100, None], "events_without_amount", True),
        ([100, -5], "events_with_negative_amount", True),
        ([-100, -5], "no_lost_amount", False),
    ],
)
def test_odd_amounts_are_named(amounts, code, priced):
    point = operating_point(ENOUGH.assign(v=(amounts + [1] * 8) * 30), PRICED, EVERYTHING)
    assert code in codes(point)
    assert (point.cost is not None, point.weighted_loss is not None) == (priced, priced)


@pytest.mark.parametrize(
    "frame", [EXAMPLE.head(0), EXAMPLE.assign(y=0), EXAMPLE.assign(y=1), EXAMPLE.assign(s=1.0)]
)
def test_a_degenerate_sample_gets_a_finding(frame):
    point = operating_point(frame.assign(v=1.0), PRICED, EVERYTHING)
    assert (point.capture, point.average_precision, point.cost) == ((), None, None)
    assert len(codes(point)) == 1
    assert len(threshold_table(frame, PLAIN)) == frame["s"].nunique() + 1


@pytest.mark.parametrize(
    ("wrong", "cure"),
    [
        ({"currency": "R$"}, "ISO 4217"),
        ({"review_efficacy": 80}, "less than or equal to 1"),
        ({"best_by": "f1", "constraint": "recall>0.5"}, "tpr>=0.8"),
        ({"best_by": "f1", "constraint": "tpr>=80"}, "80%"),
        ({"constraint": "tpr>=0.8"}, "best_by"),
        ({"false_negative_cost": 5}, "false_positive_cost"),
    ],
)
def test_wrong_assumptions_name_their_cure(wrong, cure):
    with pytest.raises(ValidationError, match=cure):
        Assumptions(**wrong)


def test_a_part_called_alone_names_what_it_lacks():
    with pytest.raises(InputError, match="amount="):
        expected_cost(EXAMPLE, PLAIN, **COSTS)
    with pytest.raises(InputError, match="group="):
        card_precision(EXAMPLE, PLAIN, 5)
    with pytest.raises(InputError, match="best_by"):
        best_threshold(EXAMPLE, PLAIN, "accuracy")
    with pytest.raises(InputError, match="shares"):
        capture(EXAMPLE, PLAIN, [5])
