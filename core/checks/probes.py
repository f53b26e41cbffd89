"""Signs that a score has seen its outcome. Shuffling a fixed score cannot show them."""

import numpy as np
import pandas as pd

from ..estimators.placements import auroc
from ..policy import MIN_EVENTS_TO_MEASURE, Policy
from ..records import Finding, Record
from ..sample import Sample

_SUSPECT_SHARE = 0.25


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
