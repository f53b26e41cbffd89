"""Running Great Expectations, and keeping its Data Docs beside the month's report."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from ..core.columns import Columns
from ..core.inference.shuffles import Rescore
from ..core.monitoring.rounds import Protocol
from .model import Model

if TYPE_CHECKING:
    from ..expectations import GateOutcome


def docs_folder(month: str, scope: str) -> str:
    return f"{month}/data-docs/{scope}"


def rescore_of(protocol: Protocol) -> Rescore | None:
    if protocol.rescore is None:
        return None
    from ..expectations import load_rescore

    return load_rescore(protocol.rescore)


def run_expectations(
    model: Model,
    month: str,
    scope: Literal["month", "window"],
    frame: pd.DataFrame,
    columns: Columns,
    protocol: Protocol,
) -> "GateOutcome":
    from ..expectations import run_gate  # Importing GX takes seconds, which other steps can skip.

    with tempfile.TemporaryDirectory() as scratch:
        outcome = run_gate(
            frame,
            columns,
            policy=protocol.policy,
            seed=protocol.seed,
            rescore=protocol.rescore if scope == "window" else None,
            scope=scope,
            docs_dir=Path(scratch),
            run_name=f"{model.settings.name} {month}",
        )
        for page in filter(Path.is_file, Path(scratch).rglob("*")):
            name = page.relative_to(scratch).as_posix()
            model.files.write(f"reports/{docs_folder(month, scope)}/{name}", page.read_bytes())
    return outcome
