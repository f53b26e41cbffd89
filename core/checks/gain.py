"""Check 6: does the score add anything to the amount and the customer's frequency?"""

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Flags, Floats
from ..estimators.gain_model import GainModel, grouped_folds
from ..inference.missing import to_reach
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding
from ..results import Check
from .temporal import fewer_outcome, split_in_time


def incremental_gain(bench: Bench) -> Check:
    model = GainModel.of(bench.sample)
    scarce = fewer_outcome(bench.sample.event, model.usable)
    if scarce < MIN_EVENTS_TO_MEASURE:
        return Check(
            name="incremental_gain",
            status="inconclusive",
            findings=(Finding.of("gain_unmeasured", count=scarce, minimum=MIN_EVENTS_TO_MEASURE),),
            missing=to_reach(bench.counts, scarce, MIN_EVENTS_TO_MEASURE),
        )
    fold = grouped_folds(bench.sample, bench.random("folds"))
    trivial, full = bench.bootstrap.replicate(
        *(
            bench.auroc_of(model.out_of_fold(d, fold), model.usable)
            for d in (model.trivial, model.full)
        )
    )
    baseline = _baseline(model, trivial)
    gain = bench.bootstrap.interval(full - baseline)
    assert gain is not None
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
        figures={
            "gain": gain,
            "baseline_auroc": baseline[0],
            "with_score_auroc": full[0],
            "trivial_signals": model.signals,
            "out_of_time_gain": later_gain,
            "optimism": None if later_gain is None else gain.estimate - later_gain,
        },
    )


def _baseline(model: GainModel, auroc: Floats) -> Floats:
    """A model worse than a coin would flatter the score, and one with no signal is a coin."""
    return np.maximum(auroc, 0.5) if model.signals else np.full_like(auroc, 0.5)


def _out_of_time_gain(bench: Bench, model: GainModel) -> float | None:
    split = split_in_time(bench.sample)
    if split is None:
        return None
    earlier, later = split.earlier & model.usable, split.later & model.usable
    if min(fewer_outcome(model.event, side) for side in (earlier, later)) < MIN_EVENTS_TO_MEASURE:
        return None
    trivial, full = (
        _auroc(bench, model.fit(d, earlier) @ d, later) for d in (model.trivial, model.full)
    )
    return float((full - _baseline(model, trivial))[0])


def _auroc(bench: Bench, score: Floats, among: Flags) -> Floats:
    return bench.auroc_of(score, among)(np.ones((bench.counts.groups, 1), np.float32))
