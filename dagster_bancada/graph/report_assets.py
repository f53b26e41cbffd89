"""`operating_point`, `falsification` and `report`: they follow the verdict, and cannot move it."""

from typing import get_args

import dagster as dg

from ..alerting.failures import clear_failure
from ..core.operating import OperatingPoint
from ..core.results import FalsificationName, FalsificationTest
from ..pipeline.annexes import record_falsification, record_operating_point
from ..pipeline.gates import docs_folder
from ..text import say
from .layout import Layout, Outputs
from .links import link
from .metadata import Metadata, measured, outcome, record_schema, sentences


def report_assets(layout: Layout) -> list[dg.AssetsDefinition]:
    return [_operating_point(layout), _falsification(layout), _report(layout)]


def _operating_point(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "Capture, average precision and, given the operator's assumptions, the best cut-off."
    )
    spec = layout.spec(
        "operating_point", description, ["verdict"], metadata=record_schema(OperatingPoint)
    )

    @layout.asset("operating_point", spec)
    def operating_point(context: dg.AssetExecutionContext) -> Outputs:
        with layout.window(context) as window:
            point = record_operating_point(window)
        yield dg.MaterializeResult(
            metadata=_figures(point) | {"dagster/row_count": window.gate.counts.cases}
        )

    return operating_point


def _figures(point: OperatingPoint) -> Metadata:
    figures = {
        f"capture_top_{top.share:.0%}"[:-1]: top.event_share
        for top in point.capture
        if not top.interval_only
    }
    metadata = measured(**figures, notes=sentences(point.findings) or None)
    if precision := point.average_precision:
        metadata |= measured(
            average_precision=precision.average_precision, prevalence=precision.prevalence
        )
    if point.cost:
        best = point.cost.best_within_capacity
        metadata |= measured(best_cutoff=best.cutoff, monthly_saving=best.monthly_saving)
    if point.card_precision:
        metadata["card_precision"] = point.card_precision.precision
    return metadata


def _falsification(layout: Layout) -> dg.AssetsDefinition:
    key = layout.key("falsification")
    description = (
        "Seven attempts to knock the result down. They warn, and never change the verdict."
    )
    spec = layout.spec(
        "falsification", description, ["verdict"], metadata=record_schema(FalsificationTest)
    )
    questions = {name: say(f"question.{name}") for name in get_args(FalsificationName)}

    @layout.asset(
        "falsification",
        spec,
        check_specs=layout.checks("falsification", questions),
    )
    def falsification(context: dg.AssetExecutionContext) -> Outputs:
        with layout.window(context) as window:
            tests = record_falsification(window)
        yield dg.MaterializeResult(
            metadata={
                "dagster/row_count": len(tests),
                "tests_failed": sum(test.status == "failed" for test in tests),
                "tests_not_run": sum(test.status == "not_run" for test in tests),
                "tests": {test.name: test.status for test in tests},
            },
            check_results=[_outcome(key, test) for test in tests],
        )

    return falsification


def _outcome(key: dg.AssetKey, test: FalsificationTest) -> dg.AssetCheckResult:
    figures = {
        name: figure.get("estimate") if isinstance(figure, dict) else figure
        for name, figure in test.figures.items()
    }
    numbers = {name: figure for name, figure in figures.items() if isinstance(figure, int | float)}
    status = "deviation" if test.deviation else test.status
    metadata = numbers | {"post_hoc": test.post_hoc}
    return outcome(key, test.name, status, sentences(test.findings), metadata, warns=True)


def _report(layout: Layout) -> dg.AssetsDefinition:
    description = "The executive page, the full report, the threshold table and the model's index."
    files = dg.TableSchema(
        [dg.TableColumn(name, "file") for name in ("executive", "report", "thresholds")]
    )
    spec = layout.spec(
        "report",
        description,
        ["diagnosis", "operating_point", "falsification", "score_shift"],
        metadata={"dagster/column_schema": files},
    )

    @layout.asset("report", spec)
    def report(context: dg.AssetExecutionContext) -> Outputs:
        # Matplotlib is slow to import, and only this step draws.
        from ..pipeline.reporting import write_report

        month, language = context.partition_key, layout.settings.languages[0]
        with layout.window(context) as window:
            model, written = window.model, write_report(window)
            clear_failure(model, month)
        docs = docs_folder(month, "window" if window.own.usable else "month")
        result, charts = written.dossier.result, written.key_charts()
        images: Metadata = {title: dg.MetadataValue.md(image) for title, image in charts.items()}
        yield dg.MaterializeResult(
            metadata={
                "standing": written.dossier.standing.state,
                "verdict": result.verdict,
                "executive_page": link(model, f"{month}/executive.{language}.html"),
                "full_report": link(model, f"{month}/report.{language}.html"),
                "data_docs": link(model, f"{docs}/index.html"),
                "all_months": link(model, "index.html"),
                "dagster/row_count": result.cases,
                **images,
            }
        )

    return report
