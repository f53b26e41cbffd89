"""`scores`, `outcomes` and `scored_outcomes`: one month's rows, gated alone."""

from typing import Any

import dagster as dg

from ..core.protocol import not_run
from ..pipeline.extracts import Extract
from ..pipeline.feeds import Feed, upstream_feed
from ..pipeline.gates import docs_folder
from ..pipeline.loading import Part, under_each_mapping
from ..pipeline.model import Model
from ..settings import TwoTables, UpstreamAsset
from .layout import Layout, Outputs
from .links import link
from .metadata import Metadata, counted, measured, outcome_of, sentences, table

_SCORES = "The month's scored cases, with only the mapped columns."
_OUTCOMES = "The outcomes known for the month's cases."


def load_assets(layout: Layout) -> list[dg.AssetsDefinition]:
    data = layout.settings.data
    if isinstance(data, TwoTables):
        return [_scores(layout, data), _outcomes(layout, data), _scored_outcomes(layout)]
    return [_one_table(layout, _upstream(scores=data)), _scored_outcomes(layout)]


def _one_table(layout: Layout, upstream: dict[str, dg.AssetKey]) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=layout.named("table"),
        specs=[
            layout.spec("scores", _SCORES, upstream.values(), skippable=True),
            layout.spec("outcomes", _OUTCOMES, upstream.values(), skippable=True),
        ],
        ins={name: dg.AssetIn(key) for name, key in upstream.items()},
        can_subset=True,
    )
    def one_table(context: dg.AssetExecutionContext, **values: Any) -> Outputs:
        with layout.step(context) as model:
            extract = _load(context, model, "scores", values)
        for key in map(layout.key, ("scores", "outcomes")):
            if key in context.selected_asset_keys:
                yield dg.MaterializeResult(asset_key=key, metadata=_described(extract))

    return one_table


def _scores(layout: Layout, data: TwoTables) -> dg.AssetsDefinition:
    return _one_of_two(layout, "scores", _SCORES, _upstream(scores=data.scores), ())


def _outcomes(layout: Layout, data: TwoTables) -> dg.AssetsDefinition:
    # The scores' source shows whether an unmatched outcome belongs to another month.
    upstream = _upstream(scores=data.scores, outcomes=data.outcomes)
    return _one_of_two(layout, "outcomes", _OUTCOMES, upstream, ("scores",))


def _one_of_two(
    layout: Layout,
    part: Part,
    description: str,
    upstream: dict[str, dg.AssetKey],
    deps: tuple[str, ...],
) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=layout.named(part),
        specs=[layout.spec(part, description, [*deps, *upstream.values()])],
        ins={name: dg.AssetIn(key) for name, key in upstream.items()},
    )
    def one_of_two(context: dg.AssetExecutionContext, **values: Any) -> Outputs:
        with layout.step(context) as model:
            extract = _load(context, model, part, values)
        yield dg.MaterializeResult(metadata=_described(extract))

    return one_of_two


def _scored_outcomes(layout: Layout) -> dg.AssetsDefinition:
    key = layout.key("scored_outcomes")
    description = (
        "One month's scores with their outcomes, archived by content. Great Expectations gates the "
        "month alone, since a window would dilute its faults."
    )
    checks = {
        "month_entry": "The month has rows, a score that varies, unique ids and few blanks.",
        "month_leakage": "No leakage probe fires on the month.",
    }

    @dg.multi_asset(
        name=layout.named("scored_outcomes"),
        specs=[
            layout.spec(
                "scored_outcomes", description, ["scores", "outcomes"], kinds={"parquet", "gx"}
            )
        ],
        check_specs=layout.checks("scored_outcomes", checks),
    )
    def scored_outcomes(context: dg.AssetExecutionContext) -> Outputs:
        month = context.partition_key
        with layout.step(context) as model:
            load, frame = under_each_mapping(
                model, month, lambda loader: loader.join_and_gate(month)
            )
        entry, leakage = (*load.checks, not_run("null_mean", layout.settings.columns))[:2]
        yield dg.MaterializeResult(
            data_version=dg.DataVersion(load.rows.fingerprint),
            metadata=table(frame)
            | counted(load.counts)
            | measured(model_version=load.rows.model_version)
            | {"data_docs": link(model, f"{docs_folder(month, 'month')}/index.html")},
            check_results=[
                outcome_of(key, entry, "month_entry", **counted(load.counts)),
                outcome_of(key, leakage, "month_leakage"),
            ],
        )

    return scored_outcomes


def _upstream(**sources: object) -> dict[str, dg.AssetKey]:
    return {
        f"upstream_{part}": dg.AssetKey.from_user_string(source.asset)
        for part, source in sources.items()
        if isinstance(source, UpstreamAsset)
    }


def _load(
    context: dg.AssetExecutionContext, model: Model, part: Part, values: dict[str, Any]
) -> Extract:
    month, feeds = context.partition_key, dict[Part, Feed]()
    for name, value in values.items():
        partitioned = context.get_step_execution_context().has_asset_partitions_for_input(name)
        source: Part = "scores" if name == "upstream_scores" else "outcomes"
        feeds[source] = upstream_feed(value, model.read_options, partitioned=partitioned)
    if part == "scores":
        return under_each_mapping(model, month, lambda loader: loader.load_scores(month), feeds)
    return under_each_mapping(model, month, lambda loader: loader.load_outcomes(month), feeds)


def _described(extract: Extract) -> Metadata:
    caveats = sentences(extract.caveats) or None
    return table(extract.frame) | measured(how_it_was_read=" ".join(extract.notes), caveats=caveats)
