"""Check 6's model and a cut-off, fitted on one source and applied to another."""

from dataclasses import dataclass, replace

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.auroc import WeightedAuroc
from ..estimators.gain_model import FOLDS, GainModel
from ..operating.sweep import Sweep, as_risk, cheapest
from ..sample import Sample


@dataclass(frozen=True, eq=False)
class Site:
    """One source, or the pool of the small ones, with what was fitted on it."""

    name: str
    pooled: int
    """How many sources it stands for."""
    bench: Bench
    cases: Sample
    design: Floats
    coefficients: Floats
    cutoff: float
    """The score with the least balanced error rate here, on the scale of `Sample.score`."""
    score_auroc: Floats
    model_auroc: Floats
    """Out of fold, as is `cutoff_error`."""
    cutoff_error: float
    victims: int

    @classmethod
    def fit(
        cls, name: str, pooled: int, bench: Bench, model: GainModel, fold: Codes, among: Flags
    ) -> "Site":
        cases, fold = _part(bench.sample, among), fold[among]
        design, everyone = model.full.compress(among, axis=1), np.ones(len(fold), np.bool_)
        local = replace(model, usable=everyone, full=design, event=cases.event)
        cutoffs = np.array([_best_cutoff(_part(cases, fold != n)) for n in range(FOLDS)])
        own, fitted = _aurocs(bench, cases, cases.score, local.out_of_fold(design, fold))
        return cls(
            name=name,
            pooled=pooled,
            bench=bench,
            cases=cases,
            design=design,
            coefficients=local.fit(design, everyone),
            cutoff=_best_cutoff(cases),
            score_auroc=own,
            model_auroc=fitted,
            cutoff_error=_balanced_error(cases, cases.score >= cutoffs[fold]),
            victims=len(np.unique(cases.group[cases.event])),
        )

    def auroc_with_model_of(self, origin: "Site") -> Floats:
        return _aurocs(self.bench, self.cases, origin.coefficients @ self.design)[0]

    def error_with_cutoff_of(self, origin: "Site") -> float:
        return _balanced_error(self.cases, self.cases.score >= origin.cutoff)


def _part(sample: Sample, among: Flags) -> Sample:
    kept = {name: getattr(sample, name)[among] for name in ("rows", "score", "event", "group")}
    return replace(sample, **kept, amount=None, day=None)


def _aurocs(bench: Bench, cases: Sample, *scores: Floats) -> list[Floats]:
    return bench.bootstrap.replicate(
        *(WeightedAuroc(score, cases.event, cases.group, bench.counts.groups) for score in scores)
    )


def _best_cutoff(cases: Sample) -> float:
    """By balanced error, which the source's event rate cannot move."""
    sweep = Sweep.of(cases)
    row = cheapest(sweep.confusion.metric("balanced_error_rate"))
    return as_risk(cases, float(sweep.cutoffs[row]))


def _balanced_error(cases: Sample, flagged: Flags) -> float:
    return float(1 - flagged[cases.event].mean() + flagged[~cases.event].mean()) / 2
