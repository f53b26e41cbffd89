"""Evidence of a fall, gathered across months from the events' placements.

The figure compared is the mean normal quantile of the placements. It is close to normal even on a
few events, where the AUROC is not. A month is kept as a few sums, so that any months can be pooled
without their rows.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from ..estimators.arrays import Codes, Floats
from ..estimators.cases import Cases
from ..estimators.placements import placements
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval, Record

MONTHS_POOLED = 6
BASELINE_MONTHS = 12
Z_LIMIT = 2.65
Z_FOR_EACH_FURTHER_MONTH = 0.15
"""Without it, one unlucky month would go on firing in each pool that holds it."""

# Beyond this, a placement's quantile would rest on a handful of non-events.
_CLIP = 0.002
_Z_OF_POWER = float(special.ndtri(0.8))


class Sums(NamedTuple):
    """Sums over some events, of weight w and quantile x. Those of two sets add up.

    A pair is two different events of one group, in either order.
    """

    w: float
    w_placement: float
    w_placement2: float
    wx: float
    wx2: float
    wx3: float
    w2: float
    pairs: float
    pairs_x: float
    pairs_xx: float
    noise: float
    """The variance that the non-events add to `wx`."""

    @classmethod
    def pooled(cls, parts: Sequence["Sums"]) -> "Sums":
        return cls(*map(math.fsum, zip(*parts, strict=True)))

    @property
    def events(self) -> float:
        """The effective number of events."""
        return self.w**2 / self.w2 if self.w2 else 0.0

    @property
    def groups(self) -> float:
        """The effective number of groups with events."""
        return self.w**2 / (self.w2 + self.pairs) if self.w2 else 0.0

    @property
    def is_enough(self) -> bool:
        return self.events > MIN_EVENTS_TO_MEASURE - 1e-6

    @property
    def auroc(self) -> float:
        return self.w_placement / self.w


class Events:
    """Some events' placements and groups, ready to be summed under any weights."""

    def __init__(self, placed: Floats, group: Codes) -> None:
        x = _quantiles(placed)
        self._x, self._group = x, np.unique(group, return_inverse=True)[1]
        self._terms = np.array([np.ones(len(x)), placed, placed**2, x, x**2, x**2 * x])

    def sums(self, w: Floats, noise: float = 0.0) -> Sums:
        wx, group = w * self._x, self._group
        held, held_x = np.bincount(group, w), np.bincount(group, wx)
        pairs = (held @ held - w @ w, held @ held_x - w @ wx, held_x @ held_x - wx @ wx)
        return Sums(*map(float, (*self._terms @ w, w @ w, *pairs, noise)))


class Placed(Record):
    """One month's events, placed among its non-events."""

    month: str
    sums: Sums


def place_month(month: str, cases: Cases) -> Placed | None:
    """Sum up a month's events, or return None unless both outcomes occur."""
    event, weight = cases.event, cases.weights
    if event.all() or not event.any():
        return None
    placed = placements(cases)[event]
    # A non-event moves each event's quantile by this much for each step of its placement.
    slope = np.exp(_quantiles(placed) ** 2 / 2) * (np.abs(placed - 0.5) < 0.5 - _CLIP)
    steep = weight.copy()
    steep[event] *= math.sqrt(2 * math.pi) * slope
    noise = 0.0
    if pull := steep[event].sum():
        over = placements(Cases(cases.score, event, cases.group, steep))[~event]
        share = weight[~event] / weight[~event].sum()
        influence = np.bincount(cases.group[~event], share * (over - share @ over))
        noise = float(pull**2 * (influence @ influence))
    return Placed(month=month, sums=Events(placed, cases.group[event]).sums(weight[event], noise))


def _quantiles(placed: Floats) -> Floats:
    quantiles: Floats = special.ndtri(np.clip(placed, _CLIP, 1 - _CLIP))
    return quantiles


