"""Should a shadow score or another live version replace the champion? Judged at equal reviews."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..estimators.cases import Cases
from ..estimators.placements import auroc
from ..inference.estimate import TAIL
from ..policy import MIN_GROUPS_WITH_EVENTS
from ..records import DataMissing, Finding, Interval, Record
from ..screening import as_date
from .assumptions import Assumptions
from .point import hollow_top
from .rows import Rows
from .thresholds import ROUNDING
from .uncertainty import Error, change

Decision = Literal["promote", "keep", "wait", "unfair"]

_FLAG_RATE_WITHOUT_CUTOFF = 0.05
_WORTH_A_CHANGE = 0.03  # In the share of the events caught.
# The chances that luck promotes an equal rival: by its events, and by its money alone.
_BY_EVENTS, _BY_MONEY = 0.0125, 0.001
_ROOM_FOR_CHANCE = 1.5  # On the data that would just settle a lead, if it stayed as it is.
_MOST_VALUES = 12
_NEAR_THE_EDGE = 0.25
# Versions see different traffic if a share of it, or the event rate, differs by this much.
_OTHER_SHARE, _OTHER_RATE, _OTHER_TAIL = 0.1, 1.5, 0.0005


class WorseSegment(Record):
    column: str
    value: str
    recall: tuple[float, float]


class Rival(Record):
    """One rival at the champion's flag rate. Each pair is (champion, rival)."""

    name: str
    kind: Literal["shadow", "version"]
    decision: Decision
    cutoff: float | None = None
    """The rival's cut-off that keeps today's review load."""
    flag_rate: tuple[float, float] | None = None
    recall: tuple[float, float] | None = None
    gain: Interval | None = None
    """The rival's recall less the champion's."""
    amount_caught: tuple[float, float] | None = None
    amount_gain: Interval | None = None
    found_alone: tuple[float, float] | None = None
    """The events that only one of them flags. Live versions have no case in common."""
    worse_in: tuple[WorseSegment, ...] = ()
    missing: DataMissing | None = None
    findings: tuple[Finding, ...]
    """The first gives the decision."""


def shadow_rivals(window: Bench, rows: Rows, assumed: Assumptions) -> list[Rival]:
    """Compare each challenger score with the champion, on the cases that both scored."""
    rivals, names = [], dict.fromkeys(rows.columns.challenger_scores)
    champion = _champion(window, rows)
    rows = rows.take(champion) if champion.any() else rows
    for name in names:
        both = _counted(window, rows.take(~np.isnan(rows.numbers(name))))
        every, risk = np.ones(len(both), np.bool_), both.numbers(name) * both.direction
        cases = Cases(risk, both.event, both.group, both.weight).take(both.known)
        flaw = None
        if window.shared(hollow_top):
            flaw = Finding.of("unfair.hollow_top")
        elif cases.event.any() and auroc(cases) >= window.policy.leakage_auroc:
            flaw = Finding.of("unfair.leakage", auroc=auroc(cases))
        duel = _Duel(both, assumed, risk, (every, every), len(names))
        rivals.append(duel.judged(name, "shadow", flaw))
    return rivals


def version_rivals(window: Bench, rows: Rows, assumed: Assumptions) -> list[Rival]:
    """Compare each other live version with the window's own, on the days when both scored."""
    rows = _counted(window, rows)
    (code, names), ours, rivals = rows.versions, _champion(window, rows), []
    for at, name in enumerate(names) if ours.any() else ():
        if (ours & (theirs := code == at)).any():
            continue
        together = (ours | theirs) & np.isin(
            rows.day, np.intersect1d(rows.day[ours], rows.day[theirs])
        )
        both = rows.take(together)
        duel = _Duel(both, assumed, both.risk, (ours[together], theirs[together]), len(names) - 1)
        flaw = (
            Finding.of("unfair.hollow_top") if window.shared(hollow_top) else _other_traffic(duel)
        )
        if not duel.has_events and together[theirs].mean() < 0.5:
            flaw = Finding.of("unfair.days")
        rivals.append(duel.judged(name, "version", flaw))
    return rivals


