"""The paper's eight synthetic populations, each built to end at a known verdict."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

import pandas as pd

from ...errors import InputError
from ..checks.control import strength_for
from ..columns import Columns

POPULATION_COLUMNS = Columns(
    score="score", outcome="outcome", amount="amount", group="customer", date="day"
)

_FIRST_DAY = datetime(2025, 8, 1)
_WORD = 0xFFFFFFFF


@dataclass(frozen=True)
class Recipe:
    """How one population's scores and events are drawn."""

    score: Callable[[int, float, int, float], float]
    """From the outcome, the amount, the day and a standard normal."""
    rate: Callable[[float], float] = lambda amount: 0.016
    cases: int = 4000


def _binormal(auroc: float) -> Callable[[int, float, int, float], float]:
    strength = strength_for(auroc)
    return lambda y, amount, day, z: strength * y + z


RECIPES = {
    "high": Recipe(_binormal(0.87)),
    "moderate": Recipe(_binormal(0.73)),
    "mirrors_amount": Recipe(
        lambda y, amount, day, z: math.log(amount / 420) + 0.2 * z,
        rate=lambda amount: 0.04 if amount > 630 else 0.0064,
    ),
    "no_signal": Recipe(_binormal(0.5)),
    "short": Recipe(_binormal(0.86), rate=lambda amount: 0.02, cases=240),
    "borderline": Recipe(_binormal(0.84), rate=lambda amount: 0.04, cases=700),
    "blind_high_ticket": Recipe(lambda y, amount, day, z: (1.607 if amount <= 420 else 0) * y + z),
    "fading": Recipe(lambda y, amount, day, z: (1.757 if day < 108 else 0.427) * y + z),
}


def population(name: str) -> pd.DataFrame:
    """Rebuild one of the paper's eight synthetic populations, row for row.

    Parameters
    ----------
    name : str
        "high", "moderate", "mirrors_amount", "no_signal", "short", "borderline",
        "blind_high_ticket" or "fading".

    Returns
    -------
    DataFrame
        The cases, with the columns that `POPULATION_COLUMNS` maps.

    Examples
    --------
    >>> population("short").shape
    (240, 5)
    """
    if name not in RECIPES:
        raise InputError(f"There is no population {name!r}. Choose from: {', '.join(RECIPES)}.")
    return draw(RECIPES[name], _mulberry32(2026))


def draw(recipe: Recipe, uniform: Iterator[float]) -> pd.DataFrame:
    """Draw a population from a stream of uniform numbers.

    Take fresh streams from numpy, since nearby mulberry32 seeds give correlated ones.
    """
    normal = _polar_normals(uniform)
    rows = []
    for _ in range(recipe.cases):
        customer = math.floor(next(uniform) * round(0.62 * recipe.cases))
        amount = max(12.0, 420 * math.exp(0.85 * next(normal)))
        outcome = int(next(uniform) < recipe.rate(amount))
        day = math.floor(180 * next(uniform))
        score = recipe.score(outcome, amount, day, next(normal))
        rows.append((customer, amount, outcome, _FIRST_DAY + timedelta(days=day), score))
    return pd.DataFrame(rows, columns=["customer", "amount", "outcome", "day", "score"])


def _mulberry32(state: int) -> Iterator[float]:
    while True:
        state = (state + 0x6D2B79F5) & _WORD
        mixed = (state ^ state >> 15) * (state | 1) & _WORD
        mixed ^= (mixed + (mixed ^ mixed >> 7) * (mixed | 61)) & _WORD
        yield (mixed ^ mixed >> 14) / 2**32


def _polar_normals(uniform: Iterator[float]) -> Iterator[float]:
    while True:
        a, b = 2 * next(uniform) - 1, 2 * next(uniform) - 1
        if 0 < (radius := a * a + b * b) < 1:
            scale = math.sqrt(-2 * math.log(radius) / radius)
            yield a * scale
            yield b * scale
