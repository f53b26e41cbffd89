"""The result of a SQL query."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from ...errors import InputError, UnavailableError
from ..parsing import ParsedTable
from ..parsing.cells import Kind
from ..parsing.headers import find_columns, pick_columns, present
from ..parsing.table import Extract
from . import limits
from .options import ReadOptions

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

# A Redshift cluster of one node refuses a larger fetch.
_BATCH_ROWS = 1_000
_PASSWORD = re.compile(r"://[^:/@]*:(.*)@")
_SECRET_PARAMETER = re.compile(r"(?:password|pwd|secret|token|key)=([^&;]+)", re.IGNORECASE)
# Drivers use the same class of error for a lock and for a misspelt table, so their words decide.
_MAY_PASS = re.compile(
    r"\b(lock|locked|deadlock|timeout|timed out|connect|connection|recovery|translate host)\b",
    re.IGNORECASE,
)
_WILL_NOT_PASS = re.compile(r"password|denied|does not exist|no such", re.IGNORECASE)
_CAST_PARAMETER = re.compile(r"(?<![:\w\\])(:\w+)(?=::)")
_NUMBERS = {int, float, Decimal, type(None)}
_FLOATS = {float, np.float64, type(None)}
_DRIVERS = {
    "duckdb": "Install duckdb-engine.",
    "postgresql": "Install dagster-bancada[postgres] and start the URL with postgresql+psycopg2://.",
}


def read_query(
    url: str,
    query: str,
    kinds: Mapping[str, Kind],
    options: ReadOptions | None = None,
    *,
    parameters: Mapping[str, object] | None = None,
    optional: Collection[str] = (),
) -> ParsedTable:
    """Read the result of a SQL query as typed columns. Nothing is committed.

    Parameters
    ----------
    url : str
        The database's SQLAlchemy URL.
    query : str
        The query. It names its parameters with a colon, as in ``day >= :start``.
    kinds : mapping of str to str
        The columns to read and the kind of each, as for `read_table`.
    options : ReadOptions, optional
        How the values are written.
    parameters : mapping, optional
        The values of the query's parameters. Those that it does not name are ignored.
    optional : collection of str, optional
        Those of the columns that the result may lack.

    Returns
    -------
    ParsedTable
        The columns as `frame`, and `notes` on how each was read.

    Raises
    ------
    InputError
        If the URL, the query or a column is wrong.
    UnavailableError
        If the database is locked or out of reach, so that a later try may work.

    Examples
    --------
    >>> read_query("sqlite://", "select 0.85 as score", {"score": "score"}).frame
       score
    0   0.85
    """
    with _connected(url) as connection:
        extract = _fetch(connection, query, kinds, parameters or {}, optional)
    return extract.parse(kinds, options or ReadOptions())


def describe_table(url: str, table: str) -> tuple[str, dict[str, str]]:
    """Return a table's name as a query writes it, and the same for each of its columns."""
    from sqlalchemy import text

    with _connected(url) as connection:

        def written(name: str) -> str:
            return connection.dialect.identifier_preparer.quote(name).replace(":", "\\:")

        table = ".".join(map(written, table.split(".")))
        names = connection.execute(text(f"select * from {table} where 1 = 0")).keys()
        return table, {name: written(name) for name in names}


def holds_secret(url: str) -> bool:
    return any(_secrets(url))


@contextmanager
def _connected(url: str) -> Iterator["Connection"]:
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import (
        InterfaceError,
        NoSuchModuleError,
        OperationalError,
        SQLAlchemyError,
    )

    address = _address(url)
    # Any number of readers can share a DuckDB file, but none can share it with a writer.
    shared = address.get_backend_name() == "duckdb" and _file_of(address)
    try:
        engine = create_engine(
            address, poolclass=NullPool, connect_args={"read_only": True} if shared else {}
        )
    except (ImportError, NoSuchModuleError) as error:
        cure = _DRIVERS.get(address.get_backend_name(), "Install its SQLAlchemy dialect.")
        raise InputError(f"There is no driver for {address.drivername} ({error}). {cure}") from None
    except (SQLAlchemyError, ValueError) as error:
        raise InputError(f"The database URL is wrong: {_without_secrets(error, url)}") from None
    try:
        with engine.connect() as connection:
            yield connection
    except SQLAlchemyError as error:
        said = getattr(error, "orig", None) or error
        cause = _without_secrets(said, url)
        may_pass = _MAY_PASS.search(str(said)) and not _WILL_NOT_PASS.search(str(said))
        if getattr(error, "connection_invalidated", False) or (
            isinstance(error, OperationalError | InterfaceError) and may_pass
        ):
            raise UnavailableError(f"The database is locked or out of reach: {cause}.") from None
        raise InputError(f"The query failed: {cause}. Check the URL and the query.") from None


