"""How long a million rows of Brazilian CSV take to read, against pandas.read_csv.

Run with `python benchmarks/reading.py`.
"""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from dagster_bancada.core.columns import Columns
from dagster_bancada.reading import read_table

COLUMNS = Columns(
    score="score", outcome="fraude", amount="valor", group="cliente", date="data", case_id="id"
)
_BRAZILIAN_MARKS = str.maketrans(",.", ".,")


def write_sample(path: Path, rows: int) -> np.ndarray:
    """Write what a Brazilian spreadsheet saves, and return the amounts in it."""
    random = np.random.default_rng(2026)
    amounts = random.lognormal(6, 1.5, rows).round(2)
    seconds = np.sort(random.integers(0, 365 * 86_400, rows)).astype("m8[s]")
    stamps = np.datetime_as_string(np.datetime64("2025-01-01") + seconds).tolist()
    table = {
        "id": np.arange(rows),
        "cliente": [f"{number:06}" for number in random.integers(0, rows // 20, rows)],
        "data": [f"{s[8:10]}/{s[5:7]}/{s[:4]} {s[11:]}" for s in stamps],
        "valor": [f"{amount:,.2f}".translate(_BRAZILIAN_MARKS) for amount in amounts],
        "score": [f"{score:.6f}".translate(_BRAZILIAN_MARKS) for score in random.random(rows)],
        "fraude": np.where(random.random(rows) < 0.02, "sim", "não"),
    }
    pd.DataFrame(table).to_csv(path, sep=";", index=False, encoding="cp1252", lineterminator="\r\n")
    return amounts


def _seconds(read: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    read()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(rows: int = 1_000_000, repeats: int = 3) -> dict[str, float]:
    """The best of `repeats` alternating runs. pandas is told the conventions; we find them."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "casos.csv"
        amounts = write_sample(path, rows)

        def ours() -> pd.DataFrame:
            return read_table(path, COLUMNS.kinds()).frame

        def peer() -> pd.DataFrame:
            return pd.read_csv(path, sep=";", decimal=",", thousands=".", encoding="cp1252")

        np.testing.assert_array_equal(ours()["valor"], amounts)
        runs = [(*_seconds(ours), *_seconds(peer)) for _ in range(repeats)]
    wall, cpu, pandas_wall, pandas_cpu = np.min(runs, axis=0).tolist()
    return {
        "rows": rows,
        "seconds": wall,
        "pandas_seconds": pandas_wall,
        "ratio": wall / pandas_wall,
        "cpu_seconds": cpu,
        "pandas_cpu_seconds": pandas_cpu,
        "cpu_ratio": cpu / pandas_cpu,
    }


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
