"""The weekly look at the labels that have already arrived. It archives no rows."""

from contextlib import suppress
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pandas as pd

from ..core.monitoring.calendar import month_of
from ..core.monitoring.history import History
from ..core.monitoring.tables import join_outcomes, main_version, of_version
from ..core.monitoring.young_labels import SPANS, Look, Mature, Timed, local_days, look
from ..core.policy import FIRST_METHOD
from ..core.records import Finding
from ..errors import InputError
from ..settings import TwoTables
from .feeds import Feed, Part
from .loading import Loader
from .model import Model

_DAYS_UNTIL_OLD = 10


def today(model: Model) -> date:
    return model.now.astimezone(ZoneInfo(model.settings.time_zone)).date()


def why_no_look(model: Model) -> Finding | None:
    """Say why the model has no early warning, if it has none."""
    setup = model.setup(month_of(today(model)))
    if setup.columns.outcome_at is None:
        return Finding.of("early_needs_outcome_at", days=model.settings.label_maturity_days)
    if setup.protocol.method_version == FIRST_METHOD:
        return Finding.of("early_needs_method_2")
    return None if young_months(model) else Finding.of("early_nothing_young")


def young_months(model: Model) -> list[str]:
    day = today(model)
    oldest = month_of(day - timedelta(days=SPANS[-1] + 7))
    months = model.months_through(month_of(day - timedelta(days=1)))
    return [month for month in months if month >= oldest and month > model.last_mature()]


def early_outlook(model: Model, history: History) -> list[Finding]:
    """Return what the latest look found, or why there is none."""
    if reason := why_no_look(model):
        return [reason]
    if not history.looks:
        return [Finding.of("early_not_looked")]
    latest = history.looks[-1]
    said = [Finding.of("early_looked", day=str(latest.day)), *latest.findings]
    if (today(model) - latest.day).days > _DAYS_UNTIL_OLD:
        said.append(Finding.of("early_look_is_old", day=str(latest.day)))
    return said


class Lookout:
    """Looks at young labels. One that replays many weeks reads each month only once.

    `feeds` are the upstream assets' values, if any.
    """

    def __init__(self, feeds: dict[Part, Feed] | None = None) -> None:
        self._feeds = feeds
        self._frames: dict[str, pd.DataFrame] = {}
        self._timed: dict[str, tuple[str | None, Timed]] = {}
        self._mature: dict[str, Mature | None] = {}

    def look(self, model: Model, history: History, *, quiet: bool = False) -> Look:
        """Compare the labels known by the model's day with the healthy months, and store that."""
        day = today(model)
        loader = Loader(model, model.setup(month_of(day)), self._feeds)
        judged = [month for month in history.final_months if month <= model.last_mature()]
        course = history.courses[judged[-1]] if judged else None
        healthy = [
            m for each in (course.healthy if course else ()) if (m := self._healthy(loader, each))
        ]
        if course and healthy:
            young, end = self._young(loader, day), model.settings.end
            ended = end is not None and end < month_of(day)
            limit = loader.setup.protocol.policy.max_drop
            seen = look(young, Mature.joined(healthy), day, limit, ended=ended)
            is_open = course.is_open and not course.closed_by
            seen = seen.but(judged_through=course.month, already_open=is_open)
        else:
            seen = Look(day=day, findings=(Finding.of("young_no_baseline"),))
        seen = seen.but(quiet=quiet)
        model.shelves.looks.put(seen, seen.month, str(day))
        return seen

    def _young(self, loader: Loader, day: date) -> Timed:
        """Take the young cases of the model version that is in service."""
        months = young_months(loader.model)
        self._frames = {month: self._frames[month] for month in months if month in self._frames}
        self._timed = {month: self._timed[month] for month in months if month in self._timed}
        taken = [self._timed.get(month) or self._time(loader, month, day) for month in months]
        latest = next((version for version, timed in reversed(taken) if len(timed.day)), None)
        return Timed.joined([t for version, t in taken if version == latest or not len(t.day)])

    def _time(self, loader: Loader, month: str, day: date) -> tuple[str | None, Timed]:
        if month not in self._frames:
            self._frames[month] = self._read(loader, month)
        frame, zone = self._frames[month], loader.model.settings.time_zone
        past = local_days(frame[loader.columns.date], zone) < (day - date(1970, 1, 1)).days
        timed = _of_main_version(loader, frame[past])
        if month < month_of(day):
            self._timed[month] = timed
        return timed

    def _healthy(self, loader: Loader, month: str) -> Mature | None:
        if month not in self._mature:
            load, frame = loader.loaded(month), None
            if load and loader.has_rows(month):
                frame = loader.model.ledger.rows.read(month, load.rows.fingerprint)
            elif load is None:
                # The month was judged before outcome_at was mapped. The source may still have it.
                with suppress(InputError):
                    frame = self._read(loader, month)
            self._mature[month] = (
                None if frame is None else Mature.of(_of_main_version(loader, frame)[1])
            )
        return self._mature[month]

    def _read(self, loader: Loader, month: str) -> pd.DataFrame:
        model, data = loader.model, loader.model.settings.data
        if not isinstance(data, TwoTables):
            return dict(loader.peek(month))["scores"].frame
        # A young case that is not listed has no label yet, whatever absence will mean later.
        lenient = data.model_copy(update={"absent_is_non_event": True})
        settings = model.settings.model_copy(update={"data": lenient})
        reader = Loader(Model(settings, model.now, feeds=model.feeds), loader.setup, self._feeds)
        scores, outcomes = (extract.frame for _, extract in reader.peek(month))
        return join_outcomes(scores, outcomes, loader.columns, absent_is_non_event=True)


def _of_main_version(loader: Loader, frame: pd.DataFrame) -> tuple[str | None, Timed]:
    columns, version = loader.columns, main_version(frame, loader.columns)
    own = of_version(frame, columns, version, main=version)
    return version, Timed.of(own, columns, loader.model.settings.time_zone)
