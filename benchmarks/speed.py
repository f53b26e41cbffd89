"""The speed and memory of one validation, as ratios to other tools in the same run."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

from dagster_bancada import backtest
from dagster_bancada.core import Columns, validate
from dagster_bancada.core.bench import Bench
from dagster_bancada.core.inference.bootstrap import Bootstrap
from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.sample import Sample
from dagster_bancada.core.synthetic.months import (
    SIMULATED_COLUMNS,
    simulate_months,
    with_label_delays,
)
from dagster_bancada.core.synthetic.stories import STORY_COLUMNS, STORY_INPUTS, simulate_story

from .peer import NANNYML
from .public_data import HANDBOOK_COLUMNS, PUBLIC_DATA
from .timing import Timing, compared, in_turns, run_bancada, timed
from .trials import ROOT_SEED, scaled

_ORACLE_CALLS = 5
_RIVAL_RESAMPLES = 10
_HEAVY_IMPORTS = {"dagster", "great_expectations", "pandas", "matplotlib"}


def measure_handbook(scale: float = 1) -> dict[str, Any]:
    """`validate` and NannyML in calls of `roc_auc_score`, and the command's peak memory."""
    path, columns = PUBLIC_DATA / "handbook_scored.parquet", HANDBOOK_COLUMNS
    if not path.is_file():
        return {"skipped": "set BENCH_DATA to the folder that holds handbook_scored.parquet"}
    frame = pd.read_parquet(path)
    outcome, score = frame[columns.outcome].to_numpy(), frame[columns.score].to_numpy()
    works = {
        "method_2": partial(validate, frame, columns, declared_by="benchmark", method=2),
        "method_1": partial(validate, frame, columns, declared_by="benchmark", method=1),
        "oracle": lambda: [roc_auc_score(outcome, score) for _ in range(_ORACLE_CALLS)],
    }
    timings: dict[str, list[Timing]] = defaultdict(list)
    for _ in range(scaled(5, scale)):
        for name, work in works.items():
            timings[name].append(timed(work))
        timings["nannyml"].append(_nannyml_timing(path))
    oracle = timings.pop("oracle")
    return {
        "calls": {name: compared(each, oracle, _ORACLE_CALLS) for name, each in timings.items()},
        "command": _validate_command(path, columns),
        "command_without_group": _validate_command(
            path, columns.model_copy(update={"group": None})
        ),
    }


def _nannyml_timing(path: Path) -> Timing:
    script = Path(__file__).with_name("nannyml_speed.py")
    return Timing(*json.loads(subprocess.check_output([NANNYML, script, path])))


def _validate_command(path: Path, columns: Columns) -> dict[str, float]:
    flags = [f"--{role.replace('_', '-')}={name}" for role, name in columns.roles().items()]
    return run_bancada("validate", path, *flags, "--declare-no-selection-bias=benchmark", "--json")


