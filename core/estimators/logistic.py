"""Logistic regression for a few standardized signals and many rows."""

from functools import lru_cache

import numpy as np
from scipy import optimize

from .arrays import Flags, Floats

# Rows at a time, so that a pass stays in the processor's cache.
_CHUNK = 2**14


def fit_logistic(
    design: Floats,
    event: Flags,
    start: Floats | None = None,
    weight: Floats | None = None,
    *,
    ridge: float = 1.0,
) -> Floats:
    """Fit a design of (signals, rows) whose first signal is the constant.

    The `ridge` penalty on the others keeps the fit finite when a signal separates perfectly.
    """
    penalty = np.r_[1e-9, np.full(len(design) - 1, ridge)]
    weights = np.ones(len(event)) if weight is None else weight
    events, non_events = float(weights @ event), float(weights @ ~event)
    observed = design @ (weights * event)

    @lru_cache(maxsize=1)
    def evaluate(point: tuple[float, ...]) -> tuple[float, Floats, Floats]:
        beta = np.array(point)
        loss = penalty @ beta**2 / 2 - beta @ observed
        gradient, hessian = penalty * beta - observed, np.diag(penalty)
        for first in range(0, len(event), _CHUNK):
            x, w = design[:, first : first + _CHUNK], weights[first : first + _CHUNK]
            logit = beta @ x
            capped = np.minimum(logit, 700)  # exp overflows just past this.
            odds = np.exp(capped)
            against = 1 / (1 + odds)
            expected = w * (odds * against)
            loss += w @ (logit - capped - np.log(against))
            gradient += x @ expected
            hessian += (x * (expected * against)) @ x.T
        return loss, gradient, hessian

    if start is None:
        start = np.zeros(len(design))
        start[0] = np.log((events + 0.5) / (non_events + 0.5))
    fitted = optimize.minimize(
        lambda beta: evaluate(tuple(beta))[:2],
        start,
        jac=True,
        hess=lambda beta: evaluate(tuple(beta))[2],
        method="trust-exact",
        options={"gtol": 1e-5 * max(min(events, non_events), 1)},
    )
    coefficients: Floats = fitted.x
    return coefficients
