"""Giving frozen rows the columns that were mapped after they were frozen."""

import numpy as np
import pandas as pd

from ..columns import Columns


def with_columns_of(frozen: pd.DataFrame, newer: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Add the columns that only `newer` has, from the same rows in it.

    Rows match by their values, in any order. One whose outcome has changed since still matches,
    and keeps its frozen outcome. One that `newer` lacks gets blanks.
    """
    shared = [name for name in frozen if name in newer]
    labels = (columns.outcome, columns.outcome_at)
    source, free = np.full(len(frozen), -1), np.ones(len(newer), np.bool_)
    for names in (shared, [name for name in shared if name not in labels]):
        unmatched, spare = np.flatnonzero(source < 0), np.flatnonzero(free)
        found = _keys(newer[names].take(spare)).get_indexer(_keys(frozen[names].take(unmatched)))
        source[unmatched[found >= 0]] = spare[found[found >= 0]]
        free[source[source >= 0]] = False
    added = newer.drop(columns=shared).reset_index(drop=True).reindex(source)
    return pd.concat([frozen, added.set_axis(frozen.index)], axis=1)


def _keys(rows: pd.DataFrame) -> pd.MultiIndex:
    """Tell equal rows apart by their order, so that each is matched once."""
    hashes = pd.util.hash_pandas_object(rows, index=False)
    return pd.MultiIndex.from_arrays([hashes, hashes.groupby(hashes.to_numpy()).cumcount()])
