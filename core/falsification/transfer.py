"""Check 6's model and a cut-off, fitted on one source and applied to another."""

from dataclasses import dataclass

import numpy as np

from ..bench import Bench
from ..checks.gain import FOLDS, GainModel
from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from ..inference.estimate import Estimate
from ..operating.sweep import Sweep, cheapest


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