def _address(url: str) -> "URL":
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = None
    # An @ in the password makes the rest of it a host's name, which errors would then show.
    if address is None or "@" in (address.host or ""):
        raise InputError(
            "The database URL cannot be read. Write it like "
            "postgresql+psycopg2://user:password@host/database, with %40 for an @ in the password."
        )
    # The driver would create the missing file, and then complain of a missing table.
    if (file := _file_of(address)) and not Path(file).exists():
        kind = "DuckDB" if address.get_backend_name() == "duckdb" else "SQLite"
        raise InputError(f"There is no {kind} database {file}. Check its name.")
    return address


def _file_of(address: "URL") -> str | None:
    file = address.database or ":memory:"
    is_local = address.get_backend_name() in ("sqlite", "duckdb")
    return file if is_local and not file.startswith((":memory:", "file:", "md:")) else None


def _fetch(
    connection: "Connection",
    query: str,
    kinds: Mapping[str, Kind],
    parameters: Mapping[str, object],
    optional: Collection[str],
) -> Extract:
    from sqlalchemy import text

    # SQLAlchemy sees no parameter in :start::date.
    statement = text(_CAST_PARAMETER.sub(r"(\1)", query))
    named = list(statement.compile().params)
    if unknown := [name for name in named if name not in parameters]:
        known = ", ".join(f":{name}" for name in parameters) or "none"
        raise InputError(
            f"The query names :{unknown[0]}, but its parameters are: {known}. Write \\: for a "
            "colon that starts no parameter."
        )
    bound = {name: parameters[name] for name in named}
    if connection.dialect.name == "sqlite":
        bound = {name: _for_sqlite(value) for name, value in bound.items()}
    result = connection.execution_options(stream_results=True).execute(statement, bound)
    header = list(result.keys())
    limits.check_columns(len(header))
    positions, problems = find_columns(header, present(kinds, header, optional))
    types = [str(column[1]).lower() for column in result.cursor.description]
    kind_at = {at: kinds[name] for name, found in positions.items() for at in found}
    batches: dict[int, list[np.ndarray]] = {at: [] for at in kind_at}
    count = 0
    for rows in result.partitions(_BATCH_ROWS):
        limits.check_rows(count := count + len(rows))
        cells = list(zip(*rows, strict=True))
        for at, kind in kind_at.items():
            batches[at].append(_batch(cells[at], kind))
    columns, repeated = pick_columns(
        positions, lambda at: _column(batches[at], kind_at[at], types[at])
    )
    return Extract(pd.DataFrame(columns), problems=problems + repeated)


def _batch(cells: tuple[Any, ...], kind: Kind) -> np.ndarray:
    """Most cells stay Python objects: as floats, big integers beside a NULL would lose digits."""
    if kind == "input" and set(map(type, cells)) <= _NUMBERS:
        return np.array(cells, np.float64)
    return np.fromiter(cells, object, len(cells))


def _column(batches: list[np.ndarray], kind: Kind, stored_as: str) -> pd.Series:
    cells = np.concatenate(batches or [np.empty(0, object)])
    column = pd.Series(cells, dtype=cells.dtype)
    if kind == "raw":
        return column.infer_objects()
    # A driver widens a float32. Some give these names to a float64 too, so the values must agree.
    if stored_as in ("float", "real") and set(map(type, cells[:_BATCH_ROWS])) <= _FLOATS:
        with np.errstate(over="ignore"):
            wide, narrow = column.astype(np.float64), column.astype(np.float32)
        return narrow if wide.equals(narrow.astype(np.float64)) else column
    return column


def _for_sqlite(value: object) -> object:
    """Write midnight as the bare day, which sorts first when SQLite compares dates as text."""
    if not isinstance(value, datetime):
        return value
    return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")


def _secrets(url: str) -> list[str]:
    return [*_PASSWORD.findall(url), *_SECRET_PARAMETER.findall(unquote(url))]


def _without_secrets(error: BaseException, url: str) -> str:
    message = str(error)
    for secret in filter(None, _secrets(url)):
        message = message.replace(secret, "***").replace(unquote(secret), "***")
    return " ".join(message.split()).rstrip(".")
