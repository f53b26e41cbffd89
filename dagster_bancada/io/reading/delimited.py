"""The mapped columns of CSV files. Every row is read, or named in a note or an error."""

from collections.abc import Callable, Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from ...errors import InputError
from ..parsing.cells import TEXT, as_mask
from ..parsing.headers import find_columns, match_columns, pick_columns
from ..parsing.table import Extract
from ..parsing.words import EXAMPLES, PADDING, Mask, Origin, counted, fold, listed, option, quoted
from . import limits
from .folders import Parts, partition_keys
from .layout import (
    check_later_header,
    check_one_order,
    is_blank,
    repeated_header_notes,
)
from .options import ReadOptions
from .text import (
    DelimitedText,
    escape_hint,
    named_width,
    open_text,
    record_lines,
    records,
    sample_runs,
    split_line,
)


def read_delimited(text: DelimitedText, names: Collection[str]) -> Extract:
    positions, problems = find_columns(text.header, names)
    if not positions:
        cure = f"If those columns look wrong, give {option('delimiter')} or {option('encoding')}."
        raise InputError(*problems, cure)
    beyond = range(len(text.header), text.width)
    mapped = [at for found in positions.values() for at in found]
    needed = sorted({*mapped, text.named - 1, *beyond})
    table, odd = _read_even_rows(text, needed)

    lines = _lines(text, len(table) + len(odd))
    odd_rows = {int(lines[at]): split_line(row, text.delimiter) for at, row in odd.items()}
    lines = np.delete(lines, list(odd))
    _check_field_lengths(table, lines)
    repeats = _repeats_header(table, text.header, mapped)
    _check_order(text, mapped, lines[_holds_titles(table, text.header, mapped) & ~repeats])
    notes = text.notes + repeated_header_notes(lines[repeats].tolist())
    overflows = ~_blank_rows(table.select([str(at) for at in beyond]))
    wrong = dict.fromkeys(lines[overflows].tolist(), text.width)
    if (drop := repeats | overflows | _empty_rows(text, table)).any():
        table, lines = table.filter(~drop), lines[~drop]

    sound, uneven = _sort_odd_rows(text, odd_rows, table)
    if wrong := wrong | uneven:
        problems.append(_uneven_problem(wrong, text))
    if sound:
        cells = {
            str(at): [row[at] if at < len(row) else "" for row in sound.values()] for at in needed
        }
        lines = np.concatenate([lines, list(sound)])
        order = np.argsort(lines)
        table = pa.concat_tables([table, pa.table(cells, table.schema)]).take(order)
        lines = lines[order]
    columns, repeated = pick_columns(positions, lambda at: table[str(at)])
    return Extract(pa.table(columns), Origin(lines, text.delimiter), notes, problems + repeated)


def _arrow_options(
    text: DelimitedText, columns: Collection[int], on_odd_row: Callable[[arrow_csv.InvalidRow], str]
) -> dict[str, object]:
    names = [str(at) for at in columns]
    return {
        # On one thread, Arrow knows the number of each row that it skips.
        "read_options": arrow_csv.ReadOptions(
            column_names=[str(at) for at in range(text.width)],
            use_threads=False,
            block_size=limits.MAX_LINE_BYTES,
        ),
        "parse_options": arrow_csv.ParseOptions(
            delimiter=text.delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_row,
        ),
        "convert_options": arrow_csv.ConvertOptions(
            include_columns=names, column_types=dict.fromkeys(names, TEXT), check_utf8=False
        ),
    }


def _read_even_rows(text: DelimitedText, columns: list[int]) -> tuple[pa.Table, dict[int, str]]:
    """Return the rows of the usual width, and the text of each other row by its position."""
    odd: dict[int, str] = {}
    if not text.body:
        return pa.table({str(at): pa.array([], TEXT) for at in columns}), odd

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    options = _arrow_options(text, columns, set_aside)
    try:
        return arrow_csv.read_csv(pa.BufferReader(text.body), **options), odd
    except pa.ArrowInvalid as error:
        record_lines(text.body, text.delimiter, text.first_line)  # names the line, if it can
        raise InputError(f"The file cannot be read as CSV: {error}. Export it again.") from None