def _champion(window: Bench, rows: Rows) -> Flags:
    """Mark the rows of the window's own model version."""
    name = rows.columns.model_version
    own = window.sample.frame[name].mode()[:1] if name else ()
    code, names = rows.versions
    return np.isin(code, [at for at, version in enumerate(names) if version in set(own)])


def _counted(window: Bench, rows: Rows) -> Rows:
    """A control group already stands for the declined rows."""
    declined = window.counts.declined
    return rows.take(rows.known) if declined and declined.controlled else rows


@dataclass(frozen=True, eq=False)
class _Duel:
    rows: Rows
    assumed: Assumptions
    risk: Floats
    """The rival's."""
    scored: tuple[Flags, Flags]
    """The champion's rows, and the rival's."""
    rivals: int

    @cached_property
    def has_events(self) -> bool:
        return self._victims(self.rows.event) >= MIN_GROUPS_WITH_EVENTS

    def _victims(self, events: Flags) -> int:
        cases = Cases(self.risk, events, self.rows.group, self.rows.weight)
        return min(map(cases.groups_with_events, self.scored))

    @cached_property
    def _champion_flags(self) -> Flags:
        rows, ours = self.rows, self.scored[0]
        limit = rows.limit(self.assumed, rows.last_day)
        if (flags := ours & (rows.risk >= limit)).any():
            return flags
        edge, _ = self._edge(rows.risk, ours, _FLAG_RATE_WITHOUT_CUTOFF)
        return ours & (rows.risk >= min(edge, rows.risk[ours].max()))

    def _edge(self, risk: Floats, among: Flags, rate: float) -> tuple[float, float]:
        """The lowest risk within a flag rate, and the next. A cut-off cannot split a tie."""
        values, code = np.unique(risk[among], return_inverse=True)
        top = np.cumsum(np.bincount(code, self.rows.weight[among])[::-1])
        fitting = np.searchsorted(top, rate * top[-1] * (1 + ROUNDING), "right")
        descending = np.r_[np.inf, values[::-1], values[0] - 1]
        return descending[fitting], descending[fitting + 1]

    @cached_property
    def rate(self) -> float:
        return self._share(self._champion_flags, self.scored[0])

    @cached_property
    def edge(self) -> tuple[float, float]:
        return self._edge(self.risk, self.scored[1], self.rate)

    @cached_property
    def flags(self) -> tuple[Flags, Flags]:
        return self._champion_flags, self.scored[1] & (self.risk >= self.edge[0])

    @cached_property
    def _near_the_edge(self) -> Flags:
        rates = (self.rate * (1 + side * _NEAR_THE_EDGE) for side in (-1, 1))
        high, low = (self._edge(self.risk, self.scored[1], rate)[1] for rate in rates)
        return self.scored[1] & (self.risk <= high) & (self.risk >= low)

    def _share(self, flags: Flags, worth: Floats | Flags) -> float:
        held = self.rows.weight * worth
        return float(held @ flags / (held.sum() or 1))

    def caught(self, worth: Floats | Flags) -> tuple[tuple[float, float], Error]:
        """Return the share of some worth that each one flags, and the error of the difference."""
        rows, theirs, near = self.rows, self.scored[1], self._near_the_edge
        # One more flag for the rival pushes out whatever lies at the edge of its list.
        at_edge = self._share(near, worth * theirs) / self._share(near, theirs)
        shares, influence = [], np.zeros(len(rows))
        for sign, scored, flags in zip((-1, 1), self.scored, self.flags, strict=True):
            weight, share = rows.weight * scored, self._share(flags, worth * scored)
            influence += sign * weight * worth * (flags - share) / (weight @ worth or 1)
            influence -= sign * at_edge * weight * (flags - self.rate) / weight.sum()
            shares.append(share)
        error = Error.of(influence, rows.group, rows.weight * worth)
        return (shares[0], shares[1]), error.with_rings(influence, rows.spell)

    def gain(self, worth: Floats | Flags, tail: float = TAIL) -> Interval:
        (ours, theirs), error = self.caught(worth)
        return error.around(theirs - ours, tail)

    def judged(self, name: str, kind: Any, flaw: Finding | None) -> Rival:
        rows, rival = self.rows, Finding.of(f"rival.{kind}", name=name)
        if not self.has_events:
            told = Finding.of("rival_unfair" if flaw else "rival_is_thin", rival=rival, why=flaw)
            return Rival(
                name=name, kind=kind, decision="unfair" if flaw else "wait", findings=(told,)
            )
        events, priced = rows.event, all(rows.lost @ each for each in self.scored)
        ours, theirs = self.flags
        lost, won = (
            rows.weight[rows.event & only].sum() for only in (ours & ~theirs, theirs & ~ours)
        )
        found = Rival(
            name=name,
            kind=kind,
            decision="wait",
            cutoff=rows.cutoff_between(*self.edge[::-1]) if theirs.any() else None,
            flag_rate=(self.rate, self._share(theirs, self.scored[1])),
            recall=self.caught(events)[0],
            gain=self.gain(events),
            amount_caught=self.caught(rows.lost)[0] if priced else None,
            amount_gain=self.gain(rows.lost) if priced else None,
            found_alone=(lost, won) if kind == "shadow" else None,
            worse_in=tuple(self._worse_segments()),
            findings=(),
        )
        decision, why = ("unfair", flaw) if flaw else self._decide(found)
        found = found.but(
            decision=decision, missing=self._missing(found) if decision == "wait" else None
        )
        return found.but(findings=tuple(_in_words(found, rival, why, rows.days)))

    def _decide(self, found: Rival) -> tuple[Decision, Finding]:
        rows, (ours, theirs), tail = self.rows, self.flags, _BY_EVENTS / self.rivals
        # A declined case may have been an event, which only the score that flags it would catch.
        ours_unknown, theirs_unknown = ~rows.known & ours & ~theirs, ~rows.known & theirs & ~ours
        worst, seen, best = (
            self.gain(rows.event | unknown, tail)
            for unknown in (ours_unknown, False, theirs_unknown)
        )
        if worst.is_above(0):
            if found.amount_gain and found.amount_gain.is_below(0):
                return "keep", Finding.of("because.less_money")
            return "promote", Finding.of("because.more_frauds")
        if found.amount_gain and found.amount_gain.is_above(0) and not worst.is_below(0):
            if self.gain(rows.lost, _BY_MONEY).is_above(0) and not ours_unknown.any():
                return "promote", Finding.of("because.more_money")
        elif best.is_below(_WORTH_A_CHANGE):
            return "keep", Finding.of("because.fewer" if best.is_below(0) else "because.level")
        # More data would not help if the unknown outcomes could undo most of a clear difference.
        undone = worst if seen.is_above(0) else best if seen.is_below(0) else None
        if undone and undone.estimate / seen.estimate < 0.5:
            cases = rows.weight @ (ours_unknown | theirs_unknown)
            return "unfair", Finding.of("unfair.declined", cases=cases)
        return "wait", Finding.of("because.too_close")

    def _missing(self, found: Rival) -> DataMissing:
        """Enough to show the present lead, or that the lead is too small to matter."""
        assert found.gain and found.gain.width is not None  # noqa: PT018
        distance = max(found.gain.estimate, _WORTH_A_CHANGE - found.gain.estimate)
        more = max(_ROOM_FOR_CHANCE * (found.gain.width / 2 / distance) ** 2, _ROOM_FOR_CHANCE) - 1
        return DataMissing(
            cases=math.ceil(more * len(self.rows)),
            events=math.ceil(more * self.rows.event.sum()),
            months=more * self.rows.months or None,
        )

    def _worse_segments(self) -> Iterator[WorseSegment]:
        event = self.rows.event
        segments = [
            (column, value, inside & event)
            for column, value, inside in _segments(self.rows, event)
            if self._victims(inside & event) >= MIN_GROUPS_WITH_EVENTS
        ]
        for column, value, events in segments:
            recall, error = self.caught(events)
            if recall[0] - recall[1] > max(error.margin(TAIL / len(segments)), _WORTH_A_CHANGE):
                yield WorseSegment(column=column, value=value, recall=recall)


