"""Run the suite on one frame, and turn what GX measured into checks 1 and 2."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from great_expectations import ExpectationSuite

from ..core.checks.null_mean import Null, Probes, null_mean
from ..core.checks.sample_size import month_entry, sample_size
from ..core.columns import Columns
from ..core.policy import Policy, as_settings
from ..core.results import Check, Counts
from .base import Scope
from .docs import write_docs
from .entry import EntryExpectation
from .gx_internals import FailureSeverity, private_context
from .strict import GateError, type_of, validate_strictly
from .suite import build_suite, left_out


@dataclass(frozen=True)
class ExpectationOutcome:
    """The result of one expectation: its type, whether it succeeded, and its observed value."""

    name: str
    success: bool
    observed: float | None
    decided: bool = True
    """False if the data gave the rule nothing to decide on, whatever `success` says."""


@dataclass(frozen=True)
class GateOutcome:
    """What `run_gate` returns: the checks, the sample's counts and each expectation's result."""

    checks: tuple[Check, ...]
    """Check 1 and, if that passed, check 2."""
    counts: Counts
    expectations: tuple[ExpectationOutcome, ...]


def run_gate(
    frame: pd.DataFrame,
    columns: Columns | dict[str, Any],
    *,
    policy: Policy | dict[str, Any],
    seed: int,
    rescore: str | None = None,
    scope: Scope = "window",
    docs_dir: Path | None = None,
    run_name: str | None = None,
    links: Mapping[str, str] | None = None,
) -> GateOutcome:
    """Run checks 1 and 2 on a DataFrame through Great Expectations, in a context of its own.

    Parameters
    ----------
    frame : DataFrame
        The scored cases.
    columns, policy, seed, rescore, scope
        As in `build_suite`.
    docs_dir : Path, optional
        The folder in which to write the Data Docs, as one page named `index.html`.
    run_name : str, optional
        The title of that page.
    links : mapping of str to str, optional
        Links for the top of that page, from each label to its address.

    Returns
    -------
    GateOutcome
        The checks are equal to those that `validate` gives.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS, population
    >>> outcome = run_gate(population("high"), POPULATION_COLUMNS, policy=Policy(), seed=2026)
    >>> [check.status for check in outcome.checks]
    ['passed', 'passed']
    """
    columns, policy = as_settings(Columns, columns), as_settings(Policy, policy)
    # Threads that share a context can get each other's frame.
    asset = private_context().data_sources.add_pandas("bancada").add_dataframe_asset(scope)
    batch = asset.add_batch_definition_whole_dataframe(scope).get_batch({"dataframe": frame})
    suite = build_suite(columns, policy, seed=seed, rescore=rescore, scope=scope)
    result = validate_strictly(batch, suite)
    order = [expectation.expectation_type for expectation in suite.expectations]
    result.results.sort(key=lambda each: order.index(type_of(each)))

    measured = {key: value for r in result.results for key, value in r.result["details"].items()}
    counts = Counts.from_dict(measured["counts"])
    checks = _checks(counts, measured, policy, scope)
    outcomes = tuple(
        ExpectationOutcome(
            type_of(each),
            bool(each.success),
            each.result["observed_value"],
            each.result["details"]["decided"],
        )
        for each in result.results
    )
    _require_agreement(checks, suite, outcomes)
    if docs_dir is not None:
        write_docs(
            result,
            docs_dir,
            title=run_name or suite.name,
            scope=scope,
            counts=counts,
            left_out=left_out(columns, scope),
            links=links or {},
        )
    return GateOutcome(checks, counts, outcomes)


def _checks(
    counts: Counts, measured: dict[str, Any], policy: Policy, scope: Scope
) -> tuple[Check, ...]:
    entry = (sample_size if scope == "window" else month_entry)(counts, policy)
    if entry.status != "passed":
        return (entry,)
    null = Null.from_dict(measured["null"]) if scope == "window" else None
    return entry, null_mean(null, Probes.from_dict(measured["probes"]), policy)


def _require_agreement(
    checks: Sequence[Check], suite: ExpectationSuite, outcomes: Sequence[ExpectationOutcome]
) -> None:
    """A rule that `core` gains and the suite lacks must not leave Data Docs green."""
    failed = [e for e, each in zip(suite.expectations, outcomes, strict=True) if not each.success]
    entry = sum(isinstance(each, EntryExpectation) for each in failed)
    warnings = sum(each.severity == FailureSeverity.WARNING for each in failed)
    agrees = bool(entry) == (checks[0].status == "failed")
    for leakage in checks[1:]:
        agrees &= (len(failed) > warnings) == (leakage.status == "failed")
        agrees &= warnings == len(leakage.warnings)
    if not agrees:
        raise GateError(
            "Great Expectations and the checks disagree. Failed expectations: "
            f"{[each.expectation_type for each in failed]}; checks: "
            f"{ {check.name: check.status for check in checks} }."
        )
