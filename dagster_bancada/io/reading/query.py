"""The result of a SQL query."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import pandas as pd

from ...errors import InputError
from ..parsing import ParsedTable
from ..parsing.cells import Kind
from ..parsing.headers import find_columns, pick_columns, present
from ..parsing.table import Extract
from . import limits
from .options import ReadOptions

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection

_BATCH_ROWS = 50_000
_PASSWORD = re.compile(r"://[^:/@]*:(.*)@")
_SECRET_PARAMETER = re.compile(r"(?:password|pwd|secret|token|key)=([^&;]+)", re.IGNORECASE)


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

    Examples
    --------
    >>> read_query("sqlite://", "select 0.85 as score", {"score": "score"}).frame
       score
    0   0.85
    """
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError

    address = _address(url)
    try:
        engine = create_engine(address, poolclass=NullPool)
    except (ImportError, NoSuchModuleError) as error:
        raise InputError(
            f"There is no driver for {address.drivername} ({error}). Install it. For Postgres, "
            "install dagster-bancada[postgres] and start the URL with postgresql+psycopg2://."
        ) from None
    except (SQLAlchemyError, ValueError) as error:
        raise InputError(f"The database URL is wrong: {_without_secrets(error, url)}") from None
    try:
        with engine.connect() as connection:
            extract = _fetch(connection, query, kinds, parameters or {}, optional)
    except SQLAlchemyError as error:
        cause = _without_secrets(getattr(error, "orig", None) or error, url)
        raise InputError(f"The query failed: {cause}. Check the URL and the query.") from None
    return extract.parse(kinds, options or ReadOptions())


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
    file = address.database or ":memory:"
    # SQLite would create the missing file, and then complain of a missing table.
    is_file = address.get_backend_name() == "sqlite" and not file.startswith((":memory:", "file:"))
    if is_file and not Path(file).exists():
        raise InputError(f"There is no SQLite database {file}. Check its name.")
    return address


def _fetch(
    connection: "Connection",
    query: str,
    kinds: Mapping[str, Kind],
    parameters: Mapping[str, object],
    optional: Collection[str],
) -> Extract:
    from sqlalchemy import text

    statement = text(query)
    named = list(statement.compile().params)
    if unknown := [name for name in named if name not in parameters]:
        known = ", ".join(f":{name}" for name in parameters) or "none"
        raise InputError(
            f"The query names :{unknown[0]}, but its parameters are: {known}. Write \\: for a "
            "colon that starts no parameter, and CAST(:start AS date) for :start::date."
        )
    bound = {name: parameters[name] for name in named}
    if connection.dialect.name == "sqlite":
        bound = {name: _for_sqlite(value) for name, value in bound.items()}
    result = connection.execution_options(stream_results=True).execute(statement, bound)
    header = list(result.keys())
    limits.check_columns(len(header))
    positions, problems = find_columns(header, present(kinds, header, optional))
    # Kept as Python objects: a data frame would turn big integers beside a NULL into floats.
    cells: dict[int, list[Any]] = {at: [] for found in positions.values() for at in found}
    count = 0
    for rows in result.partitions(_BATCH_ROWS):
        count += len(rows)
        limits.check_rows(count)
        for at, values in cells.items():
            values.extend(row[at] for row in rows)
    columns, repeated = pick_columns(positions, lambda at: pd.Series(cells[at], dtype=object))
    for name in columns:
        if kinds[name] == "raw":
            columns[name] = columns[name].infer_objects()
    return Extract(pd.DataFrame(columns), problems=problems + repeated)


def _for_sqlite(value: object) -> object:
    """Write midnight as the bare day, which sorts first when SQLite compares dates as text."""
    if not isinstance(value, datetime):
        return value
    return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")


def _without_secrets(error: BaseException, url: str) -> str:
    message = str(error)
    secrets = [*_PASSWORD.findall(url), *_SECRET_PARAMETER.findall(unquote(url))]
    for secret in filter(None, secrets):
        message = message.replace(secret, "***").replace(unquote(secret), "***")
    return " ".join(message.split()).rstrip(".")
