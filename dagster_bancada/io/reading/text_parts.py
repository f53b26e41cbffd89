"""A folder of CSV files, read as one table."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing.cells import TEXT
from dagster_bancada.io.parsing.faults import Origin
from dagster_bancada.io.parsing.headers import find_columns, match_columns

from . import limits
from .delimited import read_delimited
from .extract import Extract
from .folders import Parts, partition_keys
from .options import ReadOptions
from .text_layout import open_text


def header_of_parts(parts: Parts, options: ReadOptions) -> list[str]:
    file = _filled(parts)[0]
    header = open_text(parts.root / file, (), options).header
    return [*header, *(key for key in partition_keys(file) if key not in header)]


def read_parts(parts: Parts, names: Collection[str], options: ReadOptions) -> Extract:
    """Read each file under its own header, and join the cells, so that they are parsed together."""
    tables: list[pa.Table] = []
    lines, starts, delimiters, notes = [], [], set(), list(parts.notes)
    rows = size = 0
    for file in _filled(parts):
        try:
            extract = _read_part(parts, file, names, options)
        except InputError as error:
            raise InputError(*(f"In {file}: {problem}" for problem in error.problems)) from None
        assert extract.origin.lines is not None
        # The first note tells the encoding and the delimiter, which need telling only once.
        notes += [f"In {file}: {note}" for note in extract.notes[bool(tables) :]]
        tables.append(extract.table.select(list(names)))
        lines.append(extract.origin.lines)
        starts.append((rows, file))
        delimiters.add(extract.origin.delimiter)
        limits.check_rows(rows := rows + len(extract.table))
        limits.check_unpacked(size := size + extract.table.nbytes)
    delimiter = delimiters.pop() if len(delimiters) == 1 else ","
    origin = Origin(np.concatenate(lines), delimiter, files=starts)
    return Extract(pa.concat_tables(tables), origin, notes)


def _read_part(parts: Parts, file: str, names: Collection[str], options: ReadOptions) -> Extract:
    text, keys = open_text(parts.root / file, names, options), partition_keys(file)
    stored = find_columns(text.header, names)[0]
    in_path = match_columns(list(keys), [name for name in names if name not in stored])[0]
    # With every mapped column in the path, one of the file's own still has to count the rows.
    own = [name for name in names if name not in in_path] or [text.header[text.named - 1]]
    extract = read_delimited(text, own)
    if extract.problems:
        raise InputError(*extract.problems)
    table = extract.table
    for name, at in in_path.items():
        value = pa.scalar(list(keys.values())[at], TEXT)
        table = table.append_column(name, pa.repeat(value, len(table)))
    return Extract(table, extract.origin, extract.notes)


def _filled(parts: Parts) -> list[str]:
    """Skip files of no bytes, which Spark writes for a partition with no rows."""
    filled = [file for file in parts.names if (parts.root / file).stat().st_size]
    if not filled:
        raise InputError("The folder's CSV files are empty. Export them again.")
    return filled
