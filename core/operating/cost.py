"""What a month costs at each cut-off, and what reviewing saves."""

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Floats
from ..records import Finding, Interval
from .assumptions import FOR_EXPECTED_COST, Assumptions
from .records import CostCurve, CostPoint, ExpectedCost
from .sweep import ROUNDING, Sweep, cheapest, flagged_at, lost_amounts

# Past this ratio between the stated volume and the sample's own, one of them needs a second look.
_VOLUME_MISMATCH = 2


def expected_cost_of(bench: Bench, sweep: Sweep, assumed: Assumptions) -> ExpectedCost:
    """Project the cost of every cut-off to a month, and find the cheapest."""
    price, efficacy, volume, capacity = (getattr(assumed, name) for name in FOR_EXPECTED_COST)
    assert sweep.caught is not None, "callers ensure a lost amount and the four assumptions"
    confusion, flagged = sweep.confusion, sweep.confusion.flagged
    to_month = volume / confusion.cases
    cost = (price * flagged + sweep.caught[-1] - efficacy * sweep.caught) * to_month
    # With some slack, so that a cut-off that exactly fills the capacity fits.
    most_flagged = capacity * confusion.cases / volume * (1 + ROUNDING)
    fitting = int(np.searchsorted(flagged, most_flagged, side="right"))

    best, within = cheapest(cost), cheapest(cost[:fitting])
    chosen = [(best, sweep.cutoff(best)), (within, sweep.cutoff(within))]
    if assumed.cutoff is not None:
        chosen.append((sweep.row_at(assumed.cutoff), assumed.cutoff))
    rows = [row for row, _ in chosen]
    savings = _monthly_savings(bench, sweep.cutoffs[rows], price, efficacy, volume)
    points = [
        CostPoint(
            cutoff=cutoff,
            flagged_share=flagged[row] / confusion.cases,
            event_share=confusion.tp[row] / confusion.events,
            monthly_flagged=flagged[row] * to_month,
            monthly_cost=cost[row],
            monthly_saving=saving,
            within_capacity=row < fitting,
        )
        for (row, cutoff), saving in zip(chosen, savings, strict=True)
    ]
    drawn = sweep.thinned(*rows)
    return ExpectedCost(
        monthly_cost_without_review=cost[0],
        best=points[0],
        best_within_capacity=points[1],
        at_cutoff=points[2] if assumed.cutoff is not None else None,
        curve=CostCurve(
            cutoff=tuple(map(sweep.cutoff, drawn)),
            monthly_flagged=tuple(flagged[drawn] * to_month),
            monthly_cost=tuple(cost[drawn]),
        ),
        findings=(*_caveats(points, capacity), *_volume_caveat(bench, volume)),
    )


def _monthly_savings(
    bench: Bench, cutoffs: Floats, price: float, efficacy: float, volume: int
) -> list[Interval]:
    """The saving from reviewing the cases that each cut-off flags."""
    sample = bench.sample
    lost = lost_amounts(sample)
    assert lost is not None
    saved = (np.where(flagged_at(sample, at), efficacy * lost - price, 0.0) for at in cutoffs)
    savings = bench.estimator.means(saved, sample.group, sample.weight)
    return [bench.supported((saving * volume).measured()) for saving in savings]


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
