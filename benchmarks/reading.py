"""How long a million rows of Brazilian CSV take to read, against pandas.read_csv."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dagster_bancada.core.columns import Columns
from dagster_bancada.io.reading import read_table

from .timing import compared, in_turns
from .trials import scaled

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


def measure(scale: float = 1) -> dict[str, Any]:
    """pandas is told the conventions, and leaves the dates as text. We find them, and parse all."""
    rows = scaled(1_000_000, scale)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "casos.csv"
        amounts = write_sample(path, rows)

        def ours() -> pd.DataFrame:
            return read_table(path, COLUMNS.kinds()).frame

        def peer() -> pd.DataFrame:
            return pd.read_csv(path, sep=";", decimal=",", thousands=".", encoding="cp1252")

        np.testing.assert_array_equal(ours()["valor"], amounts)
        timings = in_turns({"ours": ours, "pandas": peer}, scaled(7, scale))
    return {"rows": rows, "read_csv": compared(timings["ours"], timings["pandas"])}
