"""What one month's rows say, from that month alone. Facts outlive the rows, and name no person."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import special

from ..columns import Columns
from ..declined import find_declined
from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases, effective_number
from ..groups import group_codes, shared_ids
from ..masking import FEWEST_GROUPS
from ..records import Interval, Measured, Record, Volume
from ..screening import day_numbers
from .calendar import bounds
from .evidence import VERSION, Z_95, Events, Label

MOST_VALUES = 60
"""The values of one segment column, and the versions, that are told apart in a month."""

_VERSIONS_SKETCHED = 5
_LEVELS = (np.arange(100) + 0.5) / 100
# Products of a few weights and amounts must neither overflow nor vanish.
_LIGHTEST, _HEAVIEST = 1e-12, 1e18
_TOP_SHARE, _MOST_BUSY_DAYS = 0.05, 7
_MOSTLY_DECLINED = 0.25

Numbers = tuple[float, ...]
Wholes = tuple[int, ...]


@dataclass(frozen=True)
class Rules:
    """The settings that the monitor's rules read, for one month."""

    max_drop: float = 0.05
    max_psi: float = 0.25
    max_volume_ratio: float = 2
    max_flag_ratio: float = 1.5
    currency: str | None = None
    pinned: tuple[str, str] | None = None
    confirmed: bool = False


class Tally(NamedTuple):
    """The weight of the scored cases that are not events. Those of two sets add up."""

    cases: float = 0
    non_events: float = 0
    with_cutoff: float = 0
    flagged: float = 0
    non_events_flagged: float = 0


class Figures(Record):
    """What a reader is shown of some cases. A figure is None where it was not measured."""

    cases: Volume
    events: Volume
    event_rate: Measured = None
    auroc: Interval | None = None
    flag_rate: Measured = None
    recall: Measured = None
    precision: Measured = None
    amount_caught: Measured = None
    amount_missed: Measured = None

    @classmethod
    def of(cls, tallies: Iterable[Tally], events: Events) -> Self:
        rest = Tally(*map(sum, zip(*tallies, strict=True)))
        caught, missed = (float(events.weight @ (events.flagged == flag)) for flag in (1, 0))
        saved, lost = (events.weight * events.amount @ (events.flagged == flag) for flag in (1, 0))
        placed = events.times(events.non_events > 0)
        return cls(
            cases=_whole(rest.cases + events.total),
            events=_whole(events.total),
            event_rate=_share(events.total, rest.non_events + events.total),
            auroc=placed.interval() if placed.total else None,
            flag_rate=_share(rest.flagged + caught, rest.with_cutoff + caught + missed),
            recall=_share(caught, caught + missed),
            precision=_share(caught, caught + rest.non_events_flagged),
            amount_caught=_share(saved, saved + lost),
            amount_missed=lost if saved + lost else None,
        )


class Sketch(Record):
    """A version's scores on ordinary days: the share under each of some values, and up to it."""

    values: Numbers
    under: Numbers
    up_to: Numbers
    rows: float
    """The effective number of scores."""
    flag_rate: Measured

    @classmethod
    def of(cls, ascending: Floats, weight: Floats, flag_rate: float | None) -> Self:
        running = np.r_[0, np.cumsum(weight)]
        running /= running[-1]
        values = ascending[np.searchsorted(running, _LEVELS) - 1]
        # Where one value holds most of the cases, the others need quantiles of their own.
        low, high = (running[np.searchsorted(ascending, values[50], s)] for s in ("left", "right"))
        if high - low > 0.5:
            rest = _LEVELS * (1 - high + low)
            at = np.searchsorted(running, np.where(rest < low, rest, rest + high - low)) - 1
            values = np.r_[values, ascending[np.clip(at, 0, len(ascending) - 1)]]
        values = np.unique(np.r_[ascending[0], values, ascending[-1]])
        under, up_to = (running[np.searchsorted(ascending, values, s)] for s in ("left", "right"))
        listed = _listed(values=values, under=under.round(7), up_to=up_to.round(7))
        return cls(rows=effective_number(weight), flag_rate=flag_rate, **listed)

    def share_below(self, edges: Floats, *, inclusive: bool) -> Floats:
        """Return the share of the scores under each edge, or up to it."""
        values = np.array(self.values)
        at = np.searchsorted(values, edges, "right" if inclusive else "left")
        left, right = values[np.maximum(at - 1, 0)] / 2, values[np.minimum(at, len(values) - 1)] / 2
        way = np.divide(edges / 2 - left, right - left, np.zeros(len(edges)), where=right > left)
        low, high = np.r_[0, self.up_to][at], np.r_[self.under, 1][at]
        share: Floats = low + way * (high - low)
        return share


