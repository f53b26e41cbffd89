"""Checks 3 and 4: does the bench find a planted signal, and precisely enough?"""

import math
from statistics import NormalDist, fmean

from ..bench import Bench
from ..estimators.arrays import Floats
from ..inference.missing import to_narrow
from ..records import Finding, Interval
from ..results import Check

TARGETS = (0.65, 0.80)
# A single 95% interval for each target would call a sound bench defective one time in ten.
DRAWS = 3

Controls = dict[float, list[Interval]]


def strength_for(auroc: float) -> float:
    """The shift between two unit normals that has this AUROC."""
    return math.sqrt(2) * NormalDist().inv_cdf(auroc)


def positive_control(bench: Bench) -> tuple[Check, Check]:
    controls = {target: _recover(bench, target) for target in TARGETS}
    return _correctness(controls), _power(bench, controls)


def _recover(bench: Bench, target: float) -> list[Interval]:
    """The draws share one pass over the resamples."""
    statistics = [bench.auroc_of(_planted(bench, target, draw)) for draw in range(DRAWS)]
    intervals = []
    for replicates in bench.bootstrap.replicate(*statistics):
        interval = bench.bootstrap.interval(replicates)
        assert interval is not None, "check 1 ensures both outcomes"
        intervals.append(interval)
    return intervals


def _planted(bench: Bench, target: float, draw: int) -> Floats:
    event = bench.sample.event
    score = bench.random(f"control {target}", draw).standard_normal(len(event))
    score[event] += strength_for(target)
    return score


def _correctness(controls: Controls) -> Check:
    recovered = {target: fmean(d.estimate for d in draws) for target, draws in controls.items()}
    missed = [
        target
        for target, draws in controls.items()
        if all(draw.is_above(target) or draw.is_below(target) for draw in draws)
    ]
    code = "control_missed" if missed else "control_recovered"
    return Check(
        name="control_correctness",
        status="failed" if missed else "passed",
        findings=tuple(
            Finding.of(code, target=t, recovered=recovered[t]) for t in missed or TARGETS
        ),
        figures={
            "controls": [
                {"target": target, "recovered": recovered[target], "draws": draws}
                for target, draws in controls.items()
            ]
        },
    )


def _power(bench: Bench, controls: Controls) -> Check:
    width = max(fmean(draw.width or 0 for draw in draws) for draws in controls.values())
    limit = bench.policy.max_interval_width
    too_wide = width > limit
    code = "control_too_wide" if too_wide else "control_is_precise"
    return Check(
        name="control_power",
        status="failed" if too_wide else "passed",
        value=width,
        findings=(Finding.of(code, width=width, limit=limit),),
        missing=to_narrow(bench.counts, width, limit) if too_wide else None,
    )
