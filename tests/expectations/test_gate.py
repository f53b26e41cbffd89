"""`run_gate` gives the first two checks of `core.validate`."""

import numpy as np
import pandas as pd
import pytest
from great_expectations.data_context.data_context.context_factory import project_manager

from dagster_bancada.core import (
    POPULATION_COLUMNS,
    Columns,
    InputError,
    Policy,
    population,
    validate,
)
from dagster_bancada.core.checks import sample_size
from dagster_bancada.core.records import Finding
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.populations import RECIPES
from dagster_bancada.expectations import GateError, load_rescore, run_gate

TIMED = Columns(
    **POPULATION_COLUMNS.roles(), case_id="case", scored_at="scored", outcome_at="known"
)
NOON = pd.Timedelta(hours=12)


def gate(frame, columns=POPULATION_COLUMNS, **options):
    return run_gate(frame, columns, **{"policy": Policy(), "seed": 2026, **options})


def unmet(outcome):
    return {each.name.removeprefix("expect_") for each in outcome.expectations if not each.success}


def assert_agrees(frame, columns=POPULATION_COLUMNS, rescore=None, **options):
    outcome = gate(frame, columns, rescore=rescore, **options)
    pipeline = rescore and load_rescore(rescore)
    result = validate(frame, columns, declared_by="test", rescore=pipeline, **options)
    assert outcome.checks == tuple(c for c in result.checks[:2] if c.status != "not_reached")
    assert outcome.counts == result.counts
    return outcome


@pytest.fixture
def timed(high):
    return high.assign(case=high.index, scored=high.day + NOON, known=high.day + 60 * NOON)


@pytest.mark.parametrize("name", RECIPES)
def test_the_populations_give_the_figures_of_core(name):
    outcome = assert_agrees(population(name))
    assert bool(unmet(outcome)) == (name == "short")


def test_policy_seed_and_direction_reach_the_metrics(high):
    columns = Columns(score="score", outcome="outcome", higher_is_riskier=False)
    policy = Policy(min_cases=100, min_events=12, leakage_auroc=0.7)
    outcome = assert_agrees(high[:900].assign(score=-high.score), columns, policy=policy, seed=7)
    assert unmet(outcome) == {"plausible_auroc"}


