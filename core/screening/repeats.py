"""Rows that repeat in every column, where no case id can tell copies from look-alikes."""

import math
from typing import Any

import numpy as np
import pandas as pd

from ..estimators.arrays import Codes

FEWEST_REPEATS = 10

_MOST_COPIES = 20
_LEAST_LOG_ODDS = math.log(1e6)
_TIMES_CHANCE = 10


def row_hashes(table: Any, rows: Codes) -> np.ndarray:
    """Hash some rows of a DataFrame or an Arrow table, each from all its columns."""
    part = table.take(rows)
    frame = part if isinstance(part, pd.DataFrame) else part.to_pandas()
    # A cell may hold a list, which has no hash.
    columns = [cells.astype(str) if cells.dtype == object else cells for _, cells in frame.items()]
    hashed = pd.util.hash_pandas_object(pd.concat(columns, axis=1, ignore_index=True), index=False)
    return np.asarray(hashed)


def unexplained_repeats(copies: Codes, chance_of_a_match: float | None) -> int:
    """Count the rows that repeat another, or return 0 if chance can explain them.

    `copies` says how often each distinct row occurs. Coarse columns repeat honestly, so their
    number proves nothing. What gives copies away is their pattern, or columns too fine to match.
    """
    repeats = int(copies.sum()) - len(copies)
    if repeats < FEWEST_REPEATS:
        return 0
    if _all_are_multiples(copies) or _too_many_pairs(copies, chance_of_a_match):
        return repeats
    return _in_spikes(copies)


def chance_of_a_match(values: np.ndarray) -> float:
    """Return the chance that two rows taken at random agree in one column."""
    shares = np.bincount(pd.factorize(values, use_na_sentinel=False)[0]) / len(values)
    return float(shares @ shares)


def _all_are_multiples(copies: Codes) -> bool:
    """By chance, only one count in k is a multiple of k."""
    return len(copies) * math.log(np.gcd.reduce(copies)) > _LEAST_LOG_ODDS


def _too_many_pairs(copies: Codes, chance: float | None) -> bool:
    """Retries and card testing repeat some rows honestly, so this needs a third of them."""
    rows = float(copies.sum())
    if chance is None or len(copies) > rows * 2 / 3:
        return False
    return float(copies @ (copies - 1.0)) > _TIMES_CHANCE * chance * rows * (rows - 1)


def _in_spikes(copies: Codes) -> int:
    """The repeats among rows that occur k times, where few occur k - 1 or k + 1 times.

    If rows are drawn independently, from whatever distribution, and n(k) of them occur k times,
    then n(k)^2 is at most about n(k - 1) n(k + 1) (k + 1) / k, by the Cauchy-Schwarz inequality.
    """
    n = np.bincount(copies[copies <= _MOST_COPIES + 1], minlength=_MOST_COPIES + 2)
    k = np.arange(2, _MOST_COPIES + 1)
    most = np.sqrt((n[k - 1] + 3.0) * (n[k + 1] + 3.0) * (k + 1) / k)
    spikes = k[n[k] > 1.25 * most + 4 * np.sqrt(most)]
    return int(n[spikes] @ (spikes - 1))
