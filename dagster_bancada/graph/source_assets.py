"""A model's files and queries, as the nodes at which its lineage starts."""

from urllib.parse import urlsplit

import dagster as dg

from ..pipeline.feeds import Part
from ..settings import SqlQuery, TwoTables, UpstreamAsset
from .layout import Layout

Source = str | SqlQuery | UpstreamAsset


def source_key(layout: Layout, part: Part) -> dg.AssetKey:
    name, source = _source_of(layout, part)
    if isinstance(source, UpstreamAsset):
        return dg.AssetKey.from_user_string(source.asset)
    return layout.key(name)


def upstream_inputs(layout: Layout, *parts: Part) -> dict[str, dg.AssetIn]:
    """Return the inputs of a step that reads these parts. A file or a query is no input."""
    return {
        f"upstream_{part}": dg.AssetIn(source_key(layout, part))
        for part in parts
        if isinstance(_source_of(layout, part)[1], UpstreamAsset)
    }


def source_assets(layout: Layout) -> list[dg.AssetsDefinition]:
    """An upstream asset is a node already, so it gets no other."""
    sources = dict(_source_of(layout, part) for part in ("scores", "outcomes"))
    return [
        dg.AssetsDefinition(specs=[_spec(layout, name, source)])
        for name, source in sources.items()
        if not isinstance(source, UpstreamAsset)
    ]


def _source_of(layout: Layout, part: Part) -> tuple[str, Source]:
    data = layout.settings.data
    if isinstance(data, TwoTables):
        return f"{part}_source", getattr(data, part)
    return "source", data


def _spec(layout: Layout, name: str, source: str | SqlQuery) -> dg.AssetSpec:
    """Neither the database's address nor a URL's credentials are shown."""
    if isinstance(source, SqlQuery):
        kind, what, shown = "sql", "query", source.query
    else:
        url = urlsplit(source)
        public = url._replace(netloc=url.netloc.rpartition("@")[2], query="").geturl()
        kind, what, shown = "file", "file", public if "://" in source else source
    return dg.AssetSpec(
        layout.key(name),
        description=f"The {what} that the model's rows are read from.",
        group_name=layout.settings.name,
        kinds={kind},
        metadata={what: dg.MetadataValue.text(shown)},
    )
