"""Sources of one month's rows: a file, a query or an upstream asset's value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, Literal, Protocol
from zoneinfo import ZoneInfo

import pandas as pd

from ..core.monitoring.calendar import bounds
from ..io.parsing import ParsedTable
from ..io.parsing.cells import Kind
from ..io.parsing.headers import find_columns
from ..io.reading import MonthFilter, ReadOptions, read_header, read_query, read_table
from ..io.reading.files import text_revision
from ..settings import SqlQuery, UpstreamAsset, reveal

Kinds = Mapping[str, Kind]
Part = Literal["scores", "outcomes"]


class Feed(Protocol):
    @property
    def by_month(self) -> bool:
        """Whether the source selects the month's rows itself, and returns no others."""

    def has(self, column: str) -> bool | None:
        """Tell whether the source has the column, or return None if only reading can tell."""

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        """Read at least the month's rows. If `date` names a column, others may be skipped."""


@dataclass(frozen=True)
class FileFeed:
    path: str
    options: ReadOptions
    by_month = False

    def has(self, column: str) -> bool:
        return _is_in(read_header(self.path, self.options), column)

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        if revision := text_revision(self.path):
            return _whole_file(self.path, revision, tuple(kinds.items()), self.options)
        months = MonthFilter(date, month, month) if date else None
        return read_table(self.path, kinds, self.options, months=months)


@lru_cache(maxsize=2)
def _whole_file(
    path: str, revision: tuple[str, ...], kinds: tuple[tuple[str, Kind], ...], options: ReadOptions
) -> ParsedTable:
    """Parse each revision of a file once, since text cannot be read a month at a time."""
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


@dataclass(frozen=True)
class ParsedFeed:
    """A table that was parsed once, with every mapped column."""

    table: ParsedTable
    by_month = False

    def has(self, column: str) -> bool:
        return column in self.table.frame

    def read(self, kinds: Kinds, month: str, date: str | None = None) -> ParsedTable:
        return ParsedTable(self.table.frame[list(kinds)], self.table.notes)


def upstream_feed(value: Any, options: ReadOptions, *, partitioned: bool) -> Feed:
    """Wrap an upstream asset's value, which is a dict if several partitions make up the month."""
    if isinstance(value, dict):
        frames = [
            part if isinstance(part, pd.DataFrame) else part.to_pandas() for part in value.values()
        ]
        value = pd.concat(frames, ignore_index=True)
    return TableFeed(value, options, partitioned)


def own_feed(source: str | SqlQuery | UpstreamAsset, options: ReadOptions) -> Feed | None:
    """Return the feed of a file or a query. An upstream asset has none outside Dagster."""
    if isinstance(source, UpstreamAsset):
        return None
    return QueryFeed(source, options) if isinstance(source, SqlQuery) else FileFeed(source, options)


def _is_in(header: list[str], column: str) -> bool:
    return column in find_columns(header, [column])[0]
