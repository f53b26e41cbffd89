"""Check 2: has the score seen its outcome? Probes look for signs, and the labels are shuffled."""

import math

import numpy as np
import pandas as pd

from ..bench import Bench
from ..estimators.arrays import Floats
from ..estimators.placements import auroc
from ..inference.shuffles import Rescore, rescored_null_aurocs
from ..policy import MIN_EVENTS_TO_MEASURE, NULL_TOLERANCE, Policy
from ..records import Finding, Record
from ..results import Check
from ..sample import Sample

_SUSPECT_SHARE = 0.25

# One large fraud ring makes the null so wide that its mean strays past the tolerance by chance.
_STANDARD_ERRORS = 4


class Probes(Record):
    """What the probes measured. The functions below judge it."""

    events: int
    auroc: float | None
    scored_late: int | None
    scored_on_outcome_day: int | None
    """Rows whose outcome is dated only to the day of the score, so that the order is unknown."""
    events_at_one_score: int
    """The most events that share a score which no non-event has."""


def measure_probes(sample: Sample) -> Probes:
    """Measure every sign of leakage in a sample."""
    counts = sample.counts
    late, same_day = _timing(sample)
    measurable = counts.events and counts.non_events
    levels, events = np.unique(sample.score[sample.event], return_counts=True)
    cases = np.searchsorted(sample.score, levels, "right") - np.searchsorted(sample.score, levels)
    return Probes(
        events=counts.events,
        auroc=auroc(sample.cases) if measurable else None,
        scored_late=late,
        scored_on_outcome_day=same_day,
        events_at_one_score=int(events[events == cases].max(initial=0)),
    )


def _timing(sample: Sample) -> tuple[int | None, int | None]:
    if not sample.columns.scored_at or not sample.columns.outcome_at:
        return None, None
    known = sample.column(sample.columns.outcome_at).dt.tz_convert("UTC")
    delay = sample.column(sample.columns.scored_at) - known
    late = delay > pd.Timedelta(0)
    # Dates without a time all fall on one time of day, or on two across summer time.
    clock = (known - known.dt.floor("D")).dropna().unique()
    dated_only = len(clock) <= 2 and not any(time % pd.Timedelta("15min") for time in clock)
    same_day = late & (delay < pd.Timedelta(days=1)) & dated_only
    return int((late & ~same_day).sum()), int(same_day.sum())


def scored_before_outcome(probes: Probes, policy: Policy) -> Finding | None:
    """Object if a case was scored after its outcome was known."""
    if probes.scored_late:
        return Finding.of("scored_after_outcome", rows=probes.scored_late)
    return None


def plausible_auroc(probes: Probes, policy: Policy) -> Finding | None:
    """Object if the AUROC is too high to believe."""
    if probes.events >= MIN_EVENTS_TO_MEASURE and (probes.auroc or 0) >= policy.leakage_auroc:
        return Finding.of("implausible_auroc", auroc=probes.auroc, limit=policy.leakage_auroc)
    return None


def no_overwritten_score(probes: Probes, policy: Policy) -> Finding | None:
    """Warn if many events share a score that no non-event has."""
    held = probes.events_at_one_score
    # With four events or fewer, any one of them would be a quarter.
    if held > 1 and held >= _SUSPECT_SHARE * probes.events:
        return Finding.of("overwritten_score", events=held, share=held / probes.events)
    return None


def timing_is_known(probes: Probes, policy: Policy) -> Finding | None:
    """Warn if an outcome with no time of day falls on the day of its score."""
    if probes.scored_on_outcome_day:
        return Finding.of("scored_on_outcome_day", rows=probes.scored_on_outcome_day)
    return None


FAILING_PROBES = (scored_before_outcome, plausible_auroc)
WARNING_PROBES = (no_overwritten_score, timing_is_known)


class Null(Record):
    """The AUROCs under shuffled labels, summarized."""

    mean: float
    standard_deviation: float
    standard_error: float
    tolerance_in_standard_errors: float | None
    shuffles: int
    rescored: bool

    @classmethod
    def of(cls, aurocs: Floats, *, rescored: bool) -> "Null":
        deviation = float(np.std(aurocs, ddof=1))
        error = deviation / math.sqrt(len(aurocs))
        return cls(
            mean=float(aurocs.mean()),
            standard_deviation=deviation,
            standard_error=error,
            tolerance_in_standard_errors=NULL_TOLERANCE / error if error > 1e-12 else None,
            shuffles=len(aurocs),
            rescored=rescored,
        )


class Leakage(Record):
    """The figures of check 2."""

    null: Null | None
    probes: Probes


def measure_null(bench: Bench, rescore: Rescore | None, table: pd.DataFrame | None = None) -> Null:
    """Shuffle the labels. `table` is the caller's own frame, if `rescore` reads other columns."""
    if rescore is None:
        return Null.of(bench.null_aurocs, rescored=False)
    table = bench.sample.parsed if table is None else table
    return Null.of(rescored_null_aurocs(bench.sample, bench.seed, rescore, table), rescored=True)


def leakage(
    bench: Bench, rescore: Rescore | None = None, table: pd.DataFrame | None = None
) -> Check:
    """Measure and judge check 2."""
    null = measure_null(bench, rescore, table)
    return null_mean(null, measure_probes(bench.sample), bench.policy)


def null_is_centred(null: Null) -> Finding | None:
    """Object if the mean AUROC under shuffled labels is too far from 0.5."""
    if abs(null.mean - 0.5) > max(NULL_TOLERANCE, _STANDARD_ERRORS * null.standard_error):
        return Finding.of("null_mean_moved", mean=null.mean, tolerance=NULL_TOLERANCE)
    return None


def null_mean(null: Null | None, probes: Probes, policy: Policy) -> Check:
    """Judge check 2. Without `null`, as for one month alone, only the probes apply."""
    moved = null_is_centred(null) if null else None
    objections = [f for f in (moved, *(probe(probes, policy) for probe in FAILING_PROBES)) if f]
    if null is None:
        reassurance = Finding.of("no_probe_fired")
    else:
        code = "null_mean_rescored" if null.rescored else "null_mean_fixed_score"
        reassurance = Finding.of(code, mean=null.mean)
    return Check(
        name="null_mean",
        status="failed" if objections else "passed",
        value=null.mean if null else None,
        findings=tuple(objections) or (reassurance,),
        warnings=tuple(f for probe in WARNING_PROBES if (f := probe(probes, policy))),
        figures=Leakage(null=null, probes=probes).to_dict(),
    )
