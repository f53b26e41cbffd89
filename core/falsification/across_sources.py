"""Across sources: does what the score shows in one source carry over to another?"""

from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from ..bench import Bench
from ..checks.gain import FOLDS, GainModel, grouped_folds
from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from ..inference.estimate import Estimate
from ..inference.missing import to_reach
from ..operating.assumptions import Assumptions
from ..operating.thresholds import Sweep, as_risk, cheapest
from ..policy import SIGNIFICANCE
from ..records import Finding, Interval, Measured, Record
from ..results import FalsificationTest
from .evidence import WORST_FIRST, Reading, holm, p_over_zero, spelled, to_settle
from .within_source import Sources

MIN_IN_SOURCE = 25
MOST_SOURCES = 8


@dataclass(frozen=True, eq=False)
class Site:
    """One source, or the pool of the small ones, with what was fitted on it."""

    name: str
    pooled: int
    """How many sources it stands for."""
    bench: Bench
    cases: Cases
    design: Floats
    coefficients: Floats
    cutoff: float
    """The score with the least balanced error rate here, on the scale of `Sample.score`."""
    score_auroc: Estimate
    model_auroc: Estimate
    """Out of fold, as is `cutoff_error`."""
    cutoff_error: float
    victims: int

    @classmethod
    def fit(
        cls, name: str, pooled: int, bench: Bench, model: GainModel, fold: Codes, among: Flags
    ) -> "Site":
        local, fold = model.take(among), fold[among]
        cases, design = local.cases, local.full
        cutoffs = np.array([_best_cutoff(cases.take(fold != n)) for n in range(FOLDS)])
        own, fitted = bench.estimator.aurocs(cases, cases.scored(local.out_of_fold(design, fold)))
        return cls(
            name=name,
            pooled=pooled,
            bench=bench,
            cases=cases,
            design=design,
            coefficients=local.fit(design, local.usable),
            cutoff=_best_cutoff(cases),
            score_auroc=own,
            model_auroc=fitted,
            cutoff_error=_balanced_error(cases, cases.score >= cutoffs[fold]),
            victims=cases.groups_with_events(),
        )

    def auroc_with_model_of(self, origin: "Site") -> Estimate:
        return self.bench.estimator.aurocs(self.cases.scored(origin.coefficients @ self.design))[0]

    def error_with_cutoff_of(self, origin: "Site") -> float:
        return _balanced_error(self.cases, self.cases.score >= origin.cutoff)


def _best_cutoff(cases: Cases) -> float:
    """By balanced error, which the source's event rate cannot move."""
    sweep = Sweep.of_cases(cases)
    return float(sweep.cutoffs[cheapest(sweep.confusion.metric("balanced_error_rate"))])


def _balanced_error(cases: Cases, flagged: Flags) -> float:
    tpr, fpr = (
        cases.total(flagged & some) / cases.total(some) for some in (cases.event, ~cases.event)
    )
    return (1 - tpr + fpr) / 2


class SiteRow(Record):
    """A source, or the pool of the small ones."""

    source: str
    pooled: int
    cases: int
    events: int
    auroc: Interval
    model_auroc: float
    cutoff: Measured
    cutoff_error: float


class DirectionRow(Record):
    """What was fitted on `origin`, applied to `target`."""

    origin: str
    target: str
    status: str
    auroc: float
    within_auroc: float
    drop: Interval
    p: float
    cutoff_error: float


class PairRow(Record):
    """The two directions between a pair of sources, taken together."""

    first: str
    second: str
    mean_drop: float
    asymmetry: float


class AcrossSources(Record):
    """The figures of the across-sources test."""

    sources: tuple[SiteRow, ...] = ()
    directions: tuple[DirectionRow, ...] = ()
    pairs: tuple[PairRow, ...] = ()


@dataclass(frozen=True, eq=False)
class _Direction:
    origin: Site
    target: Site
    auroc: float
    """Of the origin's model in the target."""
    drop: Interval
    """The target's own model less the origin's."""
    gap: Interval
    """The bare score's AUROC in the origin less that in the target."""
    shortfall: Interval
    """How far the bare score in the target lies under its due share of the origin's separation."""
    p_values: tuple[float, ...]
    """Of the drop, of a gap over the maximum drop either way, and of the shortfall."""


