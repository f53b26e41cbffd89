"""One month through Dagster, against `validate` on the same window of a million rows."""

import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import dagster as dg

from dagster_bancada import ModelSettings, build_definitions
from dagster_bancada.cli.instance import open_instance
from dagster_bancada.cli.monthly import SILENT
from dagster_bancada.core import validate
from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.monitoring.calendar import add_months
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
from dagster_bancada.pipeline.model import Model

from .timing import compared, timed
from .trials import ROOT_SEED, scaled

WINDOW = 6
START = "2020-01"


def measure(scale: float = 1) -> dict[str, Any]:
    """Each timed month is new: it is read, gated, archived and compared with the baseline."""
    rows, repeats = scaled(1_000_000, scale) // WINDOW, scaled(3, scale)
    months = [add_months(START, number) for number in range(WINDOW + 1 + repeats)]
    random = stream(ROOT_SEED, "dagster month")
    frame = simulate_months(
        [0.85] * len(months), random, start=START, rows=rows, customers=rows // 3
    )
    with tempfile.TemporaryDirectory() as folder:
        frame.to_parquet(data := Path(folder) / "cases.parquet", row_group_size=rows)
        settings = ModelSettings(
            name="timed",
            data=str(data),
            columns=SIMULATED_COLUMNS,
            start=START,
            end=months[-1],
            no_selection_bias_declared_by="benchmark",
            storage=str(Path(folder) / "storage"),
        )
        definitions = build_definitions(settings)
        load, monthly = (definitions.resolve_job_def(f"timed_{job}") for job in ("load", "monthly"))

        with open_instance(settings, data) as instance:

            def run(job: dg.JobDefinition, month: str) -> None:
                job.execute_in_process(SILENT, instance=instance, partition_key=month)

            for month in months[:WINDOW]:
                run(load, month)
            run(monthly, months[WINDOW])  # Imports what is lazy.
            through_dagster, direct = [], []
            for end, month in enumerate(months[WINDOW + 1 :], start=WINDOW + 2):
                window = frame[(end - WINDOW) * rows : end * rows]
                judge = partial(validate, window, SIMULATED_COLUMNS, declared_by="benchmark")
                direct.append(timed(judge))
                through_dagster.append(timed(partial(run, monthly, month)))
        stored = Model(settings).history.judgements[months[-1]]
    assert stored.result.checks == judge().checks, "both sides did the same work"
    assert stored.comparison is not None
    return {"rows": len(window), "month_with_its_pages": compared(through_dagster, direct)}
