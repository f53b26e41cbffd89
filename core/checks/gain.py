"""Check 6: does the score add anything to the amount and the customer's frequency?"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from ..bench import Bench
from ..estimators.arrays import Codes, Flags, Floats, stable_order
from ..estimators.cases import Cases
from ..estimators.logistic import fit_logistic
from ..estimators.placements import auroc, mid_weights
from ..inference.missing import to_reach
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval, Record
from ..results import Check
from ..sample import Sample
from .temporal import split_in_time

FOLDS = 5


class Gain(Record):
    """The figures of check 6. Both AUROCs are out of fold."""

    gain: Interval
    baseline_auroc: float
    with_score_auroc: float
    trivial_signals: tuple[str, ...]
    out_of_time_gain: float | None
    optimism: float | None


@dataclass(frozen=True, eq=False)
class GainModel:
    """The standardized signals of some cases, from which either model is fitted."""

    signals: tuple[str, ...]
    """The trivial signals that the sample has."""
    usable: Flags
    """The cases that have every signal."""
    full: Floats
    """(signals, cases): the constant, the trivial signals, then the score."""
    cases: Cases

    @classmethod
    def of(
        cls, sample: Sample, rows: Codes | slice = slice(None), cases: Cases | None = None
    ) -> "GainModel":
        """Prepare a whole sample, or the `cases` at some of its `rows` that stand for it."""
        cases = (sample.cases if cases is None else cases).in_units()
        trivial = _trivial_signals(sample, rows)
        position = mid_weights(cases.score, cases.weight) / cases.total()
        quantile = special.ndtri(np.minimum(position, 1 - 1e-15))
        full = np.array([np.ones(len(cases)), *trivial.values(), quantile])
        usable = ~np.isnan(full.sum(axis=0))
        full[1:, ~usable] = 0
        share = cases.weights * usable / (cases.total(usable) or 1)
        for signal in full[1:]:
            signal -= share @ signal
            signal *= usable / (np.sqrt(share @ signal**2) or 1)
        return cls(tuple(trivial), usable, full, cases)

    @property
    def trivial(self) -> Floats:
        return self.full[:-1]

    def take(self, among: Flags) -> "GainModel":
        """Keep some cases, with their signals on the scale of the whole."""
        full = self.full.compress(among, axis=1)
        return replace(self, usable=self.usable[among], full=full, cases=self.cases.take(among))

    def fit(self, design: Floats, among: Flags, start: Floats | None = None) -> Floats:
        """Fit `full` or `trivial` on some cases. `coefficients @ design` then ranks every case."""
        rows, weight = among & self.usable, self.cases.weight
        return fit_logistic(
            design.compress(rows, axis=1),
            self.cases.event[rows],
            start,
            None if weight is None else weight[rows],
        )

    def out_of_fold(self, design: Floats, fold: Codes) -> Floats:
        """Predict each case from a fit on the other folds."""
        predicted = np.zeros(len(fold))
        coefficients = None
        for held_out in (fold == number for number in range(FOLDS)):
            # The last fold's fit is only a starting point: each fit runs to its own optimum.
            coefficients = self.fit(design, ~held_out, coefficients)
            np.copyto(predicted, coefficients @ design, where=held_out)
        return predicted


def incremental_gain(bench: Bench) -> Check:
    """Fail if the score adds less than the policy's minimum, or possibly nothing."""
    rows, cases, estimator = bench.reduced
    model = GainModel.of(bench.sample, rows, cases)
    scarce = cases.scarcer_outcome(model.usable)
    if scarce < MIN_EVENTS_TO_MEASURE:
        return Check(
            name="incremental_gain",
            status="inconclusive",
            findings=(Finding.of("gain_unmeasured", count=scarce, minimum=MIN_EVENTS_TO_MEASURE),),
            missing=to_reach(bench.counts, scarce, MIN_EVENTS_TO_MEASURE),
        )
    fold = grouped_folds(cases, bench.random("folds"))
    predicted = (model.out_of_fold(design, fold) for design in (model.trivial, model.full))
    trivial, full = estimator.aurocs(*(cases.scored(p).take(model.usable) for p in predicted))
    # A model worse than a coin would flatter the score, and one with no signal is a coin.
    baseline = trivial.at_least(0.5) if model.signals else trivial * 0 + 0.5
    gain = (full - baseline).measured()
    later_gain = _out_of_time_gain(bench, model)
    if gain.estimate < bench.policy.min_gain:
        code = "gain_too_small"
    else:
        code = "gain_is_enough" if gain.is_above(0) else "gain_reaches_zero"
    values = {"gain": gain.estimate, "low": gain.low, "high": gain.high}
    return Check(
        name="incremental_gain",
        status="passed" if code == "gain_is_enough" else "failed",
        value=gain.estimate,
        findings=(Finding.of(code, **values, minimum=bench.policy.min_gain),),
        warnings=() if model.signals else (Finding.of("no_trivial_signals"),),
        figures=Gain(
            gain=gain,
            baseline_auroc=baseline.value,
            with_score_auroc=full.value,
            trivial_signals=model.signals,
            out_of_time_gain=later_gain,
            optimism=None if later_gain is None else gain.estimate - later_gain,
        ).to_dict(),
    )