def _lines(text: DelimitedText, rows: int) -> NDArray[np.int64]:
    if not rows or rows == text.line_count:
        return np.arange(text.first_line, text.first_line + rows)
    lines = record_lines(text.body, text.delimiter, text.first_line)
    if len(lines) != rows:
        raise InputError("The file's quotes do not pair up. Remove the stray ones.")
    return lines


def _check_field_lengths(table: pa.Table, lines: NDArray[np.int64]) -> None:
    for column in table.columns:
        if (pc.max(pc.binary_length(column)).as_py() or 0) > limits.MAX_FIELD_CHARACTERS:
            long = as_mask(pc.greater(pc.utf8_length(column), limits.MAX_FIELD_CHARACTERS))
            if long.any():
                raise limits.too_long(lines[long][0])


def _blank_rows(table: pa.Table | pa.RecordBatch) -> Mask:
    blank = np.ones(len(table), bool)
    for column in table.columns:
        if blank.any():
            blank &= as_mask(pc.equal(pc.utf8_trim(column, PADDING), ""))
    return blank


def _empty_rows(text: DelimitedText, table: pa.Table) -> Mask:
    """Mark the rows that are blank in every column, not only in the mapped ones."""
    blank = _blank_rows(table)
    if not blank.any() or table.num_columns == text.width:
        return blank
    options = _arrow_options(text, range(text.width), lambda row: "skip")
    batches = arrow_csv.open_csv(pa.BufferReader(text.body), **options)
    return np.concatenate([_blank_rows(batch) for batch in batches])


def _repeats_header(table: pa.Table, header: list[str], columns: Collection[int]) -> Mask:
    """Mark the rows that repeat the header, as files that were joined end to end do."""
    repeats = np.full(len(table), table.num_columns > 1)
    for at in {*columns, named_width(header) - 1}:
        if repeats.any():
            title = header[at].strip(PADDING + '"')
            repeats &= as_mask(pc.equal(pc.utf8_trim(table[str(at)], PADDING + '"'), title))
    return repeats


def _holds_titles(table: pa.Table, header: list[str], columns: Collection[int]) -> Mask:
    """Mark the rows in which each of the columns holds one of the header's names."""
    titles = pa.array([*header, *(f"\ufeff{title}" for title in header)], TEXT)
    holds = np.ones(len(table), bool)
    for at in columns:
        if holds.any():
            holds &= as_mask(pc.is_in(table[str(at)], titles))
    return holds


def _check_order(text: DelimitedText, mapped: list[int], suspects: NDArray[np.int64]) -> None:
    """Refuse columns that change order. `suspects` are the lines that may be another header."""
    if wanted := set(suspects.tolist()):
        for line, _, cells in records(text.body, text.delimiter, text.first_line):
            if line in wanted:
                check_later_header(text.header, line, cells)
    check_one_order(text.header, mapped, sample_runs(text.body, text.delimiter, text.first_line))


def _sort_odd_rows(
    text: DelimitedText, odd: dict[int, list[str]], table: pa.Table
) -> tuple[dict[int, list[str]], dict[int, int]]:
    """Return the rows that differ only in trailing delimiters, and the faulty ones' widths.

    A stray delimiter inside a row would push a blank last cell out, and look just the same. So a
    longer row is sound only where the last column is never blank.
    """
    sound, uneven = {}, {}
    last = text.named - 1
    last_is_filled = bool(odd) and not _blank_rows(table.select([str(last)])).any()
    for line, cells in odd.items():
        if is_blank(cells) or (
            cells[1:] == text.header[1:] and fold(cells[0]) == fold(text.header[0])
        ):
            continue
        ends_well = not is_blank(cells[last : last + 1]) and is_blank(cells[len(text.header) :])
        if ends_well and (len(cells) < text.width or last_is_filled):
            sound[line] = cells
        else:
            uneven[line] = len(cells)
    return sound, uneven


def _uneven_problem(widths: dict[int, int], text: DelimitedText) -> str:
    shown = [f"line {line} has {widths[line]}" for line in sorted(widths)[:EXAMPLES]]
    row_names = ""
    if widths.get(text.first_line) == len(text.header) + 1:
        row_names = f" If every row starts with a name, as in R, give {option('row_names')}."
    return (
        f"The header has {counted(len(text.header), 'field')}, but {listed(shown, len(widths))}. "
        "Complete or remove each such line, and put quotes around any value that holds "
        f"the delimiter, {quoted(text.delimiter)}.{escape_hint(text.body)}{row_names}"
    )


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
