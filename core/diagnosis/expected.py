"""The AUROC that a period's scores alone predict, if fraud is as it was in the reference."""

import numpy as np
from scipy.optimize import isotonic_regression

from ..estimators.arrays import Floats
from .period import PeriodCases, Scores
from .spread import sums_by

_STEPS = 32


def expected_auroc(reference: PeriodCases, scores: Scores) -> float | None:
    """Predict the AUROC from the scores, with the reference's chance of an event at each score.

    The prediction moves when the traffic does. It cannot see fraud that has changed its ways.

    Parameters
    ----------
    reference : PeriodCases
        A period with events and non-events.
    scores : Scores
        A later period's scores, on the same scale.

    Returns
    -------
    float or None
        None if there are no scores, or if they predict only one outcome.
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
    then = _auroc_of_steps(by_step(reference.scores.risk, reference.scores.weight), chance)
    now = _auroc_of_steps(by_step(scores.risk, scores.weight), chance)
    if then is None or now is None:
        return None
    # The fit flatters its own rows, so only the change that it predicts is used.
    return float(np.clip(reference.auroc + now - then, 0, 1))


def _auroc_of_steps(cases: Floats, chance: Floats) -> float | None:
    events, others = cases * chance, cases * (1 - chance)
    pairs = events.sum() * others.sum()
    return float(events @ (np.cumsum(others) - others / 2) / pairs) if pairs else None
