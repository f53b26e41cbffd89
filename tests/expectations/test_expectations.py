"""The expectations in a user's own GX project, on pandas and on SQL."""

import pandas as pd
import pytest

from dagster_bancada import expectations as bx
from dagster_bancada.core import POPULATION_COLUMNS, Columns, Conventions, InputError

PLAIN = {"score": "score", "outcome": "outcome"}


def figures(result):
    return {each.expectation_config.type: (each.success, each.result) for each in result.results}


def table_batch(source):
    asset = source.add_table_asset("scored", table_name="scored")
    return asset.add_batch_definition_whole_table("whole").get_batch()


@pytest.mark.parametrize(
    ("kind", "threshold", "observed"),
    [(bx.ExpectEnoughEvents, "min_events", 80), (bx.ExpectEnoughCases, "min_cases", 4000)],
)
def test_one_expectation_alone_turns_at_its_threshold(batch_of, high, kind, threshold, observed):
    met = batch_of(high).validate(kind(**PLAIN, **{threshold: observed}))
    unmet = batch_of(high).validate(kind(**PLAIN, **{threshold: observed + 1}))
    assert (met.success, unmet.success) == (True, False)
    assert unmet.result["observed_value"] == observed
    assert unmet.result["details"]["reason"].startswith("Too few")


def test_events_in_few_groups_fail(batch_of, high):
    batch = batch_of(high.assign(customer=high.customer % 9))
    assert batch.validate(bx.ExpectEnoughGroupsWithEvents(**PLAIN)).success
    assert not batch.validate(bx.ExpectEnoughGroupsWithEvents(**PLAIN, group="customer")).success


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: bx.ExpectEnoughEvents(**PLAIN, min_events=0), "min_events"),
        (lambda: bx.ExpectEnoughEvents(**PLAIN, min_events=2.5), "min_events"),
        (lambda: bx.ExpectEnoughEvents(**PLAIN, min_event=3), "min_event: "),
        (lambda: bx.ExpectEnoughEvents(score="score"), "outcome"),
        (lambda: bx.ExpectUniqueCaseIds(**PLAIN), "case_id"),
        (lambda: bx.ExpectFewRowsLeftOut(**PLAIN, max_left_out=5), "max_left_out"),
        (lambda: bx.ExpectNullMeanNearHalf(**PLAIN, seed=-1), "seed"),
        (lambda: bx.ExpectNullMeanNearHalf(**PLAIN, rescore=len), "import path"),
        (lambda: bx.build_suite(POPULATION_COLUMNS, scope="year"), "scope"),
    ],
)
def test_a_wrong_argument_is_refused_at_once(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_every_role_of_the_mapping_is_an_argument():
    assert set(Columns.model_fields) <= set(bx.ExpectEnoughCases.__fields__)


def test_a_suite_keeps_one_rule_on_two_scores_apart(context, batch_of, high):
    suite = bx.build_suite(POPULATION_COLUMNS)
    suite.add_expectation(bx.ExpectScoreToVary(score="flat", outcome="outcome"))
    result = bx.validate_strictly(batch_of(high.assign(flat=1.0)), suite)
    assert [r.expectation_config.kwargs["score"] for r in result.results if not r.success] == [
        "flat"
    ]


def test_conventions_say_how_to_read_text(batch_of, high):
    frame = high.assign(outcome=high.outcome.map({1: "bad", 0: "fine"}))
    conventions = Conventions(event_labels=("bad",), non_event_labels=("fine",))
    suite = bx.build_suite(POPULATION_COLUMNS, conventions=conventions)
    assert bx.validate_strictly(batch_of(frame), suite).success


def test_a_warning_has_the_severity_warning(batch_of, high):
    frame = high.assign(score=high.score.mask((high.outcome == 1) & (high.index < 2000), 9))
    result = bx.validate_strictly(batch_of(frame), bx.build_suite(POPULATION_COLUMNS))
    assert result.get_max_severity_failure().value == "warning"


@pytest.mark.parametrize("rows", [4000, 0])
def test_sql_equals_pandas_under_awkward_names(batch_of, sql_source_of, high, rows):
    names = {"score": 'the "score" %', "outcome": "returning", "customer": "a.b; --", "day": ":day"}
    frame = high.assign(score=high.score.mask(high.index % 97 == 0)).rename(columns=names)[:rows]
    roles = {role: names.get(name, name) for role, name in POPULATION_COLUMNS.roles().items()}
    suite = bx.build_suite(Columns(**roles))
    on_sql = bx.validate_strictly(table_batch(sql_source_of(frame)), suite)
    assert figures(on_sql) == figures(bx.validate_strictly(batch_of(frame), suite))
    assert on_sql.success == bool(rows)


def test_a_query_or_a_monthly_batch_gives_only_its_own_rows(batch_of, sql_source_of, high):
    source, suite = sql_source_of(high), bx.build_suite(POPULATION_COLUMNS, scope="month")
    query = source.add_query_asset("query", query="SELECT * FROM scored WHERE day < '2025-09'")
    monthly = source.add_table_asset("scored", table_name="scored").add_batch_definition_monthly(
        "monthly", column="day"
    )
    expected = figures(bx.validate_strictly(batch_of(high[high.day < "2025-09"]), suite))
    for batch in (
        query.add_batch_definition_whole_table("whole").get_batch(),
        monthly.get_batch({"year": 2025, "month": 8}),
    ):
        assert figures(bx.validate_strictly(batch, suite)) == expected


def test_long_ids_beside_a_null_stay_distinct_in_sql(sql_source_of):
    ids = pd.array([2**53, 2**53 + 1, None, 2**63 - 1, 2**63 - 2], dtype="Int64")
    frame = pd.DataFrame({"score": [1, 2, 3, 4, 5], "outcome": [1, 0, 1, 0, 1], "id": ids})
    expectation = bx.ExpectUniqueCaseIds(**PLAIN, case_id="id", group="id")
    result = table_batch(sql_source_of(frame)).validate(expectation)
    counts = result.result["details"]["counts"]
    assert (result.success, counts["groups"], counts["blank_groups"]) == (True, 5, 1)


def test_a_misspelt_sql_column_is_named(sql_source_of, high):
    suite = bx.build_suite(Columns(**PLAIN, group="custommer"))
    with pytest.raises(InputError, match=r"custommer.*customer"):
        bx.validate_strictly(table_batch(sql_source_of(high)), suite)


@pytest.mark.usefixtures("pipelines")
def test_rescore_runs_on_sql(sql_source_of, high):
    leaky = bx.ExpectNullMeanNearHalf(**PLAIN, features=["customer"], rescore="gx_pipelines:leaky")
    result = table_batch(sql_source_of(high)).validate(leaky)
    assert not result.success
    assert result.result["observed_value"] > 0.9


def test_a_table_that_changes_is_read_again(sql_source_of, high):
    source = sql_source_of(high)
    batch, expectation = table_batch(source), bx.ExpectEnoughEvents(**PLAIN)
    assert batch.validate(expectation).success
    with source.get_engine().begin() as connection:
        connection.exec_driver_sql("DELETE FROM scored WHERE outcome = 1")
    assert batch.validate(expectation).result["observed_value"] == 0
