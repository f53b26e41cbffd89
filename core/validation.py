"""From a table to a verdict."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from ..errors import InputError
from ..io.parsing import Conventions
from ..text import say
from .bench import Bench
from .checks.null_mean import leakage
from .columns import Columns
from .falsification import run_battery
from .inference.shuffles import Rescore
from .methods import Method, choose_method
from .policy import DEFAULT_SEED, Policy
from .protocol import SAMPLE_SIZE, STAGES, conclude, gate_is_open, run_stage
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
    method: Method | None = None,
) -> Result:
    """Judge a score: run the eight checks and the falsification tests on a table of cases.

    Parameters
    ----------
    frame : DataFrame or Arrow table
        One row for each scored case.
    columns : Columns
        Which column plays each role.
    declared_by : str
        Who declares that the sample is not just the cases that this score sent to review.
    policy : Policy, optional
        The thresholds. The default is the standard mode.
    seed : int, optional
        The seed of every random draw.
    rescore : callable, optional
        `rescore(frame, labels)` runs the scoring pipeline on shuffled labels, for check 2.
    cutoff : float, optional
        The score from which production flags cases. The lead-time test needs it.
    conventions : Conventions, optional
        How text cells are written, where a column alone cannot tell.
    method : {1, 2}, optional
        How intervals are made. The default is 2, unless the policy names a bootstrap rule.

    Returns
    -------
    Result
        The verdict, with each check, its figures and the caveats. A refusal is a result too.

    Raises
    ------
    InputError
        If a column cannot be read or a setting is wrong.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS, population
    >>> validate(population("fading"), POPULATION_COLUMNS, declared_by="Model risk").verdict
    'temporal_degradation'
    """
    require_declaration(declared_by)
    policy = policy or Policy()
    method = choose_method(method, policy)
    table = frame if rescore and isinstance(frame, pd.DataFrame) else None
    bench = Bench(Sample.from_table(frame, columns, conventions), policy, seed, method)
    return judge(bench, declared_by=declared_by, rescore=rescore, table=table, cutoff=cutoff)


def require_declaration(declared_by: str | None) -> str:
    """Return who declares the sample free of selection bias, or raise if nobody does."""
    if not isinstance(declared_by, str) or not declared_by.strip():
        raise InputError(say("no_declaration"))
    return declared_by


def entry_gate(
    bench: Bench, rescore: Rescore | None = None, table: pd.DataFrame | None = None
) -> list[Check]:
    """Run check 1 and, if it passes, check 2."""
    entry = SAMPLE_SIZE.measure(bench)
    return [entry, leakage(bench, rescore, table)] if entry.status == "passed" else [entry]


def judge(
    bench: Bench,
    *,
    declared_by: str,
    rescore: Rescore | None = None,
    table: pd.DataFrame | None = None,
    cutoff: float | None = None,
    progress: Progress = lambda step: None,
) -> Result:
    """Do what `validate` does on a prepared bench, naming each step to `progress`."""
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
