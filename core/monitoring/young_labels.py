"""The early warning: what the labels that have already arrived say about the latest cases.

Young labels flatter a score, since the frauds that it flags are confirmed first. So they are
compared with the healthy months' events as cases of the same ages would have shown them. Events
are placed among all cases, because a young non-event may be a fraud that is not yet known.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy import special

from ..estimators.arrays import Floats
from ..operating.uncertainty import sums_by
from ..records import FORMAT_VERSION, Finding, Record
from ..screening import as_date
from .answer import Answer, Comparison, Losses, missed_amounts
from .calendar import month_of
from .course import Course, Months, figures_of
from .evidence import Contrast, Events, Fall, alike, falls, z_limit
from .facts import Facts, Rules
from .waves import Calm, Wave, surge_days, usual_day, waves_in

SPANS = (14, 28, 56, 90)
"""The ages, in days, under which cases are pooled."""
Z_LIMIT = 2.8
DAYS_BETWEEN_EXPORTS = 35
"""A source that is refreshed only once a month is never older than this."""

_OLDEST = SPANS[-1]
_ARRIVAL_SPANS = (7, 14, 28, 56)
# A season or a new control can halve the events. A feed that delivers far less has a fault.
_LULL = 0.4
_CHANCE = 1e-4
# Neither review nor declining reaches under this rank.
_UNREVIEWED = 0.9
_SURELY_SOME = 4
_MOST_UNTIMED = 0.25


class Look(Record):
    """What the young labels said on one day. It is never a verdict."""

    format_version: int = FORMAT_VERSION
    day: date
    findings: tuple[Finding, ...]
    warns: bool | None = None
    """None if there was nothing to compare."""
    worsens: bool = False
    """True if a degradation is open, and the young labels are clearly under its level too."""
    stall: Finding | None = None
    first_day: date | None = None
    last_day: date | None = None
    """The span of the cases that `events`, `drop` and `z` are about."""
    events: int = 0
    drop: float | None = None
    z: float | None = None
    variant: str | None = None
    waves: tuple[Wave, ...] = ()
    comparison: Comparison | None = None
    """Its `before` is the baseline as labels of the same ages showed it."""
    judged_through: str = ""
    """The latest month that had a final verdict on that day."""
    already_open: bool = False
    """True if a degradation was open in that month, so that a warning would be no news."""
    quiet: bool = False

    @property
    def month(self) -> str:
        return month_of(self.day)


class _Stream(NamedTuple):
    """How the labels of the events up to some rank usually arrive."""

    code: str
    top: float
    pause: float


class _Mature:
    """The events of some months whose labels have all but stopped arriving."""

    def __init__(self, months: Months) -> None:
        self.months, self.limit = months, z_limit(Z_LIMIT, len(months))
        events = Events.joined([month.events for month in months])
        timed = ~np.isnan(events.delay)
        self.is_timed = events.mean(timed) >= 0.5
        self.events = events.times(timed).ranked()
        self.delay = np.fmin(events.delay, _OLDEST).astype(np.intp)
        by_day = np.concatenate([month.cases_by_day for month in months])
        self.cases, self.days = by_day.sum(), np.count_nonzero(by_day)
        self.daily, self.per_group = usual_day(months), events.total / events.groups

    def by_delay(self, weight: Floats) -> Floats:
        return sums_by(self.delay, weight, _OLDEST + 1)[:-1]

    @cached_property
    def known_by_age(self) -> Floats:
        return np.cumsum(self.by_delay(self.events.weight)) / self.events.total

    @cached_property
    def streams(self) -> list[_Stream]:
        """All labels, and those of the low-scored events.

        Review may go on confirming the flagged cases while chargebacks have stopped, and the score
        would then look better than ever.
        """
        held = self.events.weight > 0
        rank, known = self.events.rank[held], (self.events.day + self.events.delay)[held]
        tops = {"labels_stalled": 1.0, "low_labels_stalled": min(np.median(rank), _UNREVIEWED)}
        return [_Stream(code, top, _usual_pause(known[rank <= top])) for code, top in tops.items()]


_mature = lru_cache(maxsize=4)(_Mature)


class _Young:
    """The events that were known before a day, and the cases that they came from."""

    def __init__(self, months: Sequence[Facts], healthy: _Mature, today: int) -> None:
        self.months = months
        known = [f.events.times(f.events.day + f.events.delay < today) for f in months]
        self.all = Events.joined(known).ranked()
        self.known_on = self.all.day + self.all.delay
        # Ages count from the last label, or a feed that is days behind would flatter the score.
        self.last = int(self.known_on.max(initial=-1, where=self.all.weight > 0))
        calm, self.wave_days = [], list[int]()
        for facts, events in zip(months, known, strict=True):
            share = healthy.known_by_age[np.clip(self.last - facts.days, 0, _OLDEST - 1)]
            found = partial(surge_days, facts, events, healthy.daily * share, today)
            suspected = found(suspected=True)
            self.wave_days += (certain := found())
            calm.append(Calm(facts, suspected or certain))
        set_apart = [day for month in calm for day in month.set_apart]
        self.events = self.all.times(~np.isin(self.all.day, set_apart))
        days = np.concatenate([facts.days for facts in months])
        cases = np.concatenate([month.cases_by_day for month in calm]) * (days < today)
        self._days, self._cases = days[cases > 0], cases[cases > 0]
        self.first = int(self._days.min(initial=today))
        self.newest = max(int(self._days.max(initial=-1)), self.last)
        if not any(tally.non_events for facts in months for tally in facts.tallies):
            ceiling = np.minimum(self.events.ceiling, self._ceiling(healthy))
            self.events = replace(self.events, ceiling=ceiling)

    def _ceiling(self, healthy: _Mature) -> float:
        """Where only events are listed, declining shows as top ranks that have none."""
        for days in _ARRIVAL_SPANS[:2]:
            latest = (self.events.weight > 0) & (self.last - self.events.day < days)
            top = self.events.rank.max(initial=0, where=latest)
            due = healthy.events.times(self.shown(healthy, days) * (healthy.events.rank > top))
            if top > _UNREVIEWED and due.total > _SURELY_SOME * healthy.per_group:
                return float(top)
        return 1.0

    def shown(self, mature: _Mature, days: int) -> Floats:
        """An event that took d days to be known would show only among the cases that are so old."""
        older, _ = self.older(self.last)
        shown: Floats = (older[np.minimum(mature.delay, days)] - older[days]) / mature.cases
        return shown

    def older(self, day: int) -> tuple[Floats, Floats]:
        """Return, for each age on a day, the cases that are at least so old, and their days."""
        age = day - self._days
        inside = (age >= 0) & (age < _OLDEST)
        by_age = (np.bincount(age[inside], w, _OLDEST + 1) for w in (self._cases[inside], None))
        cases, days = (np.cumsum(each[::-1], dtype=np.float64)[::-1] for each in by_age)
        return cases, days


class _Span(NamedTuple):
    """The cases under some age, against mature ones as they stood at the same ages."""

    days: int
    whole: Contrast
    fallen: list[Fall]


def look(
    young: Sequence[Facts], course: Course | None, today: date, rules: Rules, *, ended: bool
) -> Look:
    """Compare the events known before `today` with what the healthy months would have shown.

    Parameters
    ----------
    young : sequence of Facts
        The months whose labels have not matured. Whatever is dated `today` or later is ignored.
    course : Course or None
        The latest mature month's.
    ended : bool
        True if the model is no longer watched, so that no new cases are due.
    """
    seen = Look(day=today, findings=(Finding.of("young_no_baseline"),))
    if course is None:
        return seen
    seen = seen.model_copy(update={"judged_through": course.month, "already_open": course.is_open})
    if not (months := _with_rows(course.healthy)):
        return seen
    if not (healthy := _mature(months)).is_timed:
        return seen.but(findings=[Finding.of("young_untimed")])
    now = (today - as_date(0)).days
    young = [facts for facts in young if not facts.summary] or [Facts(month=month_of(today))]
    labels = _Young(young, healthy, now)
    waves = [*waves_in(labels.all, labels.wave_days, months, rules.currency, young=True)]
    untimed = sum(f.events.weight @ np.isnan(f.events.delay) for f in young)
    if untimed > _MOST_UNTIMED * (untimed + labels.all.total):
        return seen.but(findings=[Finding.of("young_labels_untimed", events=untimed)], waves=waves)
    stall = None
    if not ended and now - labels.newest > DAYS_BETWEEN_EXPORTS:
        if month_of(as_date(now - DAYS_BETWEEN_EXPORTS // 2)) not in course.lulls:
            stall = Finding.of("source_is_old", days=DAYS_BETWEEN_EXPORTS)
    elif labels.newest >= 0:
        stall = next(_stalls(labels, healthy), None)
    seen = seen.model_copy(update={"stall": stall, "waves": tuple(waves)})
    if not (spans := [*_spans(labels, healthy, rules.max_drop, healthy.limit)]):
        events = round(labels.events.total)
        return seen.but(findings=[Finding.of("young_too_few", events=events)], events=events)
    fired = [span for span in spans if span.fallen]
    span = max(fired, key=lambda each: max(f.margin for f in each.fallen), default=spans[-1])
    seen = _told(seen, span, labels, healthy, rules.currency)
    down = _with_rows(course.fallen) if fired else ()
    # Fallen months were picked for being low, so their being few is no reason to ask for more.
    further = _spans(labels, _mature(down), rules.max_drop, healthy.limit) if down else ()
    if any(each.fallen for each in further):
        return seen.but(worsens=True, findings=[*seen.findings, Finding.of("young_worsens")])
    return seen


def _with_rows(months: Months) -> Months:
    return tuple(month for month in months if month.events.total and not month.facts.summary)


def _spans(young: _Young, mature: _Mature, max_drop: float, limit: float) -> Iterator[_Span]:
    events, baseline = alike(young.events, mature.events)
    for days in SPANS:
        shown = young.shown(mature, days)
        sides = events.times(young.last - events.day < days), baseline.times(shown)
        if sides[0].is_enough and sides[1].is_enough:
            rate = mature.events.total / mature.cases
            # Among all cases an event also meets the other events, and beats half of them.
            # More events than usual must not pass for a fall.
            extra = rate / 2 * max(sides[0].total / sides[1].total - 1, 0)
            fallen = falls(*sides, max_drop, limit)
            clear = [f for f in fallen if f.contrast.drop - extra > f.contrast.tolerance]
            yield _Span(days, Contrast(*sides, max_drop), clear)


def _told(seen: Look, span: _Span, young: _Young, healthy: _Mature, currency: str | None) -> Look:
    whole, start = span.whole, max(young.last - span.days + 1, young.first)
    first, last = as_date(start), as_date(young.last)
    months = [facts for facts in young.months if month_of(first) <= facts.month <= month_of(last)]
    baseline = [month.facts for month in healthy.months]
    loss = _losses(whole.recent, young, healthy, span.days)
    answer = Answer(whole, span.fallen, months, baseline, loss)
    period = {"first": str(first), "last": str(last), "events": whole.recent.total}
    if span.fallen:
        opening = Finding.of("when.young", first=str(first))
        findings = [*answer.sentences(opening, currency), Finding.of("young_so_far", **period)]
    else:
        sight = Finding.of("young_sight", drop=whole.visible_drop(healthy.limit))
        findings = [Finding.of("young_no_fall", **period), sight]
    before, now = (figures_of([], side, side) for side in (whole.baseline, whole.recent))
    unknown = dict.fromkeys(("event_rate", "flag_rate", "precision"))
    sizes = {"cases": young.older(young.last)[0][[0, span.days]] @ [1, -1]}
    return seen.but(
        findings=findings,
        warns=bool(span.fallen),
        first_day=first,
        last_day=last,
        events=round(whole.recent.total),
        drop=whole.drop,
        z=whole.z,
        variant=answer.variant,
        comparison=answer.comparison(*(each.but(**unknown, **sizes) for each in (before, now))),
    )


def _losses(recent: Events, young: _Young, healthy: _Mature, days: int) -> Losses | None:
    """Scale up the losses known so far by how fast the healthy months' became known."""
    now, before = missed_amounts(recent), missed_amounts(healthy.events)
    if not (now and before and before.total):
        return None
    _, older = young.older(young.last)
    due = healthy.by_delay(before.weight)[:days] @ (older[:days] - older[days]) / healthy.days
    usual = before.total / sum(month.share for month in healthy.months)
    return Losses(float(usual * now.total / due), usual) if due else None


