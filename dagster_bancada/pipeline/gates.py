"""Checks 1 and 2 through Great Expectations, with its Data Docs kept beside the month's report."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pandas as pd

from ..core.bench import Bench
from ..core.monitoring.screening import month_gate
from ..core.results import Check, Counts
from ..core.sample import Sample
from ..core.validation import entry_gate
from .model import Model
from .samples import rescore_of

if TYPE_CHECKING:
    from ..expectations import GateOutcome

Scope = Literal["month", "window"]


def gate_month(model: Model, month: str, frame: pd.DataFrame) -> tuple[tuple[Check, ...], Counts]:
    if not model.with_gx:
        setup = model.setup(month)
        sample, protocol = Sample.from_table(frame, setup.columns), setup.protocol
        bench = Bench(sample, protocol.policy, protocol.seed, protocol.method_version)
        return tuple(month_gate(bench)), bench.counts
    outcome = _run_expectations(model, month, "month", frame)
    return outcome.checks, outcome.counts


def gate_window(model: Model, month: str, bench: Bench) -> tuple[Check, ...]:
    if not model.with_gx:
        return tuple(entry_gate(bench, rescore_of(model.setup(month).protocol)))
    return _run_expectations(model, month, "window", bench.sample.parsed).checks


def data_docs(month: str, scope: Scope) -> str:
    return f"{month}/data-docs/{scope}"


def _run_expectations(model: Model, month: str, scope: Scope, frame: pd.DataFrame) -> "GateOutcome":
    from ..expectations import run_gate  # Importing GX takes seconds, which other steps can skip.

    setup, language = model.setup(month), model.settings.languages[0]
    with tempfile.TemporaryDirectory() as scratch:
        outcome = run_gate(
            frame,
            setup.columns,
            policy=setup.protocol.policy,
            seed=setup.protocol.seed,
            rescore=setup.protocol.rescore if scope == "window" else None,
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
            model.ledger.pages.write(f"{data_docs(month, scope)}/{name}", page.read_bytes())
    return outcome
