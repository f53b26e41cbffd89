"""List composition: does the top of the list hold discoveries, or what was already known?"""

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..estimators.cases import effective_number, whole
from ..inference.missing import to_reach
from ..operating.assumptions import Assumptions
from ..operating.point import in_top
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval, Record
from ..results import FalsificationTest
from .evidence import (
    Reading,
    blank_caveat,
    first_day,
    no_separation,
    read_share,
    share_kept,
    spelled,
    too_thin,
)

TOP = 0.05


class ListComposition(Record):
    """The figures of the list-composition test."""

    listed_events: float | None = None
    """The rows of events in the top of the list. One that is tied at its edge counts in part."""
    rediscovered: Interval | None = None
    rediscovered_overall: float | None = None
    under_floor: Interval | None = None
    auroc: Interval | None = None
    novel_events: int | None = None
    novel_auroc: Interval | None = None
    kept: Interval | None = None


def list_composition(bench: Bench, assumed: Assumptions) -> FalsificationTest:
    """Fail if the top of the list is mostly known already, and the novel cases rank poorly."""
    sample, policy = bench.sample, bench.policy
    column = sample.columns.similarity
    similarity = sample.column(column).to_numpy(np.float64) if column else None
    seen, known, notes = _seen_before(bench, similarity)
    if thin := too_thin(bench, known, "test_is_thin"):
        return thin.report("list_composition", ListComposition(), *notes)

    cases, events, novel = bench.cases, sample.event & known, known & ~seen
    weight = cases.weights
    listed = in_top(sample.score[::-1], weight[::-1], TOP * cases.total())[::-1][events]
    weight, values = weight[events], [seen[events]]
    if similarity is not None:
        values.append(similarity[events] < policy.similarity_floor)
    shares = bench.estimator.means(values, sample.group[events], listed * weight, are_shares=True)
    rediscovered, *under_floor = (share.interval() for share in shares)
    own, on_novel = bench.auroc_of(among=known), bench.auroc_of(among=novel)
    unsettled = no_separation(bench, own.measured())
    few_novel = too_thin(bench, novel, "few_novel_cases")
    kept = None if unsettled or few_novel else share_kept(on_novel, own)
    figures = ListComposition(
        listed_events=listed.sum(),
        rediscovered=rediscovered,
        rediscovered_overall=np.average(seen[events], weights=weight),
        under_floor=under_floor[0] if under_floor else None,
        auroc=own.measured(),
        novel_events=int(np.count_nonzero(sample.event & novel)),
        novel_auroc=None if few_novel else on_novel.interval(),
        kept=kept,
    )
    if far := figures.under_floor:
        floor = policy.similarity_floor
        notes.insert(0, Finding.of("listed_under_floor", share=far.estimate, floor=floor))
    if unsettled:
        return unsettled.report("list_composition", figures, *notes)

    reading = few_novel
    if kept:
        aurocs = {"auroc": own.value, "novel": on_novel.value}
        limit = policy.min_novel_share
        reading = read_share(bench, "novel_cases", kept, limit, wanted_high=True, **aurocs)
    assert reading is not None
    on_list = _read_list(bench, figures, effective_number(weight, listed))
    # A failure needs both halves of the rule, so either one that holds settles the test.
    first, second = sorted(
        (reading, on_list), key=lambda half: ("held", "inconclusive", "failed").index(half.status)
    )
    return first.report("list_composition", figures, second.finding, *notes)


def _read_list(bench: Bench, figures: ListComposition, events: float) -> Reading:
    """`events` is the effective number of events in the list."""
    rediscovered = figures.rediscovered
    if whole(events) < MIN_EVENTS_TO_MEASURE or rediscovered is None:
        finding = Finding.of("few_listed_events", top=TOP, events=events)
        missing = to_reach(bench.counts, whole(events), MIN_EVENTS_TO_MEASURE)
        return Reading("inconclusive", finding, missing)
    limit = bench.policy.max_rediscovery_share
    mostly = rediscovered.estimate > limit
    finding = Finding.of(
        "list_is_rediscovery" if mostly else "list_is_new",
        **spelled(rediscovered, "share"),
        top=TOP,
        events=figures.listed_events,
        overall=figures.rediscovered_overall,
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
