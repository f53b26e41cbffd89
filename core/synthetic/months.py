"""Months of scored transactions with a known AUROC, for the demo and for measuring error rates."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..checks.control import strength_for
from ..columns import Columns
from ..monitoring.calendar import add_months, bounds

SIMULATED_COLUMNS = Columns(
    score="score", outcome="outcome", amount="amount", group="customer", date="day", case_id="case"
)

_EXTRA_EVENTS_IN_BURST = 2
_SHARED_NOISE = 0.6


def simulate_months(
    aurocs: Sequence[float],
    random: np.random.Generator,
    *,
    start: str = "2025-01",
    bursts: bool = False,
    rows: int = 4000,
    customers: int = 1300,
    event_rate: float = 0.016,
) -> pd.DataFrame:
    """Simulate one month for each AUROC, with recurring customers and a binormal score.

    With `bursts`, a defrauded customer has 1 + Poisson(2) events, and 60% of the score's noise is
    shared within a customer and month.
    """
    months = [
        _month(add_months(start, number), auroc, random, bursts, rows, customers, event_rate)
        for number, auroc in enumerate(aurocs)
    ]
    frame = pd.concat(months, ignore_index=True)
    return frame.assign(case=frame.index)


def _month(
    month: str,
    auroc: float,
    random: np.random.Generator,
    bursts: bool,
    rows: int,
    customers: int,
    event_rate: float,
) -> pd.DataFrame:
    customer, noise = random.integers(customers, size=rows), random.standard_normal(rows)
    if bursts:
        hit = random.poisson(rows * event_rate / (1 + _EXTRA_EVENTS_IN_BURST))
        sizes = 1 + random.poisson(_EXTRA_EVENTS_IN_BURST, hit)
        victims = np.repeat(random.choice(customers, hit, replace=False), sizes)
        customer[: len(victims)] = victims
        outcome = np.arange(rows) < len(victims)
        shared = random.standard_normal(customers)[customer]
        noise = math.sqrt(_SHARED_NOISE) * shared + math.sqrt(1 - _SHARED_NOISE) * noise
    else:
        outcome = random.random(rows) < event_rate
    first, end = bounds(month)
    return pd.DataFrame(
        {
            "day": first + pd.to_timedelta(random.integers((end - first).days, size=rows), "D"),
            "customer": customer,
            "amount": np.maximum(12, 420 * np.exp(0.85 * random.standard_normal(rows))).round(2),
            "score": strength_for(auroc) * outcome + noise,
            "outcome": outcome.astype(np.int64),
        }
    )
