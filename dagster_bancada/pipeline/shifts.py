"""The early notice for one month, from its scores alone."""

from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import Reference, ScoreShift
from ..core.monitoring.shift import score_shift
from ..core.monitoring.tables import main_version, of_version
from .loading import Loader
from .model import Model
from .references import settle_reference
from .windows import stacked_rows


def measure_shift(model: Model, month: str, *, quiet: bool = False) -> ScoreShift:
    loader = Loader(model, model.setup(month))
    columns, scores = loader.columns, loader.scores(month)
    version = main_version(scores, columns)
    reference = settle_reference(loader, version, add_months(month, -1)) if len(scores) else None
    frozen, months = None, 0
    if isinstance(reference, Reference):
        rows = stacked_rows(model.ledger, reference.rows, columns, version)
        frozen, months = rows[columns.score].to_numpy(), len(reference.rows)
    shift = score_shift(
        month,
        of_version(scores, columns, version, main=version)[columns.score].to_numpy(),
        frozen,
        reference_months=months,
        max_psi=model.settings.max_psi,
        max_volume_ratio=model.settings.max_volume_ratio,
    ).model_copy(update={"quiet": quiet})
    model.ledger.put_shift(shift)
    return shift
