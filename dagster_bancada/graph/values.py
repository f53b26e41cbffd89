"""What a user's downstream asset receives when it takes one of a model's assets as an input."""

from collections.abc import Callable
from typing import Any

import dagster as dg

from ..core.monitoring.months import MonthResult
from ..core.operating import OperatingPoint
from ..errors import NotReadyError
from ..pipeline.alerts import current_alerts
from ..pipeline.history import stored_diagnosis, stored_history
from ..pipeline.judging import CHECKS_OF
from ..pipeline.loading import Loader
from ..pipeline.model import Model
from ..pipeline.references import reference_in_use
from ..pipeline.windows import MonthWindow
from ..settings import ModelSettings


def _judged(model: Model, month: str) -> MonthResult:
    if results := model.ledger.results_of(month):
        return model.ledger.with_battery(results[-1])
    raise NotReadyError(f"{model.settings.name} has no verdict for {month}. Run that month first.")


def _part(model: Model, month: str, last: bool) -> Any:
    loader = Loader(model, model.setup(month))
    return loader.rows_of(month, loader.parts[-1 if last else 0])


def _joined(model: Model, month: str) -> Any:
    return model.ledger.rows.read(month, MonthWindow(model, month).own.rows.fingerprint)


def _checks(asset: str) -> Callable[[Model, str], Any]:
    def value(model: Model, month: str) -> Any:
        measured = model.shelves.measured.get(month, asset)
        if measured is None:
            raise MonthWindow(model, month).out_of_date(asset)
        return measured.checks

    return value


_VALUE_OF: dict[str, Callable[[Model, str], Any]] = {
    "scores": lambda model, month: _part(model, month, last=False),
    "outcomes": lambda model, month: _part(model, month, last=True),
    "scored_outcomes": _joined,
    "validation_sample": lambda model, month: MonthWindow(model, month).frame(),
    **{asset: _checks(asset) for asset in CHECKS_OF},
    "verdict": lambda model, month: _judged(model, month).result,
    "operating_point": lambda model, month: model.ledger.annex(
        _judged(model, month), "operating_point", OperatingPoint
    ),
    "diagnosis": lambda model, month: stored_diagnosis(model, _judged(model, month)),
    "falsification": lambda model, month: _judged(model, month).result.falsification,
    "score_shift": lambda model, month: model.ledger.shifts.get(month),
    "alert": lambda model, month: [each for each in current_alerts(model) if each.month == month],
    "report": lambda model, month: str(model.ledger.pages.path(month)),
}


class StoredValues(dg.IOManager):
    """Loads an asset's value from the model's storage, where its step has already put it."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        return None

    def load_input(self, context: dg.InputContext) -> Any:
        """Return one month's value or, as Dagster's own managers do, a dict of several months'."""
        model, asset = Model(self._settings), context.asset_key.path[-1]
        if asset == "reference":
            return reference_in_use(model, stored_history(model).courses)
        if asset == "early_warning":
            return next(reversed(model.shelves.looks.all()), None)
        months, value = list(context.asset_partition_keys), _VALUE_OF[asset]
        if len(months) == 1:
            return value(model, months[0])
        # The latest months always wait for their labels, so those with no result are left out.
        known = model.ledger.latest_results()
        return {month: value(model, month) for month in months if month in known}
