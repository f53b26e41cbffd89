"""Run the suite on one frame, and turn what GX measured into checks 1 and 2."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import pandas as pd
from great_expectations import ExpectationSuite
from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.core.batch import Batch
from great_expectations.data_context.data_context.context_factory import project_manager
from great_expectations.data_context.data_context.ephemeral_data_context import EphemeralDataContext
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.exceptions.exceptions import DataContextRequiredError
from great_expectations.execution_engine.pandas_execution_engine import PandasExecutionEngine
from great_expectations.expectations.metadata_types import FailureSeverity
from great_expectations.validator.validator import Validator

from ..core.checks.null_mean import Null, null_mean
from ..core.checks.probes import Probes
from ..core.checks.sample_size import month_entry, sample_size
from ..core.columns import Columns
from ..core.policy import Policy
from ..core.results import Check, Counts
from .base import Scope
from .docs import write_docs
from .entry import EntryExpectation
from .strict import GateError, require_complete, type_of
from .suite import build_suite


@dataclass(frozen=True)
class ExpectationOutcome:
    name: str
    success: bool
    observed: float | None


@dataclass(frozen=True)
class GateOutcome:
    checks: tuple[Check, ...]
    """Check 1 and, if that passed, check 2."""
    counts: Counts
    expectations: tuple[ExpectationOutcome, ...]


def run_gate(
    frame: pd.DataFrame,
    columns: Columns,
    *,
    policy: Policy,
    seed: int,
    rescore: str | None = None,
    scope: Scope = "window",
    docs_dir: Path | None = None,
    run_name: str | None = None,
) -> GateOutcome:
    """Checks 1 and 2, measured by GX. With `docs_dir`, Data Docs go to its `index.html`."""
    _ensure_current_context()
    suite = build_suite(columns, policy, seed=seed, rescore=rescore, scope=scope)
    result = _validate(frame, suite)
    require_complete(result, suite)
    order = [expectation.expectation_type for expectation in suite.expectations]
    result.results.sort(key=lambda each: order.index(type_of(each)))

    measured = {key: value for r in result.results for key, value in r.result["details"].items()}
    counts = Counts.from_dict(measured["counts"])
    checks = _checks(counts, measured, policy, scope)
    outcomes = tuple(
        ExpectationOutcome(type_of(each), bool(each.success), each.result["observed_value"])
        for each in result.results
    )
    _require_agreement(checks, suite, outcomes)
    if docs_dir is not None:
        write_docs(result, docs_dir, run_name)
    return GateOutcome(checks, counts, outcomes)


def _new_context() -> EphemeralDataContext:
    return EphemeralDataContext(
        DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        )
    )


def _ensure_current_context() -> None:
    """GX needs a process-wide context to exist. `get_context` would replace the user's own."""
    try:
        project_manager.get_current_project()
    except DataContextRequiredError:
        project_manager.set_project(_new_context())


def _validate(frame: pd.DataFrame, suite: ExpectationSuite) -> ExpectationSuiteValidationResult:
    # A context and an engine of its own: threads that share them can get each other's frame.
    # A data source would first hash every row, which takes as long as building the sample.
    validator = Validator(
        PandasExecutionEngine(), batches=[Batch(data=frame)], data_context=_new_context()
    )
    result = validator.validate(suite, result_format="SUMMARY")
    return cast(ExpectationSuiteValidationResult, result)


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
