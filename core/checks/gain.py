"""Check 6: does the score add anything to the amount and the customer's frequency?"""

from ..bench import Bench
from ..estimators.gain_model import GainModel, grouped_folds
from ..estimators.placements import auroc
from ..inference.missing import to_reach
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval, Record
from ..results import Check
from .temporal import split_in_time


class Gain(Record):
    """The figures of check 6. Both AUROCs are out of fold."""

    gain: Interval
    baseline_auroc: float
    with_score_auroc: float
    trivial_signals: tuple[str, ...]
    out_of_time_gain: float | None
    optimism: float | None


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