def _stalls(young: _Young, healthy: _Mature) -> Iterator[Finding]:
    """Yield each span of days in which far fewer labels arrived than were due."""
    events, usual = alike(young.events, healthy.events)
    cases, days = young.older(young.newest)
    # A peak brings more cases and no more fraud, and a new control leaves fewer events for good.
    older = np.minimum(cases / healthy.cases, days / healthy.days)
    older *= min(healthy.daily * healthy.days / healthy.events.total, 1)
    is_young = young.newest - events.day < _OLDEST
    for code, top, pause in healthy.streams if usual.total else ():
        by_delay = healthy.by_delay(usual.weight * (healthy.events.rank <= top))
        arrived = events.weight * (is_young & (events.rank <= top))
        for span in (each for each in _ARRIVAL_SPANS if each > pause):
            due = by_delay @ (older[:-1] - older[np.minimum(np.arange(_OLDEST) + span, _OLDEST)])
            seen, groups = (
                arrived @ (young.known_on > young.newest - span),
                usual.groups / usual.total,
            )
            if (
                seen < _LULL**2 * due
                and special.pdtr(seen * groups, _LULL * due * groups) < _CHANCE
            ):
                yield Finding.of(
                    code, seen=seen, due=due, days=span, until=str(as_date(young.newest))
                )


def _usual_pause(known: Floats) -> float:
    """Return the days that commonly pass with no label, which are many if they come in batches."""
    days, counts = np.unique(known, return_counts=True)
    pauses = np.repeat(np.diff(days), counts[1:])
    return float(np.quantile(pauses, 0.75)) if len(pauses) else np.inf