class Contrast:
    """Recent events against a baseline's.

    The spread comes from the baseline alone, since a fall would widen it. It is scaled to the sizes
    of the recent bursts.
    """

    def __init__(self, recent: Sums, baseline: Sums) -> None:
        self.recent, self.baseline = recent, baseline
        mean, second = baseline.wx / baseline.w, baseline.wx2 / baseline.w
        # One event more, at chance, so that a flawless baseline does not make one miss a proof.
        variance = max(second - mean**2 + mean**2 / baseline.events, 1e-9)
        third = baseline.wx3 / baseline.w - 3 * mean * second + 2 * mean**3
        # Until the baseline's own bursts say otherwise, a group's events count as one.
        shared = baseline.pairs_xx - 2 * mean * baseline.pairs_x + mean**2 * baseline.pairs
        prior = 4 * baseline.w2 / baseline.events
        covariance = min(max((shared + prior * variance) / (baseline.pairs + prior), 0), variance)
        own, theirs = (
            (variance * side.w2 + covariance * side.pairs + side.noise) / side.w**2
            for side in (recent, baseline)
        )
        self._error = math.sqrt(own + theirs)
        self._fall = mean - recent.wx / recent.w
        self._skew = max(third * (theirs**2 - own**2) / variance**2 / self._error**3, 1e-6)
        self._degrees = max(variance / theirs - 1, 1)

    @property
    def drop(self) -> float:
        """The fall in the mean placement, which is the AUROC."""
        return self.baseline.auroc - self.recent.auroc

    @property
    def z(self) -> float:
        """The fall in standard errors, corrected for its skew and for a small baseline."""
        skew = self._skew
        # Wilson and Hilferty's cube root makes a skewed sum normal.
        t = 6 / skew * (math.cbrt(1 + skew * self._fall / self._error / 2) - 1) + skew / 6
        return -float(special.ndtri(max(special.stdtr(self._degrees, -t), 1e-300)))

    def visible_drop(self, limit: float) -> float:
        """Return the drop of a binormal score that would pass `limit` four times in five."""
        skew, level = self._skew, self.baseline.auroc
        t = float(special.stdtrit(self._degrees, special.ndtr(limit)))
        needed = 2 / skew * ((1 + (t - skew / 6) * skew / 6) ** 3 - 1) + _Z_OF_POWER
        start = special.ndtri(min(level, 1 - _CLIP))
        return level - float(special.ndtr(start - needed * self._error / math.sqrt(2)))

    def level(self) -> Interval:
        """Return the baseline's AUROC. Its interval counts a group's events as one."""
        baseline, auroc = self.baseline, self.baseline.auroc
        spread = max(baseline.w_placement2 / baseline.w - auroc**2, 0)
        margin = float(special.ndtri(0.975)) * math.sqrt(spread / baseline.groups)
        return Interval(estimate=auroc, low=max(auroc - margin, 0), high=min(auroc + margin, 1))


@dataclass(frozen=True)
class Comparison:
    """The latest months against some healthy months before them."""

    recent: Sequence[Placed]
    baseline: Sequence[Placed]
    contrast: Contrast

    @property
    def limit(self) -> float:
        return Z_LIMIT + Z_FOR_EACH_FURTHER_MONTH * (len(self.recent) - 1)

    def finding(self) -> Finding:
        contrast = self.contrast
        return Finding.of(
            "fell_over_months" if len(self.recent) > 1 else "fell_in_month",
            since=self.recent[0].month,
            auroc=contrast.recent.auroc,
            events=round(contrast.recent.events),
            level=contrast.baseline.auroc,
            first=self.baseline[0].month,
            last=self.baseline[-1].month,
            z=contrast.z,
        )


class Sight(Record):
    """The smallest drop that the months from `first` on would probably have shown."""

    drop: float
    first: str
    level: float

    @property
    def is_blind(self) -> bool:
        """True if even a fall to chance could have gone unseen."""
        return self.level - self.drop < 0.5 < self.level - 0.1

    def finding(self, month: str) -> Finding:
        code = "smallest_drop" if self.first == month else "smallest_drop_pooled"
        return Finding.of(code, **self.to_dict())


class Evidence(NamedTuple):
    fall: Comparison | None
    """The comparison that shows a fall most clearly, if any shows one."""
    sight: Sight | None
    """None if there were too few events to compare."""


def weigh(latest: Sequence[Placed], healthy: Sequence[Placed], max_drop: float) -> Evidence:
    """Look for a fall in the last month of `latest`, alone or pooled with those before it.

    Parameters
    ----------
    latest : sequence of Placed
        The months that may be pooled, in order.
    healthy : sequence of Placed
        The months that may serve as the baseline, in order.
    max_drop : float
        The drop in AUROC that the policy tolerates.
    """
    comparisons = list(_comparisons(latest, healthy))
    if not comparisons:
        return Evidence(None, None)
    own, shortest = latest[-1].sums, comparisons[0]
    falls = [
        each
        for each in comparisons
        if each.contrast.drop > max_drop
        and each.contrast.z > each.limit
        # Earlier months alone must not condemn one that stands at the level.
        and own.auroc < each.contrast.baseline.auroc
    ]
    sight = Sight(
        drop=max(shortest.contrast.visible_drop(shortest.limit), max_drop),
        first=shortest.recent[0].month,
        level=shortest.contrast.baseline.auroc,
    )
    return Evidence(max(falls, key=lambda each: each.contrast.z, default=None), sight)


def _comparisons(latest: Sequence[Placed], healthy: Sequence[Placed]) -> Iterator[Comparison]:
    """The first healthy months cannot follow a slide down. The last ones know of a later rise."""
    for count in range(1, min(len(latest), MONTHS_POOLED) + 1):
        recent = latest[-count:]
        before = [each for each in healthy if each.month < recent[0].month]
        pooled = Sums.pooled([each.sums for each in recent])
        if not before or not pooled.is_enough:
            continue
        baselines = [before[:BASELINE_MONTHS]]
        baselines += [before[-BASELINE_MONTHS:]] if len(before) > BASELINE_MONTHS else []
        for months in baselines:
            if (baseline := Sums.pooled([each.sums for each in months])).is_enough:
                yield Comparison(recent, months, Contrast(pooled, baseline))
