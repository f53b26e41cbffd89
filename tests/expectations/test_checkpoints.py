"""Checkpoints, suite parameters, and the expectations that judge the score itself."""

import great_expectations as gx
import numpy as np
import pytest

from dagster_bancada import expectations as bx
from dagster_bancada.core import POPULATION_COLUMNS, Columns, InputError, population, validate

ROLES = {"score": "score", "outcome": "outcome", "group": "customer"}


@pytest.fixture
def run_checkpoint(context):
    asset = context.data_sources.add_pandas("own").add_dataframe_asset("scored")
    whole = asset.add_batch_definition_whole_dataframe("whole")

    def run(frame, *suites, **parameters):
        definitions = [
            gx.ValidationDefinition(name=suite.name, data=whole, suite=context.suites.add(suite))
            for suite in suites
        ]
        definitions = [context.validation_definitions.add(each) for each in definitions]
        context.checkpoints.add(gx.Checkpoint(name="monthly", validation_definitions=definitions))
        saved = context.checkpoints.get("monthly")
        return saved.run({"dataframe": frame}, expectation_parameters=parameters)

    return run


def test_a_checkpoints_result_is_checked_suite_by_suite(run_checkpoint, high):
    suites = [bx.build_suite(POPULATION_COLUMNS, scope=scope) for scope in ("month", "window")]
    result = run_checkpoint(high, *suites)
    bx.require_complete(result)
    bx.require_complete(result, suites[0])
    with pytest.raises(bx.GateError, match="lacks a result for other"):
        bx.require_complete(result, bx.build_suite(POPULATION_COLUMNS, name="other"))
    list(result.run_results.values())[-1].results.pop()
    with pytest.raises(bx.GateError, match="Not evaluated: expect_"):
        bx.require_complete(result)
    result.run_results.popitem()
    with pytest.raises(bx.GateError, match="lacks a result for bancada_"):
        bx.require_complete(result)


def test_a_missing_column_in_a_checkpoint_is_bad_input(run_checkpoint, high):
    result = run_checkpoint(high, bx.build_suite(Columns(score="scor", outcome="outcome")))
    with pytest.raises(InputError, match="scor"):
        bx.require_complete(result)


@pytest.mark.parametrize(
    ("score", "reason"),
    [
        (lambda f: np.random.default_rng(1).random(len(f)), "does not rule out 0.5."),
        (lambda f: -f.score, "may be inverted"),
    ],
    ids=["random", "inverted"],
)
def test_a_checkpoint_fails_a_score_that_does_not_work(run_checkpoint, high, score, reason):
    suite = bx.build_suite(POPULATION_COLUMNS, min_auroc=0.5)
    (result,) = run_checkpoint(high.assign(score=score), suite).run_results.values()
    (failed,) = (each for each in result.results if not each.success)
    assert reason in failed.result["details"]["reason"]


def test_the_minimum_is_judged_by_the_interval_of_core(batch_of, sql_source_of, high):
    auroc = validate(high, Columns(**ROLES), declared_by="test").auroc
    table = sql_source_of(high).add_table_asset("scored", table_name="scored")
    for batch in (batch_of(high), table.add_batch_definition_whole_table("all").get_batch()):
        met, unmet = (
            batch.validate(bx.ExpectMinimumAuroc(**ROLES, min_auroc=auroc.low + step))
            for step in (-1e-6, 1e-6)
        )
        assert (met.success, unmet.success) == (True, False)
        assert unmet.result["observed_value"] == auroc.estimate
    thin = batch_of(high[:400]).validate(bx.ExpectMinimumAuroc(**ROLES))
    assert (thin.success, thin.result["observed_value"]) == (False, None)


def test_the_decay_rule_is_check_8(batch_of, high):
    rule = bx.ExpectNoTemporalDegradation(**ROLES, date="day")
    late = (high.day > high.day.quantile(0.6)) & (high.outcome == 1)
    seen = []
    for frame in (high, *(high.assign(score=high.score - fall * late) for fall in (0.3, 2))):
        check = validate(frame, Columns(**ROLES, date="day"), declared_by="test").check("temporal")
        result = batch_of(frame).validate(rule)
        assert result.result["observed_value"] == check.value
        seen.append((check.status, result.success, result.result["details"]["decided"]))
    assert seen == [("passed", True, True), ("inconclusive", True, False), ("failed", False, True)]

    one_day = batch_of(high.assign(day=high.day[0])).validate(rule)
    assert (one_day.success, one_day.result["observed_value"]) == (False, None)


THRESHOLDS = [
    (bx.ExpectEnoughCases, "min_cases", 4000, 4001),
    (bx.ExpectEnoughEvents, "min_events", 80, 81),
    (bx.ExpectPlausibleAuroc, "leakage_auroc", 0.99, 0.6),
    (bx.ExpectNullMeanNearHalf, "min_events", 80, 81),
    (bx.ExpectMinimumAuroc, "min_auroc", 0.6, 0.99),
]


@pytest.mark.parametrize(("kind", "name", "met", "unmet"), THRESHOLDS)
def test_a_threshold_can_be_a_suite_parameter(batch_of, high, kind, name, met, unmet):
    suite = gx.ExpectationSuite("own", [kind(**ROLES, **{name: {"$PARAMETER": "limit"}})])

    def succeeds(limit):
        parameters = {"limit": limit}
        return bx.validate_strictly(
            batch_of(high), suite, expectation_parameters=parameters
        ).success

    assert (succeeds(met), succeeds(unmet)) == (True, False)
    with pytest.raises(InputError, match=name):
        succeeds(-1)


def test_a_saved_checkpoint_keeps_its_parameters(run_checkpoint):
    asked = {name: {"$PARAMETER": name} for name in ("seed", "max_drop", "max_left_out")}
    suite = gx.ExpectationSuite(
        "own", [bx.ExpectNoTemporalDegradation(**ROLES, date="day", **asked)]
    )
    result = run_checkpoint(population("high"), suite, seed=3, max_drop=0.5, max_left_out=0)
    bx.require_complete(result)
    assert result.success


def test_a_parameter_without_a_value_does_not_pass(batch_of, high):
    rule = bx.ExpectEnoughCases(**ROLES, min_cases={"$PARAMETER": "limit"})
    with pytest.raises(gx.exceptions.SuiteParameterError, match="limit"):
        bx.validate_strictly(batch_of(high), gx.ExpectationSuite("own", [rule]))
