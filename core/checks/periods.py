"""Check 8's rule on two tables, such as a frozen reference and one month."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...io.parsing import Conventions, parse_table
from ..bench import Bench
from ..columns import Columns
from ..methods import Method, choose_method
from ..policy import DEFAULT_SEED, Policy
from ..records import Finding
from ..results import Temporal
from ..sample import Sample
from .sample_size import few_left_out, few_repeated_rows, unique_ids
from .temporal import Split, compare

_NEEDED = {"score", "outcome", "group", "case_id", "weight", "higher_is_riskier"}


def compare_periods(
    earlier: Any,
    later: Any,
    columns: Columns,
    *,
    policy: Policy | None = None,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> Temporal:
    """Measure the drop in AUROC from one table to another, and apply check 8's rule to it.

    Parameters
    ----------
    earlier, later : DataFrame or Arrow table
        The cases of the two periods. A group that occurs in both is paired across them.
    columns, policy, seed, conventions, method
        As in `validate`.

    Returns
    -------
    Temporal
        `fired` is True if the drop is over `max_drop` and its interval excludes zero, and None
        if no drop could be measured.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS, population
    >>> compare_periods(population("high"), population("no_signal"), POPULATION_COLUMNS).fired
    True
    """
    policy = policy or Policy()
    method = choose_method(method, policy)
    needed = Columns(**columns.model_dump(include=_NEEDED))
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
    if columns.case_id is None and side[columns.score].is_unique and not side.isna().any(axis=None):
        return []  # No rule could object, so the sort is spared.
    counts = replace(Sample.from_table(side, columns), table=table).counts
    rules = (unique_ids, few_repeated_rows, few_left_out)
    return [finding for rule in rules if (finding := rule(counts, policy))]
