"""The early warning: what the labels that have already arrived say about the latest cases.

Young labels flatter a score, since the frauds that it flags are confirmed first. So they are
compared with the healthy months' events as cases of the same ages would have shown them. Events
are placed among all cases, because a young non-event may be a fraud that is not yet known.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import special

from ..columns import Columns
from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from ..estimators.placements import placements
from ..records import FORMAT_VERSION, Finding, Record
from ..screening import as_date, day_numbers
from .calendar import month_of
from .evidence import Contrast, Events, Sums
from .tables import weights

SPANS = (14, 28, 56, 90)
"""The ages, in days, under which cases are pooled."""
Z_LIMIT = 3.0
DAYS_BETWEEN_EXPORTS = 35
"""A source that is refreshed only once a month is never older than this."""

_ARRIVAL_SPANS = (7, 14, 28, 56)
# A seasonal lull can halve the events. A feed that delivers under a third has a fault.
_TRICKLE = 1 / 3
_CHANCE = 1e-4
_EPOCH = date(1970, 1, 1)


class Look(Record):
    """What the young labels said on one day. It is never a verdict."""

    format_version: int = FORMAT_VERSION
    day: date
    findings: tuple[Finding, ...]
    warns: bool | None = None
    """None if there was nothing to compare."""
    stall: Finding | None = None
    first_day: date | None = None
    last_day: date | None = None
    """The span of the cases that `events`, `drop` and `z` are about."""
    events: int = 0
    drop: float | None = None
    z: float | None = None
    judged_through: str = ""
    """The latest month that had a final verdict on that day."""
    already_open: bool = False
    """True if a degradation was open in that month, so that a warning would be no news."""
    quiet: bool = False

    @property
    def month(self) -> str:
        return month_of(self.day)


@dataclass(frozen=True, eq=False)
class Timed:
    """Scored cases with their days, counted from 1970."""

    score: Floats
    weight: Floats
    day: Codes
    event: Flags
    known: Floats
    """The day on which an event became known. It is NaN for a non-event, or if it is not given."""
    group: Codes
    """Tells the events' groups apart, in each month. It means nothing for a non-event."""

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Columns, time_zone: str) -> Self:
        """Take one month's parsed rows. A blank outcome is one that has not arrived."""
        weight = weights(frame, columns)
        frame = frame[frame[columns.score].notna() & frame[columns.date].notna() & (weight > 0)]
        event = (frame[columns.outcome] == 1).to_numpy(np.bool_)
        day, events = local_days(frame[columns.date], time_zone).astype(np.int64), frame[event]
        known, group = np.full(len(frame), np.nan), np.arange(len(frame))
        known[event] = local_days(events[columns.outcome_at], time_zone)
        if columns.group:
            named = pd.factorize(events[columns.group])[0]
            group[event] = np.where(named < 0, group[event], len(frame) + named)
        return cls(
            score=frame[columns.score].to_numpy() * (1.0 if columns.higher_is_riskier else -1.0),
            weight=weights(frame, columns).to_numpy(np.float64),
            day=day,
            event=event,
            known=np.maximum(known, day),
            group=group + (day.max(initial=0) << 32),
        )

    @classmethod
    def joined(cls, months: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(m, f.name) for m in months]) for f in fields(cls)))

    def placed(self, events: Codes, among: Flags | slice) -> Floats:
        """Return the share of some cases that score under each of some events."""
        score, weight = self.score[among], self.weight[among]
        is_event = np.arange(len(score) + len(events)) >= len(score)
        both = np.r_[score, self.score[events]], np.r_[weight, self.weight[events]]
        return placements(Cases(both[0], is_event, np.empty(0, np.int64), both[1]))[len(score) :]


def local_days(moments: pd.Series, time_zone: str) -> Floats:
    """Return each moment's day in a time zone, counted from 1970, or NaN for a blank."""
    return day_numbers(moments if moments.dt.tz is None else moments.dt.tz_convert(time_zone))


