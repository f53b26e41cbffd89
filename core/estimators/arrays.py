"""Names for the array types that the estimators pass around."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Codes = NDArray[np.signedinteger[Any]]
Weights = NDArray[np.floating[Any]]
"""How often each group (a row) was drawn in each resample (a column)."""


def share_of(part: Any, whole: Any) -> Floats:
    """Divide, with NaN where the whole is empty. That is how a figure says "undefined"."""
    share: Floats = part / np.where(whole > 0, whole, np.nan)
    return share


def stable_order(codes: Codes) -> Codes:
    """Return the stable argsort of whole numbers from 0, several times faster than numpy's."""
    bits = len(codes).bit_length()
    if int(codes.max(initial=0)).bit_length() + bits > 63:
        return np.argsort(codes, kind="stable")
    packed: Codes = codes.astype(np.int64) << bits
    packed |= np.arange(len(codes))
    packed.sort()
    packed &= (1 << bits) - 1
    return packed


def distinct(codes: Codes) -> Codes:
    """Return the distinct values in order. `np.unique` hashes whole numbers, which is slower."""
    ascending = np.sort(codes)
    firsts: Codes = ascending[np.r_[True, ascending[1:] != ascending[:-1]][: len(codes)]]
    return firsts
