"""Repeated scores far outside the rest, such as -9999 written for "not scored"."""

import numpy as np

from ..estimators.arrays import Codes, Floats

_MOST_CODES = 5
_MANY_LEVELS = 20
# A gap is wide from this multiple of the other scores' range. Few levels may lie far apart anyway.
_WIDE_AMONG_MANY = 0.5
_WIDE_AMONG_FEW = 20


def suspected_codes(ascending: Floats) -> dict[float, int]:
    """Count the rows at each outermost score that repeats and lies beyond a wide gap."""
    starts = np.flatnonzero(np.r_[True, ascending[1:] != ascending[:-1]])
    if len(starts) < 3:
        return {}
    levels, rows = ascending[starts] / 2, np.diff(starts, append=len(ascending))  # No overflow.
    lowest = range(_codes_at_the_start(levels, rows))
    highest = range(-_codes_at_the_start(levels[::-1], rows[::-1]), 0)
    return {float(ascending[starts[at]]): int(rows[at]) for at in (*lowest, *highest)}


def _codes_at_the_start(levels: Floats, rows: Codes) -> int:
    many = len(levels) >= _MANY_LEVELS
    # The far end may hold codes of its own, which must not stretch the range.
    far_end = levels[-1 - _MOST_CODES * many]
    repeated = int(np.cumprod(rows[:_MOST_CODES] > 1).sum())
    for count in range(min(repeated, len(levels) // 2), 0, -1):
        if not many and rows[:count].sum() > rows.sum() / 2:
            continue  # These are the bulk of a coarse score, such as a small tree's.
        gap, rest = abs(levels[count] - levels[count - 1]), abs(far_end - levels[count])
        if gap / (_WIDE_AMONG_MANY if many else _WIDE_AMONG_FEW) > rest > 0:
            return count
    return 0
