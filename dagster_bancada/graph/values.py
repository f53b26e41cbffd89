"""What a user's downstream asset receives when it takes one of a model's assets as an input."""

from typing import Any

import dagster as dg

from ..core.protocol import ENTRY_STEP, STEPS
from ..errors import NotReadyError
from ..pipeline.model import Model
from ..pipeline.samples import archived, bench_of
from ..settings import ModelSettings
from ..settings.sources import TwoTables

_OF_A_LOAD = ("scores", "outcomes", "scored_outcomes", "score_shift")


class StoredValues(dg.IOManager):
    """Loads an asset's value from the model's storage, where its step has already put it."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    def handle_output(self, context: dg.OutputContext, obj: Any) -> None:
        return None

    def load_input(self, context: dg.InputContext) -> Any:
        """Return one month's value or, as Dagster's own managers do, a dict of several months'."""
        model, asset = Model(self._settings), context.asset_key.path[-1]
        if not context.has_asset_partitions:
            return _of_today(model, asset)
        months = list(context.asset_partition_keys)
        if len(months) == 1:
            return _of_month(model, asset, months[0])
        # The latest months always wait for their labels, so those with no result are left out.
        return {m: _of_month(model, asset, m) for m in months if m in model.history.judgements}


def _of_today(model: Model, asset: str) -> Any:
    timeline = model.timeline
    if asset == "reference":
        return timeline.reference
    if asset == "early_warning":
        return next((each.look for each in reversed(model.history.looks)), None)
    return [each.shift for each in model.history.shifts] if asset == "watch" else timeline.standing


def _of_month(model: Model, asset: str, month: str) -> Any:
    timeline = model.timeline
    if month not in (model.history.loads if asset in _OF_A_LOAD else timeline.judgements):
        raise NotReadyError(
            f"{model.settings.name} has no {asset} for {month}. Run that month first."
        )
    if asset in _OF_A_LOAD:
        return timeline.shifts[month] if asset == "score_shift" else _rows(model, asset, month)
    judged = timeline.judgements[month]
    if asset == ENTRY_STEP:
        columns = judged.result.columns
        return bench_of(model.ledger, judged.window.rows, columns, judged.protocol).sample.parsed
    if asset in STEPS:
        return tuple(check for check in judged.result.checks if check.name in STEPS[asset])
    return {
        "verdict": judged.result,
        "operating_point": judged.operating,
        "diagnosis": judged.diagnosis,
        "falsification": judged.result.falsification,
        "alert": [each for each in timeline.alerts if each.month == month],
        "report": str(model.ledger.pages.path(month)),
    }[asset]


def _rows(model: Model, asset: str, month: str) -> Any:
    load = model.history.loads[month]
    columns, frame = load.columns, archived(model.ledger, load.rows, load.columns)
    if asset == "scored_outcomes" or not isinstance(model.settings.data, TwoTables):
        return frame
    labels = [name for name in (columns.outcome, columns.outcome_at) if name]
    if asset == "scores":
        return frame.drop(columns=labels).dropna(subset=columns.score)
    return frame[[columns.case_id, *labels]].dropna(subset=columns.outcome)
