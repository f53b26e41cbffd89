"""`early_warning`: what the labels that have already arrived say, week by week."""

from typing import Any

import dagster as dg

from ..alerting.failures import clear_failure
from ..core.monitoring.young_labels import Look
from ..pipeline.early import Lookout, why_no_look
from ..pipeline.feeds import Feed, Part, upstream_feed
from ..pipeline.history import stored_history
from .layout import Layout, Outputs, is_quiet
from .metadata import Metadata, measured, outcome, record_schema, sentences
from .source_assets import source_key, upstream_inputs

_PARTS: tuple[Part, ...] = ("scores", "outcomes")


def early_warning_asset(layout: Layout) -> dg.AssetsDefinition:
    description = (
        "The events known so far among the cases of the last 90 days, against labels of the same "
        "age in the healthy months. It needs outcome_at, and is never a verdict."
    )
    key, sources = layout.key("early_warning"), {source_key(layout, p): p for p in _PARTS[::-1]}
    checks = {"young_labels": "Labels are arriving, and those that have arrived show no fall."}
    ins = {
        # The months of an upstream asset that were never made must not stop the look.
        name: dg.AssetIn(each.key, metadata={"allow_missing_partitions": True})
        for name, each in upstream_inputs(layout, *sources.values()).items()
    }

    # Not `layout.asset`, since a multi-asset's input cannot carry metadata.
    @dg.asset(
        key=key,
        description=description,
        group_name=layout.settings.name,
        metadata=record_schema(Look),
        ins=ins,
        deps=sources.keys() - {each.key for each in ins.values()},
        io_manager_key=layout.named("values"),
        resource_defs=layout.resources,
        check_specs=[dg.AssetCheckSpec(n, asset=key, description=d) for n, d in checks.items()],
    )
    def early_warning(context: dg.AssetExecutionContext, **values: Any) -> Outputs:
        with layout.step(context) as model:
            if reason := why_no_look(model):
                check = outcome(key, "young_labels", "not_run", reason.text(), warns=True)
                yield dg.MaterializeResult(check_results=[check])
                return
            from ..pipeline.reporting import refresh_pages

            feeds: dict[Part, Feed] = {}
            for part in _PARTS:
                value = values.get(f"upstream_{sources[source_key(layout, part)]}")
                if value is not None:
                    feeds[part] = upstream_feed(value, model.read_options, partitioned=False)
            look = Lookout(feeds).look(model, stored_history(model), quiet=is_quiet(context.run))
            refresh_pages(model)
            clear_failure(model, look.month)
        status = {True: "failed", False: "passed", None: "inconclusive"}[
            True if look.stall else look.warns
        ]
        check = outcome(key, "young_labels", status, _in_words(look), _figures(look), warns=True)
        yield dg.MaterializeResult(metadata=look_metadata(look), check_results=[check])

    return early_warning


def look_metadata(look: Look) -> Metadata:
    return _figures(look) | {"day": str(look.day), "found": _in_words(look)}


def _figures(look: Look) -> Metadata:
    return measured(events=look.events, drop=look.drop, z=look.z)


def _in_words(look: Look) -> str:
    return sentences([*([look.stall] if look.stall else []), *look.findings])
