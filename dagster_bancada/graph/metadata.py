"""Results as Dagster metadata and asset checks. The UI plots each number by month."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import dagster as dg
import pandas as pd

from ..core.checks.control import Controls
from ..core.checks.gain import Gain
from ..core.checks.null_mean import Leakage, Null
from ..core.checks.stability import Bands
from ..core.checks.temporal import Periods
from ..core.monitoring.standing import Standing
from ..core.protocol import CHECKS
from ..core.records import Finding, Interval, Record
from ..core.results import Check, Counts

Metadata = dict[str, Any]

# What a check's `value` is.
_VALUE_OF = {
    "null_mean": "null_mean",
    "control_power": "control_width",
    "permutation_p": "p",
    "incremental_gain": "gain",
    "stability": "band_range",
    "temporal": "drop",
}
_BLOCKED = "Not run: checks 1 and 2 did not pass."


def measured(**figures: Any) -> Metadata:
    """What was not measured is left out, so that a plot shows a gap and not a zero."""
    metadata: Metadata = {}
    for name, figure in figures.items():
        if isinstance(figure, Interval):
            parts = {name: figure.estimate, f"{name}_low": figure.low, f"{name}_high": figure.high}
            metadata |= measured(**parts)
        elif figure is not None:
            metadata[name] = figure
    return metadata


def sentences(findings: Iterable[Finding]) -> str:
    return " ".join(finding.text() for finding in findings)


def as_text(text: str) -> str:
    """Descriptions are rendered as Markdown, in which users' text must stay text."""
    return re.sub(r"([\\`*_\[\]<>!#|~&$])", r"\\\1", text)


def table(frame: pd.DataFrame) -> Metadata:
    columns = [dg.TableColumn(name, str(dtype)) for name, dtype in frame.dtypes.items()]
    return {"dagster/row_count": len(frame), "dagster/column_schema": dg.TableSchema(columns)}


def record_schema(kind: type[Record]) -> Metadata:
    """The schema of an asset that is one JSON record and not a table."""
    schema = kind.model_json_schema(mode="serialization")
    # A record that can hold another of its own kind is described among the definitions.
    fields = (schema if "properties" in schema else schema["$defs"][kind.__name__])["properties"]
    columns = [dg.TableColumn(name, _type_of(field)) for name, field in fields.items()]
    return {"dagster/column_schema": dg.TableSchema(columns)}


def _type_of(field: Mapping[str, Any]) -> str:
    options = field.get("anyOf", [field])
    return " | ".join(each.get("type") or each["$ref"].rpartition("/")[2] for each in options)


def counted(counts: Counts) -> Metadata:
    return {
        "cases": counts.cases,
        "events": counts.events,
        "groups_with_events": counts.groups_with_events,
        "rows_left_out": counts.left_out,
    }


def figures_of(check: Check) -> Metadata:
    figures = measured(**{_VALUE_OF.get(check.name, "value"): check.value})
    figures |= _plotted(CHECKS[check.name].figures_of(check))
    if check.missing:
        figures |= {"cases_missing": check.missing.cases, "events_missing": check.missing.events}
    return figures


def _plotted(found: Record | None) -> Metadata:
    """Return the figures that are worth a plot, beside a check's own value."""
    match found:
        case Leakage(null=Null() as null):
            spread = {"standard_deviation", "standard_error", "tolerance_in_standard_errors"}
            return measured(**null.model_dump(include=spread))
        case Controls(controls=controls):
            return {f"recovered_{c.target:.2f}".replace(".", "_"): c.recovered for c in controls}
        case Gain(gain=gain):
            parts = {"baseline_auroc", "out_of_time_gain", "optimism"}
            return measured(gain=gain, **found.model_dump(include=parts))
        case Bands(bands=bands):
            numbered = enumerate(bands, start=1)
            return {f"band_{n}_auroc": band.auroc.estimate for n, band in numbered if band.auroc}
        case Periods(periods=periods):
            earlier, later = periods.earlier.auroc, periods.later.auroc
            return measured(drop=periods.drop, earlier_auroc=earlier, later_auroc=later)
    return {}


def outcome(
    key: dg.AssetKey,
    name: str,
    status: str,
    text: str,
    metadata: Metadata | None = None,
    *,
    warns: bool = False,
) -> dg.AssetCheckResult:
    """Dagster knows only passed and failed, so what did not run is a warning and never a pass."""
    warning = warns or status in ("inconclusive", "not_applicable", "not_run")
    return dg.AssetCheckResult(
        asset_key=key,
        check_name=name,
        passed=status in ("passed", "held"),
        severity=dg.AssetCheckSeverity.WARN if warning else dg.AssetCheckSeverity.ERROR,
        description=as_text(text or _BLOCKED),
        metadata={"status": status} | (metadata or {}),
    )


def outcome_of(
    key: dg.AssetKey, check: Check, name: str | None = None, **more: Any
) -> dg.AssetCheckResult:
    asked = [check.missing.finding()] if check.missing else []
    text = sentences([*check.findings, *asked, *check.warnings])
    status = "blocked" if check.status == "not_reached" else check.status
    return outcome(key, name or check.name, status, text, figures_of(check) | more)


def standing_outcome(
    key: dg.AssetKey, name: str, standing: Standing, lead: str, metadata: Metadata
) -> dg.AssetCheckResult:
    failed = standing.tone == "bad" or standing.has("not_certified")
    status = "failed" if failed else "inconclusive" if standing.concerns else "passed"
    why = [finding for concern in standing.concerns for finding in concern.findings]
    text = f"{lead}. {sentences([*why, *standing.notes])}".strip()
    return outcome(key, name, status, text, metadata | {"standing": standing.state})
