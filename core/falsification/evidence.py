"""What the tests share: a share of separation, chance, and the words for too little data."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import special

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..inference.estimate import Estimate
from ..inference.missing import to_narrow, to_reach
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import DataMissing, Finding, Interval, Record
from ..results import FalsificationName, FalsificationTest
from ..sample import Sample

WORST_FIRST = ("failed", "inconclusive", "held")

# Distances too small to be worth asking for more data: in AUROC, and in a share of separation.
_SLIGHT_SEPARATION = 0.05
_SLIGHT_SHARE = 0.1


@dataclass(frozen=True)
class Reading:
    """A status, the sentence that gives it, and the data that would settle it."""

    status: Literal["held", "failed", "inconclusive"]
    finding: Finding
    missing: DataMissing | None = None

    def report(self, name: FalsificationName, figures: Record, *more: Finding) -> FalsificationTest:
        return FalsificationTest(
            name=name,
            status=self.status,
            findings=(self.finding, *more),
            figures=figures.to_dict(),
            missing=self.missing,
        )


def too_thin(bench: Bench, among: Flags, code: str) -> Reading | None:
    """Return an inconclusive reading if some cases hold too few events or non-events."""
    scarce = bench.cases.scarcer_outcome(among)
    if scarce >= MIN_EVENTS_TO_MEASURE:
        return None
    finding = Finding.of(code, count=scarce, minimum=MIN_EVENTS_TO_MEASURE)
    return Reading("inconclusive", finding, to_reach(bench.counts, scarce, MIN_EVENTS_TO_MEASURE))


def no_separation(bench: Bench, auroc: Interval) -> Reading | None:
    """Return an inconclusive reading if there is no separation of which to take a share."""
    if auroc.is_above(0.5):
        return None
    missing = None
    if not auroc.is_below(0.5 + _SLIGHT_SEPARATION):
        missing = to_settle(bench, auroc, max(auroc.estimate - 0.5, _SLIGHT_SEPARATION))
    return Reading("inconclusive", Finding.of("no_separation", **spelled(auroc, "auroc")), missing)


def share_kept(part: Estimate, full: Estimate) -> Interval | None:
    """Return the share of the full AUROC's distance from 0.5 that another AUROC keeps."""
    return ((part - 0.5) / (full - 0.5)).interval()


def read_share(
    bench: Bench, stem: str, kept: Interval, limit: float, *, wanted_high: bool, **values: Any
) -> Reading:
    """Judge a share, which fails only if its whole interval is on the wrong side of its limit."""
    values |= spelled(kept, "kept") | {"limit": limit}
    if kept.estimate >= limit if wanted_high else kept.estimate <= limit:
        return Reading("held", Finding.of(f"{stem}_held", **values))
    if kept.is_below(limit) if wanted_high else kept.is_above(limit):
        return Reading("failed", Finding.of(f"{stem}_failed", **values))
    missing = to_settle(bench, kept, max(abs(kept.estimate - limit), _SLIGHT_SHARE))
    return Reading("inconclusive", Finding.of(f"{stem}_unsure", **values), missing)


def to_settle(bench: Bench, figure: Interval, distance: float) -> DataMissing:
    """Ask for the data that brings half of an interval's width under `distance`."""
    return to_narrow(bench.counts, max((figure.width or 0) / 2, distance), distance)


def spelled(interval: Interval, name: str) -> dict[str, float | None]:
    """Return an estimate and its ends as the values of a finding."""
    return {name: interval.estimate, "low": interval.low, "high": interval.high}


def other_score(bench: Bench, name: str) -> Floats:
    """Read another score column, in the direction that was declared for the score."""
    score: Floats = bench.sample.column(name).to_numpy(np.float64)
    return score if bench.sample.columns.higher_is_riskier else -score


def blank_caveat(column: str, known: Flags) -> list[Finding]:
    """Count the cases that a test left out for a blank in one column, if there are any."""
    blanks = len(known) - np.count_nonzero(known)
    return [Finding.of("blank_in_test", column=column, rows=blanks)] if blanks else []


def p_over_zero(figure: Estimate, groups_with_events: int) -> float:
    """Return the one-sided p-value of a figure's being over zero, from its standard error.

    Counting resamples could not give a p small enough for a correction over dozens of
    comparisons. Student's t allows for an error that rests on few groups.
    """
    if groups_with_events < 2 or math.isnan(error := figure.error):
        return 1.0
    if not error:
        return float(figure.value <= 0)
    degrees = min(groups_with_events - 1, figure.degrees)
    return float(special.stdtr(degrees, -figure.value / error))


def holm(p_values: list[float]) -> Floats:
    """Return Holm's adjusted p-values, in the order given."""
    order = np.argsort(p_values, kind="stable")
    stepped = np.take(p_values, order) * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(stepped), 1)
    return adjusted


def first_day(sample: Sample, among: Flags) -> Floats:
    """Return each group's first day among some cases, or infinity if it has none."""
    assert sample.day is not None, "callers ensure a date"
    first = np.full(sample.counts.groups, np.inf)
    np.fmin.at(first, sample.group[among], sample.day[among])
    return first
