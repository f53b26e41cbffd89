"""A model's sources as they stood on an earlier day, and the monitor's steps on that day."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from ..core.columns import Columns
from ..core.monitoring.calendar import days_after
from ..io.parsing import ParsedTable
from ..settings import ModelSettings
from . import catch_up
from .annexes import record_falsification
from .diagnosis import record_diagnosis
from .drift import Past
from .feeds import Feed, Kinds
from .judging import CHECKS_OF, measure, record_verdict
from .loading import Loader
from .model import Model
from .shifts import measure_shift
from .windows import MonthWindow

Step = Literal["early_notice", "monthly", "early_warning"]
DAYS_TO_EARLY_NOTICE = 2
"""So that a nightly export has delivered the month's last rows."""
_MONDAY, _MORNING = 0, time(7)


@dataclass(frozen=True)
class KnownBy:
    """A feed without the events whose `outcome_at` lies after a moment."""

    feed: Feed
    columns: Columns
    moment: datetime
    lists_events: bool = False
    """True for a table of outcomes from which a case with no label yet is absent."""

    @property
    def by_month(self) -> bool:
        return self.feed.by_month

    def has(self, column: str) -> bool | None:
        return self.feed.has(column)

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        parsed, known = self.feed.read(kinds, month, date), self.columns.outcome_at
        frame = parsed.frame
        if known is None or known not in frame or not (later := frame[known] > self.moment).any():
            return parsed
        if self.lists_events:
            return ParsedTable(frame[~later].reset_index(drop=True), parsed.notes)
        hidden = {self.columns.outcome: frame[self.columns.outcome].mask(later, 0.0)}
        return ParsedTable(
            frame.assign(**hidden, **{known: frame[known].mask(later)}), parsed.notes
        )


@dataclass(frozen=True)
class Remembered:
    """A feed that is asked once for each month, however many days are replayed."""

    feed: Feed
    _read: dict[object, ParsedTable] = field(default_factory=dict)

    @property
    def by_month(self) -> bool:
        return self.feed.by_month

    def has(self, column: str) -> bool | None:
        return self.feed.has(column)

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        key = (tuple(kinds.items()), month if date or self.by_month else None, date)
        if key not in self._read:
            self._read[key] = self.feed.read(kinds, month, date)
        return self._read[key]


def calendar(model: Model, last_look: date | None) -> list[tuple[datetime, Step, str]]:
    """Return when each schedule would have run, and for which month, up to the model's time."""
    settings, steps = model.settings, list[tuple[date, Step, str]]()
    for month in model.ended_months():
        steps.append((days_after(month, DAYS_TO_EARLY_NOTICE), "early_notice", month))
        steps.append((days_after(month, settings.label_maturity_days), "monthly", month))
    steps += [(day, "early_warning", "") for day in mondays(settings, last_look)]
    zone = ZoneInfo(settings.time_zone)
    steps = sorted(
        (each for each in steps if each[0] <= model.now.astimezone(zone).date()),
        key=lambda each: each[0],
    )
    return [(datetime.combine(day, _MORNING, zone), step, month) for day, step, month in steps]


def mondays(settings: ModelSettings, last: date | None) -> Iterator[date]:
    day = days_after(settings.start, settings.label_maturity_days)
    day += timedelta(days=(_MONDAY - day.weekday()) % 7)
    while last and day <= last:
        yield day
        day += timedelta(weeks=1)


def notice_early(model: Model, month: str) -> None:
    """Do what the `early_notice` job does."""
    Loader(model, model.setup(month)).load_part(month, "scores")
    list(catch_up.for_shift(model, month))
    measure_shift(model, month)


def load_month(model: Model, month: str) -> None:
    """Do what the `load` job does."""
    loader = Loader(model, model.setup(month))
    for part in loader.parts:
        loader.load_part(month, part)
    loader.join_and_gate(month)


def judge_month(model: Model, month: str) -> None:
    """Do what the `monthly` job does to a loaded month, short of the operating point and pages."""
    list(catch_up.for_window(model, month))
    window = MonthWindow(model, month)
    window.run_gate()
    for asset in CHECKS_OF:
        measure(window, asset)
    record_verdict(window)
    Past(window).reference(through=month)
    record_diagnosis(window)
    record_falsification(window)
    list(catch_up.for_shift(model, month))
    measure_shift(model, month)
