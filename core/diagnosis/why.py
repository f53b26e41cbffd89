"""Whether a drop comes from a change of mix, or from the score doing worse on the same cases."""

from collections.abc import Sequence

from ..records import Interval
from .records import Cause
from .split import Decomposition

_LEVEL = 0.025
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


def has_fallen(drop: Interval, max_drop: float) -> bool:
    return drop.is_above(0) and drop.estimate > _SMALLEST_DECAY * max_drop


def cause_of(drop: Interval, mixed: Decomposition | None, max_drop: float, *, blind: bool) -> Cause:
    """Name the cause. `blind` says that a segment has stopped working, which no mix excuses."""
    if drop.estimate <= _SMALLEST_DECAY * max_drop:
        return "none"
    if mixed is None or mixed.mix < _MINOR_PART * drop.estimate:
        if has_fallen(drop, max_drop):
            return "within"
        return "unclear" if drop.estimate > max_drop else "none"
    if blind or has_fallen(mixed.errors[1].around(mixed.within), max_drop):
        return "both"
    return "mix" if mixed.mix >= mixed.within else "unclear"