def _transactions(rows: int) -> pd.DataFrame:
    """Five months, with about one group for every two rows."""
    random = stream(ROOT_SEED, "speed")
    return simulate_months([0.85] * 5, random, rows=rows // 5, customers=round(0.63 * rows))


def measure_interval(scale: float = 1) -> dict[str, Any]:
    """Method 1's bootstrap, from the table on. The rivals run only part of the resamples."""
    frame = _transactions(scaled(1_000_000, scale))
    columns = Columns(score="score", outcome="outcome", group="customer")
    bench = Bench(Sample.from_table(frame, columns))
    bootstrap = Bootstrap(bench.cases, bench.seed)
    groups, resamples = bootstrap.groups, bootstrap.resamples
    # In the table's order, as a user has them: scikit-learn would gain from our sort.
    unsorted = np.argsort(bench.sample.rows)
    event, score, group = (
        cases[unsorted] for cases in (bench.sample.event, bench.sample.score, bench.sample.group)
    )
    weights = np.array(list(islice(next(bootstrap.batches()).T, _RIVAL_RESAMPLES)))

    def weighted(weight: np.ndarray) -> float:
        return float(roc_auc_score(event, score, sample_weight=weight[group]))

    def scipy_bootstrap() -> object:
        return stats.bootstrap(
            (np.arange(groups),),
            lambda picks: weighted(np.bincount(picks, minlength=groups)),
            n_resamples=_RIVAL_RESAMPLES,
            vectorized=False,
            method="percentile",
        )

    def scikit_learn() -> None:
        np.testing.assert_allclose(
            [weighted(weight) for weight in weights], ours_resampled, atol=1e-9
        )

    ours_resampled = bootstrap.aurocs(bench.cases)[0].resampled[:_RIVAL_RESAMPLES]
    works = {
        "ours": lambda: Bench(Sample.from_table(frame, columns)).auroc,
        "scikit-learn": scikit_learn,
        "scipy.stats.bootstrap": scipy_bootstrap,
    }
    timings = in_turns(works, scaled(3, scale))
    ours = timings.pop("ours")
    return {"groups": groups, "resamples": resamples} | {
        name: compared(rival, ours, resamples / _RIVAL_RESAMPLES) for name, rival in timings.items()
    }


def measure_scaling(scale: float = 1) -> dict[str, Any]:
    """Ten times the rows, events and groups."""
    rows = scaled(1_000_000, scale)
    frames = {"small": _transactions(rows), "large": _transactions(10 * rows)}
    works = {
        name: partial(validate, frame, SIMULATED_COLUMNS, declared_by="benchmark")
        for name, frame in frames.items()
    }
    timings = in_turns(works, scaled(5, scale))
    figures = {"rows": rows, "validate": compared(timings["large"], timings["small"])}
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in frames.items():
            frame.to_parquet(path := Path(folder) / f"{name}.parquet")
            figures[f"command_{name}"] = _validate_command(path, SIMULATED_COLUMNS)
    return figures


def measure_backtest(scale: float = 1) -> dict[str, Any]:
    """Eighteen months of a decay, with the daily watch and the weekly looks."""
    frame = simulate_story("decay", stream(ROOT_SEED, "backtest")).frame
    settings = {"declared_by": "benchmark", "inputs": STORY_INPUTS}
    outcome, score = (frame[name] for name in (STORY_COLUMNS.outcome, STORY_COLUMNS.score))
    works = {
        "backtest": partial(backtest, frame, STORY_COLUMNS, **settings),
        "five_calls": lambda: [roc_auc_score(outcome, score) for _ in range(5)],
    }
    timings = in_turns(works, scaled(5, scale))
    return {"rows": len(frame), "calls": compared(timings["backtest"], timings["five_calls"], 5)}


def measure_long_backtest(scale: float = 1) -> dict[str, Any]:
    """120 months of 4,000 cases against their first 12, without and with the weekly looks."""
    random = stream(ROOT_SEED, "long backtest")
    frame = with_label_delays(simulate_months([0.85] * 120, random, start="2015-01"), random)
    timely = SIMULATED_COLUMNS.model_copy(update={"outcome_at": "known"})
    figures = {}
    for name, columns in {"monthly": SIMULATED_COLUMNS, "weekly": timely}.items():
        replay = partial(backtest, columns=columns, declared_by="benchmark")
        works = {"long": partial(replay, frame), "short": partial(replay, frame[: 12 * 4000])}
        timings = in_turns(works, scaled(3, scale))
        figures[name] = compared(timings["long"], timings["short"])
    return figures


def measure_demo(scale: float = 1) -> dict[str, Any]:
    """The whole command, each time in a new folder."""
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(scaled(5, scale))]
        return {"runs": [run_bancada("demo", "--folder", folder) for folder in folders]}


def measure_help(scale: float = 1) -> dict[str, Any]:
    command = [sys.executable, "-X", "importtime", "-m", "dagster_bancada", "--help"]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in trace.splitlines()}
    assert "typer" in imported, "the trace names the imports"
    return {"heavy_imports": sorted(imported & _HEAVY_IMPORTS)} | run_bancada("--help")
