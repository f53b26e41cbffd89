"""What each cut-off costs: in a month of reviews, and under a cost matrix."""

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Floats
from ..records import Finding
from ..sample import Sample
from .assumptions import FOR_EXPECTED_COST, Assumptions
from .records import CostCurve, CostPoint, ExpectedCost, Loss, WeightedLoss
from .thresholds import ROUNDING, Sweep, cheapest, cutoff_of_cases, flagged_at, lost_amounts

# Past this ratio between the stated volume and the sample's own, one of them needs a second look.
_VOLUME_MISMATCH = 2


def expected_cost_of(bench: Bench, sweep: Sweep, assumed: Assumptions) -> ExpectedCost:
    """Project the cost of every cut-off to a month, and find the cheapest."""
    price, efficacy, volume, capacity = (getattr(assumed, name) for name in FOR_EXPECTED_COST)
    sample, lost, cases = bench.sample, lost_amounts(bench.sample), sweep.confusion.cases
    assert lost is not None, "callers ensure a lost amount and the four assumptions"
    # With some slack, so that a cut-off that exactly fills the capacity fits.
    most_flagged = capacity * cases / volume * (1 + ROUNDING)

    def monthly_cost(sweep: Sweep) -> Floats:
        assert sweep.caught is not None
        cost: Floats = price * sweep.confusion.flagged + sweep.caught[-1] - efficacy * sweep.caught
        return cost * float(volume / cases)

    cost, flagged = monthly_cost(sweep), sweep.confusion.flagged
    rows = [cheapest(cost), cheapest(cost[flagged <= most_flagged])]
    chosen = [(sweep, row, flagged_at(sample, sweep.cutoffs[row])) for row in rows]
    if (own := _of_every_case(assumed, sample)) is not None:
        chosen.append((in_use := Sweep.in_use(sample, own), 1, flagged_at(sample, own)))
        rows.append(sweep.row_at(in_use.cutoffs[1]))
    saved = (np.where(flags, efficacy * lost - price, 0.0) for *_, flags in chosen)
    savings = bench.estimator.means(saved, sample.group, sample.weight)
    points = [
        CostPoint(
            cutoff=its.cutoff(row),
            flagged_share=its.confusion.flagged[row] / cases,
            event_share=its.confusion.tp[row] / its.confusion.events,
            monthly_flagged=its.confusion.flagged[row] * (volume / cases),
            monthly_cost=monthly_cost(its)[row],
            monthly_saving=bench.supported((saving * volume).measured()),
            within_capacity=its.confusion.flagged[row] <= most_flagged,
        )
        for (its, row, _), saving in zip(chosen, savings, strict=True)
    ]
    drawn = sweep.thinned(*rows)
    return ExpectedCost(
        monthly_cost_without_review=cost[0],
        best=points[0],
        best_within_capacity=points[1],
        at_cutoff=None if own is None else points[2],
        curve=CostCurve(
            cutoff=tuple(map(sweep.cutoff, drawn)),
            monthly_flagged=tuple(flagged[drawn] * (volume / cases)),
            monthly_cost=tuple(cost[drawn]),
        ),
        findings=(*_caveats(points, capacity), *_volume_caveat(bench, volume)),
    )


def _of_every_case(assumed: Assumptions, sample: Sample) -> Floats | None:
    """The cost of only the cases that had a cut-off could not be compared with the others."""
    own = cutoff_of_cases(assumed, sample)
    return None if own is None or np.isnan(own).any() else own


def _caveats(points: list[CostPoint], capacity: int) -> list[Finding]:
    best, within, *own = points
    caveats = [Finding.of("review_never_pays" if best.cutoff is None else "saving_is_optimistic")]
    if not best.within_capacity:
        code = "best_is_over_capacity" if within.cutoff is not None else "nothing_pays_in_capacity"
        caveats.append(Finding.of(code, flagged=best.monthly_flagged, capacity=capacity))
    if within.cutoff is not None and not within.monthly_saving.is_above(0):
        caveats.append(Finding.of("saving_reaches_zero"))
    caveats += [
        Finding.of("cutoff_is_over_capacity", flagged=point.monthly_flagged, capacity=capacity)
        for point in own
        if not point.within_capacity
    ]
    return caveats


def _volume_caveat(bench: Bench, volume: int) -> list[Finding]:
    """A sample that keeps every event and only some non-events inflates every projection."""
    if not bench.counts.months:
        return []
    pace = bench.counts.real_cases / bench.counts.months
    if max(volume / pace, pace / volume) <= _VOLUME_MISMATCH:
        return []
    return [Finding.of("volume_differs_from_sample", volume=volume, pace=pace)]


def weighted_loss_of(sample: Sample, sweep: Sweep, matrix: Assumptions) -> WeightedLoss | None:
    """Apply a cost matrix, or return None if a miss costs its amount and no amount is known."""
    if matrix.false_negative_cost == "amount" and sweep.caught is None:
        return None

    def loss(sweep: Sweep, row: int) -> Loss:
        total, confusion = _total_loss(sweep, matrix)[row], sweep.confusion
        return Loss(
            cutoff=sweep.cutoff(row),
            flagged=confusion.flagged[row],
            total=total,
            per_case=total / confusion.cases,
        )

    own = _of_every_case(matrix, sample)
    unpriced = matrix.lacking(("true_positive_cost", "true_negative_cost"))
    return WeightedLoss(
        best=loss(sweep, cheapest(_total_loss(sweep, matrix))),
        flagging_nothing=loss(sweep, 0),
        at_cutoff=None if own is None else loss(Sweep.in_use(sample, own), 1),
        findings=(Finding.of("right_decisions_are_free", settings=unpriced),) if unpriced else (),
    )


def _total_loss(sweep: Sweep, matrix: Assumptions) -> Floats:
    confusion = sweep.confusion
    if matrix.false_negative_cost == "amount":
        assert sweep.caught is not None
        missed = sweep.caught[-1] - sweep.caught
    else:
        missed = confusion.fn * (matrix.false_negative_cost or 0)
    total: Floats = (
        missed
        + confusion.fp * (matrix.false_positive_cost or 0)
        + confusion.tp * (matrix.true_positive_cost or 0)
        + confusion.tn * (matrix.true_negative_cost or 0)
    )
    return total
