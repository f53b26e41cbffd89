"""Check 8's rule on two tables, such as a frozen reference and one month."""

from typing import Any

import numpy as np
import pandas as pd

from .bench import Bench
from .checks.sample_size import few_left_out, unique_ids
from .checks.temporal import Split, compare
from .columns import Columns
from .parsing import Conventions
from .policy import DEFAULT_SEED, Policy
from .results import Temporal
from .sample import Sample


def compare_periods(
    earlier: Any,
    later: Any,
    columns: Columns,
    *,
    policy: Policy | None = None,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
) -> Temporal:
    """The drop in AUROC from one table to the other, and whether it raises the alert."""
    policy = policy or Policy()
    needed = Columns(
        **columns.model_dump(include={"score", "outcome", "group", "case_id", "higher_is_riskier"})
    )
    sides = [Sample.from_table(table, needed, conventions) for table in (earlier, later)]

    period = "later " + " ".join(needed.kinds())  # Longer than any mapped name, so unlike them all.
    both = pd.concat([side.frame.assign(**{period: n == 1}) for n, side in enumerate(sides)])
    sample = Sample.from_table(
        both, needed.model_copy(update={"features": (period,), "case_id": None})
    )
    is_later = sample.column(period).to_numpy(np.bool_)
    compared = compare(Bench(sample, policy, seed), Split(~is_later, is_later))

    rules = (unique_ids, few_left_out)
    if objections := tuple(f for side in sides for r in rules if (f := r(side.counts, policy))):
        unmeasured = {"fired": None, "status": "inconclusive", "drop": None, "missing": None}
        return compared.model_copy(update=unmeasured | {"findings": objections})
    return compared
