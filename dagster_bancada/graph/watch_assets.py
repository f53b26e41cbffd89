"""`reference` and `score_shift`: the frozen period, and the early notice measured against it."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from ..alerting.failures import clear_failure
from ..core.monitoring.months import Reference, ScoreShift
from ..core.records import Finding
from ..pipeline import catch_up
from ..pipeline.drift import Past
from ..pipeline.history import stored_history
from ..pipeline.model import Model
from ..pipeline.references import reference_in_use
from ..pipeline.shifts import measure_shift
from ..pipeline.windows import MonthWindow
from .layout import Layout, Outputs, is_quiet
from .load_assets import report_loads
from .metadata import Metadata, measured, outcome, record_schema, sentences


def reference_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The frozen period that later months are compared with: the pinned one, or the first full, "
        "mature window that passes checks 1 to 4 and holds no fall. It shows the one in use now, "
        "whichever month was run last."
    )
    spec = layout.spec(
        "reference",
        description,
        ["validation_sample"],
        partitions_def=None,
        metadata=record_schema(Reference),
    )

    @layout.asset("reference", spec)
    def reference(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context) as model:
            loaded = model.shelves.loads.months()[-1:]
            for month in [context.partition_key] if context.has_partition_key else loaded:
                Past(MonthWindow(model, month)).reference(through=month)
            found = reference_in_use(model, stored_history(model).courses)
        # Materialized even when there is none yet, or Dagster would skip the assets that follow.
        version = "-".join(rows.fingerprint[:8] for rows in found.rows) if found else "none"
        yield dg.MaterializeResult(data_version=dg.DataVersion(version), metadata=_described(found))

    return reference


@contextmanager
def reporting_freezes(
    context: dg.AssetExecutionContext, layout: Layout, model: Model
) -> Iterator[None]:
    """Record a materialization of `reference` if a step that ran without it had to freeze one."""
    before = model.ledger.references()
    yield
    if model.ledger.references() != before:
        found = reference_in_use(model, stored_history(model).courses)
        context.instance.report_runless_asset_event(
            dg.AssetMaterialization(layout.key("reference"), metadata=_described(found))
        )


def _described(reference: Reference | None) -> Metadata:
    if reference is None:
        return {"dagster/row_count": 0, "period": Finding.of("no_reference_yet").text()}
    return {"dagster/row_count": reference.cases} | measured(
        period=f"{reference.first} to {reference.last}",
        pinned=reference.pinned,
        model_version=reference.model_version,
        events=reference.events,
        auroc=reference.auroc,
    )


def score_shift_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The score's PSI and volume against the reference. It needs no labels, so it speaks months "
        "before the verdict, and it is never one."
    )
    checks = {"score_shift": "The scores and their volume resemble the reference's."}
    if layout.settings.operating.cutoff is not None:
        checks["cutoff_shift"] = "The cut-off flags about the share that it did in the reference."

    @layout.asset(
        "score_shift",
        layout.spec(
            "score_shift", description, ["scores", "reference"], metadata=record_schema(ScoreShift)
        ),
        check_specs=layout.checks("score_shift", checks),
    )
    def score_shift(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context) as model:
            month = context.partition_key
            report_loads(context, layout, model, catch_up.for_shift(model, month))
            shift = measure_shift(model, month, quiet=is_quiet(context.run))
            if context.job_name == layout.named("early_notice"):  # No report follows in that job.
                from ..pipeline.reporting import refresh_pages

                refresh_pages(model)
                if month > model.last_mature():
                    clear_failure(model, month)
        figures = measured(
            psi=shift.psi,
            volume_ratio=shift.volume_ratio,
            expected_auroc=shift.expected_auroc,
            flag_rate=shift.cutoff and shift.cutoff.flag_rate.later,
        )
        status = {True: "failed", False: "passed", None: "inconclusive"}[shift.shifted]
        check = outcome(
            layout.key("score_shift"),
            "score_shift",
            status,
            sentences(shift.findings),
            figures,
            warns=True,
        )
        flags = [_flag_rate_outcome(layout.key("score_shift"), shift)] * ("cutoff_shift" in checks)
        yield dg.MaterializeResult(
            metadata=figures | {"dagster/row_count": shift.scored}, check_results=[check, *flags]
        )

    return score_shift


def _flag_rate_outcome(key: dg.AssetKey, shift: ScoreShift) -> dg.AssetCheckResult:
    if shift.cutoff is None:
        return outcome(key, "cutoff_shift", "inconclusive", Finding.of("shift_unmeasured").text())
    status = "failed" if shift.cutoff.shifts else "passed"
    return outcome(key, "cutoff_shift", status, sentences(shift.cutoff.findings), warns=True)
