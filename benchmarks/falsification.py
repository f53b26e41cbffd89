"""How often each falsification test fails a sound score.

`failed` and `inconclusive` are rates under the rules in force, and `bare` is the failure rate
under the rule before its departure (see docs/falsification.md).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dagster_bancada.core import Columns, FalsificationTest, Policy
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.checks.control import strength_for
from dagster_bancada.core.falsification import run_battery
from dagster_bancada.core.policy import SIGNIFICANCE
from dagster_bancada.core.sample import Sample

from .trials import Random, averages, run_trials, scaled, seed_from

ROWS = 4000
SHARED_IN_BURSTS = 0.6


@dataclass(frozen=True)
class Case:
    """A month in which the score is sound. Challengers are exactly as good as the score."""

    auroc: float = 0.85
    customers: int = 1300
    events: int = 64
    burst: float = 2
    """A victim has 1 + Poisson(burst) events."""
    flag_rate: float | None = None
    sources: int = 0
    odds_in_last_source: float = 1
    amount_in_last_source: float = 1
    amount_effect: float = 0
    """How far events move the log amount: up in the last source, and down in the others."""
    auroc_in_last_source: float | None = None
    ablated_share: float | None = None
    challengers: int = 0


_TWO = Case(sources=2, events=160)
CASES: dict[str, tuple[Case, int]] = {
    "sound": (Case(sources=2, ablated_share=0, challengers=1, flag_rate=0.05), 300),
    "moderate score": (Case(auroc=0.73, ablated_share=0.3, flag_rate=0.05), 120),
    "unequal event rates": (replace(_TWO, odds_in_last_source=3), 60),
    "unequal amounts": (replace(_TWO, amount_in_last_source=20, amount_effect=0.8), 60),
    "a harder source": (replace(_TWO, auroc=0.9, auroc_in_last_source=0.8), 60),
    "three challengers": (Case(challengers=3), 80),
    "repeat victims": (Case(customers=200, events=160, burst=7, flag_rate=0.1), 80),
    "strict cut-off": (Case(flag_rate=0.003), 80),
}


def draw_month(case: Case, bursty: bool, random: Random) -> pd.DataFrame:
    customer = random.integers(case.customers, size=ROWS)
    source_of = random.integers(max(case.sources, 1), size=case.customers)
    odds = np.where(source_of == case.sources - 1, case.odds_in_last_source, 1)
    if bursty:
        count = random.poisson(case.events / (1 + case.burst))
        victims = random.choice(case.customers, count, replace=False, p=odds / odds.sum())
        hit = np.repeat(victims, 1 + random.poisson(case.burst, count))
        customer[: len(hit)] = hit
        event = np.arange(ROWS) < len(hit)
    else:
        event = random.random(ROWS) < case.events * odds[customer] / odds[customer].sum()
    last = source_of[customer] == case.sources - 1
    shared = SHARED_IN_BURSTS * bursty

    def score(auroc: float) -> Any:
        noise = np.sqrt(shared) * random.normal(size=case.customers)[customer]
        return strength_for(auroc) * event + noise + np.sqrt(1 - shared) * random.normal(size=ROWS)

    own = score(case.auroc)
    if case.auroc_in_last_source:
        own = np.where(last, score(case.auroc_in_last_source), own)
    log_amount = (
        0.85 * random.normal(size=ROWS) + np.where(last, 1, -1) * case.amount_effect * event
    )
    return pd.DataFrame(
        {
            "score": own + np.log(odds[customer]) / strength_for(case.auroc),
            "outcome": event,
            "amount": 420 * np.exp(log_amount) * np.where(last, case.amount_in_last_source, 1),
            "customer": customer,
            "day": np.datetime64("2026-01-01") + random.integers(30, size=ROWS),
            "source": source_of[customer],
            "ablated": score(0.5 + (case.ablated_share or 0) * (case.auroc - 0.5)),
            **{f"challenger {n}": score(case.auroc) for n in range(case.challengers)},
        }
    )


def _estimate(figure: dict[str, float] | None, otherwise: float) -> float:
    return figure["estimate"] if figure else otherwise


_POLICY = Policy()
BARE_RULES: dict[str, Callable[[dict[str, Any]], bool]] = {
    "within_source": lambda f: _estimate(f["kept"], 1) < _POLICY.min_within_source_share,
    "across_sources": lambda f: any(
        row["drop"]["estimate"] > _POLICY.max_drop and row["p"] <= SIGNIFICANCE
        for row in f["directions"]
    ),
    "ablation": lambda f: _estimate(f["kept"], 0) > _POLICY.max_ablated_share,
    "list_composition": lambda f: (
        _estimate(f["rediscovered"], 0) > _POLICY.max_rediscovery_share
        and _estimate(f["kept"], 1) < _POLICY.min_novel_share
    ),
    "prevalence": lambda f: f["average_precision"]["low"] <= f["prevalence"],
    "challenger": lambda f: any(row["auroc_difference"]["low"] > 0 for row in f["challengers"]),
    "lead_time": lambda f: bool(f["coverage_excess"]) and f["coverage_excess"]["low"] <= 0,
}


def run_case(case: Case, bursty: bool, random: Random) -> tuple[FalsificationTest, ...]:
    month = draw_month(case, bursty, random)
    columns = Columns(
        score="score",
        outcome="outcome",
        amount="amount",
        group="customer",
        date="day",
        source="source" if case.sources else None,
        ablated_score=None if case.ablated_share is None else "ablated",
        challenger_scores=tuple(f"challenger {n}" for n in range(case.challengers)),
    )
    bench = Bench(Sample.from_table(month, columns), seed=seed_from(random), method=2)
    cutoff = case.flag_rate and float(month["score"].quantile(1 - case.flag_rate))
    return run_battery(bench, cutoff=cutoff, gate_is_open=bench.counts.groups_with_events >= 10)


def trial(case: Case, bursty: bool, random: Random) -> dict[str, float]:
    rates: dict[str, float] = {}
    for test in run_case(case, bursty, random):
        if test.status != "not_run":
            # These challengers are only as good as the score, so calling one better is an error.
            is_better = test.findings[0].code == "challenger_is_better"
            rates[f"{test.name}: failed"] = test.status == "failed" or is_better
            rates[f"{test.name}: inconclusive"] = test.status == "inconclusive"
            rates[f"{test.name}: bare"] = BARE_RULES[test.name](test.figures)
    return rates


def measure(scale: float = 1) -> dict[str, Any]:
    return {
        (study := f"{name}, {'bursts' if bursty else 'independent'}"): averages(
            run_trials(partial(trial, case, bursty), f"battery: {study}", scaled(count, scale))
        )
        for name, (case, count) in CASES.items()
        for bursty in (False, True)
    }
