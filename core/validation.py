"""From a table to a verdict."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ..errors import InputError
from ..io.parsing import Conventions
from .bench import Bench
from .checks.null_mean import Null, null_mean
from .checks.probes import measure_probes
from .checks.sample_size import sample_size
from .columns import Columns
from .falsification import run_battery
from .inference.shuffles import Rescore, rescored_null_aurocs
from .policy import DEFAULT_SEED, Policy
from .protocol import STAGES, conclude, gate_is_open, run_stage
from .results import Check, Result
from .sample import Sample

Progress = Callable[[str], None]


def validate(
    frame: Any,
    columns: Columns,
    *,
    declared_by: str,
    policy: Policy | None = None,
    seed: int = DEFAULT_SEED,
    rescore: Rescore | None = None,
    cutoff: float | None = None,
    conventions: Conventions | None = None,
) -> Result:
    """Run the eight checks and the falsification tests on a DataFrame or an Arrow table.

    `declared_by` names who declares that the sample is free of selection bias.
    `rescore(frame, labels)` re-runs the scoring pipeline on shuffled labels, for check 2.
    `cutoff` is the score from which cases are flagged in production.
    `conventions` says how text cells are written, where a column alone cannot tell.
    """
    require_declaration(declared_by)
    table = frame if rescore and isinstance(frame, pd.DataFrame) else None
    bench = Bench(Sample.from_table(frame, columns, conventions), policy or Policy(), seed)
    return judge(bench, declared_by=declared_by, rescore=rescore, table=table, cutoff=cutoff)


def require_declaration(declared_by: str | None) -> str:
    if not isinstance(declared_by, str) or not declared_by.strip():
        raise InputError(
            "Nobody has declared that the sample is free of selection bias, that is, not just the "
            "cases that this score sent to review. If it is, name who declares it: "
            "--declare-no-selection-bias NAME (in YAML, no_selection_bias_declared_by; "
            "in Python, declared_by)."
        )
    return declared_by


def measure_null(bench: Bench, rescore: Rescore | None, table: pd.DataFrame | None = None) -> Null:
    """`table` is the caller's own frame, when the pipeline reads columns that are not mapped."""
    if rescore is None:
        return Null.of(bench.null_aurocs, rescored=False)
    table = bench.sample.frame if table is None else table
    return Null.of(rescored_null_aurocs(bench.sample, bench.seed, rescore, table), rescored=True)


def entry_gate(
    bench: Bench, rescore: Rescore | None = None, table: pd.DataFrame | None = None
) -> list[Check]:
    """Check 1 and, if it passes, check 2."""
    checks = [sample_size(bench.counts, bench.policy)]
    if checks[0].status == "passed":
        null = measure_null(bench, rescore, table)
        checks.append(null_mean(null, measure_probes(bench.sample), bench.policy))
    return checks


def judge(
    bench: Bench,
    *,
    declared_by: str,
    rescore: Rescore | None = None,
    table: pd.DataFrame | None = None,
    cutoff: float | None = None,
    progress: Progress = lambda step: None,
) -> Result:
    progress("null_mean")
    checks = entry_gate(bench, rescore, table)
    for names in STAGES if gate_is_open(checks) else ():
        progress(names[0])
        checks += run_stage(names, bench)
    progress("falsification")
    return conclude(
        checks,
        counts=bench.counts,
        auroc=bench.auroc,
        columns=bench.sample.columns,
        policy=bench.policy,
        seed=bench.seed,
        method=bench.method,
        declared_by=declared_by,
        falsification=run_battery(bench, cutoff=cutoff, gate_is_open=gate_is_open(checks)),
    )
