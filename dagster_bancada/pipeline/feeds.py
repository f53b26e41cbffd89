"""A file, a query or an upstream asset's value, asked for one month."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Protocol
from zoneinfo import ZoneInfo

import pandas as pd
from upath import UPath

from ..core.monitoring.calendar import bounds
from ..io.parsing import ParsedTable
from ..io.parsing.headers import match_columns
from ..io.parsing.kinds import Kind
from ..io.reading import MonthFilter, ReadOptions, read_header, read_query, read_table
from ..settings import SqlQuery, UpstreamAsset, reveal

Kinds = Mapping[str, Kind]


class Feed(Protocol):
    @property
    def by_month(self) -> bool:
        """The source itself picks the month's rows, and shows no others."""

    def has(self, column: str) -> bool | None:
        """None when the source cannot tell before it is read."""

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        """At least the month's rows. Given the `date` column, other months' may be skipped."""


@dataclass(frozen=True)
class FileFeed:
    path: str
    options: ReadOptions
    by_month = False

    def has(self, column: str) -> bool:
        return _is_in(read_header(self.path, self.options), column)

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        path = UPath(self.path)
        if path.suffix == ".parquet" or not path.is_file():
            months = MonthFilter(date, month, month) if date else None
            return read_table(self.path, kinds, self.options, months=months)
        path.fs.invalidate_cache()
        return _whole_file(self.path, path.fs.ukey(path.path), tuple(kinds.items()), self.options)


@lru_cache(maxsize=2)
def _whole_file(
    path: str, revision: str, kinds: tuple[tuple[str, Kind], ...], options: ReadOptions
) -> ParsedTable:
    """Text cannot skip to a month, so a run of many months parses each revision once."""
    return read_table(path, dict(kinds), options)


@dataclass(frozen=True)
class QueryFeed:
    source: SqlQuery
    options: ReadOptions

    @property
    def by_month(self) -> bool:
        return bool(re.search(r"(?<![:\w]):(start|end)(_utc)?\b", self.source.query))

    def has(self, column: str) -> None:
        return None

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        zone = ZoneInfo(self.options.time_zone or "UTC")
        local: dict[str, datetime] = dict(zip(("start", "end"), bounds(month), strict=True))
        utc = {f"{name}_utc": at.replace(tzinfo=zone).astimezone(UTC) for name, at in local.items()}
        url, query = reveal(self.source.url), self.source.query
        return read_query(url, query, kinds, self.options, parameters=local | utc)


@dataclass(frozen=True)
class TableFeed:
    table: Any
    options: ReadOptions
    by_month: bool

    def has(self, column: str) -> bool:
        return _is_in(read_header(self.table, self.options), column)

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        return read_table(self.table, kinds, self.options)


def upstream_feed(value: Any, options: ReadOptions, *, partitioned: bool) -> Feed:
    """An IO manager gives a dict when several partitions, such as days, make up the month."""
    if isinstance(value, dict):
        frames = [
            part if isinstance(part, pd.DataFrame) else part.to_pandas() for part in value.values()
        ]
        value = pd.concat(frames, ignore_index=True)
    return TableFeed(value, options, partitioned)


def own_feed(source: str | SqlQuery | UpstreamAsset, options: ReadOptions) -> Feed | None:
    """None for an upstream asset, whose value only Dagster can hand over."""
    if isinstance(source, UpstreamAsset):
        return None
    return QueryFeed(source, options) if isinstance(source, SqlQuery) else FileFeed(source, options)


def _is_in(header: list[str], column: str) -> bool:
    return column in match_columns(header, {column: "raw"})[0]
