"""List composition: does the top of the list hold discoveries, or what was already known?"""

from typing import Any

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..inference.missing import to_reach
from ..operating.cards import in_top
from ..operating.weighted import GroupTotals, share_of
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding
from ..results import FalsificationTest
from .evidence import (
    Reading,
    blank_caveat,
    measured,
    no_separation,
    own_auroc,
    read_share,
    share_kept,
    spelled,
    too_thin,
)
from .history import first_day

TOP = 0.05
_FIGURES = ("listed_events", "rediscovered", "rediscovered_overall", "under_floor")
_FIGURES_OF_AUROC = ("auroc", "novel_events", "novel_auroc", "kept")


def list_composition(bench: Bench) -> FalsificationTest:
    sample, policy = bench.sample, bench.policy
    column = sample.columns.similarity
    similarity = sample.column(column).to_numpy(np.float64) if column else None
    seen, known, notes = _seen_before(bench, similarity)
    figures: dict[str, Any] = dict.fromkeys((*_FIGURES, *_FIGURES_OF_AUROC))
    if thin := too_thin(bench, known, "test_is_thin"):
        return thin.report("list_composition", figures, *notes)

    cases = bench.counts.cases
    events = sample.event & known
    listed = in_top(sample.score[::-1], np.ones(cases), TOP * cases)[::-1][events]
    values = [listed, listed * seen[events]]
    if similarity is not None:
        values.append(listed * (similarity[events] < policy.similarity_floor))
    novel = known & ~seen
    totals, on_novel = bench.bootstrap.replicate(
        GroupTotals(sample.group[events], bench.counts.groups, values), bench.auroc_of(among=novel)
    )
    rediscovered, *under_floor = map(bench.bootstrap.interval, share_of(totals[1:], totals[0]))
    own = own_auroc(bench, known)
    auroc = measured(bench, own)
    unsettled = no_separation(bench, auroc)
    few_novel = too_thin(bench, novel, "few_novel_cases")
    kept = None if unsettled or few_novel else share_kept(bench, on_novel, own)
    figures |= {
        "listed_events": listed.sum(),
        "rediscovered": rediscovered,
        "rediscovered_overall": seen[events].mean(),
        "under_floor": under_floor[0] if under_floor else None,
        "auroc": auroc,
        "novel_events": np.count_nonzero(sample.event & novel),
        "novel_auroc": None if few_novel else bench.bootstrap.interval(on_novel),
        "kept": kept,
    }
    if far := figures["under_floor"]:
        floor = policy.similarity_floor
        notes.insert(0, Finding.of("listed_under_floor", share=far.estimate, floor=floor))
    if unsettled:
        return unsettled.report("list_composition", figures, *notes)

    reading = few_novel
    if kept:
        aurocs = {"auroc": own[0], "novel": on_novel[0]}
        limit = policy.min_novel_share
        reading = read_share(bench, "novel_cases", kept, limit, wanted_high=True, **aurocs)
    assert reading is not None
    on_list = _read_list(bench, figures)
    # A failure needs both halves of the rule, so either one that holds settles the test.
    first, second = sorted(
        (reading, on_list), key=lambda half: ("held", "inconclusive", "failed").index(half.status)
    )
    return first.report("list_composition", figures, second.finding, *notes)


def _read_list(bench: Bench, figures: dict[str, Any]) -> Reading:
    events, rediscovered = figures["listed_events"], figures["rediscovered"]
    if events < MIN_EVENTS_TO_MEASURE:
        finding = Finding.of("few_listed_events", top=TOP, events=events)
        missing = to_reach(bench.counts, int(events), MIN_EVENTS_TO_MEASURE)
        return Reading("inconclusive", finding, missing)
    limit = bench.policy.max_rediscovery_share
    mostly = rediscovered.estimate > limit
    finding = Finding.of(
        "list_is_rediscovery" if mostly else "list_is_new",
        **spelled(rediscovered, "share"),
        top=TOP,
        events=events,
        overall=figures["rediscovered_overall"],
        limit=limit,
    )
    return Reading("failed" if mostly else "held", finding)


def _seen_before(bench: Bench, similarity: Floats | None) -> tuple[Flags, Flags, list[Finding]]:
    """The rediscoveries, the cases that can be told either way, and how they were told."""
    sample, columns, ceiling = bench.sample, bench.sample.columns, bench.policy.similarity_ceiling
    seen, known = np.zeros((2, bench.counts.cases), np.bool_)
    notes = []
    if sample.day is not None and columns.date and columns.group:
        seen |= sample.day > first_day(sample, sample.event)[sample.group]
        known |= (dated := ~np.isnan(sample.day))
        notes += [Finding.of("rediscovery_by_history"), *blank_caveat(columns.date, dated)]
    if similarity is not None and columns.similarity:
        seen |= similarity > ceiling
        known |= (given := ~np.isnan(similarity))
        notes.append(Finding.of("rediscovery_by_similarity", ceiling=ceiling))
        notes += blank_caveat(columns.similarity, given)
    return seen, known, notes
