"""The sparse matrix behind every ranked statistic: from group weights to weights by score."""

import numpy as np
from scipy import sparse

from .arrays import Codes, Weights

# float32 halves the time, and holds sums of halves exactly up to 2**23. Weights stay under 32.
_MOST_ROWS_IN_FLOAT32 = 2**23 // 32


def tally(
    step: Codes, group: Codes, shape: tuple[int, int], share: Weights | None = None
) -> sparse.sparray:
    """Build the matrix that, times the groups' weights, gives the weight of each step's cases.

    A case counts for its `share`, which must be float64 unless it holds only ones and halves.
    """
    exact = np.bincount(step, minlength=1).max() <= _MOST_ROWS_IN_FLOAT32
    kind = np.float32 if exact and (share is None or share.dtype == np.float32) else np.float64
    values = np.ones(len(step), kind) if share is None else share.astype(kind, copy=False)
    cells = (step.astype(np.int32, copy=False), group.astype(np.int32, copy=False))
    matrix = sparse.coo_array((values, cells), shape=shape)
    matrix.has_canonical_format = True  # Skips merging repeated cells, which a product adds anyway.
    # A product reads the compressed axis in order, and the shorter one at random, from the cache.
    return matrix.tocsr() if shape[0] > shape[1] else matrix.tocsc()
