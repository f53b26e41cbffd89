"""Check 8: has the score's separation fallen between an earlier period and a later one?"""

from dataclasses import dataclass
from datetime import date

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags
from ..inference.missing import to_grow, to_narrow, to_reach
from ..policy import MIN_EVENTS_TO_MEASURE, tolerated_drop
from ..records import Finding, Record
from ..results import Check, Period, Status, Temporal
from ..sample import Sample
from ..screening import as_date


class Periods(Record):
    """The figures of check 8."""

    periods: Temporal


@dataclass(frozen=True, eq=False)
class Split:
    """The cases of two periods, and the first day of the later one."""

    earlier: Flags
    later: Flags
    cut: date | None = None


def split_in_time(sample: Sample) -> Split | None:
    """Cut a sample in two. The cut lies 60% of the way from the first day to the last."""
    if sample.day is None:
        return None
    if sample.counts.first_day is None:
        return Split(*np.zeros((2, len(sample.day)), np.bool_))
    first, last = np.nanmin(sample.day), np.nanmax(sample.day)
    cut = first + 3 * (last - first) // 5
    return Split(sample.day < cut, sample.day >= cut, as_date(cut))


def temporal(bench: Bench) -> Check:
    """Fail if the AUROC fell by more than the policy allows, and by more than chance."""
    split = split_in_time(bench.sample)
    assert split is not None, "the protocol runs this check only with a date"
    compared = compare(bench, split)
    return Check(
        name="temporal",
        status=compared.status,
        value=compared.drop.estimate if compared.drop else None,
        findings=compared.findings,
        figures=Periods(periods=compared).to_dict(),
        missing=compared.missing,
    )


def compare(bench: Bench, split: Split) -> Temporal:
    """Apply check 8's rule to two periods. A group with cases in both is paired across them."""
    sides, cases = (split.earlier, split.later), bench.cases
    before, after = bench.estimator.aurocs(*map(cases.take, sides))
    earlier, later = (
        Period(
            cases=int(np.count_nonzero(side)),
            events=int(np.count_nonzero(side & cases.event)),
            auroc=bench.auroc_interval(auroc, side),
        )
        for side, auroc in zip(sides, (before, after), strict=True)
    )
    scarce = min(map(cases.scarcer_outcome, sides))
    drop = (before - after).interval()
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
        limit = bench.policy.max_drop
        if bench.revision > 1:
            limit = tolerated_drop(limit, before.value)
        if drop.estimate <= limit:
            status, code = "passed", "no_drop"
        elif drop.is_above(0):
            status, code = "failed", "dropped"
        else:
            code = "may_have_dropped"
            missing = to_narrow(bench.counts, max((drop.width or 0) / 2, drop.estimate), limit)
        values = {"earlier": before.value, "later": after.value, "limit": limit}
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
