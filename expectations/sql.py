"""The mapped columns of a SQL batch, as a DataFrame."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import sqlalchemy as sa

from ..errors import InputError
from ..io.parsing.headers import match_columns
from .gx_internals import SqlAlchemyExecutionEngine


def read_columns(
    engine: SqlAlchemyExecutionEngine, domain: dict[str, Any], names: Iterable[str]
) -> pd.DataFrame:
    batch: Any = engine.get_domain_records(domain)
    source = batch.subquery() if isinstance(batch, sa.Select | sa.TextualSelect) else batch
    with engine.get_connection() as connection:
        # Look first: SQLite reads a quoted name that is no column as a constant string.
        present = list(connection.execute(_select(source, sa.text("*")).where(sa.false())).keys())
        positions, problems = match_columns(present, names)
        if problems:
            raise InputError(*problems)
        found = [present[position] for position in sorted(set(positions.values()))]
        # Oracle and Snowflake report in lower case a name that must go unquoted.
        quote = None if connection.dialect.requires_name_normalize else True
        columns: list[Any] = [sa.column(sa.quoted_name(name, quote)) for name in found]
        rows = connection.execute(_select(source, *columns)).fetchall()
    # Nullable arrays, since a NULL would turn whole numbers to floats and merge long ids.
    cells = pd.DataFrame(rows, columns=found, dtype=object)
    return pd.DataFrame({name: pd.array(cells[name].tolist()) for name in found})


def _select(source: Any, *columns: Any) -> Any:
    return sa.select(*columns).select_from(source)
