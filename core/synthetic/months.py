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
_SPREAD_OF_DELAYS = 0.7
_REVIEWED_SHARE = 0.05
_DAYS_TO_REVIEW = 3


def simulate_months(
    aurocs: Sequence[float],
    random: np.random.Generator,
    *,
    start: str = "2025-01",
    bursts: bool = False,
    rows: int = 4000,
    customers: int = 1300,
    event_rate: float | Sequence[float] = 0.016,
) -> pd.DataFrame:
    """Simulate one month for each AUROC, with recurring customers and a binormal score.

    With `bursts`, a defrauded customer has 1 + Poisson(2) events, and 60% of the score's noise is
    shared within a customer and month. `event_rate` may give one rate for each month.
    """
    rates = np.broadcast_to(event_rate, len(aurocs))
    months = [
        _month(add_months(start, number), auroc, random, bursts, rows, customers, rate)
        for number, (auroc, rate) in enumerate(zip(aurocs, rates, strict=True))
    ]
    frame = pd.concat(months, ignore_index=True)
    return frame.assign(case=frame.index)


def with_label_delays(
    frame: pd.DataFrame,
    random: np.random.Generator,
    *,
    median_days: float | Sequence[float] = 25,
    review: bool = False,
) -> pd.DataFrame:
    """Add `known`, the day on which each event was reported, after a lognormal delay.

    `median_days` may give one value for each row. With `review`, an event that outscores 95% of
    the non-events is confirmed within three days.
    """
    events = np.flatnonzero(frame["outcome"])
    median = np.broadcast_to(median_days, len(frame))[events]
    delay = np.floor(median * np.exp(_SPREAD_OF_DELAYS * random.standard_normal(len(events))))
    if review:
        score = frame["score"].to_numpy()
        genuine = np.delete(score, events)
        flagged = score[events] > np.quantile(genuine, 1 - _REVIEWED_SHARE)
        confirmed = random.integers(1, _DAYS_TO_REVIEW + 1, len(events))
        delay = np.where(flagged, np.minimum(delay, confirmed), delay)
    return frame.assign(known=frame["day"].iloc[events] + pd.to_timedelta(delay, "D"))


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
