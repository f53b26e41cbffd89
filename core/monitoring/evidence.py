"""Evidence of a fall: recent events against a baseline's, as a whole and in parts.

The figure tested is the mean normal quantile of the events' placements. It is close to normal even
on a few events, where the AUROC is not. Events are not independent: a victim is hit several times,
and a ring's frauds score alike for days although no column names the ring.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from ..estimators.arrays import Codes, Flags, Floats
from ..operating.uncertainty import sums_by
from ..policy import MIN_EVENTS_TO_MEASURE, tolerated_drop
from ..records import Interval

Label = tuple[str, str]
"""A column and one of its values, which is empty for a blank."""
VERSION = ""
"""Stands for the model version's column in a label."""
LARGEST: Label = ("", "")
"""The events whose amount is in the baseline's top tenth."""

Z_95 = float(special.ndtri(0.975))
# Beyond this, a placement's quantile would rest on a handful of non-events.
_CLIP = 0.002
# The top ranks move with the number of events, which crowd them.
_CLIP_OF_RANKS = 0.02
_Z_OF_POWER = float(special.ndtri(0.8))
# One non-event adds about this variance to the mean quantile, at any AUROC from 0.7 to 0.99.
_NON_EVENT_VARIANCE = 2.0
_BASELINE_DAYS, _RECENT_DAYS = 21, 7
# The groups say something of the spread before the days do.
_PRIOR_FREEDOM = 6
_Z_FOR_A_PART, _Z_FOR_ONE_MONTH = 0.4, 1.2
_SMALLEST_PART = 0.04
# Rings vary much in size, so the tails are longer than their variance says.
_RING_MARGIN = 1.3
_CHANCE_OF_NAMING = 0.01


@dataclass(frozen=True, eq=False)
class Events:
    """Some months' events. A part of them is the same events with other weights."""

    weight: Floats
    placed: Floats
    """The share of the non-events of its month and model version that score under the event."""
    rank: Floats
    """The same among all cases, which needs no labels."""
    amount: Floats
    flagged: Floats
    """1 or 0, or NaN where there was no cut-off."""
    day: Codes
    delay: Floats
    """The days until the event was known, or NaN."""
    ceiling: Floats
    """The rank above which its month's cases have no outcome, because they were declined."""
    cases: Floats
    non_events: Floats
    """The effective number of non-events that it was placed among."""
    group: Codes
    month: Codes
    members: Mapping[Label, Codes]
    is_ranked: bool = False

    @classmethod
    def joined(cls, parts: Sequence["Events"]) -> "Events":
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.day) for part in parts)])
        members: dict[Label, list[Codes]] = {}
        for part, start in zip(parts, starts, strict=False):
            for label, rows in part.members.items():
                members.setdefault(label, []).append(rows + start)
        names = [field.name for field in fields(cls) if field.type in (Floats, Codes)]
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in names
        }
        sizes = np.diff(starts)
        arrays["group"] += np.repeat(starts[:-1], sizes)
        arrays["month"] += np.repeat(np.arange(len(parts)), sizes)
        return cls(**arrays, members={k: np.concatenate(rows) for k, rows in members.items()})

    def times(self, factor: Floats | Flags) -> "Events":
        return replace(self, weight=self.weight * factor)

    def has(self, label: Label) -> Flags:
        inside = np.zeros(len(self.day), np.bool_)
        inside[self.members.get(label, [])] = True
        return inside

    def ranked(self) -> "Events":
        """Place the events among all cases, since a young non-event may yet prove to be one."""
        return replace(self, placed=self.rank, non_events=self.cases, is_ranked=True)

    def under(self, ceiling: float) -> "Events":
        """Return the events as they would be if no case above a rank had an outcome."""
        above = self.rank > ceiling
        events = np.bincount(self.month, self.weight * above / self.cases)[self.month]
        left = ceiling if self.is_ranked else 1 - (self.ceiling - ceiling - events)
        placed = np.minimum(self.placed / np.clip(left, _CLIP, 1), 1)
        return replace(self, weight=self.weight * ~above, placed=placed)

    def amount_at(self, share: float) -> float:
        amounts = self.amount[(self.weight > 0) & (self.amount > 0)]
        at = int(share * len(amounts))
        return float(np.partition(amounts, at)[at]) if len(amounts) else 0.0

    def mean(self, values: Floats | Flags) -> float:
        return float(self.weight @ values) / self.total if self.total else math.nan

    @cached_property
    def total(self) -> float:
        return float(self.weight.sum())

    @cached_property
    def count(self) -> float:
        """The effective number of events."""
        return self.total**2 / float(self.weight @ self.weight) if self.total else 0.0

    @cached_property
    def groups(self) -> float:
        """The effective number of groups with events."""
        held = np.bincount(self.group, self.weight)
        return self.total**2 / float(held @ held) if self.total else 0.0

    @property
    def is_enough(self) -> bool:
        return self.count > MIN_EVENTS_TO_MEASURE - 1e-6

    @cached_property
    def auroc(self) -> float:
        return min(self.mean(self.placed), 1.0)

    @cached_property
    def quantile(self) -> Floats:
        clip = _CLIP_OF_RANKS if self.is_ranked else _CLIP
        quantile: Floats = special.ndtri(np.clip(self.placed, clip, 1 - clip))
        return quantile

    @cached_property
    def non_event_share(self) -> float:
        """One over the effective number of non-events behind the mean."""
        share = np.bincount(self.month, self.weight)[self.month] / self.total
        return self.mean(share / np.maximum(self.non_events, 1))

    @property
    def clump(self) -> float:
        """How many events come at once, in a group or within days. It widens a count's margin."""
        days, at = np.unique(self.day[self.weight > 0], return_inverse=True)
        by_group = self.total / self.groups
        if len(days) < 2 * _BASELINE_DAYS:
            return by_group
        daily = np.bincount(at, self.weight[self.weight > 0])
        return max(by_group, _near(daily - daily.mean(), _RECENT_DAYS) / self.total)

    def interval(self) -> Interval:
        """Return the AUROC, with an interval that counts a group's events together."""
        auroc = self.auroc
        if not (self.is_enough and self.groups > 2 and 0 < auroc < 1):
            return Interval(estimate=auroc, low=None, high=None)
        by_group = np.bincount(self.group, self.weight * (self.placed - auroc)) / self.total
        spread = self.mean((self.placed - auroc) ** 2)
        error = math.sqrt(
            by_group @ by_group / (1 - 1 / self.groups) + spread * self.non_event_share
        )
        margin = special.stdtrit(self.groups - 1, 0.975) * error / (auroc * (1 - auroc))
        low, high = special.expit(special.logit(auroc) + np.array([-margin, margin]))
        return Interval(estimate=auroc, low=low, high=high)