def _out_of_time_gain(bench: Bench, model: GainModel) -> float | None:
    split = split_in_time(bench.sample)
    if split is None:
        return None
    rows, cases, _ = bench.reduced
    earlier, later = split.earlier[rows] & model.usable, split.later[rows] & model.usable
    if min(map(cases.scarcer_outcome, (earlier, later))) < MIN_EVENTS_TO_MEASURE:
        return None
    trivial, full = (
        auroc(cases.scored(model.fit(design, earlier) @ design).take(later))
        for design in (model.trivial, model.full)
    )
    return full - (max(trivial, 0.5) if model.signals else 0.5)


def grouped_folds(cases: Cases, random: np.random.Generator) -> Codes:
    """Return each case's fold. Groups stay whole, and are dealt so that folds share the events."""
    groups, hit = int(cases.group.max()) + 1, cases.take(cases.event).in_units()
    events = np.bincount(hit.group, hit.weight, groups).round(6)
    shuffled = random.permutation(groups)
    fold = np.empty(groups, np.int8)
    fold[shuffled[np.argsort(-events[shuffled], kind="stable")]] = np.arange(groups) % FOLDS
    return fold[cases.group]


def _trivial_signals(sample: Sample, rows: Codes | slice) -> dict[str, Floats]:
    signals = {}
    if sample.amount is not None:
        amount = signals["amount"] = sample.amount[rows]
        signals["log_amount"] = np.sign(amount) * np.log1p(np.abs(amount))
    if sample.columns.group:
        frequency = signals["frequency"] = _frequency(sample.cases.in_units(), sample.day, rows)
        if sample.revision > 1:
            _fill_unknown(frequency, (sample.shared | (sample.named < 0))[rows])
    return signals


def _fill_unknown(frequency: Floats, anonymous: Flags) -> None:
    """Give a case with no id another case's frequency. Any one value would tell it had no id."""
    dated = ~np.isnan(frequency)
    if len(known := frequency[dated & ~anonymous]):
        unknown = dated & anonymous
        frequency[unknown] = np.random.default_rng(0).choice(known, np.count_nonzero(unknown))


def _frequency(cases: Cases, day: Floats | None, rows: Codes | slice) -> Floats:
    """The group's cases on earlier days. A count over all days would include the fraud burst.

    A row's own weight never enters, since it tells the outcome where only non-events were thinned.
    """
    group = cases.group
    if day is None or np.isnan(day).all():
        others: Floats = np.bincount(group, cases.weight)[group[rows]] - cases.weights[rows]
        return others
    first = np.nanmin(day)
    span = int(np.nanmax(day) - first) + 2
    # An undated case comes last in its group, so that it precedes no other.
    visit = group * np.int64(span) + np.fmin(day - first, span - 1).astype(np.int64)
    if cases.weight is None:
        ascending, running = np.sort(visit), None
    else:
        order = stable_order(visit)
        ascending, running = visit[order], np.r_[0, np.cumsum(cases.weight[order])]
    order = stable_order(wanted := visit[rows])
    wanted = wanted[order]
    start, end = (np.searchsorted(ascending, key) for key in (wanted - wanted % span, wanted))
    frequency = np.empty(len(order))
    frequency[order] = end - start if running is None else running[end] - running[start]
    frequency[np.isnan(day[rows])] = np.nan
    return frequency