def across_sources(bench: Bench, assumed: Assumptions) -> FalsificationTest:
    """Fail if a model fitted on one source loses too much in another, or the score dies there."""
    sources, model = Sources.of(bench.sample), GainModel.of(bench.sample)
    members, notes = _pool(bench, sources, model)
    if isinstance(members, Reading):
        return members.report("across_sources", AcrossSources(), *notes)

    fold = grouped_folds(bench.cases, bench.random("folds"))
    sites = []
    for codes in members:
        among = np.isin(sources.code, codes) & model.usable
        sites.append(Site.fit(_name(sources, codes), len(codes), bench, model, fold, among))
    directions = {pair: _direction(bench, *pair) for pair in permutations(sites, 2)}
    families = zip(*(direction.p_values for direction in directions.values()), strict=True)
    adjusted = dict(zip(directions, np.array([holm(list(p)) for p in families]).T, strict=True))
    readings = {pair: _read(bench, directions[pair], *adjusted[pair]) for pair in directions}

    def severity(pair: tuple[Site, Site]) -> tuple[int, float]:
        direction, status = directions[pair], readings[pair].status
        gap = 0 if status == "held" else direction.gap.estimate
        return WORST_FIRST.index(status), -max(direction.drop.estimate, gap)

    figures = AcrossSources(
        sources=tuple(_site_row(bench, site) for site in sites),
        directions=tuple(
            _direction_row(directions[pair], adjusted[pair], readings[pair]) for pair in directions
        ),
        pairs=tuple(
            _pair_row(directions[a, b], directions[b, a]) for a, b in combinations(sites, 2)
        ),
    )
    failures = sum(reading.status == "failed" for reading in readings.values())
    return readings[min(directions, key=severity)].report(
        "across_sources", figures, _overview(sites, len(directions), failures), *notes
    )


def _pool(
    bench: Bench, sources: Sources, model: GainModel
) -> tuple[list[Codes] | Reading, list[Finding]]:
    """The sources that each site holds, or why there are not two sites to compare."""
    notes, usable, count = sources.caveats(), sources.known & model.usable, len(sources.names)
    if unusable := np.count_nonzero(sources.known & ~model.usable):
        notes.append(Finding.of("blank_trivial_signal", rows=unusable))
    if count < 2:
        return Reading("inconclusive", Finding.of("one_source", column=sources.column)), notes
    event = bench.sample.event
    tallies = np.array(
        [
            np.bincount(sources.code[usable & outcome], minlength=count)
            for outcome in (event, ~event)
        ]
    )
    scarcer = tallies.min(axis=0)
    large = np.flatnonzero(scarcer >= MIN_IN_SOURCE)[:MOST_SOURCES]
    rest = np.setdiff1d(np.arange(count), large)
    members = list(large[:, None])
    in_rest = int(tallies[:, rest].sum(axis=1).min())
    if in_rest >= MIN_IN_SOURCE:
        members.append(rest)
    if len(members) < 2:
        fullest = int(scarcer.argmax())
        others = int((tallies.sum(axis=1) - tallies[:, fullest]).min())
        have = min(int(scarcer[fullest]), others)
        finding = Finding.of("too_few_sources", minimum=MIN_IN_SOURCE, sources=count)
        return Reading("inconclusive", finding, to_reach(bench.counts, have, MIN_IN_SOURCE)), notes
    if len(rest) > (in_rest >= MIN_IN_SOURCE):
        code = "sources_pooled" if in_rest >= MIN_IN_SOURCE else "sources_left_out"
        limits = {"minimum": MIN_IN_SOURCE, "most": MOST_SOURCES}
        notes.insert(0, Finding.of(code, sources=len(rest), name=_name(sources, rest), **limits))
    return members, notes


