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
