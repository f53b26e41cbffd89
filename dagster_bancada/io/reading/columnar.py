"""Parquet files and Delta tables, of which only the wanted columns and days are read."""

from base64 import b64decode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
from upath import UPath

from ...errors import InputError
from ..parsing.cells import Kind, joined
from ..parsing.headers import match_columns
from ..parsing.table import Extract
from . import limits
from .folders import Parts, partition_keys
from .options import DateFilter

# In nanoseconds, the default, an INT96 of 9999-12-31 would overflow into a date in 1816.
_FORMAT = ds.ParquetFileFormat(coerce_int96_timestamp_unit="us")

# No two clocks are further apart, so the rows of a day in any zone lie within this margin.
_ZONE_MARGIN = np.timedelta64(26, "h")


class ParquetFiles:
    """Files that are read one by one, so that none is forced into another's columns or types."""

    def __init__(self, parts: Parts) -> None:
        root, self.notes = parts.root, parts.notes
        filesystem = None if root.protocol in ("", "file") else root.fs
        paths = [(root / name).path for name in parts.names]
        self.files = list(ds.dataset(paths, format=_FORMAT, filesystem=filesystem).get_fragments())
        self._names = dict(zip((file.path for file in self.files), parts.names, strict=True))

    def header(self, file: ds.ParquetFileFragment | None = None) -> list[str]:
        file = file or self.files[0]
        names = file.physical_schema.names
        return [*names, *(k for k in partition_keys(self._names[file.path]) if k not in names)]

    def read(self, kinds: Mapping[str, Kind], days: DateFilter | None) -> Extract:
        """Read the mapped columns. Rows far outside `days` may be skipped."""
        limits.check_columns(len(self.header()))
        found, problems = match_columns(self.header(), kinds)
        titles = [self._titles(file, list(found)) for file in self.files]
        pairs = list(zip(self.files, titles, strict=True))
        if days and (
            problems or any(needs_all_rows(f.physical_schema, own, kinds, days) for f, own in pairs)
        ):
            days = None
        filters = [days and _near(file, own[days.column], days) for file, own in pairs]
        parts = [
            file.subset(near) if near is not None else file
            for file, near in zip(self.files, filters, strict=True)
        ]
        limits.check_rows(sum(group.num_rows for part in parts for group in part.row_groups))
        limits.check_unpacked(sum(map(_unpacked_size, parts, titles)))
        tables = [
            self._read_file(*each, kinds) for each in zip(parts, titles, filters, strict=True)
        ]
        return Extract(_concatenate(tables), notes=self.notes, problems=problems)

    def _titles(self, file: ds.ParquetFileFragment, names: list[str]) -> dict[str, str]:
        header = self.header(file)
        positions, problems = match_columns(header, names)
        if problems:
            raise InputError(*(f"In {self._names[file.path]}: {p}" for p in problems))
        return {name: header[at] for name, at in positions.items()}

    def _read_file(
        self,
        file: ds.ParquetFileFragment,
        titles: dict[str, str],
        near: ds.Expression | None,
        kinds: Mapping[str, Kind],
    ) -> pa.Table:
        stored, keys = file.physical_schema.names, partition_keys(self._names[file.path])
        columns = {
            name: ds.field(title)
            if title in stored
            else ds.scalar(pa.scalar(keys[title], pa.string()))
            for name, title in titles.items()
        }
        zones = _int96_zones(file)
        for name, title in titles.items():
            if title in zones and kinds[name] in ("date", "instant"):
                columns[name] = columns[name].cast(pa.timestamp("us", zones[title]))
        return file.to_table(columns=columns, filter=near)


def _int96_zones(file: ds.ParquetFileFragment) -> dict[str, str]:
    """Return the time zone of each INT96 column that holds instants.

    The type itself records no zone. Spark and Hive write UTC instants in it, and Impala the local
    clock. Arrow writes either, and stores the column's original type in the file.
    """
    metadata = file.metadata
    columns = map(metadata.schema.column, range(metadata.num_columns))
    names = [column.path for column in columns if column.physical_type == "INT96"]
    if not names or metadata.created_by.startswith("impala"):
        return {}
    if stored := (metadata.metadata or {}).get(b"ARROW:schema"):
        fields = pa.ipc.read_schema(pa.py_buffer(b64decode(stored)))
        return {f.name: f.type.tz for f in fields if f.name in names and f.type.tz}
    return dict.fromkeys(names, "UTC")


def _near(file: ds.ParquetFileFragment, title: str, days: DateFilter) -> ds.Expression:
    stored, date = file.physical_schema.field(title).type, ds.field(title)
    low, high = pa.array(np.array(days_around(days), "M8[s]")).cast(stored, safe=False)
    return ((date >= low) & (date < high)) | date.is_null()


def _unpacked_size(file: ds.ParquetFileFragment, titles: dict[str, str]) -> int:
    groups = [group.metadata for group in file.row_groups]
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return sum(c.total_uncompressed_size for c in chunks if c.path_in_schema in titles.values())


def _concatenate(tables: list[pa.Table]) -> pa.Table:
    if len(tables) == 1:
        return tables[0]
    names = tables[0].column_names
    return pa.table({name: joined(name, [table[name] for table in tables]) for name in names})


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

    def read(self, kinds: Mapping[str, Kind], days: DateFilter | None) -> Extract:
        """Read the mapped columns. Rows far outside `days` may be skipped."""
        limits.check_columns(len(self.schema))
        positions, problems = match_columns(self.header(), kinds)
        if problems:
            raise InputError(*problems)
        titles = {name: self.schema.names[at] for name, at in positions.items()}
        near = None
        if days and not needs_all_rows(self.schema, titles, kinds, days):
            date = '"' + titles[days.column].replace('"', '""') + '"'
            first, end = days_around(days)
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


def needs_all_rows(
    schema: pa.Schema, titles: Mapping[str, str], kinds: Mapping[str, Kind], days: DateFilter
) -> bool:
    """Tell whether a number or a date is stored as text, whose convention takes every row."""
    for name, title in titles.items():
        stored = schema.field(title).type if title in schema.names else pa.string()
        is_date = pa.types.is_timestamp(stored) or pa.types.is_date(stored)
        is_number = pa.types.is_primitive(stored) or pa.types.is_decimal(stored)
        if name == days.column and not is_date:
            return True
        if kinds[name] in ("score", "amount", "weight", "date", "instant") and not (
            is_date or is_number
        ):
            return True
    return False


def days_around(days: DateFilter) -> tuple[np.datetime64, np.datetime64]:
    """Return a first day and an end that hold the days in every time zone."""
    start, end = np.datetime64(days.first, "us"), np.datetime64(days.end, "us")
    return (start - _ZONE_MARGIN).astype("M8[D]"), (end + _ZONE_MARGIN).astype("M8[D]") + 1
