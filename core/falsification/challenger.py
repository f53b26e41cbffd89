"""Challenger: does another score do better on the same cases?"""

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..operating.assumptions import Assumptions
from ..operating.point import TOP_SHARES
from ..policy import SIGNIFICANCE
from ..records import Finding, Interval, Record
from ..results import FalsificationTest
from .evidence import (
    WORST_FIRST,
    Reading,
    blank_caveat,
    holm,
    other_score,
    p_over_zero,
    spelled,
    to_settle,
    too_thin,
)


class CaptureDifference(Record):
    """The challenger's capture of events in a top share, less the score's."""

    share: float
    difference: Interval


class Duel(Record):
    """One challenger against the score. Every difference is the challenger's figure less ours."""

    column: str
    status: str = "inconclusive"
    cases: int
    auroc: float | None = None
    challenger_auroc: float | None = None
    auroc_difference: Interval | None = None
    p: float | None = None
    """Two-sided, and corrected for the number of challengers."""
    average_precision: float | None = None
    challenger_average_precision: float | None = None
    average_precision_difference: Interval | None = None
    capture_differences: tuple[CaptureDifference, ...] = ()


class Challengers(Record):
    """The figures of the challenger test."""

    challengers: tuple[Duel, ...]


def challenger(bench: Bench, assumed: Assumptions) -> FalsificationTest:
    """Say whether another score's AUROC is higher on the same cases, which is good news."""
    duels, readings, caveats, others = {}, {}, {}, {}
    for name in dict.fromkeys(bench.sample.columns.challenger_scores):
        score = other_score(bench, name)
        known = ~np.isnan(score)
        caveats[name] = blank_caveat(name, known)
        if thin := too_thin(bench, known, "test_is_thin"):
            duels[name], readings[name] = (
                Duel(column=name, cases=int(np.count_nonzero(known))),
                thin,
            )
        else:
            duels[name], others[name] = _duel(bench, name, score, known)
    for name, p in zip(others, holm([duels[name].p or 0 for name in others]), strict=True):
        readings[name] = _read(bench, duels[name], others[name], p)
        duels[name] = duels[name].but(p=p, status=readings[name].status)

    def urgency(name: str) -> int:
        is_better = readings[name].finding.code == "challenger_is_better"
        return 0 if is_better else WORST_FIRST.index(readings[name].status)

    first, *rest = sorted(duels, key=urgency)
    findings = [each for name in rest for each in (readings[name].finding, *caveats[name])]
    figures = Challengers(challengers=tuple(duels.values()))
    return readings[first].report("challenger", figures, *caveats[first], *findings)


def _duel(bench: Bench, column: str, score: Floats, known: Flags) -> tuple[Duel, Interval]:
    """The duel, with a p that is not yet corrected, and the challenger's own AUROC."""
    own, other = bench.auroc_of(among=known), bench.auroc_of(score, known)
    ours, theirs = (
        bench.estimator.ranking(cases.take(known), TOP_SHARES)
        for cases in (bench.cases, bench.cases.scored(score))
    )
    captures = zip(TOP_SHARES, theirs.event_capture, ours.event_capture, strict=True)
    duel = Duel(
        column=column,
        cases=int(np.count_nonzero(known)),
        auroc=own.value,
        challenger_auroc=other.value,
        auroc_difference=(other - own).measured(),
        p=min(2 * p_over_zero(other - own, bench.cases.groups_with_events(known)), 1),
        average_precision=ours.average_precision.value,
        challenger_average_precision=theirs.average_precision.value,
        average_precision_difference=(theirs.average_precision - ours.average_precision).measured(),
        capture_differences=tuple(
            CaptureDifference(share=share, difference=(a - b).measured())
            for share, a, b in captures
        ),
    )
    return duel, other.measured()


def _read(bench: Bench, duel: Duel, other: Interval, p: float) -> Reading:
    column, difference = duel.column, duel.auroc_difference
    assert difference is not None, "only a duel that was measured is read"
    values = spelled(difference, "difference") | {
        "column": column,
        "auroc": duel.auroc,
        "other": other.estimate,
        "precision": duel.average_precision,
        "other_precision": duel.challenger_average_precision,
    }
    if difference.is_above(0):
        if p <= SIGNIFICANCE:
            better = Finding.of("challenger_is_better", **values)
            return Reading("failed" if bench.revision == 1 else "held", better)
        missing = to_settle(bench, difference, max(difference.estimate / 1.5, 1e-9))
        return Reading("inconclusive", Finding.of("challenger_may_be_better", **values), missing)
    if other.is_below(0.5):
        finding = Finding.of("other_score_inverted", column=column, auroc=other.estimate)
        return Reading("inconclusive", finding)
    code = "challenger_is_worse" if difference.is_below(0) else "challenger_is_level"
    return Reading("held", Finding.of(code, **values))
