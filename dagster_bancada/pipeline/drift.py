"""The month against its reference: beside check 8, the other gate that raises `degradation`."""

from contextlib import suppress

import pandas as pd

from ..core.bench import Bench
from ..core.checks.periods import compare_periods
from ..core.checks.temporal import temporal
from ..core.columns import Columns
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import Reference
from ..core.monitoring.rounds import Protocol
from ..core.protocol import gate_is_open
from ..core.records import Finding, Record
from ..core.results import Period, Temporal
from ..core.sample import Sample
from ..core.validation import entry_gate
from ..errors import InputError
from ..storage.ledger import Ledger
from .references import settle_reference
from .windows import MonthWindow, stacked_rows


class Drift(Record):
    alone: Period
    reference: Reference | None = None
    reference_gate: Temporal | None = None
    caveats: tuple[Finding, ...] = ()


class Lookback(Record):
    month: str
    model_version: str | None
    degraded: bool


def month_alone(frame: pd.DataFrame, columns: Columns, protocol: Protocol) -> Period:
    bench = Bench(Sample.from_table(frame, columns), protocol.policy, protocol.seed)
    return Period(cases=bench.counts.cases, events=bench.counts.events, auroc=bench.auroc)


def against_reference(
    ledger: Ledger, reference: Reference, frame: pd.DataFrame, protocol: Protocol
) -> Temporal:
    # Each month's ids were gated already, and the frozen rows may predate that column.
    columns = protocol.columns.model_copy(update={"case_id": None})
    frozen = stacked_rows(ledger, reference.rows, columns, reference.model_version)
    return compare_periods(
        frozen,
        frame,
        columns,
        policy=protocol.policy,
        seed=protocol.seed,
        method=protocol.method_version,
    )


def measure_drift(window: MonthWindow, *, is_open: bool) -> Drift:
    protocol, frame = window.loader.setup.protocol, window.frame([window.own.rows])
    alone = month_alone(frame, protocol.columns, protocol)
    if not is_open:
        return Drift(alone=alone)
    version, before = window.own.rows.model_version, add_months(window.month, -1)
    reference = settle_reference(window.loader, version, before)
    if isinstance(reference, Finding):
        return Drift(alone=alone, caveats=(reference,))
    gate = against_reference(window.model.ledger, reference, frame, protocol)
    caveats = (Finding.of("reference_gate_fired", **gate.findings[0].values),) if gate.fired else ()
    return Drift(alone=alone, reference=reference, reference_gate=gate, caveats=caveats)


def look_back(window: MonthWindow) -> None:
    """Apply both gates to the month before a degraded one, if it has no verdict yet.

    The severity then comes out the same whichever of the two months is run first.
    """
    model, month = window.model, add_months(window.month, -1)
    judged = model.ledger.results_of(month)
    if month < model.settings.start or (judged and not judged[-1].provisional):
        return
    with suppress(InputError):  # Rows that cannot be had must not hold back this month's alert.
        before = MonthWindow(model, month)
        degraded = before.own.usable and gate_is_open(entry_gate(before.bench)) and _fires(before)
        version = before.own.rows.model_version
        lookback = Lookback(month=month, model_version=version, degraded=degraded)
        model.files.put(f"lookbacks/{month}.json", lookback)


def _fires(window: MonthWindow) -> bool:
    if temporal(window.bench).status == "failed":
        return True
    gate = measure_drift(window, is_open=True).reference_gate
    return bool(gate and gate.fired)
