"""How often a month alerts, stable or degraded, and how soon a slow slide is seen."""

import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from dagster_bancada.core import Temporal, compare_periods, validate
from dagster_bancada.core.inference.randomness import stream
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months

from .trials import ROOT_SEED, Random, average, averages, run_trials, scaled, seed_from

SERIES = 150
WINDOW = REFERENCE_MONTHS = 6
STEP = (0.85,) * 12 + (0.75,) * 4
SLIDE = tuple(0.85 - 0.01 * month for month in range(1, 16))
PHASES = {"stable": slice(0, 12), "degraded": slice(12, None)}
POPULATIONS = {"independent": False, "bursts": True}

_NANNYML = Path(__file__).parents[1] / ".venv-nannyml" / "bin" / "python"


class Gates(NamedTuple):
    check_8: Temporal
    reference: Temporal

    @property
    def degradation(self) -> bool:
        return any(gate.fired for gate in self)

    @property
    def blind(self) -> bool:
        return all(gate.status == "inconclusive" for gate in self)


class Series:
    """A reference period at AUROC 0.85, then one watched month for each of `aurocs`."""

    def __init__(self, aurocs: Sequence[float], bursts: bool, random: Random) -> None:
        every = (0.85,) * REFERENCE_MONTHS + tuple(aurocs)
        self.frame = simulate_months(every, random, bursts=bursts)
        self.months = [rows for _, rows in self.frame.groupby(self.frame["day"].dt.to_period("M"))]
        self.seed = seed_from(random)

    def window(self, watched: int) -> pd.DataFrame:
        end = REFERENCE_MONTHS + watched + 1
        return pd.concat(self.months[end - WINDOW : end])

    def gates(self) -> Iterator[Gates]:
        """`compare_periods` at check 8's cut is that check, at a fraction of `validate`'s cost."""
        columns = SIMULATED_COLUMNS.model_copy(update={"case_id": None})  # As in the monitor.
        compare = partial(compare_periods, columns=columns, seed=self.seed)
        reference = pd.concat(self.months[:REFERENCE_MONTHS])
        for watched, month in enumerate(self.months[REFERENCE_MONTHS:]):
            window = self.window(watched)
            day = window["day"]
            cut = day.min() + pd.Timedelta(days=3 * (day.max() - day.min()).days // 5)
            yield Gates(compare(window[day < cut], window[day >= cut]), compare(reference, month))

    def verdict(self, watched: int, gates: Gates) -> str:
        """Also holds the shortcut in `gates` to the figures of `validate`."""
        window = self.window(watched)
        result = validate(window, SIMULATED_COLUMNS, declared_by="simulation", seed=self.seed)
        assert result.temporal is not None
        assert result.temporal.drop == gates.check_8.drop
        assert result.temporal.status == gates.check_8.status
        return result.verdict


def step_trial(bursts: bool, random: Random) -> dict[str, float]:
    """One series' shares of months. Its months are correlated, so the series is the trial."""
    series = Series(STEP, bursts, random)
    months = list(series.gates())
    before, last = (series.verdict(watched, months[watched]) for watched in (10, 11))
    flags = {
        "check_8": [bool(gates.check_8.fired) for gates in months],
        "either_gate": [gates.degradation for gates in months],
        "blind": [gates.blind for gates in months],
    }
    shares = {name: share for rule in flags for name, share in _by_phase(rule, flags[rule]).items()}
    return shares | {
        "certified.stable": last == "certified",
        "verdict_changed.stable": last != before,
    }


def slide_trial(bursts: bool, random: Random) -> int:
    return _first_alert(gates.degradation for gates in Series(SLIDE, bursts, random).gates())


def _by_phase(rule: str, flags: Sequence[bool]) -> dict[str, float]:
    return {f"{rule}.{phase}": float(np.mean(flags[months])) for phase, months in PHASES.items()}


def _first_alert(flags: Iterator[bool]) -> int:
    """The month of the slide, from 1. One that is never seen counts its length plus one."""
    return next((month for month, flag in enumerate(flags, start=1) if flag), len(SLIDE) + 1)


def _delays(months: list[int]) -> dict[str, Any]:
    return {
        "months": average(months),
        "quartiles": np.percentile(months, [25, 50, 75]).tolist(),
        "seen_in_10_months": average([month <= 10 for month in months]),
        "never_seen": average([month > len(SLIDE) for month in months]),
    }


def measure(scale: float = 1) -> dict[str, Any]:
    count = scaled(SERIES, scale)
    return {
        name: {
            "step": averages(run_trials(partial(step_trial, bursts), f"step {name}", count)),
            "slide": _delays(run_trials(partial(slide_trial, bursts), f"slide {name}", count)),
        }
        for name, bursts in POPULATIONS.items()
    }


def measure_nannyml(scale: float = 1) -> dict[str, Any]:
    """The same series, drawn again from the same streams."""
    count, figures = scaled(SERIES, scale), {}
    for name, bursts in POPULATIONS.items():
        step = _nannyml_alerts(STEP, bursts, f"step {name}", count)
        slide = _nannyml_alerts(SLIDE, bursts, f"slide {name}", count)
        figures[name] = {
            "step": averages([_by_phase("nannyml", flags) for flags in step]),
            "slide": _delays([_first_alert(iter(flags)) for flags in slide]),
        }
    return figures


def _nannyml_alerts(
    aurocs: Sequence[float], bursts: bool, study: str, count: int
) -> list[list[bool]]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            series = Series(aurocs, bursts, stream(ROOT_SEED, study, number))
            # NannyML asks for a probability. This keeps the order, and so the AUROC.
            frame = series.frame.assign(score=special.expit(series.frame["score"]))
            frame[["day", "score", "outcome"]].to_parquet(Path(folder) / f"{number}.parquet")
        first_watched = series.months[REFERENCE_MONTHS]["day"].min().strftime("%Y-%m-01")
        command = [_NANNYML, Path(__file__).with_name("nannyml_alerts.py"), folder, first_watched]
        alerts = json.loads(subprocess.check_output(command))
    assert all(len(flags) == len(aurocs) for flags in alerts.values()), "one chunk for each month"
    return [alerts[str(number)] for number in range(count)]
