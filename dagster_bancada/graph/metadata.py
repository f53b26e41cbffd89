"""Results as Dagster metadata and asset checks. The UI plots each number by month."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import dagster as dg
import pandas as pd

from ..core.checks.control import Controls
from ..core.checks.gain import Gain
from ..core.checks.null_mean import Leakage, Null
from ..core.checks.stability import Bands
from ..core.checks.temporal import Periods
from ..core.protocol import CHECKS
from ..core.records import Finding, Interval, Record
from ..core.results import Check, Counts
from ..pipeline.model import Model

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


def link(model: Model, page: str) -> dg.MetadataValue[str]:
    """A web page may not link to a local file, so such a path is given to copy."""
    if model.settings.report_url:
        return dg.MetadataValue.url(model.report_link(page))
    return dg.MetadataValue.path(model.report_link(page))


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


class Outcome(NamedTuple):
    """What an asset check found. Dagster knows only passed and failed."""

    status: str
    text: str
    figures: Metadata = {}  # noqa: RUF012 (never changed)
    warns: bool = False
    story: Sequence[str] = ()
    """Paragraphs of Markdown, which follow the plain `text`."""

    @property
    def applies(self) -> bool:
        """One that did not run is not reported, since it would read as failed."""
        return self.status not in ("not_applicable", "not_reached", "not_run")

    def result(self, key: dg.AssetKey, name: str) -> dg.AssetCheckResult:
        is_warning = self.warns or self.status == "inconclusive"
        return dg.AssetCheckResult(
            asset_key=key,
            check_name=name,
            passed=self.status in ("passed", "held"),
            severity=dg.AssetCheckSeverity.WARN if is_warning else dg.AssetCheckSeverity.ERROR,
            description="\n\n".join(filter(None, (as_text(self.text), *self.story))),
            metadata={"status": self.status} | self.figures,
        )

    @classmethod
    def of_check(cls, check: Check, **more: Any) -> "Outcome":
        asked = [check.missing.finding()] if check.missing else []
        text = sentences([*check.findings, *asked, *check.warnings])
        return cls(check.status, text, figures_of(check) | more)


class Shown(NamedTuple):
    """One asset's materialization, with its checks by name."""

    metadata: Metadata
    checks: Mapping[str, Outcome] = {}
    version: str | None = None

    def results(self, key: dg.AssetKey) -> list[dg.AssetCheckResult]:
        return [each.result(key, name) for name, each in self.checks.items() if each.applies]

    def report(self, instance: dg.DagsterInstance, key: dg.AssetKey) -> None:
        """Record it outside its own step. Dagster allows that for checks with no partitions."""
        report = instance.report_runless_asset_event
        report(dg.AssetMaterialization(key, metadata=self.metadata))
        for each in self.results(key):
            evaluation = dg.AssetCheckEvaluation(
                key,
                str(each.check_name),
                each.passed,
                each.metadata,
                severity=each.severity,
                description=each.description,
            )
            report(evaluation)


def selected_outputs(
    context: dg.AssetExecutionContext, shown: Mapping[dg.AssetKey, Shown]
) -> Iterator[dg.MaterializeResult[Any] | dg.AssetCheckResult]:
    """Yield the assets and the checks that the run has asked for."""
    for key, each in shown.items():
        if key in context.selected_asset_keys:
            version = dg.DataVersion(each.version) if each.version else None
            yield dg.MaterializeResult(asset_key=key, metadata=each.metadata, data_version=version)
        for result in each.results(key):
            if dg.AssetCheckKey(key, str(result.check_name)) in context.selected_asset_check_keys:
                yield result
