"""From the trailing window to the verdict. Each of the eight checks is an asset check."""

import dagster as dg

from ..core.monitoring.standing import Standing
from ..core.protocol import CHECKS, GATE, not_run
from ..core.results import Result
from ..pipeline import catch_up
from ..pipeline.gates import docs_folder
from ..pipeline.handover import Drift, Measured
from ..pipeline.history import stored_history
from ..pipeline.judging import CHECKS_OF, measure, record_verdict
from .layout import Layout, Outputs, is_quiet
from .links import link
from .load_assets import report_loads
from .metadata import (
    Metadata,
    counted,
    figures_of,
    measured,
    outcome,
    outcome_of,
    record_schema,
    sentences,
    standing_outcome,
    table,
)
from .watch_assets import reporting_freezes

_CHECKS = {
    name: f"Check {number}: {check.passes_if}."
    for number, (name, check) in enumerate(CHECKS.items(), start=1)
}
_ASSETS = {
    "positive_control": "Planted signals, put through the same groups and estimator as the score.",
    "signal": "The score's AUROC against that of shuffled labels.",
    "incremental_gain": "The cross-validated AUROC that the score adds to the trivial signals.",
    "stability": "The AUROC in each quartile of amount.",
    "temporal_drift": (
        "The drop in AUROC within the window, and from the reference to this month alone. "
        "Either one raises the degradation alert, whatever the verdict."
    ),
}


def check_assets(layout: Layout) -> list[dg.AssetsDefinition]:
    return [
        _validation_sample(layout),
        *(_measurement(layout, a) for a in CHECKS_OF),
        _verdict(layout),
    ]


def _validation_sample(layout: Layout) -> dg.AssetsDefinition:
    key = layout.key("validation_sample")
    description = (
        "The trailing window that ends with the month. Great Expectations runs checks 1 and 2."
    )
    trailing = dg.TimeWindowPartitionMapping(
        start_offset=1 - layout.settings.window_months, allow_nonexistent_upstream_partitions=True
    )
    months = dg.AssetDep(layout.key("scored_outcomes"), partition_mapping=trailing)

    @layout.asset(
        "validation_sample",
        layout.spec("validation_sample", description, [months], kinds={"gx"}),
        check_specs=layout.checks("validation_sample", {name: _CHECKS[name] for name in GATE}),
    )
    def validation_sample(context: dg.AssetExecutionContext) -> Outputs:
        with layout.window(context) as window:
            model = window.model
            report_loads(context, layout, model, catch_up.for_window(model, window.month))
            gate = window.run_gate()
        size, leakage = (*gate.checks, not_run("null_mean", layout.settings.columns))[:2]
        docs = docs_folder(window.month, "window" if window.own.usable else "month")
        yield dg.MaterializeResult(
            metadata=table(window.bench.sample.frame)
            | counted(gate.counts)
            | figures_of(leakage)
            | measured(caveats=sentences(gate.caveats) or None)
            | {
                "months": ", ".join(rows.month for rows in window.window.rows),
                "data_docs": link(model, f"{docs}/index.html"),
            },
            check_results=[outcome_of(key, size, **counted(gate.counts)), outcome_of(key, leakage)],
        )

    return validation_sample


def _measurement(layout: Layout, asset: str) -> dg.AssetsDefinition:
    key, deps = layout.key(asset), ["validation_sample"]
    checks: dict[str, str] = {name: _CHECKS[name] for name in CHECKS_OF[asset]}
    if asset == "temporal_drift":
        deps.append("reference")
        checks["reference_gate"] = "The month alone has not fallen from the frozen reference."

    @layout.asset(
        asset,
        layout.spec(
            asset,
            _ASSETS.get(asset) or " ".join(checks.values()),
            deps,
            metadata=record_schema(Measured),
        ),
        check_specs=layout.checks(asset, checks),
    )
    def measurement(context: dg.AssetExecutionContext) -> Outputs:
        with layout.window(context) as window, reporting_freezes(context, layout, window.model):
            stage = measure(window, asset)
        metadata: Metadata = {"dagster/row_count": window.gate.counts.cases}
        results = []
        for check in stage.checks:
            metadata |= figures_of(check)
            results.append(outcome_of(key, check))
        if stage.drift:
            gate = stage.drift.reference_gate
            metadata |= measured(
                month_auroc=stage.drift.alone.auroc, reference_drop=gate and gate.drop
            )
            results.append(_reference_gate(key, stage.drift, is_open=window.gate.is_open))
        yield dg.MaterializeResult(metadata=metadata, check_results=results)

    return measurement


def _reference_gate(key: dg.AssetKey, drift: Drift, *, is_open: bool) -> dg.AssetCheckResult:
    if gate := drift.reference_gate:
        text = sentences([*gate.findings, *([gate.missing.finding()] if gate.missing else [])])
        earlier, later = gate.earlier.auroc, gate.later.auroc
        figures = measured(drop=gate.drop, earlier_auroc=earlier, later_auroc=later)
        return outcome(key, "reference_gate", gate.status, text, figures)
    if not is_open:
        return outcome(key, "reference_gate", "blocked", "")
    refused = any(caveat.code.startswith("pinned_reference") for caveat in drift.caveats)
    status = "failed" if refused else "not_applicable"
    return outcome(key, "reference_gate", status, sentences(drift.caveats))


def _verdict(layout: Layout) -> dg.AssetsDefinition:
    description = "The eight checks read in order: the first failure gives the verdict."

    @layout.asset(
        "verdict",
        layout.spec("verdict", description, CHECKS_OF, metadata=record_schema(Result)),
        check_specs=layout.checks(
            "verdict",
            {"certified": "No check failed, the month was measured, and no degradation is open."},
        ),
    )
    def verdict(context: dg.AssetExecutionContext) -> Outputs:
        with layout.window(context) as window:
            judged = record_verdict(window, quiet=is_quiet(context.run))
            window.model.shelves.waits.remove(judged.month)
            standing = stored_history(window.model).standings[judged.month]
        result = judged.result
        figures = measured(
            verdict=result.verdict, auroc=result.auroc, month_auroc=judged.alone.auroc
        )
        yield dg.MaterializeResult(
            metadata=figures
            | measured(caveats=sentences(result.caveats) or None)
            | {
                "dagster/row_count": result.cases,
                "standing": standing.state,
                "events": result.events,
                "provisional": judged.provisional,
                "round": str(judged.round),
                "checks": {check.name: check.status for check in result.checks},
            },
            check_results=[_certified(layout.key("verdict"), standing, figures)],
        )

    return verdict


def _certified(key: dg.AssetKey, standing: Standing, figures: Metadata) -> dg.AssetCheckResult:
    """The diagnosis, the falsification tests and the score shift come later, in `alert`."""
    kinds = ("degradation", "unrecovered", "suspected", "not_certified", "blind", "provisional")
    known = standing.but(concerns=tuple(c for c in standing.concerns if c.kind in kinds))
    return standing_outcome(
        key, "certified", known, f"Standing: {', '.join(known.states())}", figures
    )
