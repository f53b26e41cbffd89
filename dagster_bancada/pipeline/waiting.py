"""Runs that stopped for months which only an upstream asset can supply."""

from ..errors import NotReadyError
from .handover import Wait
from .model import Model


class WaitingError(NotReadyError):
    """Months that are needed, and have not been loaded."""

    def __init__(self, *months: str) -> None:
        super().__init__(
            f"This run waits for {', '.join(months)}. Materialize scores, outcomes and "
            "scored_outcomes for those months, then run it again."
        )
        self.months = months


def waits(model: Model) -> list[Wait]:
    return model.shelves.waits.all()
