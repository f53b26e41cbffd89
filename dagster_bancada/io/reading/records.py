"""Reading CSV record by record. It is slow, so it serves only for a few rows and for errors."""

import csv
from collections.abc import Iterator
from io import BytesIO
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing.words import option

from . import limits
from .column_order import RUN_ROWS, RUNS
from .margins import TAIL_ROWS


def records(data: bytes, delimiter: str, line: int = 1) -> Iterator[tuple[int, int, list[str]]]:
    """Yield each record's first line, the byte at which it ends, and its cells."""
    stream, first = BytesIO(data), line

    def lines() -> Iterator[str]:
        while text := stream.readline(limits.MAX_LINE_BYTES + 1):
            if len(text) > limits.MAX_LINE_BYTES:
                raise limits.too_long(line)
            yield text.decode()

    reader = csv.reader(lines(), delimiter=delimiter)
    try:
        for cells in reader:
            limits.check_columns(len(cells))
            yield line, stream.tell(), cells
            line = first + reader.line_num
    except csv.Error:
        raise limits.too_long(line) from None


def split_line(line: bytes | str, delimiter: str) -> list[str]:
    text = line if isinstance(line, str) else line.decode()
    return next(csv.reader([text[: limits.MAX_FIELD_CHARACTERS]], delimiter=delimiter), [])


def escape_hint(body: bytes) -> str:
    hint = f" If a backslash escapes quotes, as in Spark, set {option('escape')} to backslash."
    return hint if b'\\"' in body else ""


def last_lines(body: bytes) -> list[bytes]:
    """Return the last lines, stopping at one that may be part of a quoted field."""
    lines: list[bytes] = []
    end = len(body)
    while end > 0 and len(lines) < TAIL_ROWS:
        start = body.rfind(b"\n", 0, end) + 1
        if body.count(b'"', start, end) % 2:
            break
        lines.append(body[start:end])
        end = start - 1
    return lines[::-1]


def sample_runs(body: bytes, delimiter: str, line: int) -> Iterator[tuple[int, list[list[str]]]]:
    """Yield evenly spread runs of lines, from the first to the last, each with its last line."""
    stream, counted_to = BytesIO(body), 0
    last_run = len(body) - sum(len(text) + 1 for text in last_lines(body)[-RUN_ROWS:])
    for start in sorted({max(last_run, 0) * step // RUNS for step in range(RUNS + 1)}):
        stream.seek(start and body.find(b"\n", start) + 1)
        line += body.count(b"\n", counted_to, stream.tell())
        counted_to = stream.tell()
        run = [split_line(text, delimiter) for text in islice(stream, RUN_ROWS)]
        yield line + len(run) - 1, run


def record_lines(body: bytes, delimiter: str, first: int) -> NDArray[np.int64]:
    """Return the line on which each record starts, as quoted fields may span lines.

    A quote that is opened by mistake swallows the rows after it, so those fields are checked.
    """
    lines, start = [], 0
    for line, end, _ in records(body, delimiter, first):
        if body.find(b"\n", start, end - 1) >= 0:
            try:
                list(csv.reader([body[start:end].decode()], delimiter=delimiter, strict=True))
            except csv.Error:
                raise InputError(
                    f"Line {line} opens a quote that is not closed where its field ends, and so "
                    "takes in the lines after it. Close the quote, or remove it."
                    + escape_hint(body)
                ) from None
        lines.append(line)
        start = end
    return np.array(lines, np.int64)