def _name(sources: Sources, codes: Codes) -> str:
    """A pool's name reads the same in every language."""
    named = " + ".join(sources.name(code) for code in codes[:2])
    return named if len(codes) <= 2 else f"{named} + … ({len(codes)})"


def _direction(bench: Bench, origin: Site, target: Site) -> _Direction:
    auroc = target.auroc_with_model_of(origin)
    drop, gap = target.model_auroc - auroc, origin.score_auroc - target.score_auroc
    due = (origin.score_auroc - 0.5) * bench.policy.min_across_sources_share
    shortfall = due - (target.score_auroc - 0.5)
    excess_gap = gap * np.sign(gap.value) - bench.policy.max_drop
    victims = min(origin.victims, target.victims)
    return _Direction(
        origin=origin,
        target=target,
        auroc=auroc.value,
        drop=drop.measured(),
        gap=gap.measured(),
        shortfall=shortfall.measured(),
        p_values=tuple(p_over_zero(x, victims) for x in (drop, excess_gap, shortfall)),
    )


def _read(
    bench: Bench, direction: _Direction, p_drop: float, p_gap: float, p_shortfall: float
) -> Reading:
    """The model also holds amount and frequency, so its drop counts only where the score differs.

    A score that is dead in one source fails too, though no model fitted there could do better.
    """
    limit, drop, gap = bench.policy.max_drop, direction.drop, direction.gap
    values = spelled(drop, "drop") | {
        "origin": direction.origin.name,
        "target": direction.target.name,
        "auroc": direction.auroc,
        "within": direction.target.model_auroc.value,
        "in_origin": direction.origin.score_auroc.value,
        "in_target": direction.target.score_auroc.value,
        "limit": limit,
        "share": bench.policy.min_across_sources_share,
    }
    collapses = gap.estimate > limit and direction.shortfall.estimate > 0
    collapses &= direction.origin.score_auroc.value > 0.5
    drops = drop.estimate > limit and abs(gap.estimate) > limit
    if collapses and max(p_shortfall, p_gap) <= SIGNIFICANCE:
        return Reading("failed", Finding.of("score_collapses", **values))
    if drops and max(p_drop, p_gap) <= SIGNIFICANCE:
        return Reading("failed", Finding.of("transfer_failed", **values))
    if collapses or drops:
        code = "score_may_collapse" if collapses else "transfer_unsure"
        return Reading("inconclusive", Finding.of(code, **values), to_settle(bench, gap, limit))
    code = "transfer_held" if drop.estimate <= limit else "transfer_held_for_score"
    return Reading("held", Finding.of(code, **values))


def _overview(sites: list[Site], directions: int, failures: int) -> Finding:
    weakest, *_, strongest = sorted(sites, key=lambda site: site.score_auroc.value)
    return Finding.of(
        "sources_compared",
        directions=directions,
        failures=failures,
        weakest=weakest.name,
        low=weakest.score_auroc.value,
        strongest=strongest.name,
        high=strongest.score_auroc.value,
    )


def _site_row(bench: Bench, site: Site) -> SiteRow:
    return SiteRow(
        source=site.name,
        pooled=site.pooled,
        cases=len(site.cases.event),
        events=site.cases.event.sum(),
        auroc=site.score_auroc.measured(),
        model_auroc=site.model_auroc.value,
        cutoff=as_risk(bench.sample, site.cutoff),
        cutoff_error=site.cutoff_error,
    )


def _direction_row(direction: _Direction, p_values: Floats, reading: Reading) -> DirectionRow:
    return DirectionRow(
        origin=direction.origin.name,
        target=direction.target.name,
        status=reading.status,
        auroc=direction.auroc,
        within_auroc=direction.target.model_auroc.value,
        drop=direction.drop,
        p=p_values[0],
        cutoff_error=direction.target.error_with_cutoff_of(direction.origin),
    )


def _pair_row(there: _Direction, back: _Direction) -> PairRow:
    drops = there.drop.estimate, back.drop.estimate
    return PairRow(
        first=there.origin.name,
        second=there.target.name,
        mean_drop=sum(drops) / 2,
        asymmetry=drops[0] - drops[1],
    )
