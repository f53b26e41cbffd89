"""Within source: does the score still separate when the source is held fixed?"""

from typing import Any

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Floats
from ..estimators.gain_model import FOLDS, grouped_folds
from ..records import Finding
from ..results import FalsificationTest
from .evidence import Reading, measured, no_separation, own_auroc, read_share, share_kept, too_thin
from .sources import Sources
from .stratified import StratifiedAuroc

_MOST_SHOWN = 12
_MIN_IN_SOURCE = 5


def within_source(bench: Bench) -> FalsificationTest:
    sample, sources = bench.sample, Sources.of(bench.sample)
    shown = np.arange(len(sources.names))[:_MOST_SHOWN]
    figures: dict[str, Any] = {
        **dict.fromkeys(("auroc", "within_auroc", "kept", "source_alone_auroc")),
        "sources": _rows(sources, {}),
        "sources_not_shown": len(sources.names) - len(shown),
    }
    notes = sources.caveats()
    if len(sources.names) < 2:
        finding = Finding.of("one_source", column=sources.column)
        return Reading("inconclusive", finding).report("within_source", figures, *notes)
    if thin := too_thin(bench, sources.known, "test_is_thin"):
        return thin.report("within_source", figures, *notes)

    own = own_auroc(bench, sources.known)
    alone = bench.bootstrap.replicate(bench.auroc_of(_source_rate(bench, sources), sources.known))
    auroc, source_alone = measured(bench, own), measured(bench, alone[0])
    figures |= {"auroc": auroc, "source_alone_auroc": source_alone}
    if unmatched := sources.events[sources.events == sources.cases].sum():
        notes.insert(0, Finding.of("sources_of_events_only", events=unmatched))
    notes.insert(0, Finding.of("source_alone", auroc=source_alone.estimate))
    mixed = sources.holding(sources.scarcer_outcome > 0)
    if thin := too_thin(bench, mixed, "few_mixed_sources"):
        return thin.report("within_source", figures, *notes)

    shown = shown[sources.scarcer_outcome[shown] >= _MIN_IN_SOURCE]
    cases = (sample.score[mixed], sample.event[mixed], sample.group[mixed], bench.counts.groups)
    within, *each = bench.bootstrap.replicate(StratifiedAuroc(*cases, sources.code[mixed], shown))[
        0
    ]
    intervals = dict(zip(shown.tolist(), map(bench.bootstrap.interval, each), strict=True))
    reading = no_separation(bench, auroc)
    kept = None if reading else share_kept(bench, within, own)
    if kept:
        values = {"auroc": own[0], "within": within[0], "sources": len(sources.names)}
        limit = bench.policy.min_within_source_share
        reading = read_share(bench, "within_source", kept, limit, wanted_high=True, **values)
    assert reading is not None
    figures |= {
        "within_auroc": measured(bench, within),
        "kept": kept,
        "sources": _rows(sources, intervals),
    }
    return reading.report("within_source", figures, *notes)


def _rows(sources: Sources, aurocs: dict[int, Any]) -> list[dict[str, Any]]:
    return [
        {
            "source": sources.name(code),
            "cases": sources.cases[code],
            "events": sources.events[code],
            "auroc": aurocs.get(code),
        }
        for code in range(min(len(sources.names), _MOST_SHOWN))
    ]


def _source_rate(bench: Bench, sources: Sources) -> Floats:
    """Each case's source's event rate in the other folds, as a multiple of those folds' own."""
    fold, code = grouped_folds(bench.sample, bench.random("folds")), np.maximum(sources.code, 0)
    cell, shape = code * FOLDS + fold, (len(sources.names), FOLDS)
    cases, events = (
        np.bincount(cell[among], minlength=shape[0] * FOLDS).reshape(shape)
        for among in (sources.known, sources.known & bench.sample.event)
    )
    cases, events = (count.sum(axis=1, keepdims=True) - count for count in (cases, events))
    expected = cases * events.sum(axis=0) / np.maximum(cases.sum(axis=0), 1)
    # One event on each side pulls a source seen little or never towards the common rate.
    rate: Floats = ((events + 1) / (expected + 1))[code, fold]
    return rate
