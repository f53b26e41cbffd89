"""How often a sound score is refused and a flawed one caught, under our rules and the bare ones."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy import stats

from dagster_bancada.core import POPULATION_COLUMNS, Interval, Result
from dagster_bancada.core.results import Verdict
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months

from .coverage import thinned
from .trials import Random, averages, fresh_population, judge, run_trials, scaled

_WEIGHTED = SIMULATED_COLUMNS.model_copy(update={"weight": "weight"})
_SCREENING = {"stray_dates", "score_code", "some_repeated_rows", "maybe_confidence", "declined"}


def healthy_trial(name: str, random: Random) -> dict[str, float]:
    """A recipe whose score is sound and the same at every amount and on every day."""
    return _of_sound_score(judge(fresh_population(name, random), POPULATION_COLUMNS, random))


def healthy_bursts_trial(random: Random) -> dict[str, float]:
    month = simulate_months([0.87], random, bursts=True)
    return _of_sound_score(judge(month, SIMULATED_COLUMNS, random))


def _of_sound_score(result: Result) -> dict[str, float]:
    figures: dict[str, float] = {v: result.verdict == v for v in get_args(Verdict)}
    figures |= {
        "screening.fires": any(caveat.code in _SCREENING for caveat in result.caveats),
        "check_3.fails": _found(result, "control_missed"),
        "check_7.fails": _found(result, "bands_differ"),
        # What `stability_rule="range"` compares.
        "check_7.fails_bare": (result.check("stability").value or 0) > result.policy.max_band_range,
    }
    controls = result.check("control_correctness").figures.get("controls", [])
    first_draws = {each["target"]: Interval.from_dict(each["draws"][0]) for each in controls}
    figures["check_3.fails_bare"] = any(
        draw.is_above(target) or draw.is_below(target) for target, draw in first_draws.items()
    )
    return figures | {f"recovered.{each['target']}": each["recovered"] for each in controls}


def _found(result: Result, code: str) -> bool:
    """By the finding, since a check after the first failure has the status `not_reached`."""
    return any(finding.code == code for check in result.checks for finding in check.findings)


def blind_high_ticket_trial(random: Random) -> dict[str, float]:
    result = judge(fresh_population("blind_high_ticket", random), POPULATION_COLUMNS, random)
    return {
        "check_7.fails": _found(result, "bands_differ"),
        "check_7.fails_bare": (result.check("stability").value or 0) > result.policy.max_band_range,
        "certified": result.verdict == "certified",
    }


def fading_trial(random: Random) -> dict[str, float]:
    result = judge(fresh_population("fading", random), POPULATION_COLUMNS, random)
    return {
        "check_8.fires": bool(result.temporal and result.temporal.fired),
        "certified": result.verdict == "certified",
    }


def useless_bursts_trial(random: Random) -> dict[str, float]:
    month = simulate_months([0.5], random, bursts=True)
    # Check 5 reads neither the amount nor the date.
    columns = SIMULATED_COLUMNS.model_copy(update={"amount": None, "date": None})
    result = judge(month, columns, random)
    return {
        "check_5.passes": _found(result, "beyond_chance"),
        "check_5.passes_bare": _p_under_row_shuffles(month, random) <= 0.05,
        "certified": result.verdict == "certified",
    }


def useless_thinned_trial(random: Random) -> dict[str, float]:
    month = thinned(simulate_months([0.5], random, rows=8000, customers=2600), random)
    result = judge(month, _WEIGHTED.model_copy(update={"amount": None, "date": None}), random)
    return {"check_5.passes": _found(result, "beyond_chance")}


def healthy_thinned_trial(random: Random) -> dict[str, float]:
    month = thinned(simulate_months([0.87], random, rows=8000, customers=2600), random)
    return _of_sound_score(judge(month, _WEIGHTED, random))


def _p_under_row_shuffles(month: pd.DataFrame, random: Random, shuffles: int = 250) -> float:
    """The paper's test, which moves each event by itself. The rank sum orders as the AUROC does."""
    ranks, event = stats.rankdata(month["score"]), month["outcome"].to_numpy(bool)
    null = [random.choice(ranks, event.sum(), replace=False).sum() for _ in range(shuffles)]
    return (np.count_nonzero(null >= ranks[event].sum()) + 1) / (shuffles + 1)


STUDIES: dict[str, tuple[Callable[[Random], dict[str, float]], int]] = {
    "high": (partial(healthy_trial, "high"), 400),
    "moderate": (partial(healthy_trial, "moderate"), 100),
    "healthy bursts": (healthy_bursts_trial, 400),
    "blind_high_ticket": (blind_high_ticket_trial, 150),
    "fading": (fading_trial, 150),
    "useless bursts": (useless_bursts_trial, 600),
    "healthy thinned": (healthy_thinned_trial, 400),
    "useless thinned": (useless_thinned_trial, 600),
}


def measure(scale: float = 1) -> dict[str, Any]:
    return {
        name: averages(run_trials(trial, name, scaled(count, scale)))
        for name, (trial, count) in STUDIES.items()
    }
