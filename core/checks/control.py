"""Checks 3 and 4: does the bench find a planted signal, and precisely enough?"""

import math
from statistics import NormalDist, fmean

from ..bench import Bench
from ..estimators.cases import Cases
from ..inference.missing import to_narrow
from ..policy import FIRST_METHOD
from ..records import Finding, Interval, Record
from ..results import Check

TARGETS = (0.65, 0.80)
# A single 95% interval for each target would call a sound bench defective one time in ten.
DRAWS = 3
# The mean width of three draws strays by about 6%, so near the limit the seed would decide check 4.
_CLOSE_TO_THE_LIMIT = 0.2
_DRAWS_WHEN_CLOSE = 48


class Control(Record):
    """A planted AUROC, and what came back from each draw."""

    target: float
    recovered: float
    draws: tuple[Interval, ...]


class Controls(Record):
    """The figures of check 3."""

    controls: tuple[Control, ...]


def strength_for(auroc: float) -> float:
    """Return the shift between two unit normals that has this AUROC."""
    return math.sqrt(2) * NormalDist().inv_cdf(auroc)


def positive_control(bench: Bench) -> tuple[Check, Check]:
    """Run checks 3 and 4, which read the same planted signals."""
    return control_correctness(bench), control_power(bench)


def control_correctness(bench: Bench) -> Check:
    """Fail if every interval of some planted signal misses it."""
    controls = bench.shared(_controls)
    missed = [
        control
        for control in controls
        if all(d.is_above(control.target) or d.is_below(control.target) for d in control.draws)
    ]
    code = "control_missed" if missed else "control_recovered"
    return Check(
        name="control_correctness",
        status="failed" if missed else "passed",
        findings=tuple(
            Finding.of(code, target=c.target, recovered=c.recovered) for c in missed or controls
        ),
        figures=Controls(controls=controls).to_dict(),
    )


def control_power(bench: Bench) -> Check:
    """Fail if the intervals of some planted signal are, on average, wider than the policy's."""
    width, limit = _worst_width(bench.shared(_controls)), bench.policy.max_interval_width
    if bench.method != FIRST_METHOD and abs(width - limit) < _CLOSE_TO_THE_LIMIT * limit:
        width = _worst_width(_controls(bench, _DRAWS_WHEN_CLOSE))
    too_wide = width > limit
    code = "control_too_wide" if too_wide else "control_is_precise"
    return Check(
        name="control_power",
        status="failed" if too_wide else "passed",
        value=width,
        findings=(Finding.of(code, width=width, limit=limit),),
        missing=to_narrow(bench.counts, width, limit) if too_wide else None,
    )


def _worst_width(controls: tuple[Control, ...]) -> float:
    return max(fmean(draw.width or 0 for draw in control.draws) for control in controls)


def _controls(bench: Bench, count: int = DRAWS) -> tuple[Control, ...]:
    controls = []
    for target in TARGETS:
        draws: list[Interval] = []
        for first in range(0, count, DRAWS):  # A few at a time, which bounds the memory.
            planted = (_planted(bench, target, first + draw) for draw in range(DRAWS))
            aurocs = bench.reduced.estimator.planted_aurocs(*planted)
            draws += (auroc.measured() for auroc in aurocs)
        recovered = fmean(draw.estimate for draw in draws)
        controls.append(Control(target=target, recovered=recovered, draws=tuple(draws)))
    return tuple(controls)


def _planted(bench: Bench, target: float, draw: int) -> Cases:
    cases = bench.reduced.cases
    score = bench.random(f"control {target}", draw).standard_normal(len(cases))
    score[cases.event] += strength_for(target)
    return cases.scored(score)
