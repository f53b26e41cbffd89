"""Whether adding the data that a result asks for lifts its refusal, or settles its check."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from dagster_bancada.core import POPULATION_COLUMNS, Policy
from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.results import CheckName
from dagster_bancada.core.synthetic.months import simulate_months

from .trials import Random, averages, fresh_population, judge, run_trials, scaled

Source = Callable[[int, Random], pd.DataFrame]
"""Draws a number of cases from one unchanging population."""

_WANT_OF_DATA = ("insufficient_sample", "underpowered")


def _recipe(name: str, cases: int, random: Random) -> pd.DataFrame:
    return fresh_population(name, random, cases=cases)


def _bursts(cases: int, random: Random) -> pd.DataFrame:
    return simulate_months([0.85], random, bursts=True, rows=cases, customers=cases // 3 + 1)


def _few_amounts(cases: int, random: Random) -> pd.DataFrame:
    frame = _recipe("high", cases, random)
    return frame.assign(amount=frame["amount"].where(random.random(cases) < 0.1))


def _dropping(cases: int, random: Random) -> pd.DataFrame:
    before, after = strength_for(0.85), strength_for(0.77)
    return fresh_population(
        "high",
        random,
        cases=cases,
        score=lambda y, amount, day, z: (before if day < 108 else after) * y + z,
    )


@dataclass(frozen=True)
class Case:
    source: Source
    cases: int
    check: CheckName
    policy: Policy | None = None

    def trial(self, random: Random) -> dict[str, float]:
        """Draws until the check wants data, then adds just that many cases, of new customers."""
        while True:
            frame = self.source(self.cases, random)
            check = judge(frame, POPULATION_COLUMNS, random, self.policy).check(self.check)
            if check.missing and check.status != "not_reached":
                break
        more = self.source(check.missing.cases, random)
        more["customer"] += self.cases
        result = judge(pd.concat([frame, more]), POPULATION_COLUMNS, random, self.policy)
        again = result.check(self.check)
        return {
            # A check that was not run has no findings, and is not settled.
            "lifted": bool(again.findings) and again.missing is None,
            "past_checks_1_and_4": result.verdict not in _WANT_OF_DATA,
            "growth": result.cases / self.cases,
        }


CASES = {
    "insufficient_sample": Case(partial(_recipe, "short"), 240, "sample_size"),
    "insufficient_sample, bursts": Case(_bursts, 1200, "sample_size"),
    "underpowered": Case(
        partial(_recipe, "borderline"), 700, "control_power", Policy(max_interval_width=0.15)
    ),
    "gain, few amounts": Case(_few_amounts, 4000, "incremental_gain"),
    "stability": Case(partial(_recipe, "high"), 4000, "stability"),
    "temporal, stable": Case(partial(_recipe, "high"), 2400, "temporal"),
    "temporal, dropping": Case(_dropping, 4000, "temporal"),
}


def measure(scale: float = 1) -> dict[str, Any]:
    return {
        name: averages(run_trials(case.trial, f"missing {name}", scaled(50, scale)))
        for name, case in CASES.items()
    }
