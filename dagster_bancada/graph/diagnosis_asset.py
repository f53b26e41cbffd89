"""`diagnosis`: where the month's AUROC changed, why, and what that does at the cut-off."""

import dagster as dg

from ..core.diagnosis import Diagnosis
from ..core.diagnosis.records import AtCutoff, Calibration
from ..pipeline.diagnosis import record_diagnosis
from .layout import Layout, Outputs
from .metadata import Metadata, measured, record_schema, sentences


def diagnosis_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The change against the reference, split among segments into a mix part and a within "
        "part; the figures at the cut-off; and calibration. It never changes the verdict."
    )
    spec = layout.spec(
        "diagnosis", description, ["verdict", "reference"], metadata=record_schema(Diagnosis)
    )

    @layout.asset("diagnosis", spec)
    def diagnosis(context: dg.AssetExecutionContext) -> Outputs:
        with layout.window(context) as window:
            found = record_diagnosis(window)
        yield dg.MaterializeResult(metadata=_described(found))

    return diagnosis


def _described(found: Diagnosis) -> Metadata:
    split = found.split
    return (
        {"dagster/row_count": sum(len(each.segments) for each in found.splits)}
        | measured(
            answer=sentences(found.findings) or None,
            notes=sentences(found.notes) or None,
            compared_with=found.against or "nothing",
            where=found.where if found.against else None,
            cause=found.cause if found.drop else None,
            named=[{"column": each.column, "value": each.value} for each in found.named] or None,
            drop=found.drop,
            mix_part=split and split.mix,
            within_part=split and split.within,
            expected_auroc=found.expected_auroc,
        )
        | (_at_cutoff(found.cutoff) if found.cutoff else {})
        | (_calibration(found.calibration) if found.calibration else {})
    )


def _at_cutoff(cutoff: AtCutoff) -> Metadata:
    names = ("flag_rate", "recall", "precision", "amount_caught")
    shares = {name: share.later for name in names if (share := getattr(cutoff, name))}
    return measured(**shares, extra_monthly_loss=cutoff.extra_monthly_loss)


def _calibration(found: Calibration) -> Metadata:
    return measured(
        observed_over_expected=found.ratio, calibration_slope=found.slope, brier_score=found.brier
    )
