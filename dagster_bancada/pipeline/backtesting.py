"""Replaying a history through the monitor's own steps, with no Dagster, disk or paging."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any

import pandas as pd
from pydantic import ValidationError

from ..core.columns import Columns
from ..core.monitoring.alerts import LASTING
from ..core.monitoring.calendar import month_of
from ..core.monitoring.history import History
from ..core.monitoring.young_labels import local_days
from ..core.records import Finding
from ..core.screening import as_date, stray_days
from ..errors import InputError
from ..io.reading import read_table
from ..reports.backtest import Backtest, RaisedAlert
from ..settings import ModelSettings, TwoTables
from .alerts import alerts_of
from .early import Lookout, today, why_no_look
from .feeds import Feed, ParsedFeed, Part, own_feed
from .freshness import stale_months
from .history import month_summary, stored_history
from .loading import Loader
from .model import Model
from .replay import KnownBy, Remembered, calendar, judge_month, load_month, notice_early

_DECIDED_HERE = ("data", "storage", "alerts", "no_selection_bias_declared_by")


def backtest(
    frame: Any, columns: Columns | Mapping[str, Any], *, declared_by: str, **settings: Any
) -> Backtest:
    """Return what the monitor would have said about a history of scored cases, and when.

    Each month is judged on the day that its labels mature. With `outcome_at`, a label is hidden
    until then, and the young labels are looked at every Monday. Nothing is stored or sent.

    Parameters
    ----------
    frame : DataFrame or path
        One row for each scored case, with its outcome.
    columns : Columns or dict
        Which column plays each role. It must have a `date`.
    declared_by : str
        Who vouches that the rows were not chosen by their score or outcome.
    **settings
        Any other setting of `ModelSettings`, such as `window_months` or `label_maturity_days`.
        `start` and `end` default to the first and the last month of the rows.

    Returns
    -------
    Backtest
        A notebook shows it as a table and a chart. `to_dict()` gives `months` and `alerts`.

    Examples
    --------
    >>> import numpy as np
    >>> from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
    >>> rows = simulate_months([0.9, 0.9, 0.6], np.random.default_rng(1), start="2024-01")
    >>> result = backtest(rows, SIMULATED_COLUMNS, declared_by="Model risk")
    >>> [(a.month, str(a.raised_on)) for a in result.alerts if a.kind == "degradation"]
    [('2024-03', '2024-06-30')]
    """
    if given := [name for name in _DECIDED_HERE if name in settings]:
        raise InputError(f"{given[0]}: a backtest does not take this setting. Leave it out.")
    fixed = {"data": "frame", "storage": "memory://", "no_selection_bias_declared_by": declared_by}
    written = {"name": "backtest", "start": "1000-01", "columns": columns} | settings | fixed
    chosen = _validated(written)
    options = chosen.read.model_copy(update={"time_zone": chosen.time_zone})
    parsed = read_table(frame, chosen.columns.kinds(), options)
    days = local_days(parsed.frame[chosen.columns.date].dropna(), chosen.time_zone)
    if not len(days):
        raise InputError(f"No row has a date in {chosen.columns.date!r}, so there is no history.")
    days = days[~stray_days(days)]
    span = {"start": month_of(as_date(days.min())), "end": month_of(as_date(days.max()))}
    feed = ParsedFeed(parsed)
    return _Replay(_validated(written | span | settings), {"scores": feed, "outcomes": feed}).run()


def backtest_settings(
    settings: ModelSettings, on_day: Callable[[date], object] = lambda day: None
) -> Backtest:
    """Backtest a model's own source, as if it had always had its present settings."""
    data, options = (
        settings.data,
        settings.read.model_copy(update={"time_zone": settings.time_zone}),
    )
    sources = (data.scores, data.outcomes) if isinstance(data, TwoTables) else (data, data)
    scores, outcomes = (own_feed(source, options) for source in sources)
    if scores is None or outcomes is None:
        raise InputError(
            "data: an upstream asset exists only in your own Dagster project. Pass its rows to "
            "dagster_bancada.backtest instead."
        )
    return _Replay(settings, {"scores": Remembered(scores), "outcomes": Remembered(outcomes)}).run(
        on_day
    )


