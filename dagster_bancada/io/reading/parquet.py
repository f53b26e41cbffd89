"""A Parquet file, or a folder of them."""

from collections.abc import Mapping
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
from upath import UPath

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing.faults import EXAMPLES, listed
from dagster_bancada.io.parsing.headers import match_columns
from dagster_bancada.io.parsing.kinds import Kind
from dagster_bancada.io.parsing.words import counted, quoted

from . import limits
from .extract import Extract
from .options import MonthFilter

_SUFFIXES = (".parquet", ".parq", ".pq", ".snappy", "")
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
# No two clocks are further apart, so the rows of a month in any zone lie within this margin.
_ZONE_MARGIN = np.timedelta64(26, "h")


class ParquetFiles:
    """Files that are read one by one, so that none is forced into another's columns or types."""

    def __init__(self, path: UPath) -> None:
        self.root = path.fs.info(path.path)["name"].rstrip("/")
        names, self.notes = self._list(path) if path.is_dir() else ([self.root], [])
        filesystem = None if path.protocol in ("", "file") else path.fs
        self.files = list(
            ds.dataset(names, format="parquet", filesystem=filesystem).get_fragments()
        )

    def header(self, file: ds.ParquetFileFragment | None = None) -> list[str]:
        file = file or self.files[0]
        names = file.physical_schema.names
        return [*names, *(key for key in self._keys(file) if key not in names)]

    def read(self, kinds: Mapping[str, Kind], months: MonthFilter | None) -> Extract:
        """With `months`, rows far outside them may be skipped; the caller makes the exact cut."""
        limits.check_columns(len(self.header()))
        found, problems = match_columns(self.header(), kinds)
        titles = [self._titles(file, list(found)) for file in self.files]
        pairs = list(zip(self.files, titles, strict=True))
        if months and (problems or any(_needs_all_rows(*pair, kinds, months) for pair in pairs)):
            months = None
        filters = [months and _near(file, own[months.column], months) for file, own in pairs]
        parts = [
            file.subset(near) if near is not None else file
            for file, near in zip(self.files, filters, strict=True)
        ]
        limits.check_rows(sum(group.num_rows for part in parts for group in part.row_groups))
        limits.check_unpacked(sum(map(_unpacked_size, parts, titles)))
        tables = list(map(self._read_file, parts, titles, filters))
        return Extract(_concatenate(tables), notes=self.notes, problems=problems)

    def _list(self, folder: UPath) -> tuple[list[str], list[str]]:
        """The data files in name order, and a note on any other visible file."""
        inside = {name[len(self.root) + 1 :]: name for name in sorted(folder.fs.find(self.root))}
        if any(
            name.startswith(("_delta_log/", ".hoodie/")) or name.endswith(".metadata.json")
            for name in inside
        ):
            raise InputError(
                "The folder is a Delta, Iceberg or Hudi table, whose files also hold deleted "
                "rows. Export it to plain Parquet, or read it with a query."
            )
        visible = [name for name in inside if not _is_hidden(name)]
        data = [name for name in visible if UPath(name).suffix.lower() in _SUFFIXES]
        if not data:
            raise InputError("The folder holds no Parquet file. For CSV or xlsx, name the file.")
        notes = [f"Read {counted(len(data), 'Parquet file')}."]
        if others := sorted(set(visible) - set(data)):
            shown = listed([quoted(name) for name in others[:EXAMPLES]], len(others))
            notes.append(f"Left out what is not Parquet: {shown}.")
        return [inside[name] for name in data], notes

    def _keys(self, file: ds.ParquetFileFragment) -> dict[str, str | None]:
        """Folders like month=2018-05 are columns. They stay text, so that 007 is not 7."""
        folders = [
            unquote(name).partition("=") for name in file.path[len(self.root) :].split("/")[:-1]
        ]
        return {key: None if value == _NULL_KEY else value for key, sign, value in folders if sign}

    def _titles(self, file: ds.ParquetFileFragment, names: list[str]) -> dict[str, str]:
        header = self.header(file)
        positions, problems = match_columns(header, names)
        if problems:
            raise InputError(*(f"In {file.path[len(self.root) + 1 :]}: {p}" for p in problems))
        return {name: header[at] for name, at in positions.items()}

    def _read_file(
        self, file: ds.ParquetFileFragment, titles: dict[str, str], near: ds.Expression | None
    ) -> pa.Table:
        stored, keys = file.physical_schema.names, self._keys(file)
        columns = {
            name: ds.field(title)
            if title in stored
            else ds.scalar(pa.scalar(keys[title], pa.string()))
            for name, title in titles.items()
        }
        return file.to_table(columns=columns, filter=near)


def _is_hidden(name: str) -> bool:
    parts = name.split("/")
    marker = name.endswith(("/", "$folder$"))
    return marker or any(part.startswith((".", "_")) and "=" not in part for part in parts)


def _needs_all_rows(
    file: ds.ParquetFileFragment,
    titles: dict[str, str],
    kinds: Mapping[str, Kind],
    months: MonthFilter,
) -> bool:
    """Numbers and dates that are stored as text have a convention, which takes every row."""
    schema = file.physical_schema
    for name, title in titles.items():
        stored = schema.field(title).type if title in schema.names else pa.string()
        is_date = pa.types.is_timestamp(stored) or pa.types.is_date(stored)
        is_number = pa.types.is_primitive(stored) or pa.types.is_decimal(stored)
        if name == months.column and not is_date:
            return True
        if kinds[name] in ("score", "amount", "date", "instant") and not (is_date or is_number):
            return True
    return False


def _near(file: ds.ParquetFileFragment, title: str, months: MonthFilter) -> ds.Expression:
    stored, date = file.physical_schema.field(title).type, ds.field(title)
    start, end = months.bounds()
    days = [(start - _ZONE_MARGIN).astype("M8[D]"), (end + _ZONE_MARGIN).astype("M8[D]") + 1]
    low, high = pa.array(np.array(days, "M8[s]")).cast(stored, safe=False)
    return ((date >= low) & (date < high)) | date.is_null()


def _unpacked_size(file: ds.ParquetFileFragment, titles: dict[str, str]) -> int:
    groups = [group.metadata for group in file.row_groups]
    chunks = (group.column(at) for group in groups for at in range(group.num_columns))
    return sum(c.total_uncompressed_size for c in chunks if c.path_in_schema in titles.values())


def _concatenate(tables: list[pa.Table]) -> pa.Table:
    if len(tables) == 1:
        return tables[0]
    columns = {}
    for name in tables[0].column_names:
        # A writer gives any type to a column that is blank throughout its file.
        parts = [_plain(table[name]) for table in tables]
        try:
            joined = [pa.table({name: part}) for part in parts]
            columns[name] = pa.concat_tables(joined, promote_options="permissive")[name]
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            types = ", ".join(sorted({str(part.type) for part in parts} - {"null"}))
            raise InputError(
                f"Column {quoted(name)} has types that do not agree between the files: {types}. "
                "Export them again with one type."
            ) from None
    return pa.table(columns)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.null_count == len(column):
        return pa.chunked_array([pa.nulls(len(column))])
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
