"""From a table to a verdict, and from two tables to check 8's rule."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..io.parsing import Conventions, as_table, parse_table
from ..text import say
from .bench import Bench
from .checks.null_mean import leakage
from .checks.temporal import Split, compare
from .columns import Columns
from .falsification import run_battery
from .inference.shuffles import Rescore
from .operating.assumptions import Assumptions, Cutoff
from .policy import DEFAULT_SEED, Method, Policy, as_settings, choose_method
from .protocol import SAMPLE_SIZE, STAGES, conclude, gate_is_open, run_stage
from .records import Finding
from .results import Check, Result, Temporal
from .sample import Sample
from .screening import few_left_out, few_repeated_rows, unique_ids

Progress = Callable[[str], None]

_NEEDED = {"score", "outcome", "group", "case_id", "weight", "higher_is_riskier"}
_DECISIONS = {"decision", "approved_labels", "reviewed_labels", "declined_labels", "outcome_at"}


def validate(
    frame: Any,
    columns: Columns | dict[str, Any],
    *,
    declared_by: str,
    policy: Policy | dict[str, Any] | None = None,
    seed: int = DEFAULT_SEED,
    rescore: Rescore | None = None,
    cutoff: Cutoff | None = None,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> Result:
    """Judge a score: run the eight checks and the falsification tests on a table of cases.

    Parameters
    ----------
    frame : pandas, Polars or Arrow table
        One row for each scored case.
    columns : Columns or dict
        Which column plays each role.
    declared_by : str
        Who declares that the sample is not just the cases that this score sent to review.
    policy : Policy or dict, optional
        The thresholds. The default is the standard mode.
    seed : int, optional
        The seed of every random draw.
    rescore : callable, optional
        `rescore(frame, labels)` runs the scoring pipeline on shuffled labels, for check 2.
    cutoff : float or dict, optional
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
    frame, table = as_table(frame), None
    if rescore:
        table = frame if isinstance(frame, pd.DataFrame) else frame.to_pandas()
    bench = Bench.of(frame, columns, policy, seed, conventions, method)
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
    cutoff: Assumptions | Cutoff | None = None,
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
        ks=bench.ks,
        columns=bench.sample.columns,
        policy=bench.policy,
        seed=bench.seed,
        method=bench.method,
        revision=bench.revision,
        declared_by=declared_by,
        falsification=run_battery(bench, cutoff=cutoff, gate_is_open=gate_is_open(checks)),
    )


def compare_periods(
    earlier: Any,
    later: Any,
    columns: Columns | dict[str, Any],
    *,
    policy: Policy | dict[str, Any] | None = None,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> Temporal:
    """Measure the drop in AUROC from one table to another, and apply check 8's rule to it.

    Parameters
    ----------
    earlier, later : pandas, Polars or Arrow table
        The cases of the two periods. A group that occurs in both is paired across them.
    columns, policy, seed, conventions, method
        As in `validate`.

    Returns
    -------
    Temporal
        `fired` is True if the drop is more than is tolerated and its interval excludes zero, and
        None if no drop could be measured.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS, population
    >>> compare_periods(population("high"), population("no_signal"), POPULATION_COLUMNS).fired
    True
    """
    columns, policy = as_settings(Columns, columns), as_settings(Policy, policy)
    method = choose_method(method, policy)
    roles = _NEEDED | _DECISIONS if columns.decision else _NEEDED
    needed = Columns(**columns.model_dump(include=roles))
    earlier, later = as_table(earlier), as_table(later)
    sides = [parse_table(table, needed.kinds(), conventions).frame for table in (earlier, later)]

    period = "later " + " ".join(needed.kinds())  # Longer than any mapped name, so unlike them all.
    both = pd.concat([side.assign(**{period: n == 1}) for n, side in enumerate(sides)])
    sample = Sample.from_table(
        both, needed.model_copy(update={"features": (period,), "case_id": None})
    )
    is_later = sample.column(period).to_numpy(np.bool_)
    compared = compare(Bench(sample, policy, seed, method), Split(~is_later, is_later))

    tables = zip(sides, (earlier, later), strict=True)
    if objections := tuple(f for side in tables for f in _objections(*side, needed, policy)):
        unmeasured = {"fired": None, "status": "inconclusive", "drop": None, "missing": None}
        return compared.model_copy(update=unmeasured | {"findings": objections})
    return compared


def _objections(side: pd.DataFrame, table: Any, columns: Columns, policy: Policy) -> list[Finding]:
    is_plain = columns.case_id is None and columns.decision is None
    if is_plain and side[columns.score].is_unique and not side.isna().any(axis=None):
        return []  # No rule could object, so the sort is spared.
    counts = replace(Sample.from_table(side, columns), table=table).counts
    rules = (unique_ids, few_repeated_rows, few_left_out)
    return [finding for rule in rules if (finding := rule(counts, policy))]
