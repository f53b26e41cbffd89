"""Finding what is damaged in a model's storage, and which months a run can repair."""

from collections.abc import Iterator, Mapping

from ..core.monitoring.months import MonthResult
from .model import Model


def storage_faults(model: Model) -> Iterator[str]:
    """Yield a sentence for each stored file that is unreadable, or gone from the audit trail."""
    ledger = model.ledger
    yield from ledger.faults()
    for rows in ledger.rows.stored():
        if not ledger.rows.has(*rows):
            yield ledger.rows.damage(*rows)
    for name, month in _damaged_handovers(model).items():
        yield f"{ledger.files.root / name} is damaged. Run {month} again, which repairs it."


def repairable_months(model: Model, results: Mapping[str, MonthResult]) -> set[str]:
    archive, stored = model.ledger.rows, set(model.ledger.rows.stored())
    own = ((month, result.window.rows[-1].fingerprint) for month, result in results.items())
    cut_short = {rows[0] for rows in own if rows in stored and not archive.has(*rows)}
    return cut_short | set(_damaged_handovers(model).values())


def discard_damaged(model: Model, month: str) -> None:
    for shelf in model.shelves.every():
        shelf.discard_damaged(month)


def _damaged_handovers(model: Model) -> dict[str, str]:
    return {
        name: month for shelf in model.shelves.every() for name, month in shelf.damaged().items()
    }
