"""Reading any file, folder or in-memory table."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from os import PathLike
from typing import Any, Literal, TypeAlias

import pandas as pd
import pyarrow as pa
from upath import UPath

from ...errors import InputError, UnavailableError
from ..parsing import ParsedTable, as_table, parse_table
from ..parsing.cells import Kind
from . import limits
from .columnar import DeltaRows, ParquetFiles
from .delimited import header_of_parts, read_delimited, read_parts
from .folders import Parts, is_delta_table, list_parts, refuse_part_of_table
from .options import DateFilter, MonthFilter, ReadOptions
from .text import open_text
from .workbook import open_sheet, read_sheet

Location = str | PathLike[str] | UPath
Source: TypeAlias = Any
"""A location, or anything that `as_table` takes."""
Columnar = ParquetFiles | DeltaRows

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_table(
    source: Source,
    kinds: Mapping[str, Kind],
    options: ReadOptions | None = None,
    *,
    months: MonthFilter | None = None,
) -> ParsedTable:
    """Read the mapped columns of a file, a folder or a table in memory, each as its type.

    Parameters
    ----------
    source : path, URL or frame
        A CSV, xlsx or Parquet file, a folder of Parquet or CSV files, a Delta table's folder,
        or a frame of pandas, Polars or any library that Arrow can read.
    kinds : mapping of str to str
        The columns to read, and the kind of each: "score", "amount", "outcome", "id", "date",
        "instant", "segment" or "raw". `Columns.kinds` builds this mapping.
    options : ReadOptions, optional
        What the file cannot show by itself, such as the order of day and month.
    months : MonthFilter, optional
        Keep only the rows of these months, and the rows with a blank date.

    Returns
    -------
    ParsedTable
        The columns as `frame`, and `notes` on how each was read.

    Raises
    ------
    InputError
        If the source cannot be read or is ambiguous. The error names every problem found.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "cases.csv")
    ...     _ = file.write_text("score;fraud\\n0,85;yes\\n0,1;no\\n")
    ...     table = read_table(file, {"score": "score", "fraud": "outcome"})
    >>> table.frame
       score  fraud
    0   0.85    1.0
    1   0.10    0.0
    >>> table.notes[1]
    "Column 'score' was read as numbers with a decimal comma."
    """
    if months and kinds.get(months.column) not in ("date", "instant"):
        raise ValueError(f"months are chosen by {months.column!r}, which is not a mapped date")
    days = None
    if months:
        days = DateFilter(months.column, *(pd.Timestamp(at).date() for at in months.bounds()))
    return read_days(source, kinds, options or ReadOptions(), days)


def read_days(
    source: Source, kinds: Mapping[str, Kind], options: ReadOptions, days: DateFilter | None
) -> ParsedTable:
    """Do what `read_table` does, for any run of days."""
    if isinstance(source, str | PathLike | UPath):
        with _reading(source) as path:
            parsed = _read_path(path, kinds, options, days)
    else:
        limits.check_rows(len(table := as_table(source)))
        parsed = parse_table(table, kinds, options)
    return _within(parsed, days) if days else parsed


def read_header(source: Source, options: ReadOptions | None = None) -> list[str]:
    """List the names of a source's columns.

    Parameters
    ----------
    source : path, URL or frame
        Anything that `read_table` takes.
    options : ReadOptions, optional
        How to read the file. If no sheet is named, a workbook's longest one is used.

    Returns
    -------
    list of str
        The names, in the source's order.

    Examples
    --------
    >>> read_header(pd.DataFrame({"score": [0.85], "fraud": [1]}))
    ['score', 'fraud']
    """
    options = options or ReadOptions()
    if not isinstance(source, str | PathLike | UPath):
        table = as_table(source)
        titles = table.column_names if isinstance(table, pa.Table) else table.columns
        return [str(title) for title in titles]
    with _reading(source) as path:
        found = _identify(path)
        if isinstance(found, Columnar):
            return found.header()
        if isinstance(found, Parts):
            header = header_of_parts(found, options)
        elif found == "workbook":
            with path.open("rb") as file:
                header = open_sheet(file, (), options.sheet).header
        else:
            header = open_text(path, (), options).header
    return [title.strip() for title in header if title.strip()]


def text_revision(source: Location) -> tuple[str, ...] | None:
    """Return a key that changes whenever a CSV or xlsx source does, or None for a columnar one."""
    with _reading(source) as path:
        if not path.is_dir():
            return None if _file_format(path) == "parquet" else (path.fs.ukey(path.path),)
        if is_delta_table(path) or (parts := list_parts(path)).format == "Parquet":
            return None
        return tuple(path.fs.ukey((path / name).path) for name in parts.names)


def _read_path(
    path: UPath, kinds: Mapping[str, Kind], options: ReadOptions, days: DateFilter | None
) -> ParsedTable:
    found = _identify(path)
    if isinstance(found, Columnar):
        if days:
            # After an error the whole is read, so that the message has the file's own row numbers.
            extract = found.read(kinds, days)
            with suppress(InputError):
                return extract.parse(kinds, options)
        extract = found.read(kinds, None)
    elif isinstance(found, Parts):
        extract = read_parts(found, kinds, options)
    elif found == "workbook":
        with path.open("rb") as file:
            extract = read_sheet(open_sheet(file, kinds, options.sheet))
    else:
        extract = read_delimited(open_text(path, kinds, options), kinds)
    return extract.parse(kinds, options)


def _identify(path: UPath) -> Columnar | Parts | Literal["workbook", "text"]:
    """Open a columnar source, list a folder of CSV files, or name any other file's format."""
    if not path.is_dir():
        if (found := _file_format(path)) != "parquet":
            return found
        parts = Parts(path.parent, [path.name], "Parquet", [])
    elif is_delta_table(path):
        return DeltaRows(path)
    elif (parts := list_parts(path)).format == "CSV":
        return parts
    refuse_part_of_table(path)
    return ParquetFiles(parts)


def _file_format(path: UPath) -> Literal["parquet", "workbook", "text"]:
    """Go by the first bytes rather than the name, since "report.xls" is often plain text."""
    with path.open("rb") as file:
        start = file.read(8)
    # A Parquet file with no rows has no page header after its signature.
    if start.startswith(b"PAR1" if path.suffix == ".parquet" else b"PAR1\x15"):
        return "parquet"
    return "workbook" if start.startswith(_WORKBOOK_SIGNATURES) else "text"


@contextmanager
def _reading(source: Location) -> Iterator[UPath]:
    """Yield the source as a path, and turn failures of storage or damaged files into messages."""
    try:
        path = UPath(source)
        if path.protocol in ("", "file"):
            path = path if path.protocol else path.expanduser()
        else:
            # A worker outlives any listing, which would then name files that have changed.
            path = UPath(path, use_listings_cache=False)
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
    except (ConnectionError, TimeoutError) as error:
        raise UnavailableError(f"{path} cannot be reached: {error}") from None
    except (OSError, EOFError, zlib.error, pa.ArrowInvalid) as error:
        raise InputError(
            f"{path} cannot be read: {str(error).strip().rstrip('.')}. "
            "If it is damaged or incomplete, export or copy it again."
        ) from None


def _within(parsed: ParsedTable, days: DateFilter) -> ParsedTable:
    dates = parsed.frame[days.column]
    if dates.dt.tz is not None:
        dates = dates.dt.tz_localize(None)
    outside = (dates < pd.Timestamp(days.first)) | (dates >= pd.Timestamp(days.end))
    if not outside.any():
        return parsed
    return ParsedTable(parsed.frame[~outside].reset_index(drop=True), parsed.notes)