FAULTS = {
    "score_to_vary": lambda f: f.assign(score=1.0),
    "unique_case_ids": lambda f: f.assign(case=f.case // 2),
    "few_rows_left_out": lambda f: f.assign(score=f.score.mask(f.outcome.cumsum() % 2 == 1)),
    "scored_before_outcome": lambda f: f.assign(known=f.day - 4 * NOON),
    "plausible_auroc": lambda f: f.assign(score=f.score + 9 * f.outcome),
    "no_overwritten_score": lambda f: f.assign(
        score=f.score.mask((f.outcome == 1) & (f.case < 2000), 9)
    ),
    "scoring_order_to_be_known": lambda f: f.assign(known=f.day),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_fails_its_own_expectation_in_both_scopes(timed, fault):
    frame = FAULTS[fault](timed)
    window, month = assert_agrees(frame, TIMED), gate(frame, TIMED, scope="month")
    assert unmet(window) - {"null_mean_near_half"} == unmet(month) == {fault}
    assert [c.status for c in month.checks] == [c.status for c in window.checks]
    assert month.checks[-1].warnings == window.checks[-1].warnings


@pytest.mark.parametrize(
    "spoil",
    [
        lambda f: f[:0],
        lambda f: f.assign(score=np.nan),
        lambda f: f.assign(outcome=0),
        lambda f: f.assign(outcome=1),
    ],
    ids=["empty", "no scores", "no events", "only events"],
)
def test_check_2_neither_crashes_nor_passes_on_a_degenerate_sample(timed, spoil):
    outcome = assert_agrees(spoil(timed), TIMED)
    assert [check.status for check in outcome.checks] == ["failed"]
    assert {(each.success, each.observed) for each in outcome.expectations[-5:]} == {(False, None)}


def test_repeated_rows_fail_in_both_scopes_when_no_case_has_an_id(high, timed):
    twice = pd.concat([high[:2000]] * 2, ignore_index=True)
    assert "few_repeated_rows" in unmet(assert_agrees(twice))
    assert unmet(gate(twice, scope="month")) == {"few_repeated_rows"}
    blank_ids = pd.concat([timed[:500].assign(case=None)] * 2, ignore_index=True)
    assert unmet(gate(blank_ids, TIMED, scope="month")) == {"unique_case_ids"}


def test_a_month_needs_rows_but_no_size_and_no_events(high):
    quiet = gate(high[:20].assign(outcome=0), scope="month")
    assert [check.status for check in quiet.checks] == ["passed", "passed"]
    assert quiet.checks[1].value is None
    assert not unmet(quiet)
    (empty,) = gate(high[:0], scope="month").checks
    assert [finding.code for finding in empty.findings] == ["no_rows"]


@pytest.mark.usefixtures("pipelines")
class TestRescore:
    def test_a_leaky_pipeline_fails(self, high):
        outcome = assert_agrees(high, rescore="gx_pipelines:leaky")
        assert unmet(outcome) == {"null_mean_near_half"}
        assert outcome.checks[1].value > 0.9

    @pytest.mark.parametrize("function", ["honest", "reads_an_unmapped_column"])
    def test_an_honest_pipeline_passes(self, high, function):
        frame = high.assign(unmapped=high.amount)
        outcome = assert_agrees(frame, rescore=f"gx_pipelines:{function}")
        assert outcome.checks[1].findings[0].code == "null_mean_rescored"

    def test_a_thin_sample_never_reaches_the_pipeline(self, high):
        assert len(assert_agrees(high[:400], rescore="gx_pipelines:crashes").checks) == 1

    def test_a_crash_is_not_a_verdict(self, high):
        with pytest.raises(GateError, match="the pipeline broke"):
            gate(high, rescore="gx_pipelines:crashes")

    @pytest.mark.parametrize(
        ("path", "cause"),
        [
            ("gx_pipelines.honest", "not an import path"),
            ("gx_pipelinez:honest", "No module named"),
            ("gx_pipelines:absent", "has no attribute"),
            ("gx_pipelines:NOT_A_FUNCTION", "not a function"),
            ("gx_pipelines:too_short", "one finite score for each"),
        ],
    )
    def test_a_bad_pipeline_is_bad_input(self, high, path, cause):
        with pytest.raises(InputError, match=cause):
            gate(high, rescore=path)


def test_bad_data_raises_the_error_of_core(high, tmp_path):
    frame = high.drop(columns="amount").assign(outcome="pending")
    with pytest.raises(InputError) as direct:
        validate(frame, POPULATION_COLUMNS, declared_by="test")
    with pytest.raises(InputError) as gated:
        gate(frame, docs_dir=tmp_path / "docs")
    assert str(gated.value) == str(direct.value)
    assert not (tmp_path / "docs").exists()


def test_a_rule_that_the_suite_lacks_is_an_error(high, monkeypatch):
    monkeypatch.setattr(sample_size, "MONTH_RULES", (lambda *_: Finding.of("no_rows"),))
    with pytest.raises(GateError, match="disagree"):
        gate(high, scope="month")


def test_the_sample_is_built_once(timed, monkeypatch):
    calls, build = [], Sample.from_table
    monkeypatch.setattr(Sample, "from_table", lambda *given: calls.append(1) or build(*given))
    assert len(gate(timed, TIMED).expectations) == 12
    assert len(calls) == 1


def test_the_gate_is_quiet_and_leaves_the_users_context_current(high, context, capfd):
    gate(high)
    assert project_manager.get_current_project() is context
    assert not context.data_sources.all()
    assert capfd.readouterr() == ("", "")
