"""The score as a probability: whether it predicts the events, and what AUROC it predicts."""

import numpy as np
from scipy import special
from scipy.optimize import isotonic_regression

from ..estimators.arrays import Floats
from ..estimators.logistic import fit_logistic
from ..inference.influence import Influence, Linearized
from ..operating.uncertainty import Share, sums_by
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval
from .period import Period, PeriodCases
from .records import Calibration, ReliabilityBin

_BINS, _EVENTS_IN_BIN = 10, 10
_SUREST = 1e-6  # A probability of 0 or 1 has no log-odds, and rounding takes one this far past.
# Departures smaller than this factor are not worth a reader's attention.
_TOLERANCE = 1.1
_STEPS = 32


def measure_calibration(period: Period) -> Calibration | Finding:
    """Compare the probabilities with the outcomes, or say why that cannot be done.

    Where lower is riskier, the score is taken as the probability of a non-event.
    """
    # Where several versions are live, each claims to give a probability.
    rows = np.flatnonzero(period.known)
    rows = rows[np.argsort(period.risk[rows], kind="stable")]
    cases = PeriodCases(period, rows, period.risk[rows])
    if not cases.can_be_measured:
        return Finding.of("calibration_needs_events", minimum=MIN_EVENTS_TO_MEASURE)
    rising = period.columns.higher_is_riskier
    chance = cases.risk if rising else 1 + cases.risk
    if chance[0] < -_SUREST or chance[-1] > 1 + _SUREST or chance[-1] <= 0:
        low, high = sorted(cases.risk[[0, -1]] * (1 if rising else -1))
        return Finding.of("calibration_impossible", low=low, high=high)

    chance, weight, event = np.clip(chance, 0, 1), cases.weight, cases.event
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
    beta = fit_logistic(design, cases.event, np.r_[0.0, 1], cases.cases.in_units().weight, ridge=0)
    fitted = special.expit(beta @ design)
    curvature = (design * (cases.weight * fitted * (1 - fitted))) @ design.T
    slope = np.linalg.pinv(curvature)[1] @ design * (cases.event - fitted)
    return estimator.from_cases(float(beta[1]), slope, cases.cases).interval()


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


def expected_auroc(reference: PeriodCases, later: Period) -> float | None:
    """Predict the AUROC from the scores, with the reference's chance of an event at each score.

    The prediction moves when the traffic does. It cannot see fraud that has changed its ways.
    """
    # Steps at the events' quantiles as well as the cases', since events crowd the top.
    risks = (reference.risk, reference.risk[reference.sides["events"]])
    levels = np.arange(1, _STEPS) / _STEPS
    edges = np.unique([risk[(levels * len(risk)).astype(np.intp)] for risk in risks])

    def by_step(risk: Floats, weight: Floats) -> Floats:
        return sums_by(np.searchsorted(edges, risk), weight, len(edges) + 1)

    at = reference.sides["events"]
    cases = by_step(reference.risk, reference.weight)
    events = by_step(reference.risk[at], reference.weight[at])
    held = np.flatnonzero(cases)
    fitted = isotonic_regression(events[held] / cases[held], weights=cases[held]).x
    chance = np.interp(np.arange(len(cases)), held, fitted)
    then = _auroc_of_steps(by_step(reference.period.risk, reference.period.weight), chance)
    now = _auroc_of_steps(by_step(later.risk, later.weight), chance)
    if then is None or now is None:
        return None
    # The fit flatters its own rows, so only the change that it predicts is used.
    return float(np.clip(reference.auroc + now - then, 0, 1))


def _auroc_of_steps(cases: Floats, chance: Floats) -> float | None:
    events, others = cases * chance, cases * (1 - chance)
    pairs = events.sum() * others.sum()
    return float(events @ (np.cumsum(others) - others / 2) / pairs) if pairs else None
