"""Every verdict, and the awkward samples that users bring."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from dagster_bancada.core import (
    POPULATION_COLUMNS,
    Columns,
    InputError,
    Policy,
    Result,
    compare_periods,
    population,
    validate,
)
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.inference.influence import Influence
from dagster_bancada.core.protocol import STAGES, read_in_order, run_stage
from dagster_bancada.core.sample import Sample

HIGH = population("high")
TIMED = {"scored_at": "scored", "outcome_at": "known"}


def judge(frame=HIGH, *, rescore=None, policy=None, seed=2026, **columns):
    mapped = Columns(**POPULATION_COLUMNS.model_dump() | columns)
    return validate(frame, mapped, declared_by="tests", rescore=rescore, policy=policy, seed=seed)


def codes(findings):
    return [finding.code for finding in findings]


def without(column, rows):
    return HIGH.assign(**{column: HIGH[column].mask(rows)})


@pytest.mark.parametrize(
    ("frame", "code"),
    [
        (HIGH.assign(outcome=0), "no_events"),
        (HIGH.assign(outcome=1), "only_events"),
        (HIGH.assign(score=0.5), "constant_score"),
        (without("outcome", HIGH.index % 10 < 7), "too_many_rows_left_out"),
        (
            without("score", (HIGH.outcome == 1) & (HIGH.outcome.cumsum() % 2 == 0)),
            "too_many_events_left_out",
        ),
        (HIGH.assign(score=np.nan), "too_many_rows_left_out"),
    ],
)
def test_an_invalid_sample_has_its_own_message(frame, code):
    result = judge(frame)
    assert (result.verdict, codes(result.reasons)) == ("invalid_sample", [code])
    assert result.missing is None


def test_blank_outcomes_are_counted():
    assert "2,800" in judge(without("outcome", HIGH.index % 10 < 7)).reasons[0].text()


def test_repeated_ids_are_refused_and_blank_ones_are_not():
    ids = pd.Series(range(4000), dtype="Int64")
    assert judge(HIGH.assign(id=ids.mask(ids < 5)), case_id="id").verdict == "certified"
    result = judge(HIGH.assign(id=ids.replace(7, 8)), case_id="id")
    assert (result.verdict, codes(result.reasons)) == ("invalid_sample", ["repeated_ids"])


def test_an_empty_sample_is_insufficient():
    result = judge(HIGH.iloc[:0])
    assert (result.verdict, result.auroc, result.missing.cases) == (
        "insufficient_sample",
        None,
        300,
    )


def test_one_fraud_ring_is_too_few_groups():
    result = judge(HIGH.assign(customer=HIGH.customer.mask(HIGH.outcome == 1, HIGH.index % 3)))
    assert (result.verdict, codes(result.reasons)) == ("insufficient_sample", ["too_few_groups"])


def test_a_copy_of_the_outcome_is_leakage():
    result = judge(HIGH.assign(score=HIGH.outcome))
    assert (result.verdict, codes(result.reasons)) == ("leakage", ["implausible_auroc"])
    assert result.auroc.estimate == 1
    assert all(check.value is None for check in result.checks[2:])


def test_a_row_scored_after_its_outcome_is_leakage():
    scored = HIGH.day + pd.to_timedelta(HIGH.index, "s")
    frame = HIGH.assign(scored=scored, known=scored + pd.Timedelta("30D"))
    assert judge(frame, **TIMED).verdict == "certified"
    frame.loc[5, "known"] = scored[5] - pd.Timedelta("1s")
    assert codes(judge(frame, **TIMED).reasons) == ["scored_after_outcome"]


def test_an_outcome_dated_only_to_the_day_of_the_score_is_a_caveat():
    result = judge(HIGH.assign(scored=HIGH.day + pd.Timedelta("9h"), known=HIGH.day), **TIMED)
    assert result.verdict == "certified"
    assert "scored_on_outcome_day" in codes(result.caveats)


def test_an_overwritten_score_only_warns():
    result = judge(
        HIGH.assign(score=HIGH.score.mask((HIGH.outcome == 1) & (HIGH.index % 2 == 0), 9))
    )
    assert result.check("null_mean").status == "passed"
    assert "overwritten_score" in codes(result.caveats)


@pytest.mark.parametrize("spelling", ["outcome", " Outcome"])
def test_a_pipeline_that_leaks_its_target_moves_the_null(spelling):
    frame = HIGH.assign(merchant=HIGH.index % 400).rename(columns={"outcome": spelling})

    def encode_without_folds(cases, labels):
        return cases.groupby("merchant")[spelling].transform("mean")

    result = judge(frame, rescore=encode_without_folds)
    assert (result.verdict, codes(result.reasons)) == ("leakage", ["null_mean_moved"])


def test_an_honest_pipeline_passes():
    def encode_from_the_other_half(cases, labels):
        halves = pd.Series(labels).groupby([cases.merchant, cases.half]).mean()
        return halves.loc[list(zip(cases.merchant, 1 - cases.half, strict=True))].to_numpy()

    frame = HIGH.assign(merchant=HIGH.index % 40, half=HIGH.customer % 2).iloc[:2500]
    check = judge(frame, rescore=encode_from_the_other_half).check("null_mean")
    assert (check.status, codes(check.findings)) == ("passed", ["null_mean_rescored"])


def test_a_pipeline_that_fails_is_an_error_and_never_a_verdict():
    with pytest.raises(InputError, match="one finite score"):
        judge(rescore=lambda cases, labels: [1, 2])
    with pytest.raises(ZeroDivisionError):
        judge(rescore=lambda cases, labels: 1 / 0)


def test_a_biased_estimator_is_a_method_defect(monkeypatch):
    sound = Influence.auroc
    monkeypatch.setattr(Influence, "auroc", lambda self, cases: sound(self, cases) - 0.12)
    assert judge().verdict == "method_defect"


def test_an_inverted_score_is_never_flipped():
    inverted = HIGH.assign(score=-HIGH.score)
    result = judge(inverted)
    assert result.verdict == "no_signal"
    assert "maybe_inverted" in codes(result.caveats)
    assert judge(inverted, higher_is_riskier=False).checks == judge().checks


@pytest.mark.parametrize("rescale", [lambda s: 1000 / (1 + np.exp(-s)), lambda s: s * 1e-9 - 1e-6])
def test_rescaling_the_score_changes_nothing(rescale):
    assert judge(HIGH.assign(score=rescale(HIGH.score))).checks == judge().checks


def test_a_score_of_five_levels():
    frame = HIGH.assign(score=HIGH.score.round().clip(-1, 3))
    result = judge(frame)
    assert result.verdict == "certified"
    assert result.auroc.estimate == pytest.approx(roc_auc_score(frame.outcome, frame.score))


def test_a_band_with_no_events_is_unmeasured():
    result = judge(
        HIGH.assign(outcome=HIGH.outcome.mask(HIGH.amount <= HIGH.amount.quantile(0.25), 0))
    )
    bands = result.check("stability").figures["bands"]
    assert [band["auroc"] is None for band in bands] == [True, False, False, False]
    assert "bands_unmeasured" in codes(result.caveats)


@pytest.mark.parametrize(("price", "share"), [(9.9, 6), (420.0, 6), (1e6, 8)])
def test_equal_amounts_stay_in_one_band(price, share):
    result = judge(HIGH.assign(amount=HIGH.amount.mask(HIGH.index % 10 < share, price)))
    bands = result.check("stability").figures["bands"]
    assert 1 < len(bands) < 4
    assert sum(band["lowest_amount"] <= price <= band["highest_amount"] for band in bands) == 1
    assert sum(band["cases"] for band in bands) == 4000
    assert "bands_merged" in codes(result.caveats)


def test_zero_negative_and_blank_values_are_used_or_counted():
    amount = HIGH.amount.mask(HIGH.index % 7 == 0, 0).mask(HIGH.index % 11 == 0, -35.9)
    rows = HIGH.index
    result = judge(
        HIGH.assign(
            amount=amount.mask(rows < 30),
            day=HIGH.day.mask(rows >= 3980),
            customer=HIGH.customer.astype("Int64").mask(rows % 400 == 0),
        )
    )
    counts = result.counts
    assert (counts.cases, counts.blank_amounts, counts.blank_dates, counts.blank_groups) == (
        4000,
        30,
        20,
        10,
    )
    assert result.groups == HIGH.customer[rows % 400 != 0].nunique() + 10
    assert result.temporal.earlier.cases + result.temporal.later.cases == 3980
    assert result.check("incremental_gain").status == "passed"


@pytest.mark.parametrize(
    ("change", "unmeasured"),
    [
        ({"amount": 5.0}, ["stability"]),
        ({"amount": np.nan}, ["incremental_gain", "stability"]),
        ({"day": pd.Timestamp("2025-01-01")}, ["temporal"]),
        ({"day": pd.NaT}, ["temporal"]),
    ],
)
def test_a_degenerate_column_is_inconclusive_with_a_caveat(change, unmeasured):
    result = judge(HIGH.assign(**change))
    assert [check.name for check in result.checks if check.status == "inconclusive"] == unmeasured
    assert all(result.check(name).findings[0] in result.caveats for name in unmeasured)


def test_unmapped_columns_are_not_applicable_even_after_a_failure():
    result = judge(HIGH.iloc[:100], amount=None, group=None, date=None)
    assert [check.status for check in result.checks[5:]] == ["not_reached", *["not_applicable"] * 2]
    assert "independence_assumed" in codes(result.caveats)


def test_check_8_is_applied_whatever_the_verdict():
    collapsed = HIGH.assign(score=HIGH.score.mask(HIGH.day >= "2025-11-01", -HIGH.score))
    result = judge(collapsed)
    assert result.verdict == "no_signal"
    assert (result.check("temporal").status, result.temporal.fired) == ("not_reached", True)


@pytest.mark.parametrize("group", ["customer", None])
def test_row_order_does_not_matter(group):
    tied = HIGH.assign(score=HIGH.score.round(), amount=HIGH.amount.round(-2), shop=HIGH.index % 3)
    shuffled = tied.sample(frac=1, random_state=1)
    assert judge(shuffled, group=group, source="shop") == judge(tied, group=group, source="shop")
    assert judge(tied, group=group).checks == judge(tied, group=group, source="shop").checks


def test_the_seed_matters():
    first, second = judge(seed=1), judge(seed=2)
    assert first.check("null_mean").value != second.check("null_mean").value
    assert first.auroc == second.auroc


def test_a_check_alone_equals_the_same_among_the_others():
    together = judge()
    for names in STAGES:
        alone = run_stage(names, Bench(Sample.from_table(HIGH, POPULATION_COLUMNS), method=2))
        assert list(alone) == [together.check(name) for name in names]


def test_a_missing_check_cannot_be_certified():
    with pytest.raises(RuntimeError, match="permutation_p"):
        read_in_order([c for c in judge().checks if c.name != "permutation_p"], POPULATION_COLUMNS)


@pytest.mark.parametrize("frame", [HIGH, HIGH.iloc[:0], HIGH.assign(outcome=0)])
def test_a_result_survives_strict_json(frame):
    result = judge(frame)
    assert Result.from_dict(json.loads(json.dumps(result.to_dict(), allow_nan=False))) == result


@pytest.mark.parametrize("name", ["", "  ", None])
def test_nothing_runs_without_the_declaration(name):
    with pytest.raises(InputError, match="selection bias"):
        validate(HIGH, POPULATION_COLUMNS, declared_by=name)


def test_a_mode_fills_only_what_is_not_overridden():
    policy = Policy.for_mode("conservative", min_events=100)
    assert (policy.min_cases, policy.min_events, policy.max_interval_width) == (500, 100, 0.15)
    assert judge(policy=policy).verdict == "insufficient_sample"


def test_two_tables_are_compared_by_the_rule_of_check_8():
    fading = population("fading")
    earlier, later = fading[fading.day < "2025-11-16"], fading[fading.day >= "2025-11-16"]
    compared = compare_periods(earlier, later, POPULATION_COLUMNS)
    assert (compared.fired, compared.drop) == (True, judge(fading).temporal.drop)
    assert compare_periods(later, earlier, POPULATION_COLUMNS).fired is False


@pytest.mark.parametrize(
    "later", [HIGH.iloc[:200], HIGH.iloc[:0], without("score", HIGH.index % 2 == 0)]
)
def test_a_period_that_cannot_be_measured_is_null_and_not_false(later):
    compared = compare_periods(HIGH, later, POPULATION_COLUMNS).to_dict()
    assert (compared["fired"], compared["drop"], compared["status"]) == (None, None, "inconclusive")
