"""How often a challenger is promoted rightly, and whether a stop-gap catches what it promised."""

from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from dagster_bancada.core import Columns
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.operating import Assumptions
from dagster_bancada.core.operating.advice import advise, stop_gap_of
from dagster_bancada.core.operating.rows import Rows

from .trials import Random, averages, run_trials, scaled

TRIALS = 1000
GOOD_A_MONTH, FRAUDS_A_MONTH, FLAG_RATE, RECALL = 10_000, 200, 0.03, 0.5
COLUMNS = Columns(score="score", outcome="fraud", amount="amount", group="customer", date="day")
# Each population's frauds for each victim, and its share of frauds in rings of 20 that last up to
# two weeks. Half of a fraud's noise is its victim's or its ring's.
POPULATIONS = {"independent": (1, 0), "bursts": (2, 0), "rings": (2, 0.35)}
LIKENESS = 0.7  # The correlation between two models' noise.


@cache
def strength_and_cutoff(recall: float) -> tuple[float, float]:
    """The lead of the frauds, and the cut-off, that give this recall at the flag rate."""
    flagged = FLAG_RATE * (GOOD_A_MONTH + FRAUDS_A_MONTH) - recall * FRAUDS_A_MONTH
    cutoff = -special.ndtri(flagged / GOOD_A_MONTH)
    return float(cutoff + special.ndtri(recall)), float(cutoff)


def cases(months: int, burst: int, in_rings: float, random: Random) -> pd.DataFrame:
    """Cases from the first of January, with the noise of two models."""
    days = pd.date_range("2025-01", pd.Timestamp("2025") + pd.DateOffset(months=months))[:-1]
    frauds, good = FRAUDS_A_MONTH * months, GOOD_A_MONTH * months
    rings = random.poisson(20, random.poisson(frauds * in_rings / 20))
    victims = 1 + random.poisson(burst - 1, round(frauds * (1 - in_rings) / burst))
    sizes = np.r_[rings, victims, np.ones(good, int)]
    cause = np.repeat(np.arange(len(sizes)), sizes)
    is_ring = cause < len(rings)
    lasts = np.where(is_ring, random.integers(2, 15, len(sizes))[cause], 1)
    day = random.integers(len(days), size=len(sizes))[cause] + random.integers(lasts)

    def noise() -> np.ndarray:
        return (random.normal(size=len(sizes))[cause] + random.normal(size=len(cause))) / 2**0.5

    own = noise()
    return pd.DataFrame(
        {
            "day": days[day % len(days)],
            "customer": np.where(is_ring, -1 - np.arange(len(cause)), cause),
            "fraud": (cause < len(rings) + len(victims)) * 1.0,
            "amount": random.lognormal(4, 1.2, len(cause)),
            "noise": own,
            "other_noise": LIKENESS * own + (1 - LIKENESS**2) ** 0.5 * noise(),
        }
    )


def promotion(burst: int, in_rings: float, random: Random) -> dict[str, float]:
    """Judge an equal, a worse and a better challenger, each alone, on 600 frauds."""
    frame, (strength, cutoff) = cases(3, burst, in_rings, random), strength_and_cutoff(RECALL)
    frame["score"] = frame["noise"] + strength * frame["fraud"]
    columns, found = COLUMNS.model_copy(update={"challenger_scores": ("rival",)}), {}
    for name, gain in {"equal": 0, "worse": -0.05, "better": 0.1}.items():
        rival = frame["other_noise"] + strength_and_cutoff(RECALL + gain)[0] * frame["fraud"]
        window = Bench.of(frame.assign(rival=rival), columns)
        (judged,) = advise(window, Assumptions(cutoff=cutoff)).rivals
        found |= {f"{name}.{each}": judged.decision == each for each in ("promote", "keep")}
    return found


def stop_gap(burst: int, in_rings: float, random: Random) -> dict[str, float]:
    """Advise on one fallen month, or on three, and apply the cut-off to a month drawn afresh."""
    (_, cutoff), (fallen, _), found = *map(strength_and_cutoff, (RECALL, RECALL - 0.2)), {}
    for months in (1, 3):
        past, coming = (
            frame.assign(score=frame["noise"] + fallen * frame["fraud"])
            for frame in (cases(length, burst, in_rings, random) for length in (months, 1))
        )
        advice = stop_gap_of(Rows.of(past, COLUMNS), Assumptions(cutoff=cutoff), RECALL)
        for option in advice.options if advice else ():
            if stated := option.next_recall:
                recall = (coming["score"][coming["fraud"] == 1] >= option.cutoff).mean()
                found[f"after_{months}.within_range"] = stated.low <= recall <= stated.high
                found[f"after_{months}.width"] = stated.width
        found[f"after_{months}.advised"] = f"after_{months}.width" in found
    return found


def measure(scale: float = 1) -> dict[str, Any]:
    return {
        f"{study.__name__}, {name}": averages(
            run_trials(partial(study, *each), f"{study.__name__} {name}", scaled(TRIALS, scale))
        )
        for study in (promotion, stop_gap)
        for name, each in POPULATIONS.items()
    }
