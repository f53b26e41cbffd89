"""Which method a sample gets, and what follows from a check's one declaration."""

import re
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest

from dagster_bancada.core import (
    POPULATION_COLUMNS,
    InputError,
    Policy,
    Result,
    compare_periods,
    population,
    validate,
)
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.falsification.battery import TESTS
from dagster_bancada.core.policy import choose_method
from dagster_bancada.core.protocol import CHECKS
from dagster_bancada.core.results import CheckName, FalsificationName, Verdict
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.populations import RECIPES

MANUAL = Path(__file__).parents[2] / "docs" / "method.md"


def judged(name="high", **settings):
    return validate(population(name), POPULATION_COLUMNS, declared_by="tests", **settings)


@pytest.mark.parametrize(
    ("asked", "rule", "recorded", "chosen"),
    [
        (None, None, None, 2),
        (None, None, 1, 1),
        (None, None, 2, 2),
        (1, None, None, 1),
        (2, None, 1, 2),
        (None, "percentile", None, 1),
        (None, "expanded", 2, 1),
        (1, "expanded", None, 1),
        (None, "influence", 1, 2),
    ],
)
def test_who_gets_which_method(asked, rule, recorded, chosen):
    policy = Policy(interval_rule=rule) if rule else Policy(max_drop=0.03)
    assert choose_method(asked, policy, recorded) == chosen


@pytest.mark.parametrize("rule", [None, "percentile", "expanded", "influence"])
def test_equal_policies_give_equal_results(rule):
    policy = Policy(interval_rule=rule) if rule else Policy()
    copies = Policy(**policy.model_dump()), Policy.model_validate_json(policy.model_dump_json())
    for copy in copies:
        assert (copy, judged("short", policy=copy)) == (policy, judged("short", policy=policy))


def test_columns_and_policy_may_be_dicts():
    frame, roles, policy = population("fading"), POPULATION_COLUMNS.roles(), {"max_drop": 0.03}
    result = validate(frame, roles, declared_by="tests", policy=policy)
    assert result == judged("fading", policy=Policy(**policy))
    early = frame.day < "2025-11-15"
    assert compare_periods(frame[early], frame[~early], roles, policy=policy).fired
    with pytest.raises(InputError, match="scor: there is no such setting"):
        validate(frame, {"scor": "score", "outcome": "outcome"}, declared_by="tests")


def test_a_polars_frame_gives_pandas_result_and_its_other_columns_reach_rescore():
    polars = pytest.importorskip("polars")
    once = population("borderline").assign(raw=lambda rows: rows.score)
    for frame in (once, pd.concat([once, once])):
        expected, result = (
            validate(table, POPULATION_COLUMNS, declared_by="tests", rescore=lambda f, _: f["raw"])
            for table in (frame, polars.from_pandas(frame))
        )
        assert result == expected
        table = polars.from_pandas(frame)
        assert compare_periods(table, table, POPULATION_COLUMNS) == compare_periods(
            frame, frame, POPULATION_COLUMNS
        )


def test_two_periods_leave_declined_cases_out():
    frame = population("high")
    stopped = frame.score > frame.score.quantile(0.98)
    decided = frame.assign(decision=np.where(stopped & (frame.outcome == 0), "decline", "approve"))
    roles = POPULATION_COLUMNS.roles() | {"decision": "decision"}
    compared = compare_periods(frame.assign(decision="approve"), decided, roles)
    assert compared.later.cases == (decided.decision == "approve").sum() < compared.earlier.cases


def test_a_method_that_is_unknown_or_contradicted_is_refused():
    with pytest.raises(InputError, match="there is no method 3"):
        judged(method=3)
    with pytest.raises(InputError, match="expanded belongs to method 1"):
        judged(method=2, policy=Policy(interval_rule="expanded"))


@pytest.mark.parametrize("method", [1, 2])
def test_a_stored_results_policy_gives_that_result_again(method):
    stored = Result.from_dict(judged("short", method=method).to_dict())
    assert stored.method_version == method
    assert judged("short", policy=stored.policy) == stored


@pytest.mark.parametrize("name", RECIPES)
def test_the_populations_get_the_same_verdict_and_estimates_by_both_methods(name):
    first, second = (judged(name, method=method) for method in (1, 2))
    assert second.verdict == first.verdict
    for check in ("null_mean", "permutation_p", "incremental_gain", "stability", "temporal"):
        assert second.check(check).value == pytest.approx(first.check(check).value)


def test_near_its_limit_check_4_barely_depends_on_the_seed():
    sample = Sample.from_table(population("borderline"), POPULATION_COLUMNS)
    widths = [CHECKS["control_power"].measure(Bench(sample, seed=n, method=2)) for n in range(5)]
    assert np.ptp([check.value for check in widths]) < 0.012


def test_every_name_and_verdict_is_declared():
    assert (tuple(CHECKS), tuple(TESTS)) == (get_args(CheckName), get_args(FalsificationName))
    verdicts = {"certified", "invalid_sample", *(check.verdict for check in CHECKS.values())}
    assert verdicts == set(get_args(Verdict))


def test_figures_come_back_as_their_declared_records():
    result = judged(cutoff=1.5)
    declared = [*CHECKS.values(), *TESTS.values()]
    for declaration, found in zip(declared, (*result.checks, *result.falsification), strict=True):
        typed = declaration.figures_of(found)
        assert (typed.to_dict() if typed else {}) == found.figures
    gain = CHECKS["incremental_gain"].figures_of(result.check("incremental_gain"))
    assert gain.gain.is_above(0)


def table_of_checks():
    return "".join(
        f"| {number} | `{check.name}` | {check.passes_if[0].upper()}{check.passes_if[1:]} "
        f"| `{check.verdict}` |" + (f" `{check.needs}` |\n" if check.needs else " |\n")
        for number, check in enumerate(CHECKS.values(), start=1)
    )


def with_table(page):
    return re.sub(r"(?m)(^\| \d+ \| `.*\n)+", table_of_checks(), page, count=1)


def test_the_manuals_table_is_that_of_the_declarations():
    assert table_of_checks() in MANUAL.read_text("utf-8"), f"run: python {__file__}"


if __name__ == "__main__":
    MANUAL.write_text(with_table(MANUAL.read_text("utf-8")), "utf-8")
