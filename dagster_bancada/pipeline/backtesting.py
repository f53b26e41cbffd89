"""Replaying a history through the monitor's own plan and step, with no Dagster, disk or paging."""

from collections.abc import Callable, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ValidationError

from ..core.columns import Columns
from ..core.masking import key_of
from ..core.monitoring.calendar import days_of, month_of
from ..core.monitoring.paging import AlertEvent, news
from ..core.records import Finding
from ..errors import InputError
from ..reports.backtest import Backtest, RaisedAlert
from ..settings import ModelSettings
from ..storage.ledger import ScratchLedger
from .history_table import month_summary
from .model import Model
from .plan import Task, daily, due, mornings, out_of_date, perform
from .sources import Source
from .watching import why_no_look

_DECIDED_HERE = ("data", "storage", "alerts", "no_selection_bias_declared_by")
_MORNING = time(7)


def backtest(
    frame: Any, columns: Columns | Mapping[str, Any], *, declared_by: str, **settings: Any
) -> Backtest:
    """Return what the monitor would have said about a history of scored cases, and when.

    Each month is judged on the day that its labels mature. With `outcome_at`, a label is hidden
    until then, and the young labels are looked at every Monday. Each day is watched. Nothing
     is stored or sent.

    Parameters
    ----------
    frame : DataFrame, Arrow-compatible frame or path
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
    source = Source.of_frame(chosen := _validated(written), frame)
    first, last = source.span(chosen.columns)
    return _replay(_validated(written | {"start": month_of(first)} | settings), source, last)


def backtest_settings(
    settings: ModelSettings, on_day: Callable[[date], object] = lambda day: None
) -> Backtest:
    """Backtest a model's own source, as if it had always had its present settings."""
    source = Source(settings).remembering()
    return _replay(settings, source, source.span(settings.columns)[1], on_day)


def _validated(written: Mapping[str, Any]) -> ModelSettings:
    try:
        return ModelSettings.model_validate(written)
    except ValidationError as error:
        raise InputError.from_validation(error) from None


def _replay(
    settings: ModelSettings,
    source: Source,
    last_row: date,
    on_day: Callable[[date], object] = lambda day: None,
) -> Backtest:
    """After its `last_row`, be that a case or a label, an export has nothing more to say."""
    model, told = _model(settings, source, last_row), list[tuple[date, AlertEvent]]()
    present, zone = model.now, ZoneInfo(settings.time_zone)
    # The watch needs no labels and dates what it finds, so one call stands for every morning's.
    for task in daily(model):
        model.move_to(min(present, datetime.combine(last_row + timedelta(days=1), _MORNING, zone)))
        perform(model, task)
    model.move_to(present)
    for day in list(mornings(model, last_row)):
        model.move_to(datetime.combine(day, _MORNING, zone))
        on_day(day)
        for task in due(model):
            if task.month or (day <= last_row and day.weekday() == 0):
                perform(model, task)
        told += [(day, event) for event in news(model.timeline, [each for _, each in told])]
    model.move_to(present)
    _take_later_labels(model)
    timeline, reason = model.timeline, why_no_look(model)
    notes = [] if timeline.judgements else [Finding.of("backtest_nothing_mature")]
    return Backtest(
        name=settings.name,
        months=[month_summary(timeline, month) for month in timeline.judgements],
        alerts=_as_first_raised(told),
        notes=notes + ([reason] if reason and reason.code != "early_nothing_young" else []),
        timeline=timeline,
        language=settings.languages[0],
    )


def _model(settings: ModelSettings, source: Source, last_row: date) -> Model:
    """Return the model as it is today. It ends with the last month that has a case."""
    columns = settings.columns
    fresh = Model(settings, source=source, ledger=ScratchLedger(b""))
    for month in reversed(fresh.months_through(month_of(min(last_row, fresh.today)))):
        if len(frame := source.read(columns, *days_of(month), labels="young").frame):
            ended = settings.model_copy(
                update={"end": month, "amendment": None, "alerts_from": None}
            )
            ledger = ScratchLedger(key_of(frame, columns))
            return Model(ended, source=source, ledger=ledger, with_gx=False)
    raise InputError(f"The source has no rows from {settings.start} on. Check `start`.")


def _take_later_labels(model: Model) -> None:
    """Judge again the months that labels have changed since they matured, as a recheck would."""
    columns = model.settings.columns
    for month, load in list(model.history.loads.items()) if columns.outcome_at else ():
        frame = model.source.read(columns, *days_of(month), labels="young").frame
        if load.is_mature and (frame[columns.outcome_at] > load.recorded_at).any():
            perform(model, Task("load", month))
    while months := out_of_date(model):
        perform(model, Task("monthly", months[0]))


def _as_first_raised(told: list[tuple[date, AlertEvent]]) -> list[RaisedAlert]:
    """An end that has no name of its own, such as `recovered`, is shown on what it ends."""
    raised: list[RaisedAlert] = []
    for day, event in told:
        alert = event.alert
        if event.withdrawn or (alert.resolves and alert.kind == alert.incident_kind):
            for number, each in enumerate(raised):
                is_ended = (
                    each.key == alert.key if event.withdrawn else each.incident == alert.incident
                )
                if is_ended and event.is_sent and not each.withdrawn_on:
                    raised[number] = each.but(withdrawn_on=day)
        elif event.is_sent:
            raised.append(RaisedAlert(**vars(alert), raised_on=day))
    return raised