def _segments(rows: Rows, among: Flags) -> Iterator[tuple[str, str, Flags]]:
    """Yield the commonest values, among some rows, of each segment column."""
    for column in dict.fromkeys((*rows.columns.segments, rows.columns.source)):
        if column and column in rows.frame and column != rows.columns.model_version:
            code, values = pd.factorize(rows.frame[column], sort=True)
            held = np.bincount(code[among & (code >= 0)], minlength=len(values))
            for at in np.argsort(-held, kind="stable")[:_MOST_VALUES]:
                value = values[at]
                yield column, value if isinstance(value, str) else f"{value:.15g}", code == at


def _other_traffic(duel: _Duel) -> Finding | None:
    """Say how two versions' cases differ, if they were clearly not shared out at random."""
    rows = duel.rows
    traits = [
        (Finding.of("trait.segment", column=column, value=value), inside)
        for column, value, inside in _segments(rows, np.ones(len(rows), np.bool_))
    ]
    if not np.isnan(amount := rows.numbers(rows.columns.amount)).all():
        middle = np.nanmedian(amount)
        traits.append((Finding.of("trait.amount", over=middle), amount > middle))
    found = {}
    for trait, hit in (*traits, (Finding.of("trait.events"), rows.event)):
        ours, theirs = (rows.share(hit, each) for each in duel.scored)
        if ours is None or theirs is None:
            return None
        low, high = sorted((ours.value, theirs.value))
        large = high > _OTHER_RATE * low if hit is rows.event else high - low > _OTHER_SHARE
        moved = change(ours, theirs, _OTHER_TAIL).change
        if large and (moved.is_above(0) or moved.is_below(0)):
            shares = {"ours": ours.value, "theirs": theirs.value}
            found[high - low] = Finding.of("unfair.traffic", trait=trait, **shares)
    return found[max(found)] if found else None