class Version(Record):
    """The cases that one model version scored."""

    name: str | None
    cases: float
    tally: Tally
    non_events: float
    """Their effective number."""
    ceiling: float = 1
    cutoff: float | None = None
    """None unless one cut-off held all month."""
    scores: Sketch | None = None


class Segments(Record):
    """One column's values that hold the most events, and each event's (-1 for any other)."""

    values: tuple[str, ...]
    tallies: tuple[Tally, ...]
    of_events: Wholes
    is_whole: bool = False
    """True if the column had no other value."""


class EventTable(Record):
    """One column for each field of `Events`. A column that says nothing is empty."""

    day: Wholes = ()
    placed: Numbers = ()
    rank: Numbers = ()
    group: Wholes = ()
    version: Wholes = ()
    weight: Numbers = ()
    amount: Numbers = ()
    flagged: Wholes = ()
    delay: Wholes = ()


class Facts(Record):
    """A month's cases by day, version and segment, and each of its events' placement and amount."""

    month: str
    rows_by_day: Wholes = ()
    cases_by_day: Numbers = ()
    blank_scores: float = 0
    versions: tuple[Version, ...] = ()
    """The one that scored most comes first."""
    segments: Mapping[str, Segments] = {}
    table: EventTable = EventTable()
    summary: Figures | None = None
    """All that is known of a month whose rows were gone before its facts were kept."""
    fallen: bool = False
    """What had been concluded of such a month."""

    @classmethod
    def of(
        cls,
        month: str,
        frame: pd.DataFrame,
        columns: Columns,
        *,
        time_zone: str,
        cutoff: Floats | None,
    ) -> Self:
        """Sum up a month's parsed rows. `cutoff` holds each row's own, or NaN."""
        rows = _Rows(month, frame, columns, time_zone, cutoff)
        versions = tuple(rows.versions())
        return cls(
            month=month,
            rows_by_day=np.bincount(rows.day, minlength=rows.days).tolist(),
            cases_by_day=np.bincount(rows.day, rows.weight, rows.days).tolist(),
            blank_scores=rows.blank_scores,
            versions=versions,
            segments={name: rows.segments(name) for name in columns.segments if name in frame},
            table=rows.table(),
        )

    @classmethod
    def from_summary(
        cls,
        month: str,
        *,
        cases: int,
        events: int,
        auroc: Interval | None,
        model_version: str | None,
        fallen: bool,
    ) -> Self:
        """Stand in for a month of which only the counts and the AUROC are left."""
        others = max(cases - events, 0)
        figures = Figures(cases=cases, events=events, event_rate=_share(events, cases), auroc=auroc)
        tally = Tally(cases=others, non_events=others)
        version = Version(name=model_version, cases=cases, tally=tally, non_events=others)
        return cls(month=month, versions=(version,), summary=figures, fallen=fallen)

    @property
    def model_version(self) -> str | None:
        return self.versions[0].name if self.versions else None

    @property
    def cases(self) -> float:
        return sum(version.cases for version in self.versions)

    @property
    def tallies(self) -> list[Tally]:
        return [version.tally for version in self.versions]

    @cached_property
    def days(self) -> Codes:
        """The month's days, counted from 1970."""
        return _days_of(self.month)

    @cached_property
    def figures(self) -> Figures:
        return self.summary or Figures.of(self.tallies, self.events)

    @cached_property
    def by_segment(self) -> Mapping[Label, Figures]:
        """A segment's events are placed among all non-events, since one cut-off serves them all."""
        return {
            (column, value): self._part((column, value), tally)
            for column, kept in self.segments.items()
            for value, tally in zip(kept.values, kept.tallies, strict=True)
        }

    @cached_property
    def by_version(self) -> Mapping[str, Figures]:
        return {v.name: self._part((VERSION, v.name), v.tally) for v in self.versions if v.name}

    def _part(self, label: Label, tally: Tally) -> Figures:
        return Figures.of([tally], self.events.times(self.events.has(label)))

    def score_histogram(self, edges: Sequence[float] | Floats) -> Floats | None:
        """Return the share of the main version's scores between each two edges."""
        if not (self.versions and (scores := self.versions[0].scores)):
            return None
        at = np.asarray(edges, np.float64)
        under = scores.share_below(at[:-1], inclusive=False)
        return np.diff(np.append(under, scores.share_below(at[-1:], inclusive=True)))

    @cached_property
    def events(self) -> Events:
        table = _binormal_events(self.summary) if self.summary else self.table
        size = len(table.day)

        def column(name: str, default: float) -> Floats:
            return np.array(getattr(table, name) or np.full(size, default), np.float64)

        version, flagged, delay = column("version", 0), column("flagged", -1), column("delay", -1)
        named = {(VERSION, v.name): version == at for at, v in enumerate(self.versions) if v.name}
        for name, kept in self.segments.items():
            codes = np.array(kept.of_events)
            named |= {(name, value): codes == at for at, value in enumerate(kept.values)}
        of_version = np.array([(v.ceiling, v.cases, v.non_events) for v in self.versions])
        ceiling, cases, non_events = of_version.reshape(-1, 3)[version.astype(np.intp)].T
        return Events(
            weight=column("weight", 1),
            placed=column("placed", 0),
            rank=column("rank", 0),
            amount=column("amount", 0),
            flagged=np.where(flagged < 0, np.nan, flagged),
            day=self.days[list(table.day)],
            delay=np.where(delay < 0, np.nan, delay),
            ceiling=ceiling,
            cases=cases,
            non_events=non_events,
            group=np.array(table.group or range(size), np.int64),
            month=np.zeros(size, np.int64),
            members={label: np.flatnonzero(inside) for label, inside in named.items()},
        )


