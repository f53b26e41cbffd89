"""Check 8: has the score's separation fallen between an earlier period and a later one?"""

from dataclasses import dataclass
from datetime import date

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags
from ..inference.missing import to_grow, to_narrow, to_reach
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding
from ..results import Check, Period, Status, Temporal
from ..sample import Sample, as_date


@dataclass(frozen=True, eq=False)
class Split:
    earlier: Flags
    later: Flags
    cut: date | None = None


def split_in_time(sample: Sample) -> Split | None:
    """The cut lies 60% of the way from the first day to the last, rounded down."""
    if sample.day is None:
        return None
    if sample.counts.first_day is None:
        return Split(*np.zeros((2, len(sample.day)), np.bool_))
    first, last = np.nanmin(sample.day), np.nanmax(sample.day)
    cut = first + 3 * (last - first) // 5
    return Split(sample.day < cut, sample.day >= cut, as_date(cut))


def fewer_outcome(event: Flags, among: Flags) -> int:
    """The events or the non-events among some cases, whichever are fewer."""
    events = int(np.count_nonzero(event & among))
    return min(events, int(np.count_nonzero(among)) - events)


def temporal(bench: Bench) -> Check:
    split = split_in_time(bench.sample)
    assert split is not None, "the protocol runs this check only with a date"
    compared = compare(bench, split)
    return Check(
        name="temporal",
        status=compared.status,
        value=compared.drop.estimate if compared.drop else None,
        findings=compared.findings,
        figures={"periods": compared},
        missing=compared.missing,
    )


def compare(bench: Bench, split: Split) -> Temporal:
    """Groups are resampled over both periods, so a customer in both enters or leaves both."""
    sides, event = (split.earlier, split.later), bench.sample.event
    aurocs = bench.bootstrap.replicate(*(bench.auroc_of(among=side) for side in sides))
    earlier, later = (
        Period(cases=side.sum(), events=event[side].sum(), auroc=bench.auroc_interval(auroc, side))
        for side, auroc in zip(sides, aurocs, strict=True)
    )
    scarce = min(fewer_outcome(event, side) for side in sides)
    drop = bench.bootstrap.interval(aurocs[0] - aurocs[1])
    limit = bench.policy.max_drop
    status: Status = "inconclusive"
    missing = None
    if not earlier.cases or not later.cases:
        drop, finding = None, Finding.of("period_is_empty")
        missing = to_grow(bench.counts, 2)
    elif drop is None or scarce < MIN_EVENTS_TO_MEASURE:
        drop = None
        finding = Finding.of("period_is_thin", count=scarce, minimum=MIN_EVENTS_TO_MEASURE)
        missing = to_reach(bench.counts, scarce, MIN_EVENTS_TO_MEASURE)
    else:
        if drop.estimate <= limit:
            status, code = "passed", "no_drop"
        elif drop.is_above(0):
            status, code = "failed", "dropped"
        else:
            code = "may_have_dropped"
            missing = to_narrow(bench.counts, max((drop.width or 0) / 2, drop.estimate), limit)
        values = {"earlier": aurocs[0][0], "later": aurocs[1][0], "limit": limit}
        finding = Finding.of(code, drop=drop.estimate, low=drop.low, high=drop.high, **values)
    return Temporal(
        fired=None if drop is None else status == "failed",
        status=status,
        drop=drop,
        earlier=earlier,
        later=later,
        cut=split.cut,
        findings=(finding,),
        missing=missing,
    )
