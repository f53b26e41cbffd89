"""What years of history cost: a late month against an early one, and ten models against one."""

import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from dagster_bancada import ModelSettings, build_definitions
from dagster_bancada.cli.monthly import SILENT
from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months

from .timing import compared, in_turns, run_bancada, timed
from .trials import ROOT_SEED, scaled

MODELS, START = 10, "2020-01"
MONTHS = [add_months(START, number) for number in range(24)]


def _write_settings(folder: Path, name: str) -> Path:
    written = {
        "name": name,
        "data": "cases.parquet",
        "columns": SIMULATED_COLUMNS.model_dump(mode="json", exclude_defaults=True),
        "start": START,
        "end": MONTHS[-1],
        "no_selection_bias_declared_by": "benchmark",
        "storage": "storage",
    }
    (config := folder / f"{name}.yaml").write_text(yaml.safe_dump(written))
    return config


def measure(scale: float = 1) -> dict[str, Any]:
    """The ten models are copies of one history."""
    frame = simulate_months([0.85] * len(MONTHS), stream(ROOT_SEED, "years"), start=START)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        frame.to_parquet(folder / "cases.parquet", row_group_size=4000)
        configs = [_write_settings(folder, f"model_{number}") for number in range(MODELS)]
        definitions = build_definitions(ModelSettings.from_yaml(configs[0]))
        run = partial(definitions.resolve_job_def("model_0_monthly").execute_in_process, SILENT)
        months = [timed(partial(run, partition_key=month)) for month in MONTHS]
        for config in configs[1:]:
            shutil.copytree(folder / "storage" / "model_0", folder / "storage" / config.stem)
        works = {
            "one": partial(run_bancada, "status", configs[0]),
            "ten": partial(run_bancada, "status", folder),
        }
        status = in_turns(works, scaled(5, scale))
    return {
        "months_21_to_24_against_8_to_11": compared(months[20:], months[7:11]),
        "seconds_of_each_month": [round(each.wall, 2) for each in months],
        "overview_against_one_status": compared(status["ten"], status["one"]),
    }
