"""One way in for every file and in-memory table."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Literal, TypeAlias

import pandas as pd
import pyarrow as pa
from upath import UPath

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing import ParsedTable, parse_table
from dagster_bancada.io.parsing.kinds import Kind

from . import limits
from .delimited import read_delimited
from .options import MonthFilter, ReadOptions
from .parquet import ParquetFiles
from .text import unpack
from .text_layout import open_text
from .workbook import open_sheet, read_sheet

Location = str | PathLike[str] | UPath
Source: TypeAlias = Location | pd.DataFrame | pa.Table
Format = Literal["parquet", "workbook", "gzip", "text"]

# A file's first bytes are a better guide than its name: "report.xls" is often tab-separated text.
_SIGNATURES: dict[bytes, Format] = {
    b"PAR1\x15": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"\x1f\x8b": "gzip",
}


def read_table(
    source: Source,
    kinds: Mapping[str, Kind],
    options: ReadOptions | None = None,
    *,
    months: MonthFilter | None = None,
) -> ParsedTable:
    """Read the columns in `kinds` from a file, a Parquet folder or a table in memory.

    With `months`, the result holds the rows of those months and the rows with a blank date.
    """
    options = options or ReadOptions()
    if months and kinds.get(months.column) not in ("date", "instant"):
        raise ValueError(f"months are chosen by {months.column!r}, which is not a mapped date")
    if isinstance(source, str | PathLike | UPath):
        with _reading(source) as path:
            parsed = _read_path(path, kinds, options, months)
    else:
        if isinstance(source, pd.DataFrame | pa.Table):
            limits.check_rows(len(source))
        parsed = parse_table(source, kinds, options)
    return _within(parsed, months) if months else parsed


def read_header(source: Source, options: ReadOptions | None = None) -> list[str]:
    """The names of the source's columns. Of several sheets, the longest is taken."""
    options = options or ReadOptions()
    if not isinstance(source, str | PathLike | UPath):
        titles = source.column_names if isinstance(source, pa.Table) else source.columns
        return [str(title) for title in titles]
    with _reading(source) as path:
        found = _format(path)
        if found == "parquet":
            return ParquetFiles(path).header()
        if found == "workbook":
            with path.open("rb") as file:
                header = open_sheet(file, (), options.sheet).header
        else:
            header = open_text(_text_bytes(path, found), (), options).header
    return [title.strip() for title in header if title.strip()]


def _read_path(
    path: UPath, kinds: Mapping[str, Kind], options: ReadOptions, months: MonthFilter | None
) -> ParsedTable:
    found = _format(path)
    if found == "parquet":
        files = ParquetFiles(path)
        if months:
            # After an error the whole is read, so that the message has the file's own row numbers.
            extract = files.read(kinds, months)
            with suppress(InputError):
                return extract.parse(kinds, options)
        extract = files.read(kinds, None)
    elif found == "workbook":
        with path.open("rb") as file:
            extract = read_sheet(open_sheet(file, kinds, options.sheet))
    else:
        extract = read_delimited(open_text(_text_bytes(path, found), kinds, options), kinds)
    return extract.parse(kinds, options)


def _format(path: UPath) -> Format:
    if path.is_dir():
        return "parquet"
    with path.open("rb") as file:
        start = file.read(8)
    if start.startswith(b"PAR1") and path.suffix == ".parquet":  # with no rows, no page follows
        return "parquet"
    return next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), "text")


def _text_bytes(path: UPath, found: Format) -> bytes:
    limits.check_unpacked(path.stat().st_size)
    with path.open("rb") as file:
        return unpack(file) if found == "gzip" else file.read()


@contextmanager
def _reading(source: Location) -> Iterator[UPath]:
    """The source as a path, with the failures of storage and of damaged files put into words."""
    try:
        path = UPath(source)
        path = path if path.protocol else path.expanduser()
        path.fs  # noqa: B018 (loads the package for this kind of storage)
    except (ImportError, ValueError) as error:
        raise InputError(
            f"That kind of storage cannot be read: {error}. For S3, install dagster-bancada[s3]."
        ) from None
    try:
        yield path
    except FileNotFoundError:
        raise InputError(f"There is no file or folder {path}. Check its name.") from None
    except PermissionError:
        raise InputError(
            f"{path} may not be read. Check its permissions, and that no program has it locked."
        ) from None
    except (OSError, EOFError, zlib.error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{path} cannot be read: {str(error).strip().rstrip('.')}. "
            "If it is damaged or incomplete, export or copy it again."
        ) from None


def _within(parsed: ParsedTable, months: MonthFilter) -> ParsedTable:
    dates = parsed.frame[months.column]
    if dates.dt.tz is not None:
        dates = dates.dt.tz_localize(None)
    start, end = months.bounds()
    outside = (dates < start) | (dates >= end)
    if not outside.any():
        return parsed
    return ParsedTable(parsed.frame[~outside].reset_index(drop=True), parsed.notes)
