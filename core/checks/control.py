"""Checks 3 and 4: does the bench find a planted signal, and precisely enough?"""

import math
from statistics import NormalDist, fmean

from ..bench import Bench
from ..estimators.cases import Cases
from ..inference.missing import to_narrow
from ..records import Finding, Interval, Record
from ..results import Check

TARGETS = (0.65, 0.80)
# A few draws settle most samples. Chance would decide the close ones, so those get many.
DRAWS, _MANY_DRAWS = 3, 48
# A sound bench's intervals miss one time in twenty, or one in eight when the events are few.
_TOO_MANY_MISSES = 0.4
# The mean width of three draws strays by about 6%.
_CLOSE_TO_THE_LIMIT = 0.2


class Control(Record):
    """A planted AUROC, and what came back from each draw."""

    target: float
    recovered: float
    draws: tuple[Interval, ...]

    @property
    def misses(self) -> int:
        return sum(draw.is_above(self.target) or draw.is_below(self.target) for draw in self.draws)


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
    """Fail if the intervals of some planted signal miss it far too often."""
    controls = bench.shared(_controls)
    if bench.revision == 1:
        missed = [control for control in controls if control.misses == DRAWS]
    elif any(control.misses > 1 for control in controls):
        controls = bench.shared(_many_controls)
        missed = [each for each in controls if each.misses > _TOO_MANY_MISSES * _MANY_DRAWS]
    else:
        missed = []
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
    is_close = abs(width - limit) < _CLOSE_TO_THE_LIMIT * limit
    if is_close and (bench.method, bench.revision) != (1, 1):
        width = _worst_width(bench.shared(_many_controls))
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


def _many_controls(bench: Bench) -> tuple[Control, ...]:
    return _controls(bench, _MANY_DRAWS)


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