def _validated(written: Mapping[str, Any]) -> ModelSettings:
    try:
        return ModelSettings.model_validate(written)
    except ValidationError as error:
        raise InputError.from_validation(error) from None


class _Replay:
    def __init__(self, settings: ModelSettings, feeds: dict[Part, Feed]) -> None:
        fresh = {"storage": f"memory://{uuid.uuid4().hex}", "amendment": None, "alerts_from": None}
        self._settings, self._feeds = settings.model_copy(update=fresh), feeds
        self._raised: list[RaisedAlert] = []

    def run(self, on_day: Callable[[date], object] = lambda day: None) -> Backtest:
        with self._storage() as present:
            last_day = self._last_day(present)
            lookout, history = Lookout(self._feeds), stored_history(present)
            was_calm = True
            for moment, step, month in calendar(
                self._at(present.now), last_day if self._looks else None
            ):
                model = self._at(moment)
                on_day(today(model))
                if step == "early_notice":
                    notice_early(model, month)
                elif step == "monthly":
                    load_month(model, month)
                    judge_month(model, month)
                elif why_no_look(model):
                    continue
                else:
                    look = lookout.look(model, history)
                    was_calm, before = not (look.warns or look.stall), was_calm
                    if was_calm and before:
                        continue
                history = self._note_alerts(model)
            return self._conclude(self._at(present.now))

    @property
    def _looks(self) -> bool:
        return self._settings.columns.outcome_at is not None

    @contextmanager
    def _storage(self) -> Iterator[Model]:
        model = Model(self._settings, with_gx=False, feeds=self._feeds)
        try:
            yield model
        finally:
            model.ledger.files.remove("")

    def _at(self, moment: datetime) -> Model:
        data = self._settings.data
        listed = isinstance(data, TwoTables) and (data.absent_is_non_event or data.listed_is_event)
        feeds: dict[Part, Feed] = {
            part: KnownBy(feed, self._settings.columns, moment, listed)
            for part, feed in self._feeds.items()
        }
        return Model(self._settings, moment, with_gx=False, feeds=feeds)

    def _last_day(self, model: Model) -> date:
        """End the replay with the source's last rows, after which an export has nothing to say."""
        settings, columns = self._settings, self._settings.columns
        for month in reversed(model.months_through(month_of(today(model)))):
            frames = [each.frame for _, each in Loader(model, model.setup(month)).peek(month)]
            if len(frames[0]):
                self._settings = settings.model_copy(update={"end": month})
                dates = [f[n] for f in frames for n in (columns.date, columns.outcome_at) if n in f]
                days = pd.concat(pd.Series(local_days(d, settings.time_zone)) for d in dates)
                return as_date(days.max())
        raise InputError(f"The source has no rows from {settings.start} on. Check `start`.")

    def _note_alerts(self, model: Model) -> History:
        """Keep each alert as it was first raised, and the day on which it was withdrawn."""
        history, day = stored_history(model), today(model)
        now = {(alert.month, alert.kind): alert for alert in alerts_of(model, history)}
        for number, each in enumerate(self._raised):
            standing = history.standings.get(each.month)
            if each.withdrawn_on or now.pop((each.month, each.kind), None):
                continue
            if not (each.kind in LASTING and standing and each.kind in standing.states()):
                self._raised[number] = each.but(withdrawn_on=day)
        self._raised += [RaisedAlert(**vars(alert), raised_on=day) for alert in now.values()]
        return history

    def _conclude(self, model: Model) -> Backtest:
        """Judge again the months that later labels have changed, as the daily recheck would."""
        for month in model.ledger.latest_results() if self._looks else ():
            load_month(model, month)
        for month in stale_months(model, model.ledger.latest_results()):
            judge_month(model, month)
        history = stored_history(model)
        alerts = alerts_of(model, history)
        notes = [] if history.results else [Finding.of("backtest_nothing_mature")]
        reason = why_no_look(model)
        notes += [reason] if reason and reason.code != "early_nothing_young" else []
        return Backtest(
            name=self._settings.name,
            months=[month_summary(history, alerts, month) for month in history.results],
            alerts=self._raised,
            notes=notes,
            history=history,
            language=self._settings.languages[0],
        )
