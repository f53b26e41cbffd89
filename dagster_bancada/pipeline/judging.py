"""Checks 3 to 8 one asset at a time, and the verdict that gathers them into the history."""

from importlib.metadata import version

from ..core.monitoring.months import MONITOR_VERSION, MonthResult
from ..core.monitoring.rounds import round_after
from ..core.protocol import conclude, not_run, run_stage
from ..core.records import Finding, Record
from ..core.results import Check, CheckName
from .drift import Drift, look_back, measure_drift
from .windows import MonthWindow

CHECKS_OF: dict[str, tuple[CheckName, ...]] = {
    "positive_control": ("control_correctness", "control_power"),
    "signal": ("permutation_p",),
    "incremental_gain": ("incremental_gain",),
    "stability": ("stability",),
    "temporal_drift": ("temporal",),
}
_BOOKKEEPING = {"number", "recorded_at", "quiet", "protocol_version"}


class Measured(Record):
    stamp: str
    checks: tuple[Check, ...]
    drift: Drift | None = None


def measure(window: MonthWindow, asset: str) -> Measured:
    """The stored gate decides whether anything runs, so no selection of assets can bypass it."""
    names, is_open = CHECKS_OF[asset], window.gate.is_open
    if is_open:
        checks = tuple(run_stage(names, window.bench))
    else:
        checks = tuple(not_run(name, window.loader.columns) for name in names)
    drift = measure_drift(window, is_open=is_open) if asset == "temporal_drift" else None
    measured = Measured(stamp=window.stamp, checks=checks, drift=drift)
    window.model.files.put(window.work(asset), measured)
    return measured


def record_verdict(window: MonthWindow, *, quiet: bool = False) -> MonthResult:
    """Add the month's result to its history, unless it repeats the last one."""
    result, ledger = _gather(window, quiet), window.model.ledger
    if result.degraded and not result.provisional:
        look_back(window)
    round_ = round_after(ledger.tried(window.month), result.protocol, window.month)
    while True:
        earlier = ledger.results_of(window.month)
        result = result.model_copy(update={"number": len(earlier) + 1, "round": round_})
        if earlier and _substance(earlier[-1]) == _substance(result):
            return earlier[-1]
        if ledger.add_result(result):
            return result


def standing_result(window: MonthWindow) -> MonthResult:
    results = window.model.ledger.results_of(window.month)
    if not results or results[-1].stamp != window.stamp:
        raise window.out_of_date("verdict")
    return results[-1]


def _substance(result: MonthResult) -> dict[str, object]:
    return result.model_dump(exclude=_BOOKKEEPING)


def _gather(window: MonthWindow, quiet: bool) -> MonthResult:
    settings, setup, gate = window.model.settings, window.loader.setup, window.gate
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
    )


def _stored(window: MonthWindow, asset: str) -> Measured:
    measured = window.model.files.get(window.work(asset), Measured)
    if measured is None or measured.stamp != window.stamp:
        raise window.out_of_date(asset)
    return measured
