"""Challenger: does another score do better on the same cases?"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..operating.ranking import TOP_SHARES
from ..operating.weighted import Ranked, WeightedRanking
from ..policy import SIGNIFICANCE
from ..records import Finding, Interval
from ..results import FalsificationTest
from .evidence import (
    Reading,
    blank_caveat,
    holm,
    measured,
    other_score,
    own_auroc,
    p_over_zero,
    spelled,
    to_settle,
    too_thin,
    victims,
)

_WORST_FIRST = ("failed", "inconclusive", "held")


@dataclass(frozen=True)
class _Duel:
    """Every difference is the challenger's figure less the score's."""

    own: float
    other: Interval
    difference: Interval
    p: float
    own_precision: float
    other_precision: float
    precision_difference: Interval
    capture_differences: list[Interval]


def challenger(bench: Bench) -> FalsificationTest:
    names = dict.fromkeys(bench.sample.columns.challenger_scores)
    scores = {name: other_score(bench, name) for name in names}
    known = {name: ~np.isnan(score) for name, score in scores.items()}
    thin = {name: too_thin(bench, known[name], "test_is_thin") for name in names}
    duels = {name: _duel(bench, scores[name], known[name]) for name in names if not thin[name]}
    adjusted = dict(zip(duels, holm([duel.p for duel in duels.values()]), strict=True))
    readings = {n: thin[n] or _read(bench, n, duels[n], adjusted[n]) for n in names}

    worst_first = sorted(names, key=lambda name: _WORST_FIRST.index(readings[name].status))
    findings = []
    for name in worst_first:
        findings += [readings[name].finding, *blank_caveat(name, known[name])]
    rows = [
        {"column": name, "status": readings[name].status, "cases": known[name].sum()}
        | _row(duels.get(name), adjusted.get(name))
        for name in names
    ]
    return readings[worst_first[0]].report("challenger", {"challengers": rows}, *findings[1:])


def _duel(bench: Bench, score: Floats, known: Flags) -> _Duel:
    sample = bench.sample
    cases = (sample.event[known], sample.group[known], bench.counts.groups)
    other, *rankings = bench.bootstrap.replicate(
        bench.auroc_of(score, known),
        *(WeightedRanking(each[known], *cases, TOP_SHARES) for each in (sample.score, score)),
    )
    own, (ours, theirs) = own_auroc(bench, known), map(Ranked.of, rankings)
    return _Duel(
        own=own[0],
        other=measured(bench, other),
        difference=measured(bench, other - own),
        p=min(2 * p_over_zero(other - own, victims(bench, known)), 1),
        own_precision=ours.average_precision[0],
        other_precision=theirs.average_precision[0],
        precision_difference=measured(bench, theirs.average_precision - ours.average_precision),
        capture_differences=[measured(bench, d) for d in theirs.event_capture - ours.event_capture],
    )


def _read(bench: Bench, column: str, duel: _Duel, p: float) -> Reading:
    difference = duel.difference
    values = spelled(difference, "difference") | {
        "column": column,
        "auroc": duel.own,
        "other": duel.other.estimate,
        "precision": duel.own_precision,
        "other_precision": duel.other_precision,
    }
    if difference.is_above(0):
        if p <= SIGNIFICANCE:
            return Reading("failed", Finding.of("challenger_is_better", **values))
        missing = to_settle(bench, difference, max(difference.estimate / 1.5, 1e-9))
        return Reading("inconclusive", Finding.of("challenger_may_be_better", **values), missing)
    if duel.other.is_below(0.5):
        finding = Finding.of("other_score_inverted", column=column, auroc=duel.other.estimate)
        return Reading("inconclusive", finding)
    code = "challenger_is_worse" if difference.is_below(0) else "challenger_is_level"
    return Reading("held", Finding.of(code, **values))


def _row(duel: _Duel | None, p: float | None) -> dict[str, Any]:
    captures = zip(TOP_SHARES, duel.capture_differences, strict=True) if duel else ()
    return {
        "auroc": duel and duel.own,
        "challenger_auroc": duel and duel.other.estimate,
        "auroc_difference": duel and duel.difference,
        "p": p,
        "average_precision": duel and duel.own_precision,
        "challenger_average_precision": duel and duel.other_precision,
        "average_precision_difference": duel and duel.precision_difference,
        "capture_differences": [{"share": share, "difference": d} for share, d in captures],
    }
