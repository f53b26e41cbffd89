"""`reference` and `score_shift`: the frozen period, and the early notice measured against it."""

import dagster as dg

from ..alerting.failures import clear_failure
from ..core.monitoring.months import Reference, ScoreShift
from ..core.records import Finding
from ..pipeline.references import reference_in_use
from ..pipeline.shifts import measure_shift
from .layout import Layout, Outputs, is_quiet
from .metadata import measured, outcome, record_schema, sentences


def reference_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The frozen period that each later month is compared with: the pinned one, or the first "
        "full, mature window that passes checks 1 to 4. Each model version has its own."
    )
    spec = layout.spec(
        "reference",
        description,
        ["scored_outcomes"],
        partitions_def=None,
        metadata=record_schema(Reference),
    )

    @dg.multi_asset(name=layout.named("reference"), specs=[spec])
    def reference(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context) as model:
            found = reference_in_use(
                model, context.partition_key if context.has_partition_key else None
            )
        # Materialized even when there is none yet, or Dagster would skip the assets that follow.
        if isinstance(found, Finding):
            yield dg.MaterializeResult(
                data_version=dg.DataVersion("none"), metadata={"period": found.text()}
            )
            return
        yield dg.MaterializeResult(
            data_version=dg.DataVersion("-".join(rows.fingerprint[:8] for rows in found.rows)),
            metadata={"dagster/row_count": found.cases}
            | measured(
                period=f"{found.first} to {found.last}",
                pinned=found.pinned,
                model_version=found.model_version,
                events=found.events,
                auroc=found.auroc,
            ),
        )

    return reference


def score_shift_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The score's PSI and volume against the reference. It needs no labels, so it speaks months "
        "before the verdict, and it is never one."
    )

    @dg.multi_asset(
        name=layout.named("score_shift"),
        specs=[
            layout.spec(
                "score_shift",
                description,
                ["scores", "reference"],
                metadata=record_schema(ScoreShift),
            )
        ],
        check_specs=layout.checks(
            "score_shift", {"score_shift": "The scores and their volume resemble the reference's."}
        ),
    )
    def score_shift(context: dg.AssetExecutionContext) -> Outputs:
        with layout.step(context) as model:
            shift = measure_shift(model, context.partition_key, quiet=is_quiet(context.run))
            clear_failure(model, shift.month)
        figures = measured(psi=shift.psi, volume_ratio=shift.volume_ratio)
        status = {True: "failed", False: "passed", None: "inconclusive"}[shift.shifted]
        check = outcome(
            layout.key("score_shift"),
            "score_shift",
            status,
            sentences(shift.findings),
            figures,
            warns=True,
        )
        yield dg.MaterializeResult(
            metadata=figures | {"dagster/row_count": shift.scored}, check_results=[check]
        )

    return score_shift
