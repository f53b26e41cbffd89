"""Logistic regression for a few standardized signals and many rows."""

from functools import lru_cache

import numpy as np
from scipy import optimize

from .arrays import Flags, Floats

# Rows at a time, so that a pass stays in the processor's cache.
_CHUNK = 2**14


def fit_logistic(design: Floats, event: Flags, start: Floats | None = None) -> Floats:
    """Coefficients for a design of (signals, rows) whose first signal is the constant.

    A unit ridge penalty on the others keeps the fit finite when a signal separates perfectly.
    """
    penalty = np.r_[1e-9, np.ones(len(design) - 1)]

    @lru_cache(maxsize=1)
    def evaluate(point: tuple[float, ...]) -> tuple[float, Floats, Floats]:
        beta = np.array(point)
        loss, gradient, hessian = penalty @ beta**2 / 2, penalty * beta, np.diag(penalty)
        for first in range(0, len(event), _CHUNK):
            x, y = design[:, first : first + _CHUNK], event[first : first + _CHUNK]
            logit = beta @ x
            capped = np.minimum(logit, 700)  # exp overflows just past this.
            odds = np.exp(capped)
            chance = odds / (1 + odds)
            loss += np.log1p(odds).sum() + (logit - capped).sum() - logit[y].sum()
            gradient += x @ (chance - y)
            hessian += (x * (chance * (1 - chance))) @ x.T
        return loss, gradient, hessian

    if start is None:
        start = np.zeros(len(design))
        start[0] = np.log((event.sum() + 0.5) / ((~event).sum() + 0.5))
    fitted = optimize.minimize(
        lambda beta: evaluate(tuple(beta))[:2],
        start,
        jac=True,
        hess=lambda beta: evaluate(tuple(beta))[2],
        method="trust-exact",
        options={"gtol": 1e-5 * max(min(event.sum(), (~event).sum()), 1)},
    )
    coefficients: Floats = fitted.x
    return coefficients