def _near(by_day: Floats, days: int) -> float:
    """Sum the products of each two days' values, discounted linearly to nothing at `days` apart."""
    moving = np.convolve(by_day, np.ones(days))
    return float(moving @ moving) / days


class _Side:
    """One side's sums, with weights that add up to 1."""

    def __init__(self, events: Events) -> None:
        self.w = w = events.weight / events.total
        self.mean = float(w @ events.quantile)
        self.off = events.quantile - self.mean
        self.own = float(w @ w)
        self.pairs = max(1 / events.groups - self.own, 0)
        day = events.day - events.day.min()
        self._daily, self._daily_off = sums_by(day, w), sums_by(day, w * self.off)
        self.neighbours = max(_near(self._daily, _RECENT_DAYS) - self.own, 1e-12)

    def over_time(self, days: int) -> tuple[float, float]:
        """Return the mean's variance from the daily sums (Newey and West's), and its freedom."""
        days = max(min(days, int(np.count_nonzero(self._daily)) // 4), 1)
        overlap = _near(self._daily, days)
        if overlap > 0.6:
            return 0.0, 0.0
        return _near(self._daily_off, days) / (1 - overlap), 1.5 * (1 / overlap - 1)


class _Test(NamedTuple):
    fall: float
    error: float
    skew: float
    freedom: float


class Contrast:
    """Recent events against a baseline's.

    The spread is the baseline's, scaled to the recent bursts and busy days. The part that is
    due to rings is raised to the recent days' own where that is larger, as after a few bad days.
    """

    def __init__(self, recent: Events, baseline: Events, max_drop: float) -> None:
        self.recent, self.baseline = recent, baseline
        self.drop = baseline.auroc - recent.auroc
        self.tolerance = tolerated_drop(max_drop, baseline.auroc)

    @cached_property
    def _test(self) -> _Test:
        events, now, then = self.baseline, _Side(self.recent), _Side(self.baseline)
        pulls = then.w * then.off
        # One event more, at chance, so that a flawless baseline does not make one miss a proof.
        variance = max(float(pulls @ then.off) + then.mean**2 * then.own, 1e-9)
        # Until the baseline's own bursts say otherwise, a group's events count as one.
        by_group, prior = sums_by(events.group, pulls), 4 * then.own**2
        shared = (float(by_group @ by_group - pulls @ pulls) + prior * variance) / (
            then.pairs + prior
        )
        shared = min(max(shared, 0), variance)
        ours, theirs = (variance * side.own + shared * side.pairs for side in (now, then))
        over_time, freedom = then.over_time(_BASELINE_DAYS)
        rings = max(over_time - theirs, 0) * _RING_MARGIN
        by_group = sums_by(self.recent.group, now.w * now.off)
        our_rings = now.over_time(_RECENT_DAYS)[0] - max(float(by_group @ by_group), ours)
        ours += max(rings * now.neighbours / then.neighbours, our_rings)
        noise = _NON_EVENT_VARIANCE * (self.recent.non_event_share + events.non_event_share)
        error = math.sqrt(ours + theirs + rings + noise)
        third = float(pulls @ then.off**2)
        skew = third * ((theirs + rings) ** 2 - ours**2) / variance**2 / error**3
        freedom = min(variance / theirs - 1, freedom + _PRIOR_FREEDOM)
        return _Test(then.mean - now.mean, error, min(max(skew, 1e-6), 1), max(freedom, 1))

    @cached_property
    def z(self) -> float:
        """The fall in standard errors, corrected for its skew and for a small baseline."""
        fall, error, skew, freedom = self._test
        # Wilson and Hilferty's cube root makes a skewed sum normal.
        t = 6 / skew * (math.cbrt(1 + skew * fall / error / 2) - 1) + skew / 6
        return math.copysign(special.ndtri(max(special.stdtr(freedom, -abs(t)), 1e-300)), t)

    def z_over(self, other: "Contrast") -> float:
        """Return by how many errors the recent events stand over another contrast's."""
        ours, theirs = self._test, other._test
        return (theirs.fall - ours.fall) / math.hypot(ours.error, theirs.error)

    def drop_interval(self, z: float = Z_95) -> Interval:
        auroc, margin = self.recent.auroc, z * self._test.error
        low, high = (self.drop + auroc - _moved(auroc, step) for step in (margin, -margin))
        return Interval(estimate=self.drop, low=min(low, self.drop), high=max(high, self.drop))

    def visible_drop(self, limit: float) -> float:
        """Return the drop of a binormal score that would pass `limit` four times in five."""
        _, error, skew, freedom = self._test
        t = float(special.stdtrit(freedom, special.ndtr(limit)))
        needed = 2 / skew * ((1 + (t - skew / 6) * skew / 6) ** 3 - 1) + _Z_OF_POWER
        level = self.baseline.auroc
        return max(level - _moved(level, -needed * error), self.tolerance)


def _moved(auroc: float, step: float) -> float:
    """Return a binormal score's AUROC after its events' mean quantile moves by a step."""
    return float(special.ndtr(special.ndtri(min(max(auroc, _CLIP), 1 - _CLIP)) + step / 2**0.5))


def alike(recent: Events, baseline: Events) -> tuple[Events, Events]:
    """Where the top scores have no outcome on either side, cut both at the same rank."""
    ceiling = min(side.ceiling.min(initial=1, where=side.weight > 0) for side in (recent, baseline))
    return (recent, baseline) if ceiling == 1 else (recent.under(ceiling), baseline.under(ceiling))


class View(NamedTuple):
    """What is compared: all the events, their money, or those of one version or segment."""

    label: Label | None = None
    money: bool = False

    def contrast(self, recent: Events, baseline: Events, max_drop: float) -> Contrast:
        if self.money:
            cap = baseline.amount_at(0.99)
            recent, baseline = (e.times(np.minimum(e.amount, cap)) for e in (recent, baseline))
        elif self.label:
            recent = recent.times(recent.has(self.label))
            # A version is held to the level of those before it.
            if self.label[0] != VERSION:
                baseline = baseline.times(baseline.has(self.label))
        return Contrast(recent, baseline, max_drop)


WHOLE, MONEY = View(), View(money=True)


class Fall(NamedTuple):
    view: View
    contrast: Contrast
    margin: float
    """How far `z` is over its limit."""


def z_limit(z: float, baseline_months: int) -> float:
    """Ask more of a short baseline, which may have been lucky and has seen few rings."""
    return z + _Z_FOR_ONE_MONTH / baseline_months


def falls(recent: Events, baseline: Events, max_drop: float, limit: float) -> Iterator[Fall]:
    """Yield each view in which the score is down by more than is tolerated, and beyond chance."""
    if not (recent.is_enough and baseline.is_enough):
        return
    views = [*_parts(recent, baseline, tolerated_drop(max_drop, baseline.auroc), limit)]
    for view in (WHOLE, MONEY, *views):
        found = view.contrast(recent, baseline, max_drop)
        is_measured = found.recent.is_enough and found.baseline.is_enough
        z = limit if view == WHOLE else limit + _Z_FOR_A_PART
        if is_measured and found.drop > found.tolerance and found.z > z:
            yield Fall(view, found, found.z - z)


def _parts(recent: Events, baseline: Events, tolerance: float, limit: float) -> Iterator[View]:
    """Yield the large versions, and the large segments that fell far and more than the rest."""
    for label, rows in recent.members.items():
        weight = recent.weight[rows]
        if not _SMALLEST_PART <= weight.sum() / recent.total < 1 - 1e-9:
            continue
        if label[0] == VERSION:
            yield View(label)
        elif baseline.auroc - weight @ recent.placed[rows] / weight.sum() > 2 * tolerance:
            excess = _excess(recent, baseline, recent.has(label), baseline.has(label), False)
            if excess and excess[0] > limit and excess[1] > tolerance / 2 * recent.total:
                yield View(label)


def locate(recent: Events, baseline: Events, new: Sequence[Label] = ()) -> list[Label]:
    """Name where a fall is, if one place fell more than the rest beyond chance and explains much.

    A second place is named only for what the first leaves unexplained. `new` are the segments that
    the baseline lacks, which are held to the level of the others.
    """
    large = baseline.amount_at(0.9)
    places = {label: (recent.has(label), baseline.has(label)) for label in recent.members}
    places[LARGEST] = recent.amount > large, baseline.amount > large
    limit = -float(special.ndtri(_CHANCE_OF_NAMING / len(places)))
    named: list[Label] = []
    total = 0.0
    while len(named) < 2 and recent.is_enough and baseline.is_enough:
        found = {
            label: excess
            for label, inside in places.items()
            if (excess := _excess(recent, baseline, *inside, label in new or label[0] == VERSION))
        }
        label = max(found, key=found.__getitem__, default=None)
        if label is None or found[label][0] < limit:
            break
        _, part, rest = found[label]
        total = total or part + max(rest, 0)
        if part < total / 4:
            break
        named.append(label)
        now, then = places.pop(label)
        recent = recent.times(~now)
        baseline = baseline.times(~then) if baseline.times(~then).is_enough else baseline
    return named


def _excess(
    recent: Events, baseline: Events, now: Flags, then: Flags, may_be_new: bool
) -> tuple[float, float, float] | None:
    """Return by how many errors a place fell more than the rest, and the placements each lost."""
    sides = [(recent.times(now), baseline.times(then)), (recent.times(~now), baseline.times(~then))]
    if not (sides[0][1].is_enough or may_be_new) or min(side.count for side, _ in sides) < 5:
        return None
    sides = [(after, before if before.is_enough else baseline) for after, before in sides]
    inside, outside = (before.auroc - after.auroc for after, before in sides)
    if inside <= max(2 * outside, 0):
        return None
    x, y = recent.quantile, baseline.quantile
    falls = [before.mean(y) - after.mean(x) for after, before in sides]
    variance = max(recent.mean((x - recent.mean(x)) ** 2), 1e-9)
    error = math.sqrt(variance * sum(1 / each.groups for side in sides for each in side))
    return (falls[0] - falls[1]) / error, inside * sides[0][0].total, outside * sides[1][0].total
