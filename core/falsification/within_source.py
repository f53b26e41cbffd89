"""Within source: does the score still separate when the source is held fixed?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..bench import Bench
from ..checks.gain import FOLDS, grouped_folds
from ..estimators.arrays import Codes, Flags, Floats
from ..operating.assumptions import Assumptions
from ..records import Finding, Interval, Record, shortened
from ..results import FalsificationTest
from ..sample import Sample
from .evidence import Reading, blank_caveat, no_separation, read_share, share_kept, too_thin

_MOST_SHOWN = 12
_MIN_IN_SOURCE = 5


@dataclass(frozen=True, eq=False)
class Sources:
    """A sample's sources, with the rows and the events of each."""

    column: str
    code: Codes
    """Each case's source, or -1 where it is blank."""
    names: pd.Index
    cases: Codes
    events: Codes
    revision: int

    @classmethod
    def of(cls, sample: Sample) -> "Sources":
        column = sample.columns.source
        assert column is not None, "the battery runs these tests only with a source"
        # Sorted names settle the order among sources of equal size, whatever that of the rows.
        by_name, names = pd.factorize(sample.column(column), sort=True)
        cases = np.bincount(by_name[by_name >= 0], minlength=len(names))
        order = np.argsort(-cases, kind="stable")
        code = np.append(np.argsort(order), -1)[by_name]
        events = np.bincount(code[sample.event & (code >= 0)], minlength=len(names))
        return cls(column, code, names[order], cases[order], events, sample.revision)

    @property
    def known(self) -> Flags:
        return self.code >= 0

    @property
    def scarcer_outcome(self) -> Codes:
        scarcer: Codes = np.minimum(self.events, self.cases - self.events)
        return scarcer

    def holding(self, chosen: Flags) -> Flags:
        """Mark the cases of the chosen sources."""
        return np.append(chosen, False)[self.code]

    def name(self, code: int) -> str:
        return shortened(str(self.names[code]), self.names if self.revision > 1 else ())

    def caveats(self) -> list[Finding]:
        return blank_caveat(self.column, self.known)


class SourceRow(Record):
    """One source. Its AUROC is None if it holds too few of either outcome."""

    source: str
    cases: int
    events: int
    auroc: Interval | None


class WithinSource(Record):
    """The figures of the within-source test."""

    auroc: Interval | None = None
    within_auroc: Interval | None = None
    kept: Interval | None = None
    source_alone_auroc: Interval | None = None
    sources: tuple[SourceRow, ...]
    sources_not_shown: int


def within_source(bench: Bench, assumed: Assumptions) -> FalsificationTest:
    """Fail if the AUROC inside the sources keeps too little of the pooled separation."""
    sources = Sources.of(bench.sample)
    shown = np.arange(len(sources.names))[:_MOST_SHOWN]
    hidden = len(sources.names) - len(shown)
    figures = WithinSource(sources=_rows(sources, {}), sources_not_shown=hidden)
    notes = sources.caveats()
    if len(sources.names) < 2:
        finding = Finding.of("one_source", column=sources.column)
        return Reading("inconclusive", finding).report("within_source", figures, *notes)
    if thin := too_thin(bench, sources.known, "test_is_thin"):
        return thin.report("within_source", figures, *notes)

    own = bench.auroc_of(among=sources.known)
    auroc, alone = own.measured(), bench.auroc_of(_source_rate(bench, sources), sources.known)
    figures = figures.but(auroc=auroc, source_alone_auroc=alone.measured())
    if unmatched := sources.events[sources.events == sources.cases].sum():
        notes.insert(0, Finding.of("sources_of_events_only", events=unmatched))
    notes.insert(0, Finding.of("source_alone", auroc=alone.value))
    mixed = sources.holding(sources.scarcer_outcome > 0)
    if thin := too_thin(bench, mixed, "few_mixed_sources"):
        return thin.report("within_source", figures, *notes)

    shown = shown[sources.scarcer_outcome[shown] >= _MIN_IN_SOURCE]
    cases, strata = bench.cases.take(mixed), sources.code[mixed]
    within, *each = bench.estimator.stratified_aurocs(cases, strata, shown)
    intervals = {int(code): one.interval() for code, one in zip(shown, each, strict=True)}
    reading = no_separation(bench, auroc)
    kept = None if reading else share_kept(within, own)
    if kept:
        values = {"auroc": own.value, "within": within.value, "sources": len(sources.names)}
        limit = bench.policy.min_within_source_share
        reading = read_share(bench, "within_source", kept, limit, wanted_high=True, **values)
    assert reading is not None
    rows = _rows(sources, intervals)
    figures = figures.but(within_auroc=within.measured(), kept=kept, sources=rows)
    return reading.report("within_source", figures, *notes)


def _rows(sources: Sources, aurocs: dict[int, Interval | None]) -> tuple[SourceRow, ...]:
    return tuple(
        SourceRow(
            source=sources.name(code),
            cases=sources.cases[code],
            events=sources.events[code],
            auroc=aurocs.get(code),
        )
        for code in range(min(len(sources.names), _MOST_SHOWN))
    )


def _source_rate(bench: Bench, sources: Sources) -> Floats:
    """Each case's source's event rate in the other folds, as a multiple of those folds' own."""
    fold, code = grouped_folds(bench.cases, bench.random("folds")), np.maximum(sources.code, 0)
    cell, shape = code * FOLDS + fold, (len(sources.names), FOLDS)
    weights = bench.cases.in_units().weights
    cases, events = (
        np.bincount(cell[among], weights[among], shape[0] * FOLDS).reshape(shape)
        for among in (sources.known, sources.known & bench.sample.event)
    )
    cases, events = (count.sum(axis=1, keepdims=True) - count for count in (cases, events))
    expected = cases * events.sum(axis=0) / np.maximum(cases.sum(axis=0), 1)
    # One event on each side pulls a source seen little or never towards the common rate.
    rate: Floats = ((events + 1) / (expected + 1))[code, fold]
    return rate
