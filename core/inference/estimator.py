"""What a check may ask of a sample. `Bootstrap` and `Influence` each answer in their own way."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from .estimate import Estimate


class Ranked(NamedTuple):
    """The figures of a ranking. There is one capture for each top share that was asked for."""

    average_precision: Estimate
    prevalence: Estimate
    event_capture: Sequence[Estimate]
    amount_capture: Sequence[Estimate]
    """Empty if no lost amount is known."""

    @classmethod
    def of(cls, figures: Sequence[Estimate], shares: int) -> "Ranked":
        return cls(figures[0], figures[1], figures[2 : 2 + shares], figures[2 + shares :])


class Reduced(NamedTuple):
    """The cases on which models are fitted and signals planted, and their own estimator."""

    rows: Codes | slice
    """Their positions in the sample."""
    cases: Cases
    estimator: "Estimator"


class Estimator(Protocol):
    """The replaceable part that makes intervals. All of its estimates are paired by group."""

    def aurocs(self, *parts: Cases) -> Sequence[Estimate]:
        """Estimate the AUROC of each set of cases."""

    def planted_aurocs(self, *parts: Cases) -> Sequence[Estimate]:
        """Do the same for planted scores, whose noise is known to be independent by row."""

    def stratified_aurocs(self, cases: Cases, stratum: Codes, shown: Codes) -> Sequence[Estimate]:
        """Estimate the event-weighted mean AUROC inside strata, then that of each of `shown`."""

    def ranking(
        self, cases: Cases, shares: tuple[float, ...] = (), lost: Floats | None = None
    ) -> Ranked:
        """Estimate average precision, prevalence and the capture in some top shares."""

    def means(
        self,
        values: Iterable[Floats | Flags],
        group: Codes,
        weight: Floats | None = None,
        *,
        are_shares: bool = False,
    ) -> Sequence[Estimate]:
        """Estimate the weighted mean of each of some values, which are given by case."""

    def deviations(self, estimates: Sequence[Any], random: np.random.Generator) -> Floats:
        """Draw how far chance moves some estimates together. Each draw is a column."""

    def reduce(self, cases: Cases) -> Reduced:
        """Choose the cases that stand for the whole sample where each case is costly."""