def _binormal_events(summary: Figures) -> EventTable:
    """Return evenly spread events with a summary's AUROC, as many as its interval is worth."""
    if not (summary.auroc and summary.events):
        return EventTable()
    lead = math.sqrt(2) * special.ndtri(np.clip(summary.auroc.estimate, 1e-6, 1 - 1e-6))
    worth = special.ndtr(lead + special.ndtri(_LEVELS)).var() * (2 * Z_95) ** 2
    width = summary.auroc.width
    size = max(round(min(summary.events, worth / width**2 if width else math.inf, 5000)), 1)
    placed = special.ndtr(lead + special.ndtri((np.arange(size) + 0.5) / size))
    placed = np.clip(placed + summary.auroc.estimate - placed.mean(), 0, 1)
    day, weight = np.arange(size) * 11 % 28, np.full(size, summary.events / size)
    return EventTable(**_listed(day=day, placed=placed, rank=placed, weight=weight))


class _Rows:
    """A month's scored cases as arrays."""

    def __init__(
        self,
        month: str,
        frame: pd.DataFrame,
        columns: Columns,
        time_zone: str,
        cutoff: Floats | None,
    ) -> None:
        self._frame, self._columns, self._zone = frame, columns, time_zone
        days = _days_of(month)
        self.days, self._first = len(days), days[0]
        score, weight = self._numbers(columns.score), self._numbers(columns.weight, 1)
        day = local_days(frame[columns.date], time_zone) - self._first
        counted = (day >= 0) & (day < self.days) & (weight > 0)
        weight = np.clip(weight, _LIGHTEST, _HEAVIEST)
        self.blank_scores = weight[counted & np.isnan(score)].sum()
        self._at = at = np.flatnonzero(counted & ~np.isnan(score))
        self.weight, self.day = weight[at], day[at].astype(np.intp)
        self._sign = 1 if columns.higher_is_riskier else -1
        self._risk, outcome = score[at] * self._sign, self._numbers(columns.outcome)[at]
        self._event, self._good = outcome == 1, outcome == 0
        self._cutoff = np.full(len(at), np.nan) if cutoff is None else cutoff[at]
        self._has_cutoff = ~np.isnan(self._cutoff)
        self._flagged = self._risk >= self._cutoff * self._sign
        self._placed, self._rank = np.zeros((2, len(at)))
        self._version = np.zeros(len(at), np.intp)

    def _numbers(self, name: str | None, default: float = np.nan) -> Floats:
        if name not in self._frame:
            return np.full(len(self._frame), default, np.float64)
        numbers: Floats = self._frame[name].to_numpy(np.float64, na_value=np.nan)
        return numbers

    def _tallies(self, code: Codes, size: int) -> list[Tally]:
        kind = self._event * 8 + self._good * 4 + self._has_cutoff * 2 + self._flagged
        held = np.bincount(code * 16 + kind, self.weight, size * 16).reshape(size, 2, 2, 2, 2)[:, 0]
        parts = (held, held[:, 1], held[:, :, 1], held[..., 1], held[:, 1, :, 1])
        return [Tally(*(float(part[at].sum()) for part in parts)) for at in range(size)]

    def _coded(self, name: str, by: Sequence[Floats]) -> tuple[Codes, list[str]]:
        """Number a column's values from the heaviest. All beyond `MOST_VALUES` share a code."""
        codes, values = pd.factorize(self._frame[name])
        if values.dtype.kind == "f":  # Codes are read as floats, since one may be blank.
            values = values.astype(str).str.removesuffix(".0")
        codes, names = codes[self._at] + 1, np.r_[[""], np.asarray(values, object)].astype(str)
        held = [np.bincount(codes, each, len(names)) for each in by]
        order = np.lexsort((names, *held))[::-1]
        kept = order[held[0][order] > 0][:MOST_VALUES]
        number = np.full(len(names), len(kept))
        number[kept] = np.arange(len(kept))
        return number[codes], names[kept].tolist()

    def segments(self, name: str) -> Segments:
        code, values = self._coded(name, (self.weight, self.weight * self._event))
        # A number is not masked, and one that few groups hold may be a customer's own.
        kept = [
            at
            for at, value in enumerate(values)
            if not value.replace(".", "").isdigit()
            or group_codes(self._groups[code == at]).max() + 1 >= FEWEST_GROUPS
        ]
        number = np.full(len(values) + 1, -1)
        number[kept] = range(len(kept))
        tallies = self._tallies(code, len(values) + 1)
        return Segments(
            values=tuple(values[at] for at in kept),
            tallies=tuple(tallies[at] for at in kept),
            of_events=number[code[self._event]].tolist(),
            is_whole=len(kept) == len(values) < MOST_VALUES,
        )

    def versions(self) -> list[Version]:
        """Place each event among its own version's cases, since versions differ in scale."""
        names = [""]
        if (column := self._columns.model_version) and column in self._frame:
            self._version, names = self._coded(column, (self.weight,))
            if "" in names and len(names) > 1:  # A row with no version counts for the main one.
                blank, names = names.index(""), [name for name in names if name]
                code = self._version
                self._version = np.where(code == blank, 0, code - (code > blank))
        tallies = self._tallies(self._version, len(names) + 1)
        order = np.argsort(self._risk)
        rows = [order[self._version[order] == at] for at in range(len(names) + 1)]
        return [
            self._version_of(rows[at], name or None, tallies[at], at < _VERSIONS_SKETCHED)
            for at, name in enumerate([*names, ""])
            if len(rows[at])
        ]

    def _version_of(self, rows: Codes, name: str | None, tally: Tally, sketch: bool) -> Version:
        risk, weight, good = self._risk[rows], self.weight[rows], self._good[rows]
        event = self._event[rows]
        ordinary = _ordinary_days(self.day[rows], risk, weight)
        usual, events = rows[ordinary], rows[event]
        among = self._risk[usual], self.weight[usual]
        self._rank[events] = _share_under(risk[event], *among)
        self._placed[events] = _share_under(risk[event], risk[good], weight[good])
        ceiling, known = 1.0, event | good
        if len(rows) / 2 < known.sum() < len(rows):
            cases = Cases(risk[known], event[known], rows[known], weight[known])
            top = find_declined(cases, risk[~known], weight[~known])
            if top and not top.controlled and top.blank_share > _MOSTLY_DECLINED:
                ceiling = float(among[1] @ (among[0] < top.from_score) / among[1].sum())
        cutoff = self._cutoff[rows]
        flag_rate = _share(among[1] @ self._flagged[usual], among[1] @ self._has_cutoff[usual])
        way = slice(None, None, self._sign)
        scores = among[0][way] * self._sign + 0.0, among[1][way]
        return Version(
            name=name,
            cases=weight.sum(),
            tally=tally,
            non_events=effective_number(weight[good]),
            ceiling=ceiling,
            cutoff=cutoff[0] if np.isfinite(cutoff[0]) and (cutoff == cutoff[0]).all() else None,
            scores=Sketch.of(*scores, flag_rate) if sketch else None,
        )

    @cached_property
    def _groups(self) -> Codes:
        """Each case's group, or -1 for a blank."""
        if self._columns.group not in self._frame:
            return np.full(len(self._at), -1)
        codes: Codes = pd.factorize(self._frame[self._columns.group])[0][self._at]
        return codes

    def _is_guest(self) -> Flags:
        order, shared = np.argsort(self._risk), np.zeros(len(self._at), np.bool_)
        cases = Cases(self._risk, self._event, self._groups).take(order)
        shared[order] = shared_ids(cases, self.day[order].astype(np.float64))
        return shared

    def table(self) -> EventTable:
        event, columns = self._event, self._columns
        at, day = self._at[event], self.day[event]
        table: dict[str, Any] = {"day": day}
        table |= {"placed": self._placed[event].round(6), "rank": self._rank[event].round(6)}
        if self._version.any():
            table["version"] = self._version[event]
        if columns.weight:
            table["weight"] = self.weight[event]
        if columns.amount:
            table["amount"] = np.fmin(np.fmax(self._numbers(columns.amount)[at], 0), _HEAVIEST)
        if self._has_cutoff.any():
            table["flagged"] = np.where(self._has_cutoff, self._flagged, -1)[event]
        if columns.group in self._frame:
            named = pd.factorize(self._frame[columns.group].array.take(at))[0]
            if np.bincount(named + 1, minlength=2)[1:].max() > len(at) / 20:
                named[self._is_guest()[event]] = -1
            table["group"] = group_codes(named)
        if columns.outcome_at in self._frame:
            known = local_days(self._frame[columns.outcome_at].take(at), self._zone)
            delay = np.maximum(known - self._first - day, 0)
            table["delay"] = np.nan_to_num(delay, nan=-1).astype(np.int64)
        return EventTable(**_listed(**table))


