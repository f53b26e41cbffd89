"""Method 2's intervals, from how much each group moves a figure. Nothing is resampled.

The variance of a figure is the sum of the squares of the groups' influences on it. Three
corrections keep the interval honest when the events are few or come in bursts:

- a group's influence is divided by one less its share of the events, as a jackknife would;
- the quantile is Student's t on the effective number of groups that hold events;
- the interval of a share is made on the logit scale.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import special

from ..estimators.arrays import Codes, Flags, Floats, distinct, share_of
from ..estimators.cases import Cases, effective_number
from ..estimators.placements import placements, steps_of, weights_by_step
from ..estimators.ranking import ranking_slopes
from ..estimators.stratified import stratified_slope
from ..records import Interval
from .estimate import TAIL, Estimate, Operation, Ranked, Reduced

Scale = Literal["plain", "share", "multiple"]

_ROUNDING = 1e-12
_DRAWS = 2000
# The maximum of a smooth curve's estimate overshoots by about this, over n to the power 2/3.
_KS_BIAS = 0.5
# Past this, more non-events narrow the interval of an AUROC by a few percent at most.
_NON_EVENTS_PER_EVENT = 10


@dataclass(frozen=True, eq=False)
class Linearized(Estimate):
    """A figure and each group's influence on it."""

    value: float
    influence: Floats
    """One number for each group of the sample."""
    support: Floats
    """The share of the figure that rests on each of the sample's groups with events."""
    scale: Scale = "plain"

    @cached_property
    def error(self) -> float:
        return math.sqrt(self.influence @ self.influence) if self.degrees > 0 else math.nan

    @cached_property
    def degrees(self) -> float:
        groups = effective_number(self.support)
        return max(groups - 1, 1) if groups > 1 + _ROUNDING else 0

    def interval(self) -> Interval | None:
        if not math.isfinite(self.value):
            return None
        low, high = self._ends() if math.isfinite(self.error) else (None, None)
        return Interval(estimate=self.value, low=low, high=high)

    def _ends(self) -> tuple[float, float]:
        value, margin = self.value, float(special.stdtrit(self.degrees, 1 - TAIL)) * self.error
        if self.scale == "plain":
            return value - margin, value + margin
        if self.scale == "multiple":
            factor = math.exp(min(margin / value, 50))
            return value / factor, value * factor
        if not _ROUNDING < value < 1 - _ROUNDING:
            # Nothing varies at either end, so this is the exact bound for none, or all, of n.
            reach = 1 - TAIL ** (1 / (self.degrees + 1))
            return (0.0, reach) if value < 0.5 else (1 - reach, 1.0)
        centre, margin = special.logit(value), margin / (value * (1 - value))
        if margin < _ROUNDING:
            return value, value
        return float(special.expit(centre - margin)), float(special.expit(centre + margin))

    def as_multiple(self) -> Self:
        return replace(self, scale="multiple")

    def _combine(self, other: Self | float, how: Operation, slopes: tuple[float, float]) -> Self:
        own, theirs = slopes
        if not isinstance(other, Linearized):
            value = float(how(self.value, other))
            return type(self)(value, own * self.influence, self.support)
        # Mixing by variance gives Welch's degrees of freedom when the two share no group.
        first, second = (own * self.error) ** 2, (theirs * other.error) ** 2
        mix = first / (first + second) if first + second > 0 else self.degrees < other.degrees
        return type(self)(
            float(how(self.value, other.value)),
            own * self.influence + theirs * other.influence,
            mix * self.support + (1 - mix) * other.support,
        )


