"""Where a model's lineage starts, and how its steps load an upstream asset."""

from bisect import bisect_left, bisect_right
from datetime import datetime, time, timedelta
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import dagster as dg

from ..errors import InputError
from ..pipeline.sources import Partitions, Period, Source
from ..settings import ModelSettings
from ..settings.sources import File, SqlQuery, UpstreamAsset, tables_of
from .layout import Layout

Table = str | File | SqlQuery | UpstreamAsset


def source_assets(layout: Layout) -> list[dg.AssetsDefinition]:
    """Return a node for each file or query. An upstream asset is a node already."""
    return [
        dg.AssetsDefinition(specs=[_spec(layout, key, table)])
        for key, table in _keyed_tables(layout).items()
        if not isinstance(table, UpstreamAsset)
    ]


def source_deps(layout: Layout) -> list[dg.AssetDep]:
    """Return the dependencies that every step which calls `open_source` must declare."""
    # Dagster's default mapping refuses partitions in another time zone. Steps pick their own.
    return [
        dg.AssetDep(key, partition_mapping=dg.AllPartitionMapping())
        for key in _keyed_tables(layout)
    ]


def upstream_keys(settings: ModelSettings) -> list[dg.AssetKey]:
    """Return the user's assets whose materialization may have changed the model's rows."""
    names = (name for table in tables_of(settings.data) for name in _assets_behind(table))
    return [dg.AssetKey.from_user_string(name) for name in dict.fromkeys(names)]


def open_source(context: dg.AssetExecutionContext, settings: ModelSettings) -> Source:
    return Source(settings, partial(_load, context, ZoneInfo(settings.time_zone)))


def _keyed_tables(layout: Layout) -> dict[dg.AssetKey, Table]:
    tables = tables_of(layout.settings.data)
    names = ["scores_source", "outcomes_source"] if tables[1:] else ["source"]
    return {
        dg.AssetKey.from_user_string(table.asset)
        if isinstance(table, UpstreamAsset)
        else layout.key(name): table
        for name, table in zip(names, tables, strict=True)
    }


def _assets_behind(table: Table) -> tuple[str, ...]:
    if isinstance(table, UpstreamAsset):
        return (table.asset,)
    return () if isinstance(table, str) else table.deps


def _spec(layout: Layout, key: dg.AssetKey, table: str | File | SqlQuery) -> dg.AssetSpec:
    """Neither the database's address nor a URL's credentials are shown."""
    if isinstance(table, SqlQuery):
        kind, what, shown = "sql", "query", table.query
    else:
        path = table.path if isinstance(table, File) else table
        url = urlsplit(path)
        public = url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl()
        kind, what, shown = "file", "file", public if "://" in path else path
    return dg.AssetSpec(
        key,
        description=f"The {what} that the model's rows are read from.",
        deps=[dg.AssetKey.from_user_string(name) for name in _assets_behind(table)],
        group_name=layout.settings.name,
        kinds={kind},
        metadata={what: dg.MetadataValue.text(shown)},
    )


def _load(
    context: dg.AssetExecutionContext, zone: ZoneInfo, asset: str, period: Period, *, exact: bool
) -> Partitions:
    key = dg.AssetKey.from_user_string(asset)
    partitions = _partitions_of(context, key)
    if partitions is None:
        return Partitions([_value(context, key, None)])
    if not isinstance(partitions, dg.TimeWindowPartitionsDefinition):
        raise InputError(
            f"The upstream asset {asset} is partitioned by something other than time. Give an "
            "asset that gathers its partitions, or a query with `deps`."
        )
    # A partition's rows may be dated on the model's clock or on the partitions' own.
    own_zone = ZoneInfo(partitions.timezone)
    clocks = [own_zone] if exact else [own_zone, zone]
    start = min(datetime.combine(period.first, time(), clock) for clock in clocks)
    end = max(datetime.combine(period.end, time(), clock) for clock in clocks)
    names, window_of = partitions.get_partition_keys(), partitions.time_window_for_partition_key
    first = bisect_right(names, start, key=lambda name: window_of(name).end)
    after = bisect_left(names, end, key=lambda name: window_of(name).start)
    windows = {name: window_of(name) for name in names[first:after]}
    values, missing = [], []
    for name in windows:
        if (value := _value(context, key, name)) is None:
            missing.append(name)
        else:
            values.append(value)
    days = [moment.date() for window in windows.values() for moment in window]
    loaded = Period(min([period.first, *days]), max([period.end, *days]) + timedelta(days=1))
    return Partitions(values, loaded, missing)


def _partitions_of(context: dg.AssetExecutionContext, key: dg.AssetKey) -> object:
    name = next(name for name in context.op_def.ins if context.asset_key_for_input(name) == key)
    try:
        return context.asset_partitions_def_for_input(name)
    except dg.DagsterInvariantViolationError:
        return None


def _value(context: dg.AssetExecutionContext, key: dg.AssetKey, partition: str | None) -> Any:
    """Return None for a partition that has not been made yet."""
    try:
        return context.load_asset_value(key, partition_key=partition)
    except FileNotFoundError:
        made = dg.AssetRecordsFilter(key, asset_partitions=[partition] if partition else None)
        if partition and not context.instance.fetch_materializations(made, limit=1).records:
            return None
        raise InputError(
            f"The upstream asset {key.to_user_string()} has no stored value"
            f"{f' for {partition}' if partition else ''}. Materialize it. If it only fills a "
            "table, as a dbt model does, give a query and name the asset under `deps`."
        ) from None
