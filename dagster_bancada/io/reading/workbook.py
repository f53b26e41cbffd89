"""Spreadsheets."""

import re
import zipfile
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Any

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import InputError
from ..parsing.cells import cell_text
from ..parsing.headers import find_columns, pick_columns
from ..parsing.table import Extract
from ..parsing.words import Origin, fold, listed, option, quoted
from . import limits
from .layout import (
    HEAD_ROWS,
    RUN_ROWS,
    RUNS,
    TAIL_ROWS,
    check_later_header,
    check_one_order,
    find_header,
    footer_length,
    footer_notes,
    is_blank,
    repeated_header_notes,
)

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d+)"')


class Sheet:
    """A worksheet and its header."""

    def __init__(self, cells: CalamineSheet, names: Collection[str]) -> None:
        self.cells = cells
        head = _head(cells)
        self.header_at = find_header(head, names)
        self.header = head[self.header_at]
        self.positions, self.problems = find_columns(self.header, names)


def open_sheet(file: IO[bytes], names: Collection[str], wanted: str | None) -> Sheet:
    """Open the sheet that was named, or else the only visible one that has the columns."""
    with _workbook(file) as book:
        worksheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        titles = [s.name for s in worksheets if s.visible == SheetVisibleEnum.Visible]
        if wanted is not None:
            titles = [_named_sheet([s.name for s in worksheets], wanted)]
        loaded = map(book.get_sheet_by_name, titles)
        sheets = [Sheet(cells, names) for cells in loaded if not all(map(is_blank, _head(cells)))]
    if not sheets:
        raise InputError(f"The sheet is empty. Choose another with {option('sheet')}.")
    if not names:
        return max(sheets, key=lambda sheet: sheet.cells.height)
    complete = [quoted(sheet.cells.name) for sheet in sheets if not sheet.problems]
    if len(complete) > 1:
        raise InputError(
            f"Several sheets have the mapped columns: {listed(complete[:20], len(complete))}. "
            f"Choose one with {option('sheet')}."
        )
    best = max(sheets, key=lambda sheet: (len(sheet.positions), sheet.cells.height))
    if best.problems and len(worksheets) > 1:
        best.problems.append(
            f"That is in sheet {quoted(best.cells.name)}. For another, give {option('sheet')}."
        )
    return best


def read_sheet(sheet: Sheet) -> Extract:
    if not sheet.positions:
        raise InputError(*sheet.problems)
    positions = [at for found in sheet.positions.values() for at in found]
    titles = [sheet.header[at] for at in positions]
    lines, picked, repeats = [], [], []
    runs: list[tuple[int, list[list[str]]]] = []
    step = max(sheet.cells.height // RUNS, RUN_ROWS)
    tail: deque[tuple[int, list[Any]]] = deque(maxlen=TAIL_ROWS)
    rows = enumerate(sheet.cells.iter_rows(), 1)
    for line, row in islice(rows, sheet.header_at + 1, None):
        cells = [row[at] for at in positions]
        if cells == titles and _texts(row) == sheet.header:
            repeats.append(line)
        elif not all(isinstance(cell, str) and not cell.strip() for cell in row):
            if all(cell in sheet.header for cell in cells):
                check_later_header(sheet.header, line, _texts(row))
            lines.append(line)
            picked.append(cells)
            tail.append((line, row))
            if len(lines) % step == RUN_ROWS % step:
                runs.append((line, [_texts(row) for _, row in tail][-RUN_ROWS:]))

    named = sum(not is_blank([title]) for title in sheet.header)
    last_rows = [(line, _texts(row)) for line, row in tail]
    length = footer_length([cells for _, cells in last_rows], named)
    kept = len(lines) - length
    runs += [(line, [cells for _, cells in last_rows[-RUN_ROWS:]]) for line in lines[-1:]]
    check_one_order(sheet.header, positions, runs)
    table = np.array(picked[:kept], dtype=object).reshape(kept, len(positions))
    table[table == ""] = None
    origin = Origin(np.array(lines[:kept], np.int64), spreadsheet=True)
    _fill_merged(table, np.array(lines[:kept]), positions, sheet.cells)
    notes = [
        f"Read sheet {quoted(sheet.cells.name)}, with the header on line {sheet.header_at + 1}.",
        *repeated_header_notes(repeats),
        *footer_notes(last_rows[len(last_rows) - length :]),
    ]
    columns, repeated = pick_columns(
        sheet.positions, lambda at: pd.Series(table[:, positions.index(at)], dtype=object)
    )
    return Extract(pd.DataFrame(columns), origin, notes, sheet.problems + repeated)


def _head(cells: CalamineSheet) -> list[list[str]]:
    return [_texts(row) for row in islice(cells.iter_rows(), HEAD_ROWS)] if cells.height else []


def _texts(row: list[Any]) -> list[str]:
    return [cell_text(cell) for cell in row]


def _fill_merged(
    table: np.ndarray, lines: np.ndarray, positions: list[int], cells: CalamineSheet
) -> None:
    """Copy a merged cell's value, which is stored in its first row only, to its other rows."""
    first_column = cells.start[1] if cells.start else 0
    for (top, left), (bottom, _) in cells.merged_cell_ranges or ():
        start, end = np.searchsorted(lines, [top + 1, bottom + 2])
        if left - first_column in positions and start < end and lines[start] == top + 1:
            column = positions.index(left - first_column)
            table[start:end, column] = table[start, column]


def _named_sheet(titles: list[str], wanted: str) -> str:
    by_name = {str(at): title for at, title in enumerate(titles, 1)}
    by_name |= {fold(title): title for title in titles}
    if found := wanted if wanted in titles else by_name.get(fold(wanted)):
        return found
    shown = listed([quoted(title) for title in titles[:20]], len(titles))
    raise InputError(f"There is no sheet {quoted(wanted)}. Give {option('sheet')} one of: {shown}.")


@contextmanager
def _workbook(file: IO[bytes]) -> Iterator[CalamineWorkbook]:
    try:
        if file.read(2) == b"PK":
            check_archive(zipfile.ZipFile(file))
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"The file cannot be opened as a spreadsheet ({error}). "
            "Save it again as xlsx or CSV, with no password."
        ) from None


def check_archive(archive: zipfile.ZipFile) -> None:
    parts = archive.namelist()
    if "[Content_Types].xml" not in parts and "content.xml" not in parts:
        raise InputError("The file is a zip archive. Unzip it, and give the file inside.")
    limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
    for name in parts:
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            with archive.open(name) as part:
                _check_extent(part)


def _check_extent(part: IO[bytes]) -> None:
    """A sheet is loaded as a full grid, so one stray cell far away can exhaust the memory."""
    piece = part.read(2**20)
    declared = _DIMENSION.search(piece)
    if declared and _column_number(declared[1]) * int(declared[2]) <= limits.MAX_SHEET_CELLS:
        return
    # The declared extent also counts cells that are only formatted, which cost nothing.
    columns = rows = 0
    while piece:
        if cells := _FILLED_CELL.findall(piece):
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            rows = max(rows, int(cells[-1][1]))
        if columns * rows > limits.MAX_SHEET_CELLS:
            raise InputError(
                f"A sheet reaches row {rows:,} and column {columns:,}, over the limit of "
                f"{limits.MAX_SHEET_CELLS:,} cells. Delete any stray cells, or save it as CSV."
            )
        more = part.read(2**20)
        piece = more and piece[-200:] + more


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
