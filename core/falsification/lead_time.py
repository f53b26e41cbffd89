"""Lead time: are groups flagged by the day of their first event, and how much earlier?"""

import numpy as np
from scipy import special

from ..bench import Bench
from ..checks.control import strength_for
from ..estimators.arrays import Flags, Floats
from ..inference.missing import to_grow, to_reach
from ..operating.assumptions import Assumptions
from ..operating.cutoffs import cutoff_caveats, latest_cutoff
from ..operating.thresholds import as_risk, cutoff_of_cases, flagged_at
from ..policy import MIN_GROUPS_WITH_EVENTS, SIGNIFICANCE
from ..records import Finding, Interval, Record, Volume
from ..results import FalsificationTest
from .evidence import Reading, blank_caveat, first_day, spelled

# A sample that cannot tell this score from random flags is too thin to fail anything.
MODEST_AUROC = 0.75


class LeadDays(Record):
    """The days from a group's first flag to its first event, among the groups that had a flag."""

    lower_quartile: float
    median: float
    upper_quartile: float


class LeadTime(Record):
    """The figures of the lead-time test. Groups are counted as the sample holds them."""

    cutoff: float
    flagged: Volume | None = None
    flag_rate: float | None = None
    groups: int | None = None
    never_flagged: int | None = None
    coverage: Interval | None = None
    random_coverage: float | None = None
    coverage_excess: Interval | None = None
    first_events_flagged: Interval | None = None
    flagged_earlier: int | None = None
    lead_days: LeadDays | None = None


def lead_time(bench: Bench, assumed: Assumptions) -> FalsificationTest:
    """Fail if the cut-off reaches groups by their first event no more often than random flags."""
    sample = bench.sample
    assert sample.day is not None, "the battery runs this test only with a date"
    dated = ~np.isnan(sample.day)
    caveats = blank_caveat(str(sample.columns.date), dated)
    own = cutoff_of_cases(assumed, sample)
    if own is None:
        findings = (Finding.of("no_cutoff_then"),)
        return FalsificationTest(name="lead_time", status="not_run", findings=findings)
    caveats += cutoff_caveats(own[dated])
    cutoff, flagged = latest_cutoff(own, sample.day), flagged_at(sample, own) & dated
    if obstacle := _obstacle(bench, cutoff, flagged, dated):
        return obstacle.report("lead_time", LeadTime(cutoff=cutoff), *caveats)

    figures = _measure(
        bench, cutoff, flagged, bench.cases.total(flagged) / bench.cases.total(dated)
    )
    assert figures.groups
    coverage = Finding.of(
        "lead_and_coverage" if figures.lead_days else "no_coverage",
        **figures.model_dump(include={"groups", "never_flagged", "flagged_earlier"}),
        share=(figures.never_flagged or 0) / figures.groups,
        median=figures.lead_days and figures.lead_days.median,
    )
    if sample.weight is not None:
        caveats.append(Finding.of("lead_is_understated"))
    reading = _read(bench, figures, bench.cases.groups_with_events(dated))
    return reading.report("lead_time", figures, coverage, *caveats)


def _obstacle(bench: Bench, cutoff: float, flagged: Flags, dated: Flags) -> Reading | None:
    sample, minimum = bench.sample, MIN_GROUPS_WITH_EVENTS
    groups = bench.cases.groups_with_events(dated)
    if groups < minimum:
        finding = Finding.of("too_few_groups", count=groups, minimum=minimum)
        return Reading("inconclusive", finding, to_reach(bench.counts, groups, minimum))
    if 0 < flagged.sum() < dated.sum():
        return None
    code = "cutoff_flags_everything" if flagged.any() else "cutoff_flags_nothing"
    low, high = sorted(as_risk(sample, score) for score in sample.score[dated][[0, -1]])
    return Reading("inconclusive", Finding.of(code, cutoff=cutoff, low=low, high=high))


def _measure(bench: Bench, cutoff: float, flagged: Flags, rate: float) -> LeadTime:
    sample, groups = bench.sample, bench.counts.groups
    first_event = first_day(sample, sample.event)
    hit = np.flatnonzero(np.isfinite(first_event))
    lead = first_event[hit] - first_day(sample, flagged)[hit]
    covered = lead >= 0

    deadline = first_event[sample.group]
    opening = sample.event & (sample.day == deadline)
    assert sample.day is not None
    chances = np.bincount(sample.group[sample.day <= deadline], minlength=groups)[hit]
    first, caught = bench.cases.take(opening), bench.cases.take(opening & flagged)
    openings, openings_flagged = (
        np.bincount(c.group, c.weight, groups)[hit] for c in (first, caught)
    )
    # A group stands for as many as the rows of its first events do.
    weight = openings / np.bincount(first.group, minlength=groups)[hit]
    by_group = (covered, 1 - (1 - rate) ** chances, openings_flagged / openings)
    coverage, by_chance, first_events = bench.estimator.means(
        by_group, hit, weight, are_shares=True
    )
    return LeadTime(
        cutoff=cutoff,
        flagged=bench.cases.total(flagged),
        flag_rate=rate,
        groups=len(hit),
        never_flagged=int(np.count_nonzero(~covered)),
        coverage=coverage.measured(),
        random_coverage=by_chance.value,
        coverage_excess=(coverage - by_chance).measured(),
        first_events_flagged=first_events.measured(),
        flagged_earlier=int(np.count_nonzero(lead > 0)),
        lead_days=_quartiles(lead[covered], weight[covered]) if covered.any() else None,
    )


def _quartiles(days: Floats, weight: Floats) -> LeadDays:
    if np.ptp(weight):
        quartiles = np.percentile(days, [25, 50, 75], weights=weight, method="inverted_cdf")
    else:
        quartiles = np.percentile(days, [25, 50, 75])
    return LeadDays(**dict(zip(LeadDays.model_fields, quartiles, strict=True)))


def _read(bench: Bench, figures: LeadTime, groups: int) -> Reading:
    """Random flags cover nearly every long history, so the first events get a hearing too."""
    rate, first, excess = figures.flag_rate, figures.first_events_flagged, figures.coverage_excess
    assert rate and first and excess and figures.coverage  # noqa: PT018
    values = spelled(figures.coverage, "coverage") | {
        "cutoff": figures.cutoff,
        "flagged": figures.flagged,
        "rate": rate,
        "random": figures.random_coverage,
        "first": first.estimate,
    }
    if excess.is_above(0):
        return Reading("held", Finding.of("coverage_held", **values))
    if first.is_above(rate):
        return Reading("held", Finding.of("first_events_held", **values))

    modest = special.ndtr(special.ndtri(rate) + strength_for(MODEST_AUROC))
    hits = first.estimate * groups
    # The binomial distribution function, in the form that takes a fractional count.
    if hits < groups and special.betainc(groups - hits, hits + 1, 1 - modest) <= SIGNIFICANCE / 2:
        return Reading("failed", Finding.of("coverage_failed", **values))
    spread = np.sqrt(rate * (1 - rate)) + np.sqrt(modest * (1 - modest))
    enough = (special.ndtri(1 - SIGNIFICANCE / 2) * spread / (modest - rate)) ** 2
    missing = to_grow(bench.counts, max(enough / groups, 1.5))
    return Reading("inconclusive", Finding.of("coverage_unsure", **values), missing)