class Influence:
    """An `Estimator` for the cases of one sample, or for any part of them.

    Parameters
    ----------
    cases : Cases
        The whole sample. Its groups are those over which estimates are paired.

    Examples
    --------
    >>> random = np.random.default_rng(1)
    >>> event = np.arange(4000) < 200
    >>> cases = Cases(random.normal(size=4000) + event, event, np.arange(4000) % 1000)
    >>> estimator, odd = Influence(cases), np.arange(4000) % 2 == 1
    >>> estimator.auroc(cases).interval().is_above(0.7)
    True
    >>> difference = estimator.auroc(cases.take(odd)) - estimator.auroc(cases.take(~odd))
    >>> difference.interval().is_above(0)
    False
    """

    def __init__(self, cases: Cases) -> None:
        self.groups = int(cases.group.max(initial=-1)) + 1
        self._victims = distinct(cases.group[cases.event])

    def auroc(self, cases: Cases) -> Linearized:
        """Estimate the AUROC. A case's influence is its placement less the AUROC."""
        placed, events = placements(cases), cases.take(cases.event)
        totals = events.total(), cases.total(~cases.event)
        if not all(totals):
            return self.from_cases(math.nan, np.zeros(len(cases)), cases)
        value = min(float(events.weights @ placed[cases.event]) / totals[0], 1.0)
        placed -= value
        placed /= totals[1]
        placed[cases.event] *= totals[1] / totals[0]
        return self.from_cases(value, placed, cases, "share")

    def aurocs(self, *parts: Cases) -> list[Linearized]:
        return [self.auroc(cases) for cases in parts]

    def planted_aurocs(self, *parts: Cases) -> list[Linearized]:
        """Take each row as a group, or the allowance for bursts would widen these for nothing."""
        by_row = [replace(cases, group=np.arange(len(cases))) for cases in parts]
        return [Influence(cases).auroc(cases) for cases in by_row]

    def stratified_aurocs(self, cases: Cases, stratum: Codes, shown: Codes) -> list[Linearized]:
        mean = self.from_cases(*stratified_slope(cases, stratum), cases, "share")
        return [mean, *(self.auroc(cases.take(stratum == code)) for code in shown)]

    def ranking(
        self, cases: Cases, shares: tuple[float, ...] = (), lost: Floats | None = None
    ) -> Ranked:
        slopes = ranking_slopes(cases, shares, lost)
        figures = [self.from_cases(*figure, cases, "share") for figure in slopes]
        if lost is not None:  # A share of the loss rests on the groups that lost most.
            support = self._support(replace(cases, weight=cases.weighted(lost)))
            by_amount = slice(2 + len(shares), None)
            figures[by_amount] = [replace(each, support=support) for each in figures[by_amount]]
        return Ranked.of(figures, len(shares))

    def means(
        self,
        values: Iterable[Floats | Flags],
        group: Codes,
        weight: Floats | None = None,
        *,
        are_shares: bool = False,
    ) -> list[Linearized]:
        """Estimate the weighted mean of each of some values, which are given by case."""
        held = np.bincount(group, weight, self.groups)
        total = held.sum()
        rest = total - held
        estimates = []
        for value in values:
            sums = np.bincount(group, value if weight is None else value * weight, self.groups)
            mean = float(share_of(sums.sum(), total))
            influence = (sums - mean * held) / np.where(rest > _ROUNDING * total, rest, np.inf)
            # A few large amounts, or a rare flag, leave the error resting on fewer groups.
            support = np.abs(influence[self._victims])
            if not support.sum() > _ROUNDING * abs(mean):
                support = held[self._victims]
            scale: Scale = "share" if are_shares else "plain"
            estimates.append(Linearized(mean, influence, _as_shares(support), scale))
        return estimates

    def from_cases(
        self, value: float, slope: Floats, cases: Cases, scale: Scale = "plain"
    ) -> Linearized:
        """Make the estimate of any figure, given its derivative in each case's weight."""
        influence = np.bincount(cases.group, cases.weighted(slope), self.groups).astype(
            np.float64, copy=False
        )
        support = self._support(cases)
        influence[self._victims] /= np.maximum(1 - support, _ROUNDING)
        return Linearized(value, influence, support, scale)

    def deviations(self, estimates: Sequence[Linearized], random: np.random.Generator) -> Floats:
        """Draw from a normal with the influences' covariance, widened as Student's t is."""
        covariance = np.array([[a.influence @ b.influence for b in estimates] for a in estimates])
        variances, axes = np.linalg.eigh(covariance)
        root = axes * np.sqrt(np.maximum(variances, 0)) @ axes.T
        degrees = [max(each.degrees, 1) for each in estimates]
        widening = special.stdtrit(degrees, TAIL) / special.ndtri(TAIL)
        drawn: Floats = widening[:, None] * root @ random.standard_normal((len(root), _DRAWS))
        return drawn

    def reduce(self, cases: Cases, fewest_non_events: int) -> Reduced:
        events = int(np.count_nonzero(cases.event))
        enough = max(_NON_EVENTS_PER_EVENT * events, fewest_non_events)
        if len(cases) - events <= enough:
            return Reduced(slice(None), cases, self)
        rows, kept = cases.thinned(enough)
        return Reduced(rows, kept, Influence(kept))

    def _support(self, cases: Cases) -> Floats:
        events = cases.take(cases.event)
        events = events.take(np.argsort(events.group))  # A search in order stays in the cache.
        victim = np.searchsorted(self._victims, events.group)
        return _as_shares(np.bincount(victim, events.weight, len(self._victims)))


def ks_interval(cases: Cases) -> Interval:
    """Estimate the widest gap between the distributions of the two outcomes' scores.

    The interval is that of the gap at the best cut-off. Choosing that cut-off flatters the gap, so
    the lower end is lowered by the usual size of that bias, and is 0 if Kolmogorov's test finds no
    gap. Both outcomes must occur.
    """
    step, steps = steps_of(cases)
    events, others = weights_by_step(cases, step, steps)
    under = np.cumsum(events) / events.sum(), np.cumsum(others) / others.sum()
    at = int(np.argmax(np.abs(under[0] - under[1])))
    slope = np.where(
        cases.event,
        ((step <= at) - under[0][at]) / events.sum(),
        (under[1][at] - (step <= at)) / others.sum(),
    )
    gap = Influence(cases).from_cases(min(abs(under[0][at] - under[1][at]), 1), slope, cases)
    found = gap.measured()
    if found.low is None or found.high is None:
        return found
    non_events = effective_number(cases.weights[~cases.event])
    bias = _KS_BIAS * (gap.degrees + 1) ** (-2 / 3)
    by_chance = special.kolmogi(2 * TAIL) * math.sqrt(1 / (gap.degrees + 1) + 1 / non_events)
    low = max(found.low - bias, 0) if gap.value > by_chance else 0
    return found.but(low=low, high=min(found.high, 1))


def _as_shares(weights: Floats | Codes) -> Floats:
    shares: Floats = weights / (weights.sum() or 1)
    return shares
