"""Seeded trials, and their summaries with the simulation error."""

import math
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any, TypedDict, TypeVar

import numpy as np
import pandas as pd

from dagster_bancada.core import Columns, Policy, Result, validate
from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.synthetic.populations import RECIPES, draw

# Fixed before any study ran. Tuning uses other seeds, so that these stay fresh.
ROOT_SEED = 20261225

T = TypeVar("T")
Random = np.random.Generator


class Estimate(TypedDict):
    mean: float
    standard_error: float
    trials: int


def run_trials(trial: Callable[[Random], T], study: str, count: int) -> list[T]:
    """Each trial has its own stream, so the number of processes (BENCH_JOBS) changes nothing."""
    streams = [stream(ROOT_SEED, study, number) for number in range(count)]
    jobs = int(os.environ.get("BENCH_JOBS", "1"))
    if jobs == 1:
        return list(map(trial, streams))
    with ProcessPoolExecutor(jobs) as pool:
        return list(pool.map(trial, streams))


def average(values: Sequence[float]) -> Estimate:
    """The mean of one value from each independent trial. That of flags is a rate."""
    error = float(np.std(values, ddof=1)) / math.sqrt(len(values))
    return {"mean": float(np.mean(values)), "standard_error": error, "trials": len(values)}


def averages(trials: Sequence[dict[str, float]]) -> dict[str, Estimate]:
    """Each figure's mean over the trials that have it, where at least two do."""
    names = dict.fromkeys(name for trial in trials for name in trial)
    values = {name: [trial[name] for trial in trials if name in trial] for name in names}
    return {name: average(each) for name, each in values.items() if len(each) > 1}


def scaled(count: int, scale: float) -> int:
    return max(round(count * scale), 2)


def seed_from(random: Random) -> int:
    return int(random.integers(2**32))


def fresh_population(name: str, random: Random, **changes: Any) -> pd.DataFrame:
    """One of the paper's recipes, on new draws."""
    return draw(replace(RECIPES[name], **changes), iter(random.random, None))


def judge(
    frame: pd.DataFrame, columns: Columns, random: Random, policy: Policy | None = None
) -> Result:
    return validate(frame, columns, declared_by="simulation", policy=policy, seed=seed_from(random))
