"""`scores`, `outcomes` and `scored_outcomes`: one month's rows, gated alone."""

from collections.abc import Iterable
from typing import Any

import dagster as dg

from ..core.protocol import not_run
from ..pipeline import catch_up
from ..pipeline.damage import discard_damaged
from ..pipeline.feeds import Feed, Part, upstream_feed
from ..pipeline.gates import docs_folder
from ..pipeline.handover import Load
from ..pipeline.loading import Loader, LostRowsError, under_each_mapping
from ..pipeline.model import Model
from ..pipeline.windows import MonthWindow
from ..settings import TwoTables
from .layout import ACCEPT_LOST_ROWS_TAG, RECHECK_TAG, Layout, Outputs, has_tag
from .links import link
from .metadata import Metadata, counted, measured, outcome_of, sentences, table
from .source_assets import source_key, upstream_inputs

_SCORES = "The month's scored cases, with only the mapped columns."
_OUTCOMES = "The outcomes known for the month's cases."


def load_assets(layout: Layout) -> list[dg.AssetsDefinition]:
    if isinstance(layout.settings.data, TwoTables):
        return [
            _one_of_two(layout, "scores", _SCORES, ("scores",), ()),
            # The scores' source shows whether an unmatched outcome belongs to another month.
            _one_of_two(layout, "outcomes", _OUTCOMES, ("scores", "outcomes"), ("scores",)),
            _scored_outcomes(layout),
        ]
    return [_one_table(layout), _scored_outcomes(layout)]


def _one_table(layout: Layout) -> dg.AssetsDefinition:
    source = [source_key(layout, "scores")]

    @layout.asset(
        "table",
        layout.spec("scores", _SCORES, source, skippable=True),
        layout.spec("outcomes", _OUTCOMES, source, skippable=True),
        ins=upstream_inputs(layout, "scores"),
        can_subset=True,
    )
    def one_table(context: dg.AssetExecutionContext, **values: Any) -> Outputs:
        with layout.step(context) as model:
            metadata = _load(context, model, "scores", values)
        for key in map(layout.key, ("scores", "outcomes")):
            if key in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=key, metadata=metadata)

    return one_table


def _one_of_two(
    layout: Layout, part: Part, description: str, reads: tuple[Part, ...], deps: tuple[str, ...]
) -> dg.AssetsDefinition:
    sources = dict.fromkeys(source_key(layout, each) for each in reads)

    @layout.asset(
        part, layout.spec(part, description, [*deps, *sources]), ins=upstream_inputs(layout, *reads)
    )
    def one_of_two(context: dg.AssetExecutionContext, **values: Any) -> Outputs:
        with layout.step(context) as model:
            metadata = _load(context, model, part, values)
        yield dg.MaterializeResult(metadata=metadata)

    return one_of_two


def _scored_outcomes(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "One month's scores with their outcomes, archived by content. Great Expectations gates the "
        "month alone, since a window would dilute its faults."
    )
    checks = {
        "month_entry": "The month has rows, a score that varies, unique ids and few blanks.",
        "month_leakage": "No leakage probe fires on the month.",
    }

    @layout.asset(
        "scored_outcomes",
        layout.spec(
            "scored_outcomes", description, ["scores", "outcomes"], kinds={"parquet", "gx"}
        ),
        check_specs=layout.checks("scored_outcomes", checks),
    )
    def scored_outcomes(context: dg.AssetExecutionContext) -> Outputs:
        month = context.partition_key
        with layout.step(context) as model:
            report_loads(context, layout, model, catch_up.for_join(model, month))
            frame = under_each_mapping(model, month, lambda loader: loader.join_and_gate(month))[1]
            load = MonthWindow(model, month).own
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(load.rows.fingerprint),
            metadata=table(frame) | _described(model, load),
            check_results=_month_checks(layout, load),
        )

    return scored_outcomes


def report_loads(
    context: dg.AssetExecutionContext,
    layout: Layout,
    model: Model,
    loading: Iterable[catch_up.Loaded],
) -> None:
    """Record each month that a step loads as a materialization, so that the lineage shows it."""
    report, run = context.instance.report_runless_asset_event, context.run.run_id
    for month, parts, load in loading:
        context.log.info(f"Loaded {month}, which this run needs and no run had loaded.")
        made: dict[str, Metadata] = {part: {} for part in parts}
        if load:
            made |= {"outcomes": {}, "scored_outcomes": _described(model, load)}
        for asset, metadata in made.items():
            metadata |= {"loaded_by": dg.MetadataValue.dagster_run(run)}
            report(dg.AssetMaterialization(layout.key(asset), metadata=metadata, partition=month))
        for check in _month_checks(layout, load) if load else ():
            evaluation = dg.AssetCheckEvaluation(
                layout.key("scored_outcomes"),
                str(check.check_name),
                check.passed,
                check.metadata,
                severity=check.severity,
                description=check.description,
                partition=month,
            )
            report(evaluation)


def _described(model: Model, load: Load) -> Metadata:
    docs = link(model, f"{docs_folder(load.rows.month, 'month')}/index.html")
    figures = measured(model_version=load.rows.model_version, data_docs=docs)
    return {"dagster/row_count": load.counts.rows} | counted(load.counts) | figures


def _month_checks(layout: Layout, load: Load) -> list[dg.AssetCheckResult]:
    key = layout.key("scored_outcomes")
    entry, leakage = (*load.checks, not_run("null_mean", layout.settings.columns))[:2]
    return [
        outcome_of(key, entry, "month_entry", **counted(load.counts)),
        outcome_of(key, leakage, "month_leakage"),
    ]


def _load(
    context: dg.AssetExecutionContext, model: Model, part: Part, values: dict[str, Any]
) -> Metadata:
    month, feeds = context.partition_key, dict[Part, Feed]()
    for name, value in values.items():
        source: Part = "scores" if name == "upstream_scores" else "outcomes"
        feeds[source] = upstream_feed(
            value, model.read_options, partitioned=_is_partitioned(context, name)
        )
    discard_damaged(model, month)

    def load(loader: Loader) -> Metadata:
        extract = loader.load_part(month, part)
        notes, caveats = " ".join(extract.notes), sentences(extract.caveats) or None
        return table(extract.frame) | measured(how_it_was_read=notes, caveats=caveats)

    accept = has_tag(context.run, ACCEPT_LOST_ROWS_TAG)
    try:
        return under_each_mapping(model, month, load, feeds, accept_lost_rows=accept)
    except LostRowsError as error:
        # A rolling export drops old rows as a matter of course.
        if not has_tag(context.run, RECHECK_TAG):
            raise
        context.log.warning(str(error))
        return {"caveats": str(error)}


def _is_partitioned(context: dg.AssetExecutionContext, input_name: str) -> bool:
    try:
        context.asset_partitions_def_for_input(input_name)
    except dg.DagsterInvariantViolationError:
        return False
    return True
