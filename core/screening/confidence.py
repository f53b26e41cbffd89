"""Scores that may be the model's confidence in whichever class it predicted."""

from ..estimators.arrays import Floats

# The larger of two class probabilities is never under a half. It comes close to a half where
# the model is in doubt, and close to one where it is sure.
_LOWEST, _HIGHEST = (0.5, 0.6), (0.9, 1.0)


def runs_from_half_to_one(scores: Floats) -> bool:
    """Tell whether the scores have the range of max(p, 1 - p), as fractions or percentages.

    Parameters
    ----------
    scores : numpy.ndarray
        The scores as they were written, with no blanks.

    Returns
    -------
    bool
        True if the lowest is just over a half and the highest is close to one.

    Examples
    --------
    >>> import numpy as np
    >>> runs_from_half_to_one(np.array([0.52, 0.7, 0.99]))
    True
    """
    if not len(scores):
        return False
    scale = 100 if scores.max() > 1 else 1
    low, high = scores.min() / scale, scores.max() / scale
    return bool(_LOWEST[0] <= low <= _LOWEST[1] and _HIGHEST[0] <= high <= _HIGHEST[1])
