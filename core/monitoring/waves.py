"""Waves of fraud: a few days with many times the usual events.

A wave is an incident of its own. It is on neither side of a comparison, since one that is caught
would raise the baseline or hide a decay, and one that is missed would pass for a lasting fall.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from statistics import median

import numpy as np

from ..estimators.arrays import Codes, Flags, Floats
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Record
from ..screening import as_date
from .evidence import VERSION, Events, Label
from .facts import Facts

_TIMES_THE_USUAL, _SHARE_ON_ITS_FLANKS = 8, 0.4
# A rise that lasts longer is the new traffic, and must be judged.
_MOST_DAYS = 10
_FEWEST_EVENTS, _SHARE_OF_A_MONTH = 30, 0.5
_TOP_RANK = 0.95
_MOST_NAMED = 4


class Wave(Record):
    """One run of such days. It is `missed` if most of its events got through."""

    first: date
    last: date
    events: int
    missed: bool
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class Calm:
    """A month without the days of its waves."""

    facts: Facts
    set_apart: tuple[int, ...] = ()
    """Days since 1970."""

    @property
    def month(self) -> str:
        return self.facts.month

    @cached_property
    def events(self) -> Events:
        events = self.facts.events
        return events.times(~np.isin(events.day, self.set_apart)) if self.set_apart else events

    @cached_property
    def placed(self) -> Events:
        """The events that had non-events to be placed among."""
        return self.events.times(self.events.non_events > 0)

    @cached_property
    def cases_by_day(self) -> Floats:
        cases = np.array(self.facts.cases_by_day or np.zeros(len(self.facts.days)))
        cases[[day - self.facts.days[0] for day in self.set_apart]] = 0
        return cases

    @property
    def share(self) -> float:
        return 1 - len(self.set_apart) / len(self.facts.days)

    @property
    def monthly_events(self) -> float:
        return self.events.total / self.share


def usual_day(healthy: Sequence[Calm]) -> float:
    """Return the events of a day on which there are cases, in the latest months."""
    daily = [m.events.total / n for m in healthy[-3:] if (n := np.count_nonzero(m.cases_by_day))]
    return median(daily) if daily else 0.0


def surge_days(
    facts: Facts,
    events: Events,
    usual: float | Floats,
    today: float = np.inf,
    *,
    suspected: bool = False,
) -> tuple[int, ...]:
    """Return the days with far more events than both the month's other days and the `usual`.

    Most labels of a wave that was missed come late, and until then its frauds pass for a rise in
    traffic. So young labels also set apart the days that are only `suspected`.
    """
    day, size = events.day - facts.days[0], len(facts.days)
    rows = np.bincount(day, events.weight > 0, size)
    if facts.summary or rows.max() < MIN_EVENTS_TO_MEASURE:
        return ()
    held, cases = np.bincount(day, events.weight, size), np.array(facts.cases_by_day)
    is_open, others = (cases > 0) & (facts.days < today), cases - held
    # The first days of a month that is not over may all belong to the wave.
    own = np.median(held[is_open]) if is_open.sum() > _MOST_DAYS or today > facts.days[-1] else 0
    times = held / np.maximum(usual, max(own, events.total / events.count))
    if not suspected:  # A sale brings more fraud with its other cases.
        times /= np.maximum(others / max(np.median(others[is_open]), 1), 1)
    limit = _TIMES_THE_USUAL / 2 if suspected else _TIMES_THE_USUAL
    surge = (times > limit) & (rows >= MIN_EVENTS_TO_MEASURE)
    surge |= _beside(surge) & (times > limit * _SHARE_ON_ITS_FLANKS)
    return tuple(facts.days[surge].tolist()) if surge.sum() <= _MOST_DAYS else ()


def _beside(days: Flags) -> Flags:
    return np.convolve(days, np.ones(3), "same") > 0


def waves_in(
    events: Events, days: Sequence[int], healthy: Sequence[Calm], currency: str | None, young: bool
) -> Iterator[Wave]:
    """Describe each run of surge days that is large enough to be news."""
    if not days:
        return
    usual = median(month.monthly_events for month in healthy) if healthy else None
    ordinary = events.times(~np.isin(events.day, days)).total if usual is None else usual
    for run in np.split(np.array(days), np.flatnonzero(np.diff(days) > 2) + 1):
        wave = events.times(np.isin(events.day, run))
        if wave.count >= _FEWEST_EVENTS and wave.total >= _SHARE_OF_A_MONTH * ordinary:
            yield _described(wave, run, ordinary, healthy, currency, young)


def _described(
    wave: Events,
    days: Codes,
    ordinary: float,
    healthy: Sequence[Calm],
    currency: str | None,
    young: bool,
) -> Wave:
    first, last = as_date(days[0]), as_date(days[-1])
    span = {"first": str(first), "last": str(last), "events": wave.total, "usual": ordinary}
    findings = [Finding.of("wave_so_far" if young else "wave", **span), *_places(wave, healthy)]
    has_cutoff = wave.mean(np.isnan(wave.flagged)) == 0
    stopped = wave.flagged == 1 if has_cutoff else wave.rank > _TOP_RANK
    caught, lost = wave.mean(stopped), wave.weight * wave.amount @ ~stopped
    findings.append(Finding.of("wave_caught" if has_cutoff else "wave_on_top", share=caught))
    if lost:
        findings.append(Finding.of("wave_lost", loss=lost, currency=currency))
    events = round(wave.total)
    return Wave(
        first=first, last=last, events=events, missed=caught < 0.5, findings=tuple(findings)
    )


def _places(wave: Events, healthy: Sequence[Calm]) -> list[Finding]:
    """Name the segments that hold far more of the wave than of the usual events."""
    if not healthy:
        return []
    before = Events.joined([month.events for month in healthy])
    found = []
    for label in (each for each in wave.members if each[0] != VERSION):
        share, usual = wave.mean(wave.has(label)), before.mean(before.has(label))
        if share > 0.1 and share * (1 - usual) > 4 * usual * (1 - share):
            events, monthly = share * wave.total, usual * before.total / len(healthy)
            said = Finding.of("wave_in", segment=in_words(label), events=events, usual=monthly)
            found.append((share * (1 - usual), said))
    return [said for _, said in sorted(found, key=lambda each: -each[0])[:_MOST_NAMED]]


def in_words(label: Label) -> Finding:
    column, value = label
    return Finding.of("segment.value" if value else "segment.blank", column=column, value=value)