@dataclass(frozen=True, eq=False)
class Labels:
    """Events with a known time, each with its placement among all cases."""

    placed: Floats
    weight: Floats
    group: Codes
    day: Codes
    known: Floats

    @classmethod
    def of(cls, cases: Timed, events: Codes, placed: Floats) -> Self:
        kept = (cases.weight, cases.group, cases.day, cases.known)
        return cls(placed, *(each[events] for each in kept))  # type: ignore[arg-type]

    @cached_property
    def _events(self) -> Events:
        return Events(self.placed, self.group)

    @cached_property
    def delay(self) -> Codes:
        return (self.known - self.day).astype(np.int64)

    def sums(self, share: Floats | Flags) -> Sums:
        """Sum up the events, each counted for a share of its weight."""
        return self._events.sums(self.weight * share)


@dataclass(frozen=True, eq=False)
class Mature:
    """The events of some healthy months, whose labels have all but stopped arriving."""

    labels: Labels
    volume: float
    events: float
    """The weight of all events, with or without a time."""

    @classmethod
    def of(cls, month: Timed) -> Self:
        timed = np.flatnonzero(~np.isnan(month.known))
        labels = Labels.of(month, timed, month.placed(timed, slice(None)))
        return cls(labels, month.weight.sum(), month.weight[month.event].sum())

    @classmethod
    def joined(cls, months: Sequence[Self]) -> Self:
        parts = ([getattr(m.labels, f.name) for m in months] for f in fields(Labels))
        labels = Labels(*map(np.concatenate, parts))
        return cls(labels, sum(m.volume for m in months), sum(m.events for m in months))

    @cached_property
    def streams(self) -> dict[str, "Stream"]:
        """All labels, and those of the low-scored events, by the finding that tells of a stall.

        Review may go on confirming the flagged cases while chargebacks have stopped, and the score
        would then look better than ever.
        """
        placed = self.labels.placed
        tops = (
            {"labels_stalled": np.inf, "low_labels_stalled": np.median(placed)}
            if len(placed)
            else {}
        )
        return {code: Stream.of(self, float(top)) for code, top in tops.items()}


class Stream(NamedTuple):
    """How the labels of the events up to some placement usually arrive."""

    top: float
    by_delay: Floats
    """The events that a case yields after each number of days."""
    groups_per_event: float
    pause: float

    @classmethod
    def of(cls, healthy: Mature, top: float) -> "Stream":
        labels, among = healthy.labels, healthy.labels.placed <= top
        whole, young = labels.sums(among), among & (labels.delay < SPANS[-1])
        by_delay = np.bincount(labels.delay[young], labels.weight[young], SPANS[-1])
        pause = _usual_pause(labels.known[among])
        return cls(top, by_delay / healthy.volume, whole.groups / whole.w, pause)


def look(young: Timed, healthy: Mature, today: date, max_drop: float, *, ended: bool) -> Look:
    """Compare the events known before `today` with what the healthy months would have shown.

    Parameters
    ----------
    young : Timed
        The cases whose labels have not matured. Whatever is dated `today` or later is ignored.
    healthy : Mature
        The months to compare with.
    today : date
        The day of the look.
    max_drop : float
        The drop in AUROC that the policy tolerates.
    ended : bool
        True if the model is no longer watched, so that no new cases are due.
    """
    if healthy.labels.weight.sum() < healthy.events / 2:
        return Look(day=today, findings=(Finding.of("young_untimed"),))
    now = (today - _EPOCH).days
    arrived = np.flatnonzero(young.known < now)
    last_label = int(young.known[arrived].max(initial=-1))
    newest = max(int(young.day.max(initial=-1, where=young.day < now)), last_label)
    # Ages count from the last label, or a feed that is some days behind would flatter the score.
    labels = _place(young, arrived, last_label)
    stall = None
    if not ended and now - newest > DAYS_BETWEEN_EXPORTS:
        stall = Finding.of("source_is_old", days=DAYS_BETWEEN_EXPORTS)
    elif newest >= 0:
        stall = next(_stalls(labels, healthy, _older(young, newest), newest), None)
    older, rate = _older(young, last_label), healthy.events / max(healthy.volume, 1e-300)
    contrasts, limits = {}, {}
    for span in SPANS if len(arrived) else ():
        # An event that took d days to be known would show only among the cases that are so old.
        shown = older[np.minimum(healthy.labels.delay, span)] - older[span]
        sides = labels.sums(last_label - labels.day < span), healthy.labels.sums(shown)
        if all(side.is_enough for side in sides):
            contrasts[span] = Contrast(*sides)
            limits[span] = _as_shown(max_drop * (1 - rate), healthy.labels, shown)
    if not contrasts:
        few = Finding.of("young_too_few", events=len(arrived))
        return Look(day=today, findings=(few,), stall=stall, events=len(arrived))

    def auroc(sums: Sums) -> float:
        """Among all cases, an event also meets the other events, and beats half of them."""
        return min(max((sums.auroc - rate / 2) / (1 - rate), 0), 1)

    falls = [s for s, c in contrasts.items() if c.drop > limits[s] and c.z > Z_LIMIT]
    span = max(falls, key=lambda each: contrasts[each].z, default=max(contrasts))
    contrast, inside = contrasts[span], last_label - labels.day < span
    first, last = as_date(max(last_label - span + 1, young.day.min())), as_date(last_label)
    said = Finding.of(
        "young_fell" if falls else "young_steady",
        events=inside.sum(),
        first=str(first),
        last=str(last),
        auroc=auroc(contrast.recent),
        level=auroc(contrast.baseline),
    )
    ages = Finding.of("young_ages", days=span, median=np.median(last_label - labels.day[inside]))
    sight = Finding.of("young_sight", drop=max(contrast.visible_drop(Z_LIMIT), max_drop))
    return Look(
        day=today,
        findings=(said, ages if falls else sight),
        warns=bool(falls),
        stall=stall,
        first_day=first,
        last_day=last,
        events=int(inside.sum()),
        drop=contrast.drop / (1 - rate),
        z=contrast.z,
    )


