"""Whether a drop comes from a change of mix, or from the score doing worse on the same cases."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..records import Interval
from .records import Cause
from .split import Decomposition
from .spread import means_by

_LEVEL = 0.025
_HALF_A_MONTH = 15
# Shares of the policy's largest drop, under which a part is not worth a sentence.
_SMALLEST_MIX, _SMALLEST_DECAY = 0.25, 0.5
# The share of the drop from which the mix is named beside a decay.
_MINOR_PART = 0.25


def mixed_by(splits: Sequence[Decomposition], max_drop: float) -> Decomposition | None:
    """Return the column whose change of mix lowers the AUROC most, if any does beyond chance."""
    mixed = [
        split
        for split in splits
        if split.mix > max(_SMALLEST_MIX * max_drop, split.errors[0].margin(_LEVEL / len(splits)))
    ]
    return max(mixed, key=lambda split: split.mix, default=None)


def follows_time(split: Decomposition) -> bool:
    """Tell whether the segments that grew seem harder mostly because they came later.

    A decay that began in the earlier period would otherwise pass for a change of mix.
    """
    day, events = split.earlier.sample.day, split.events
    if day is None:
        return False
    before = events.earlier
    dates = np.nan_to_num(day[split.earlier.chosen][before.at]).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    halves = 2 * months.astype(np.int64) + ((dates - months).astype(np.int64) >= _HALF_A_MONTH)
    when, spans = pd.factorize(halves)
    at_the_time = means_by(when, before.placement, before.weight, len(spans))[when]
    then, now = (np.average(at_the_time, weights=side.weight) for side in (before, events.remixed))
    return bool(then - now > split.mix / 2)


def has_fallen(drop: Interval, max_drop: float) -> bool:
    return drop.is_above(0) and drop.estimate > _SMALLEST_DECAY * max_drop


def _has_fallen_within(split: Decomposition, max_drop: float) -> bool:
    return has_fallen(split.errors[1].around(split.within), max_drop)


def cause_of(
    drop: Interval,
    splits: Sequence[Decomposition],
    mixed: Decomposition | None,
    max_drop: float,
    *,
    blind: bool,
) -> Cause:
    """Name the cause. `blind` says that a segment has stopped working, which no mix excuses."""
    if drop.estimate <= _SMALLEST_DECAY * max_drop:
        return "none"
    if mixed is None or mixed.mix < _MINOR_PART * drop.estimate:
        if not has_fallen(drop, max_drop):
            return "unclear" if drop.estimate > max_drop else "none"
        # Few events cannot prove a change of mix, so a decay must show without its help.
        large = [split for split in splits if split.mix >= _MINOR_PART * drop.estimate]
        is_decay = blind or all(_has_fallen_within(split, max_drop) for split in large)
        return "within" if is_decay else "unclear"
    if blind or _has_fallen_within(mixed, max_drop):
        return "both"
    return "mix" if mixed.within <= min(mixed.mix, max_drop) else "unclear"