def _in_words(found: Rival, rival: Finding, why: Finding, days: Floats) -> Iterator[Finding]:
    def pair(figures: tuple[float, float]) -> dict[str, float]:
        return {"ours": figures[0], "theirs": figures[1]}

    yield Finding.of(f"rival_{found.decision}", rival=rival, why=why)
    if found.decision == "unfair":
        return
    assert found.flag_rate and found.recall and found.gain  # noqa: PT018
    ends = {"low": 100 * (found.gain.low or 0), "high": 100 * (found.gain.high or 0)}
    yield Finding.of("rival_recall", rate=found.flag_rate[0], **pair(found.recall), **ends)
    if found.amount_caught:
        yield Finding.of("rival_amount", **pair(found.amount_caught))
    if found.found_alone:
        yield Finding.of("rival_finds_alone", **pair(found.found_alone))
    for each in found.worse_in:
        yield Finding.of(
            "rival_is_worse_in", column=each.column, value=each.value, **pair(each.recall)
        )
    if found.flag_rate[1] < found.flag_rate[0] * (1 - _NEAR_THE_EDGE / 2):
        yield Finding.of("rival_is_coarse", rate=found.flag_rate[1])
    if found.cutoff is not None:
        yield Finding.of("rival_cutoff", cutoff=found.cutoff)
    if len(days):
        yield Finding.of("rival_days", first=str(as_date(days[0])), last=str(as_date(days[-1])))
    if found.missing:
        yield found.missing.finding()
