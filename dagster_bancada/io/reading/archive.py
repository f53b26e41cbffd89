"""Checks on an xlsx archive, before anything loads it."""

import re
import zipfile
from typing import IO

from dagster_bancada.errors import InputError

from . import limits

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d+)"')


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
