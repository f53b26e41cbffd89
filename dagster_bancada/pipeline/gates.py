"""Checks 1 and 2 through Great Expectations, with its Data Docs kept beside the month's report."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from ..core.bench import Bench
from ..core.columns import Columns
from ..core.inference.shuffles import Rescore
from ..core.monitoring.rounds import Protocol
from ..core.monitoring.screening import month_gate
from ..core.results import Check, Counts
from ..core.sample import Sample
from ..core.validation import entry_gate
from .model import Model

if TYPE_CHECKING:
    from ..expectations import GateOutcome


def bench_of(frame: pd.DataFrame, columns: Columns, protocol: Protocol) -> Bench:
    sample = Sample.from_table(frame, columns)
    return Bench(sample, protocol.policy, protocol.seed, protocol.method_version)


def gate_month(
    model: Model, month: str, frame: pd.DataFrame, columns: Columns
) -> tuple[tuple[Check, ...], Counts]:
    protocol = model.setup(month).protocol
    if not model.with_gx:
        bench = bench_of(frame, columns, protocol)
        return tuple(month_gate(bench)), bench.counts
    outcome = run_expectations(model, month, "month", frame, columns, protocol)
    return outcome.checks, outcome.counts


def gate_window(model: Model, month: str, bench: Bench) -> tuple[Check, ...]:
    protocol, sample = model.setup(month).protocol, bench.sample
    if not model.with_gx:
        return tuple(entry_gate(bench, rescore_of(protocol)))
    return run_expectations(model, month, "window", sample.frame, sample.columns, protocol).checks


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

    language = model.settings.languages[0]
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
            links={
                "Executive page": f"../../executive.{language}.html",
                "Full report": f"../../report.{language}.html",
                "All months": "../../../index.html",
            },
        )
        for page in filter(Path.is_file, Path(scratch).rglob("*")):
            name = page.relative_to(scratch).as_posix()
            model.ledger.pages.write(f"{docs_folder(month, scope)}/{name}", page.read_bytes())
    return outcome
