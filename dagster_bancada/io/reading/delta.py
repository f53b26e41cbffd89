"""The current rows of a Delta table, read through the `deltalake` package."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import pyarrow as pa
from upath import UPath

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing.headers import match_columns
from dagster_bancada.io.parsing.kinds import Kind

from . import limits
from .extract import Extract
from .options import MonthFilter
from .pruning import days_around, needs_all_rows


class DeltaRows:
    """The latest version of a Delta table, with its merges and deletions applied."""

    def __init__(self, folder: UPath) -> None:
        self.folder = folder
        with self._explained():
            from deltalake import DeltaTable

            self.table = DeltaTable(str(folder))
            self.schema = pa.schema(self.table.schema().to_arrow())

    def header(self) -> list[str]:
        return list(self.schema.names)

    def read(self, kinds: Mapping[str, Kind], months: MonthFilter | None) -> Extract:
        """Read the mapped columns. Rows far outside `months` may be skipped."""
        limits.check_columns(len(self.schema))
        positions, problems = match_columns(self.header(), kinds)
        if problems:
            raise InputError(*problems)
        titles = {name: self.schema.names[at] for name, at in positions.items()}
        near = None
        if months and not needs_all_rows(self.schema, titles, kinds, months):
            date = '"' + titles[months.column].replace('"', '""') + '"'
            first, end = days_around(months)
            near = f"({date} >= '{first}' AND {date} < '{end}') OR {date} IS NULL"
        batches, rows, size = [], 0, 0
        with self._explained():
            scan = self.table.scan(list(dict.fromkeys(titles.values())), near)
            reader = pa.RecordBatchReader.from_stream(scan)
            for batch in reader:
                batches.append(batch)
                limits.check_rows(rows := rows + len(batch))
                limits.check_unpacked(size := size + batch.nbytes)
        table = pa.Table.from_batches(batches, reader.schema)
        mapped = pa.table({name: table[title] for name, title in titles.items()})
        return Extract(mapped, notes=[f"Read version {self.table.version()} of the Delta table."])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            from deltalake.exceptions import DeltaError
        except ImportError:
            raise InputError(
                f"{self.folder} is a Delta table. To read it, install dagster-bancada[delta]."
            ) from None
        try:
            yield
        except DeltaError as error:
            cause = " ".join(str(error).split()).rstrip(".")
            raise InputError(f"The Delta table {self.folder} cannot be read: {cause}.") from None
