"""The ways in which a GX gate passes without having judged the data."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import great_expectations as gx
import numpy as np
import pytest

from dagster_bancada import expectations as bx
from dagster_bancada.core import POPULATION_COLUMNS, Columns, Policy

RELOAD = """
import json, sys
import great_expectations as gx
from dagster_bancada.core import population

context = gx.get_context(mode="file", project_root_dir=sys.argv[1])
asset = context.data_sources.add_pandas("frames").add_dataframe_asset("frame")
whole = asset.add_batch_definition_whole_dataframe("whole")
batch = whole.get_batch({"dataframe": population("high")})
too_early = context.suites.get("gate")
seen = {"passed_without_import": batch.validate(too_early).success}

from dagster_bancada import expectations as bx
try:
    bx.validate_strictly(batch, too_early)
except bx.GateError as error:
    seen["refusal"] = str(error)
result = bx.validate_strictly(batch, context.suites.get("gate"))
seen["results"] = {r.expectation_config.type: [r.success, r.result] for r in result.results}
seen["dagster"] = "dagster" in sys.modules
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    context = gx.get_context(mode="file", project_root_dir=root)
    suite = bx.build_suite(POPULATION_COLUMNS, Policy(min_cases=4001), name="gate")
    suite.add_expectation(gx.expectations.ExpectColumnToExist(column="score"))
    context.suites.add(suite)
    run = subprocess.run([sys.executable, "-c", RELOAD, root], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return root, suite, json.loads(run.stdout)


def test_a_suite_loaded_before_the_import_is_refused(saved):
    *_, seen = saved
    assert seen["passed_without_import"]
    assert "has lost expect_enough_cases" in seen["refusal"]


def test_a_reloaded_suite_gives_the_same_results(saved, batch_of, high):
    _, suite, seen = saved
    here = batch_of(high).validate(suite).results
    assert seen["results"] == {r.expectation_config.type: [r.success, r.result] for r in here}
    assert seen["results"]["expect_enough_cases"][0] is False


def test_the_expectations_do_not_import_dagster(saved):
    assert saved[-1]["dagster"] is False


def test_defaults_are_saved_too(saved):
    stored = json.loads((saved[0] / "gx/expectations/gate.json").read_text())
    by_type = {each["type"]: each for each in stored["expectations"]}
    assert by_type["expect_enough_events"]["kwargs"]["min_events"] == 25
    assert by_type["expect_few_rows_left_out"]["kwargs"]["max_left_out"] == 0.05
    assert by_type["expect_plausible_auroc"]["kwargs"]["leakage_auroc"] == 0.995
    assert by_type["expect_null_mean_near_half"]["kwargs"]["seed"] == 2026
    assert by_type["expect_no_overwritten_score"]["severity"] == "warning"


def test_an_empty_suite_is_refused(batch_of, high):
    suite = gx.ExpectationSuite("empty")
    assert batch_of(high).validate(suite).success
    with pytest.raises(bx.GateError, match="is empty"):
        bx.validate_strictly(batch_of(high), suite)


def test_a_result_that_lacks_an_expectation_is_refused(batch_of, high):
    suite = bx.build_suite(POPULATION_COLUMNS)
    result = batch_of(high).validate(suite)
    result.results.pop()
    with pytest.raises(bx.GateError, match="Not evaluated: expect_"):
        bx.require_complete(result, suite)


@pytest.mark.parametrize(
    ("target", "at_the_top"),
    [
        ("core.checks.sample_size.enough_cases", True),
        ("expectations.metrics.measure_probes", False),
    ],
)
def test_a_swallowed_exception_is_raised(batch_of, high, monkeypatch, target, at_the_top):
    monkeypatch.setattr(f"dagster_bancada.{target}", lambda *_: 1 / 0)
    suite = bx.build_suite(POPULATION_COLUMNS)
    result = batch_of(high).validate(suite)
    crashed = next(each for each in result.results if not each.success)
    assert ("raised_exception" in crashed.exception_info) == at_the_top
    with pytest.raises(bx.GateError, match="division by zero"):
        bx.require_complete(result, suite)


def test_each_thread_gets_its_own_frames_result(high):
    def rows_seen(rows):
        options = {"policy": Policy(), "seed": 1, "scope": "month"}
        return bx.run_gate(high[:rows], POPULATION_COLUMNS, **options).counts.rows

    sizes = list(range(100, 148))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(rows_seen, sizes)) == sizes


@pytest.mark.parametrize("rows", [0, 500], ids=["empty", "all blank"])
def test_no_expectation_passes_on_no_data(batch_of, high, rows):
    frame = high[:rows].assign(score=np.nan, outcome=np.nan, known=high.day[:rows])
    columns = Columns(
        score="score", outcome="outcome", case_id="customer", scored_at="day", outcome_at="known"
    )
    result = bx.validate_strictly(batch_of(frame), bx.build_suite(columns))
    assert [each.success for each in result.results] == [False] * 12
