"""A diagnosis of two tables, for use outside the monitor."""

from typing import Any

import numpy as np
import pandas as pd

from ...io.parsing import Conventions
from ..columns import Columns
from ..masking import key_of
from ..operating import Assumptions
from ..policy import Policy
from ..sample import Sample
from .compare import diagnose
from .period import PeriodCases
from .records import Diagnosis


def diagnose_periods(
    earlier: Any,
    later: Any,
    columns: Columns,
    *,
    policy: Policy | None = None,
    assumptions: Assumptions | None = None,
    conventions: Conventions | None = None,
) -> Diagnosis:
    """Say where and why the AUROC changed from one table to the other, and what that costs.

    Parameters
    ----------
    earlier, later : pandas.DataFrame or pyarrow.Table
        The reference period, and the period to explain.
    columns : Columns
        Its `segments`, `source`, `amount` and `group` say where to look.
    policy : Policy, optional
        Its `max_drop` sets how large a change must be to deserve a sentence.
    assumptions : Assumptions, optional
        Production's `cutoff`, and the `currency` of the amounts.
    conventions : Conventions, optional
        How text cells are written, where a column alone cannot tell.

    Returns
    -------
    Diagnosis
        Its `findings` give the answer in words, and `named` the segments that fell.

    Examples
    --------
    >>> random = np.random.default_rng(1)
    >>> before = pd.DataFrame({"fraud": np.arange(4000) < 400, "channel": ["app", "web"] * 2000})
    >>> before["score"] = random.normal(size=4000) + 2 * before.fraud
    >>> after = before.assign(score=before.score - 2 * (before.fraud & (before.channel == "app")))
    >>> columns = Columns(score="score", outcome="fraud", segments=["channel"])
    >>> diagnose_periods(before, after, columns).findings[0].text()
    'The fall is concentrated where channel is “app”.'
    """
    after = Sample.from_table(later, columns, conventions)
    # With one key, a value has the same mask in both periods.
    before = Sample.from_table(earlier, columns, conventions, key_of(after.parsed, after.columns))
    return diagnose(
        PeriodCases(before),
        PeriodCases(after, groups_before=_groups_just_before(before, after)),
        policy,
        assumptions,
    )


def _groups_just_before(before: Sample, after: Sample) -> pd.Series | None:
    """Return the groups of the month before the later table's first, if the earlier one has it."""
    group, first = before.columns.group, after.counts.first_day
    if group is None or before.day is None or first is None:
        return None
    month = np.datetime64(first, "M")
    start, end = np.array([month - 1, month], "datetime64[D]").astype(np.int64)
    inside = (before.day >= start) & (before.day < end)
    return before.frame[group].take(before.rows[inside]) if inside.any() else None
