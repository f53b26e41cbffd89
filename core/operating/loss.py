"""The weighted loss of each cut-off under a 2x2 cost matrix."""

from ..records import Finding
from .assumptions import Assumptions
from .records import Loss, WeightedLoss
from .sweep import Sweep, cheapest


def weighted_loss_of(sweep: Sweep, matrix: Assumptions) -> WeightedLoss | None:
    """Apply a cost matrix, or return None if a miss costs its amount and no amount is known."""
    assert matrix.false_negative_cost is not None, "callers ensure a cost matrix"
    assert matrix.false_positive_cost is not None
    confusion = sweep.confusion
    if matrix.false_negative_cost != "amount":
        missed = confusion.fn * matrix.false_negative_cost
    elif sweep.caught is not None:
        missed = sweep.caught[-1] - sweep.caught
    else:
        return None
    total = (
        missed
        + confusion.fp * matrix.false_positive_cost
        + confusion.tp * (matrix.true_positive_cost or 0)
        + confusion.tn * (matrix.true_negative_cost or 0)
    )

    def loss(row: int, cutoff: float | None) -> Loss:
        flagged = confusion.tp[row] + confusion.fp[row]
        return Loss(
            cutoff=cutoff, flagged=flagged, total=total[row], per_case=total[row] / confusion.cases
        )

    best, own = cheapest(total), matrix.cutoff
    unpriced = matrix.lacking(("true_positive_cost", "true_negative_cost"))
    return WeightedLoss(
        best=loss(best, sweep.cutoff(best)),
        flagging_nothing=loss(0, None),
        at_cutoff=None if own is None else loss(sweep.row_at(own), own),
        findings=(Finding.of("right_decisions_are_free", settings=unpriced),) if unpriced else (),
    )