def _ordinary_days(day: Codes, ascending: Floats, weight: Floats) -> Flags:
    """Leave out the few days that are crowded with top scores, as in an attack that is caught."""
    top = ascending >= ascending[int(len(day) * (1 - _TOP_SHARE))]
    rows = np.bincount(day)
    share = np.bincount(day, weight * top) / np.maximum(np.bincount(day, weight), _LIGHTEST)
    usual = np.sort(share[rows > 0])[(np.count_nonzero(rows) - 1) // 2]
    busy = share > 2 * usual + 5 * np.sqrt(max(usual, _TOP_SHARE) / np.maximum(rows, 1))
    ordinary: Flags = ~busy[day] | (busy.sum() > _MOST_BUSY_DAYS)
    return ordinary


def _share_under(values: Floats, ascending: Floats, weight: Floats) -> Floats:
    """Ties count half. Among no cases, that is all there is."""
    if not len(weight):
        return np.full(len(values), 0.5)
    running = np.r_[0, np.cumsum(weight)]
    low, high = (running[np.searchsorted(ascending, values, side)] for side in ("left", "right"))
    share: Floats = (low + high) / 2 / running[-1]
    return share


def local_days(moments: pd.Series, time_zone: str) -> Floats:
    """Return each moment's day in a time zone, counted from 1970, or NaN for a blank."""
    return day_numbers(moments if moments.dt.tz is None else moments.dt.tz_convert(time_zone))


def _days_of(month: str) -> Codes:
    return np.arange(*np.array(bounds(month), "datetime64[D]").view(np.int64))


def _listed(**arrays: Floats | Codes) -> dict[str, Any]:
    return {name: each.tolist() for name, each in arrays.items()}


def _share(part: float | Floats, whole: float | Floats) -> float | None:
    return float(part / whole) if whole else None


def _whole(count: float) -> float:
    return round(count) if abs(count - round(count)) < 1e-6 else count
