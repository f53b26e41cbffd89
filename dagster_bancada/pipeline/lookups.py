"""Looking into a model's rows, for whoever may see them. Nothing here is stored or sent."""

import os
from contextlib import suppress

import pandas as pd

from ..core.columns import with_decisions
from ..core.masking import unmask
from ..core.monitoring.calendar import days_of, month_of, require_month
from ..core.monitoring.history import Size
from ..core.operating import missed_events
from ..errors import InputError
from ..settings import ModelSettings
from .model import Model
from .samples import archived


def missed_frauds(settings: ModelSettings | str | os.PathLike[str], month: str) -> pd.DataFrame:
    """Return a month's frauds that were neither reviewed nor declined, largest loss first.

    Parameters
    ----------
    settings : ModelSettings or path
        The model, or its YAML file. It needs a cut-off or a `decision` column.
    month : str
        Such as "2026-01". A young month gives the frauds that are known so far.

    Returns
    -------
    DataFrame
        Each fraud's ids, date, amount, score and segments. These are customers' rows.
    """
    return missed_in(Model.of(settings), month)


def missed_in(model: Model, month: str) -> pd.DataFrame:
    month = require_month(month)
    if not len(frame := _latest_rows(model, month)):
        raise InputError(f"Neither the source nor the archive has a case in {month}.")
    return missed_events(frame, model.setup(month).columns, model.assumptions)


def unmasked(model: Model, mask: str) -> list[tuple[str, str]]:
    """Return each column and value that has a mask, from the latest month that holds one."""
    for month in reversed(model.months_through(month_of(model.today))):
        with suppress(InputError):
            frame, columns = _latest_rows(model, month), model.setup(month).columns
            if found := unmask(mask, frame, columns, model.ledger.rows.mask_key):
                return found
    return []


def _latest_rows(model: Model, month: str) -> pd.DataFrame:
    """The source has the latest labels. The archive stands in for one that has lost rows."""
    columns, load = model.setup(month).columns, model.history.loads.get(month)
    kept = load if load and model.timeline.has_rows(month) else None
    try:
        frame = model.source.read(columns, *days_of(month), labels="young").frame
    except InputError:
        if kept is None:
            raise
        return archived(model.ledger, kept.rows, columns)
    if kept and kept.would_lose(Size.of(month, frame, columns)):
        return archived(model.ledger, kept.rows, columns)
    return with_decisions(frame, columns)
