"""Does a score that is declared a probability predict the right number of events?"""

import numpy as np
from scipy import optimize, special

from ..estimators.arrays import Floats
from ..inference.influence import Influence, Linearized
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval
from .period import PeriodCases
from .records import Calibration, ReliabilityBin
from .shares import Share

_BINS, _EVENTS_IN_BIN = 10, 10
_SUREST = 1e-6  # A probability of 0 or 1 has no log-odds.
# Departures smaller than this factor are not worth a reader's attention.
_TOLERANCE = 1.1


def measure_calibration(cases: PeriodCases) -> Calibration | Finding:
    """Compare the probabilities with the outcomes, or say why that cannot be done.

    Where lower is riskier, the score is taken as the probability of a non-event.
    """
    if not cases.can_be_measured:
        return Finding.of("calibration_needs_events", minimum=MIN_EVENTS_TO_MEASURE)
    rising = cases.sample.columns.higher_is_riskier
    chance = cases.risk if rising else 1 + cases.risk
    if chance[0] < 0 or chance[-1] > 1 or not chance[-1]:
        low, high = sorted(cases.risk[[0, -1]] * (1 if rising else -1))
        return Finding.of("calibration_impossible", low=low, high=high)

    weight, event = cases.weight, cases.event
    observed, expected = float(weight @ event), float(weight @ chance)
    estimator, ratio = Influence(cases.cases), observed / expected
    slope = (event - ratio * chance) / expected
    (brier,) = estimator.means([(chance - event) ** 2], cases.group, weight, are_shares=True)
    return Calibration(
        observed_events=observed,
        expected_events=expected,
        ratio=_measured(estimator.from_cases(ratio, slope, cases.cases, "multiple")),
        slope=_slope(cases, chance, estimator),
        brier=_measured(brier),
        bins=_bins(cases, chance),
    )


def _measured(figure: Linearized) -> Interval:
    interval = figure.interval()
    assert interval is not None, "callers ensure events, and a probability over 0"
    return interval


def _slope(cases: PeriodCases, chance: Floats, estimator: Influence) -> Interval | None:
    """Fit the outcome on the log-odds. None if the score is constant or separates perfectly."""
    log_odds = special.logit(np.clip(chance, _SUREST, 1 - _SUREST))
    events, others = (log_odds[side] for side in cases.sides.values())
    if events[0] >= others[-1] or others[0] >= events[-1]:
        return None
    design = np.stack([np.ones(len(chance)), log_odds])
    weight, event = cases.weight / (cases.weight @ cases.event), cases.event

    def loss(beta: Floats) -> tuple[float, Floats]:
        fitted = beta @ design
        residual = weight * (special.expit(fitted) - event)
        return float(weight @ (np.logaddexp(0, fitted) - event * fitted)), design @ residual

    def curvature(beta: Floats) -> Floats:
        fitted = special.expit(beta @ design)
        hessian: Floats = (design * (weight * fitted * (1 - fitted))) @ design.T
        return hessian

    fit = optimize.minimize(loss, [0, 1], jac=True, hess=curvature, method="trust-exact", tol=1e-7)
    residual = (event - special.expit(fit.x @ design)) / (cases.weight @ cases.event)
    slope = np.linalg.pinv(curvature(fit.x))[1] @ design * residual
    return estimator.from_cases(float(fit.x[1]), slope, cases.cases).interval()


def _bins(cases: PeriodCases, chance: Floats) -> tuple[ReliabilityBin, ...]:
    """Give each bin about the same number of expected events, and keep equal scores together."""
    count = int(np.clip(len(cases.sides["events"]) // _EVENTS_IN_BIN, 2, _BINS))
    expected = np.cumsum(cases.weight * chance)
    tops = chance[np.searchsorted(expected, expected[-1] * np.arange(1, count) / count)]
    ends = np.unique([0, *np.searchsorted(chance, tops, "right"), len(chance)])
    parts = map(slice, ends[:-1], ends[1:])
    return tuple(
        ReliabilityBin(
            predicted=np.average(chance[part], weights=cases.weight[part]),
            observed=share.interval(),
            cases=part.stop - part.start,
            events=cases.event[part].sum(),
        )
        for part in parts
        if (share := Share.of(cases.event[part], cases.weight[part], cases.group[part]))
    )


def calibration_findings(calibration: Calibration) -> list[Finding]:
    ratio, slope = calibration.ratio, calibration.slope
    counts = {"observed": calibration.observed_events, "expected": calibration.expected_events}
    code = f"calibration_{_departure(ratio)}"
    findings = [Finding.of(code, ratio=ratio.estimate, low=ratio.low, high=ratio.high, **counts)]
    if slope and (side := _departure(slope)) != "near":
        ends = {"low": slope.low, "high": slope.high}
        findings.append(Finding.of(f"calibration_slope_{side}", slope=slope.estimate, **ends))
    return findings


def _departure(figure: Interval) -> str:
    if figure.is_above(1) and figure.estimate > _TOLERANCE:
        return "over"
    return "under" if figure.is_below(1) and figure.estimate < 1 / _TOLERANCE else "near"
