"""Recognizing a score that is the model's confidence in whichever class it predicted."""

from .records import Interval
from .sample import Sample

# The larger of two class probabilities is never under a half. It comes close to a half where
# the model is in doubt, and close to one where it is sure.
_LOWEST, _HIGHEST = (0.5, 0.6), (0.9, 1.0)


def looks_like_confidence(sample: Sample, auroc: Interval | None) -> bool:
    """Tell whether the score may be max(p, 1 - p) rather than the probability p of an event.

    A model is least sure about rare events, so such a score looks inverted. Declaring that lower
    is riskier does not mend it, since the surest events would then rank as the safest cases.

    Parameters
    ----------
    sample : Sample
        The cases. The score may be a fraction or a percentage, and have either direction.
    auroc : Interval or None
        The sample's AUROC, in the declared direction.

    Returns
    -------
    bool
        True if the values run from a half to one, and events have the lower ones.

    Examples
    --------
    >>> import pandas as pd
    >>> from dagster_bancada.core.bench import Bench
    >>> from dagster_bancada.core.columns import Columns
    >>> table = pd.DataFrame({"confidence": [0.52, 0.7, 0.95, 0.99], "fraud": [1, 1, 0, 0]})
    >>> sample = Sample.from_table(table, Columns(score="confidence", outcome="fraud"))
    >>> looks_like_confidence(sample, Bench(sample).auroc)
    True
    """
    if auroc is None:
        return False
    rising = sample.columns.higher_is_riskier
    low, high = sorted(sample.score[[0, -1]] * (1 if rising else -1))
    if high > 1:
        low, high = low / 100, high / 100
    in_range = _LOWEST[0] <= low <= _LOWEST[1] and _HIGHEST[0] <= high <= _HIGHEST[1]
    return bool(in_range and (auroc.estimate < 0.5) == rising)