def _as_shown(drop: float, healthy: Labels, shown: Floats) -> float:
    """Return how much of a drop in the mature AUROC young labels would show.

    Take the drop as a share of the events that come to score as any case does. They are then known
    only as fast as low-scored events are, which is slower where review confirms the others.
    """
    weight, placed = healthy.weight, healthy.placed
    low, lead = placed <= np.median(placed), float(np.average(placed, weights=weight)) - 0.5
    if lead <= drop:
        return drop
    lost = drop / lead * np.average(shown[low], weights=weight[low])
    kept = (1 - drop / lead) * np.average(shown, weights=weight)
    young_lead = np.average(placed, weights=weight * shown) - 0.5
    return min(float(young_lead * lost / (lost + kept)), drop)


def _place(young: Timed, events: Codes, last: int) -> Labels:
    """Each event meets cases of about its own age, so that a drifting scale moves no placement."""
    age = last - young.day
    events = events[age[events] < SPANS[-1]]
    placed = np.empty(len(events))
    for first, end in zip((0, *SPANS), SPANS, strict=False):
        band = (age >= first) & (age < end)
        if (inside := band[events]).any():
            placed[inside] = young.placed(events[inside], band)
    return Labels.of(young, events, placed)


def _older(young: Timed, last: int) -> Floats:
    """Return, for each age up to the longest span, the volume of young cases at least so old."""
    age = last - young.day
    inside = (age >= 0) & (age < SPANS[-1])
    by_age = np.bincount(age[inside], young.weight[inside], SPANS[-1] + 1).astype(np.float64)
    return np.cumsum(by_age[::-1])[::-1]


def _stalls(labels: Labels, healthy: Mature, older: Floats, newest: int) -> Iterator[Finding]:
    """Yield each span of days in which far fewer labels arrived than were due."""
    oldest = SPANS[-1]
    for code, usual in healthy.streams.items():
        counted = (labels.placed <= usual.top) & (newest - labels.day < oldest)
        for span in (each for each in _ARRIVAL_SPANS if each > usual.pause):
            due = usual.by_delay @ (
                older[:-1] - older[np.minimum(np.arange(oldest) + span, oldest)]
            )
            seen = labels.weight @ (counted & (labels.known > newest - span))
            groups = usual.groups_per_event
            if seen < _TRICKLE * due and special.pdtr(seen * groups, due * groups) < _CHANCE:
                yield Finding.of(code, seen=seen, due=due, days=span, until=str(as_date(newest)))


def _usual_pause(known: Floats) -> float:
    """Return the days that commonly pass with no label, which are many if they come in batches."""
    days, counts = np.unique(known, return_counts=True)
    pauses = np.repeat(np.diff(days), counts[1:])
    return float(np.quantile(pauses, 0.75)) if len(pauses) else np.inf
