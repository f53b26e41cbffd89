"""Checks 3 to 8 one asset at a time, and the verdict that gathers them into the history."""

from importlib.metadata import version

from ..core.monitoring.months import MONITOR_VERSION, MonthResult
from ..core.monitoring.rounds import round_after
from ..core.protocol import ENTRY_STEP, STEPS, conclude, not_run, run_stage
from ..core.records import Finding
from .drift import Past
from .handover import Measured
from .windows import MonthWindow

CHECKS_OF = {step: names for step, names in STEPS.items() if step != ENTRY_STEP}
_BOOKKEEPING = {"number", "recorded_at", "quiet", "protocol_version", "numpy_version"}


def measure(window: MonthWindow, asset: str) -> Measured:
    """The stored gate decides whether anything runs, so no selection of assets can bypass it."""
    names, is_open = CHECKS_OF[asset], window.gate.is_open
    if is_open:
        checks = tuple(run_stage(names, window.bench))
    else:
        checks = tuple(not_run(name, window.setup.columns) for name in names)
    drift = Past(window).drift(is_open=is_open) if asset == "temporal_drift" else None
    measured = Measured(stamp=window.stamp, checks=checks, drift=drift)
    window.model.shelves.measured.put(measured, window.month, asset)
    return measured


def record_verdict(window: MonthWindow, *, quiet: bool = False) -> MonthResult:
    """Add the month's result to its history, unless it repeats the last one."""
    result, ledger = _gather(window, quiet), window.model.ledger
    round_ = round_after(ledger.tried(window.month), result.protocol, window.month)
    while True:
        number, earlier = ledger.next_number(window.month), ledger.results_of(window.month)
        result = result.model_copy(update={"number": number, "round": round_})
        if earlier and _substance(earlier[-1]) == _substance(result):
            return earlier[-1]
        if ledger.add_result(result):
            return result


def current_result(window: MonthWindow) -> MonthResult:
    results = window.model.ledger.results_of(window.month)
    if not results or results[-1].stamp != window.stamp:
        raise window.out_of_date("verdict")
    return results[-1]


def _substance(result: MonthResult) -> dict[str, object]:
    return result.model_dump(exclude=_BOOKKEEPING)


def _gather(window: MonthWindow, quiet: bool) -> MonthResult:
    settings, setup, gate = window.model.settings, window.setup, window.gate
    stages = [_stored(window, asset) for asset in CHECKS_OF]
    drift = next(stage.drift for stage in stages if stage.drift)
    provisional = [Finding.of("provisional")] if window.provisional else []
    result = conclude(
        [*gate.checks, *(check for stage in stages for check in stage.checks)],
        counts=gate.counts,
        auroc=gate.auroc,
        columns=setup.columns,
        policy=setup.protocol.policy,
        seed=setup.protocol.seed,
        method=setup.protocol.method_version,
        declared_by=settings.no_selection_bias_declared_by,
        caveats=[*provisional, *drift.caveats, *gate.caveats],
    )
    return MonthResult(
        model=settings.name,
        month=window.month,
        number=1,
        result=result,
        month_refused=not window.own.usable,
        provisional=window.provisional,
        model_version=window.own.rows.model_version,
        window=window.window,
        alone=drift.alone,
        reference=drift.reference,
        reference_gate=drift.reference_gate,
        protocol=setup.protocol,
        protocol_version=setup.version.number,
        round=1,
        cutoff=settings.operating.cutoff,
        stamp=window.stamp,
        package_version=version("dagster-bancada"),
        recorded_at=window.model.now,
        quiet=quiet,
        monitor_version=MONITOR_VERSION,
        numpy_version=version("numpy"),
        unlike=window.own.unlike,
        placed=drift.placed,
    )


def _stored(window: MonthWindow, asset: str) -> Measured:
    measured = window.model.shelves.measured.get(window.month, asset)
    if measured is None or measured.stamp != window.stamp:
        raise window.out_of_date(asset)
    return measured
