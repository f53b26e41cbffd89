"""The mapped columns of a SQL batch, as a DataFrame."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import sqlalchemy as sa
from great_expectations.execution_engine import SqlAlchemyExecutionEngine


def read_columns(
    engine: SqlAlchemyExecutionEngine, domain: dict[str, Any], names: Iterable[str]
) -> pd.DataFrame:
    batch: Any = engine.get_domain_records(domain)
    source = batch.subquery() if isinstance(batch, sa.Select | sa.TextualSelect) else batch
    wanted = {_loosely(name) for name in names}
    with engine.get_connection() as connection:
        # Look first: SQLite reads a quoted name that is no column as a constant string.
        present = list(connection.execute(_select(source, sa.text("*")).where(sa.false())).keys())
        found = [name for name in present if _loosely(name) in wanted]
        if wanted - {_loosely(name) for name in found}:
            return pd.DataFrame(columns=present)  # The parser names the missing column.
        # Oracle and Snowflake report in lower case a name that must go unquoted.
        quote = None if connection.dialect.requires_name_normalize else True
        columns = (sa.column(sa.quoted_name(name, quote)) for name in found)
        rows = connection.execute(_select(source, *columns)).fetchall()
    # Nullable arrays, since a NULL would turn whole numbers to floats and merge long ids.
    cells = pd.DataFrame(rows, columns=found, dtype=object)
    return pd.DataFrame({name: pd.array(cells[name].tolist()) for name in found})


def _select(source: Any, *columns: Any) -> Any:
    return sa.select(*columns).select_from(source)


def _loosely(name: str) -> str:
    return name.strip().casefold()
