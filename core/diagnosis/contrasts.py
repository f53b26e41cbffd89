"""Did one segment's cases move by more than the other segments' did?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ..estimators.arrays import Floats
from ..estimators.cases import effective_number
from .split import Side
from .spread import means_by, sums_by

# Normal scores make a fall of the same strength look alike in easy and in hard segments. The
# far ends are clipped, since they depend on how many non-events there are.
_CLIP = 0.005


def normal_scores(shares: Floats) -> Floats:
    scores: Floats = special.ndtri(np.clip(shares, _CLIP, 1 - _CLIP))
    return scores


def of_the_rest(share: Floats, values: Floats) -> Floats:
    """Return for each segment the mean value of all the others, or NaN if they have no share."""
    rest = np.where(share < 1 - 1e-9, 1 - share, np.nan)
    means: Floats = (share @ values - share * values) / rest
    return means


@dataclass(frozen=True, eq=False)
class Contrasts:
    """For each segment, its fall less that of the others, and the chance of one so large."""

    excess: Floats
    p: Floats
    """One-sided, and 1 where a segment has too few groups to be tested."""
    tested: int


@dataclass(frozen=True, eq=False)
class _Spread:
    """One period's values, and each segment's variance: against the others, and alone."""

    mean: Floats
    groups: Floats
    variance: Floats
    own_variance: Floats
    freedom: float

    @classmethod
    def of(cls, side: Side, values: Floats) -> "_Spread":
        size, weight = side.size, side.weight / side.weight.sum()
        mean = means_by(side.code, values, weight, size)
        residual = weight * np.nan_to_num(values - mean[side.code])
        cell, key = pd.factorize(side.group.astype(np.int64) * size + side.code)
        segment, group = key % size, pd.factorize(key // size)[0]
        cell_weight, cell_sum = sums_by(cell, weight), sums_by(cell, residual)
        group_weight = sums_by(group, cell_weight)

        def by_segment(each_cell: Floats) -> Floats:
            return sums_by(segment, each_cell, size)

        # A small segment's own spread is too uncertain to trust, and is often too low. So one
        # variance, and one covariance within a group, are fitted to all the segments.
        everyone = effective_number(group_weight)
        freedom = max(everyone - np.count_nonzero(side.share), 1)
        squares = sums_by(side.code, weight**2, size)
        total = (residual @ residual) / squares.sum()
        pairs = group_weight @ group_weight - squares.sum()
        crossed = (sums_by(group, cell_sum) ** 2).sum() - residual @ residual
        shared = np.clip(crossed / pairs, 0, total) if pairs > 1e-9 * squares.sum() else 0.0

        with np.errstate(divide="ignore", invalid="ignore"):
            own, rest = 1 / side.share, 1 / (1 - side.share)
            own[side.share == 0] = 0
            clustered = by_segment(cell_weight**2)
            by_case = own**2 * squares + rest**2 * (squares.sum() - squares)
            by_group = (
                (own + rest) ** 2 * clustered
                - 2 * (own + rest) * rest * by_segment(cell_weight * group_weight[group])
                + rest**2 * (group_weight @ group_weight)
            )
            pooled = ((total - shared) * by_case + shared * by_group) * max(everyone / freedom, 1)
            groups = np.nan_to_num(side.share**2 / clustered)
        # A segment that is more varied than the others is held to its own spread.
        alone = own**2 * by_segment(cell_sum**2)
        apart = own**2 * ((total - shared) * squares + shared * clustered)
        return cls(mean, groups, np.maximum(pooled, alone), np.maximum(apart, alone), freedom)


def contrasts(
    earlier: Side, later: Side, values: tuple[Floats, Floats], fewest_groups: float
) -> Contrasts:
    """Compare each segment's fall in `values` with the others'. `earlier` has the later mix."""
    before, after = _Spread.of(earlier, values[0]), _Spread.of(later, values[1])
    usual = np.nan_to_num(before.mean, nan=np.average(values[0], weights=earlier.weight))
    fall = np.nan_to_num(usual - after.mean)
    excess = fall - of_the_rest(later.share, fall)
    # A segment with no past is held to the whole's, which could be as far off as it is itself.
    past = np.where(earlier.share > 0, before.variance, after.variance)
    variance = np.where(np.isfinite(past), past, after.variance) + after.variance
    others = after.groups.sum() - after.groups
    tested = (np.minimum(after.groups, others) >= fewest_groups) & (after.own_variance > 0)
    p = np.ones(later.size)
    # Others that rose would make a steady segment stand out, so it must also have fallen itself.
    own = before.own_variance + after.own_variance
    z = np.minimum(excess[tested] / np.sqrt(variance[tested]), fall[tested] / np.sqrt(own[tested]))
    p[tested] = special.stdtr(min(before.freedom, after.freedom), -z)
    return Contrasts(np.nan_to_num(excess), p, int(tested.sum()))
