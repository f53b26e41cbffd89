"""Check 6's two models: the trivial signals alone, and the same plus the score."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ..sample import Sample
from .arrays import Codes, Flags, Floats
from .auroc import mid_ranks
from .logistic import fit_logistic

FOLDS = 5


@dataclass(frozen=True, eq=False)
class GainModel:
    signals: tuple[str, ...]
    """The trivial signals that the sample has."""
    usable: Flags
    """The cases that have every signal."""
    full: Floats
    """(signals, cases): the constant, the trivial signals, then the score."""
    event: Flags

    @classmethod
    def of(cls, sample: Sample) -> "GainModel":
        trivial = _trivial_signals(sample)
        quantile = special.ndtri((mid_ranks(sample.score) - 0.5) / len(sample.score))
        full = np.array([np.ones(len(quantile)), *trivial.values(), quantile])
        usable = ~np.isnan(full.sum(axis=0))
        for signal in full[1:] if usable.any() else ():
            known = signal[usable]
            signal -= known.mean()
            signal /= known.std() or 1
            signal[~usable] = 0
        return cls(tuple(trivial), usable, full, sample.event)

    @property
    def trivial(self) -> Floats:
        return self.full[:-1]

    def fit(self, design: Floats, among: Flags, start: Floats | None = None) -> Floats:
        """Coefficients of `full` or `trivial`; `coefficients @ design` ranks every case."""
        rows = among & self.usable
        return fit_logistic(design.compress(rows, axis=1), self.event[rows], start)

    def out_of_fold(self, design: Floats, fold: Codes) -> Floats:
        predicted = np.zeros(len(fold))
        coefficients = None
        for held_out in (fold == number for number in range(FOLDS)):
            # The last fold's fit is only a starting point: each fit runs to its own optimum.
            coefficients = self.fit(design, ~held_out, coefficients)
            np.copyto(predicted, coefficients @ design, where=held_out)
        return predicted


def grouped_folds(sample: Sample, random: np.random.Generator) -> Codes:
    """Each case's fold. Groups stay whole, and are dealt out so that folds share the events."""
    groups = sample.counts.groups
    events = np.bincount(sample.group[sample.event], minlength=groups)
    shuffled = random.permutation(groups)
    fold = np.empty(groups, np.int8)
    fold[shuffled[np.argsort(-events[shuffled], kind="stable")]] = np.arange(groups) % FOLDS
    return fold[sample.group]


def _trivial_signals(sample: Sample) -> dict[str, Floats]:
    signals = {}
    if sample.amount is not None:
        signals["amount"] = sample.amount
        signals["log_amount"] = np.sign(sample.amount) * np.log1p(np.abs(sample.amount))
    if sample.columns.group:
        signals["frequency"] = _frequency(sample.group, sample.day)
    return signals


def _frequency(group: Codes, day: Floats | None) -> Floats:
    """The group's rows on earlier days. A count over all days would include the fraud burst."""
    if day is None or np.isnan(day).all():
        return np.bincount(group)[group].astype(np.float64)
    dated = np.flatnonzero(~np.isnan(day))
    offset = (day[dated] - day[dated].min()).astype(np.int64)
    visit = group[dated].astype(np.int64) * (offset.max() + 1) + offset
    order = np.argsort(visit)
    rows = dated[order]
    frequency = np.full(len(group), np.nan)
    frequency[rows] = _run_start(visit[order]) - _run_start(group[rows])
    return frequency


def _run_start(ascending: Codes) -> Codes:
    is_first = np.r_[True, ascending[1:] != ascending[:-1]]
    return np.maximum.accumulate(np.arange(len(ascending)) * is_first)
