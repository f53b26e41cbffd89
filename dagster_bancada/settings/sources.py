"""Where a model's rows come from: files, upstream assets or queries."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    SecretStr,
    Tag,
)

from ..frozen import Frozen
from .secrets import SecretUrl, expand_variables

DATABASE_FILE = re.compile(r"((?:sqlite|duckdb)[+\w]*:///)(?!file:|md:|:memory:)(.+)")


def _as_text(given: Any) -> Any:
    return os.fspath(given) if isinstance(given, os.PathLike) else given


Location = Annotated[
    str, Field(min_length=1), BeforeValidator(_as_text), AfterValidator(expand_variables)
]


class UpstreamAsset(Frozen):
    asset: str = Field(min_length=1)
    """The asset's key, with slashes between its parts."""


Deps = Annotated[
    tuple[Annotated[str, Field(min_length=1)], ...],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
"""The keys of the assets that fill a table or write a file, such as dbt models."""


class SqlQuery(Frozen):
    url: SecretUrl
    query: str
    deps: Deps = ()


class File(Frozen):
    path: Location
    deps: Deps = ()


def _kind_of_data(given: Any) -> str:
    keys = set(dict(given)) if isinstance(given, dict | Frozen) else None
    if keys is None:
        return "<file>"
    if keys & {"scores", "outcomes"}:
        return "<tables>"
    if "path" in keys:
        return "<path>"
    return "<upstream>" if "asset" in keys else "<sql>"


_File = Annotated[Location, Tag("<file>")]
_Upstream = Annotated[UpstreamAsset, Tag("<upstream>")]
_Sql = Annotated[SqlQuery, Tag("<sql>")]
_Path = Annotated[File, Tag("<path>")]
Source = Annotated[_File | _Path | _Upstream | _Sql, Discriminator(_kind_of_data)]


class TwoTables(Frozen):
    scores: Source
    outcomes: Source
    absent_is_non_event: bool = False
    listed_is_event: bool = False


Data = Annotated[
    _File | _Path | _Upstream | _Sql | Annotated[TwoTables, Tag("<tables>")],
    Discriminator(_kind_of_data),
]


def tables_of(data: Data) -> list[Source]:
    """Return the one table, or the scores' and then the outcomes'."""
    return [data.scores, data.outcomes] if isinstance(data, TwoTables) else [data]


def anchored(source: Any, folder: Path) -> Any:
    """The same source, with relative paths starting at `folder`."""
    if isinstance(source, TwoTables):
        tables = {
            "scores": anchored(source.scores, folder),
            "outcomes": anchored(source.outcomes, folder),
        }
        return source.model_copy(update=tables)
    if isinstance(source, SqlQuery):
        file = DATABASE_FILE.fullmatch(source.url.get_secret_value())
        url = SecretStr(f"{file[1]}{folder / file[2]}") if file else source.url
        return source.model_copy(update={"url": url})
    if isinstance(source, File):
        return source.model_copy(update={"path": anchored(source.path, folder)})
    if isinstance(source, str) and "://" not in source:
        return str(folder / Path(source).expanduser())
    return source
