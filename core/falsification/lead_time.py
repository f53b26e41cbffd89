"""Lead time: are groups flagged by the day of their first event, and how much earlier?"""

from typing import Any

import numpy as np
from scipy import special

from ..bench import Bench
from ..checks.control import strength_for
from ..estimators.arrays import Flags
from ..inference.missing import to_grow, to_reach
from ..operating.sweep import as_risk, flagged_at
from ..operating.weighted import GroupTotals, share_of
from ..policy import MIN_GROUPS_WITH_EVENTS, SIGNIFICANCE
from ..records import Finding
from ..results import FalsificationTest
from .evidence import Reading, blank_caveat, measured, spelled
from .history import first_day

# A sample that cannot tell this score from random flags is too thin to fail anything.
MODEST_AUROC = 0.75
_FIGURES = (
    *("cutoff", "flagged", "flag_rate", "groups", "never_flagged", "coverage", "random_coverage"),
    *("coverage_excess", "first_events_flagged", "flagged_earlier", "lead_days"),
)


def lead_time(bench: Bench, cutoff: float) -> FalsificationTest:
    sample = bench.sample
    assert sample.day is not None, "the battery runs this test only with a date"
    dated = ~np.isnan(sample.day)
    caveats = blank_caveat(str(sample.columns.date), dated)
    flagged = flagged_at(sample, cutoff) & dated
    figures: dict[str, Any] = dict.fromkeys(_FIGURES) | {"cutoff": cutoff}
    if obstacle := _obstacle(bench, cutoff, flagged, dated):
        return obstacle.report("lead_time", figures, *caveats)

    figures |= _measure(bench, flagged, rate=flagged.sum() / dated.sum())
    reading, lead = _read(bench, figures), figures["lead_days"]
    coverage = Finding.of(
        "lead_and_coverage" if lead else "no_coverage",
        **{name: figures[name] for name in ("groups", "never_flagged", "flagged_earlier")},
        share=figures["never_flagged"] / figures["groups"],
        median=lead and lead["median"],
    )
    return reading.report("lead_time", figures, coverage, *caveats)


def _obstacle(bench: Bench, cutoff: float, flagged: Flags, dated: Flags) -> Reading | None:
    sample, minimum = bench.sample, MIN_GROUPS_WITH_EVENTS
    groups = len(np.unique(sample.group[sample.event & dated]))
    if groups < minimum:
        finding = Finding.of("too_few_groups", count=groups, minimum=minimum)
        return Reading("inconclusive", finding, to_reach(bench.counts, groups, minimum))
    if 0 < flagged.sum() < dated.sum():
        return None
    code = "cutoff_flags_everything" if flagged.any() else "cutoff_flags_nothing"
    low, high = sorted(as_risk(sample, score) for score in sample.score[dated][[0, -1]])
    return Reading("inconclusive", Finding.of(code, cutoff=cutoff, low=low, high=high))


def _measure(bench: Bench, flagged: Flags, rate: float) -> dict[str, Any]:
    sample, groups = bench.sample, bench.counts.groups
    first_event = first_day(sample, sample.event)
    hit = np.flatnonzero(np.isfinite(first_event))
    lead = first_event[hit] - first_day(sample, flagged)[hit]
    covered = lead >= 0

    deadline = first_event[sample.group]
    opening = sample.event & (sample.day == deadline)
    assert sample.day is not None
    chances, openings, openings_flagged = (
        np.bincount(sample.group[cases], minlength=groups)[hit]
        for cases in (sample.day <= deadline, opening, opening & flagged)
    )
    by_group = (np.ones(len(hit)), covered, 1 - (1 - rate) ** chances, openings_flagged / openings)
    totals = bench.bootstrap.replicate(GroupTotals(hit, groups, by_group))[0]
    coverage, by_chance, first_events = share_of(totals[1:], totals[0])
    lead_days = None
    if covered.any():
        quartiles = np.percentile(lead[covered], [25, 50, 75])
        lead_days = dict(
            zip(("lower_quartile", "median", "upper_quartile"), quartiles, strict=True)
        )
    return {
        "flagged": flagged.sum(),
        "flag_rate": rate,
        "groups": len(hit),
        "never_flagged": np.count_nonzero(~covered),
        "coverage": measured(bench, coverage),
        "random_coverage": by_chance[0],
        "coverage_excess": measured(bench, coverage - by_chance),
        "first_events_flagged": measured(bench, first_events),
        "flagged_earlier": np.count_nonzero(lead > 0),
        "lead_days": lead_days,
    }


def _read(bench: Bench, figures: dict[str, Any]) -> Reading:
    """Random flags cover nearly every long history, so the first events get a hearing too."""
    rate, groups, first = figures["flag_rate"], figures["groups"], figures["first_events_flagged"]
    values = spelled(figures["coverage"], "coverage") | {
        "cutoff": figures["cutoff"],
        "flagged": figures["flagged"],
        "rate": rate,
        "random": figures["random_coverage"],
        "first": first.estimate,
    }
    if figures["coverage_excess"].is_above(0):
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
