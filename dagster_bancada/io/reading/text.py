"""From a text file's bytes to its encoding, its delimiter, its header and its records."""

import csv
import gzip
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from typing import IO

import numpy as np
from charset_normalizer import from_bytes
from numpy.typing import NDArray
from upath import UPath

from ...errors import InputError
from ..parsing.words import fold, option, quoted
from . import limits
from .layout import (
    HEAD_ROWS,
    RUN_ROWS,
    RUNS,
    TAIL_ROWS,
    find_header,
    footer_length,
    footer_notes,
    is_blank,
)
from .options import ReadOptions

# A header of one column has no delimiter, so its lines are split at one that text never has.
NO_DELIMITER = "\x1f"

_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", NO_DELIMITER: "nothing"}
_SPARK_PART = re.compile(r"part-\d{5}")
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_DELIMITERS = "\t;|,"
_ANY_DELIMITER = re.compile(f'[{_DELIMITERS}"]')
_DECLARED_DELIMITER = re.compile(r'"?sep=([ -~\t])', re.IGNORECASE)


@dataclass(frozen=True)
class DelimitedText:
    """A file's text, cut into its header and the rows below it."""

    header: list[str]
    body: bytes
    first_line: int
    line_count: int
    delimiter: str
    width: int
    """The fields in a row: more than the header has, where only rows end with a delimiter."""
    notes: list[str]

    @property
    def named(self) -> int:
        return named_width(self.header)


def named_width(header: list[str]) -> int:
    """Count the fields up to the last one that has a name."""
    return max(at for at, title in enumerate(header, 1) if fold(title))


def _end_of_last_filled_line(data: bytes, delimiter: str) -> int:
    """Find the table's end, after which a spreadsheet may save a million empty rows."""
    end, blank, step = len(data), f"{delimiter} \t\r\n".encode(), 4_096
    while end > 0 and not (filled := len(data[max(end - step, 0) : end].rstrip(blank))):
        end -= step
    line_end = data.find(b"\n", max(end - step, 0) + filled)
    return len(data) if line_end < 0 else line_end


def _has_row_numbers(body: bytes, header: list[str], rows: list[list[str]]) -> bool:
    """Recognize R's write.table: each row has one more field, and starts with a quoted number."""
    return (
        bool(re.match(rb'"\d+"', body))
        and all(len(cells) == len(header) + 1 and cells[0].isdigit() for cells in rows)
        and len({cells[0] for cells in rows}) == len(rows)
        and not is_blank(cells[-1] for cells in rows)
    )


def open_text(path: UPath, names: Collection[str], options: ReadOptions) -> DelimitedText:
    """Read a text file, and find its header by the mapped `names`."""
    data, encoding = decode(read_bytes(path), options.encoding)
    delimiter = options.delimiter or find_delimiter(data, names)
    if options.escape == "backslash" or (not options.escape and _SPARK_PART.match(path.name)):
        data = double_escaped_quotes(data, delimiter)
    if b'"' in data:
        # Arrow takes a quote after a space for an ordinary character. A doubled one is in a field.
        mark = re.escape(delimiter.encode())
        data = re.sub(rb'(%b) (?="(?!"[^%b\r\n]))' % (mark, mark), rb"\1", data)
    head = list(islice(records(data, delimiter), HEAD_ROWS))
    at = find_header([cells for _, _, cells in head], names)
    header_line, start, header = head[at]
    first_line = data.count(b"\n", 0, start) + 1
    body = data[start : _end_of_last_filled_line(data, delimiter)]
    first_rows = [cells for _, _, cells in head[at + 1 :] if not is_blank(cells)]
    row_names = options.row_names or _has_row_numbers(body, header, first_rows)
    header = ["", *header] if row_names and fold(header[0]) else header
    named = named_width(header)

    lines = body.count(b"\n") + 1
    limits.check_rows(lines)
    tail = last_lines(body)
    cells = [split_line(line, delimiter) for line in tail]
    separator = _DELIMITER_NAMES.get(delimiter, quoted(delimiter))
    notes = [
        f"Read as {encoding} text separated by {separator}, with the header on line {header_line}."
    ]
    if row_names:
        notes.append("The first field of each row was taken for the row's name.")
    if length := footer_length(cells, named):
        footer_line = first_line + lines - length
        notes += footer_notes(enumerate(cells[-length:], footer_line))
        body = body[: -sum(len(line) + 1 for line in tail[-length:])]
        lines -= length

    widths = Counter(map(len, first_rows))
    width = max(widths, key=lambda n: (n >= named, widths[n], n == len(header)), default=0)
    # Rows of another width than the header's are sound only if the difference is blank.
    if width < named or any(
        len(cells) == width and not is_blank(cells[len(header) :]) for cells in first_rows
    ):
        width = len(header)
    return DelimitedText(
        header, body, first_line, lines - body.endswith(b"\n"), delimiter, width, notes
    )


def read_bytes(path: UPath) -> bytes:
    """Return a text file's content, unpacked if it is gzipped."""
    limits.check_unpacked(path.stat().st_size)
    with path.open("rb") as file:
        packed = file.read(2) == b"\x1f\x8b"
        file.seek(0)
        return _unpack(file) if packed else file.read()


def _unpack(file: IO[bytes]) -> bytes:
    """Unpack piece by piece, so that a file past a limit is refused early."""
    stream = gzip.GzipFile(fileobj=file)
    data, lines = BytesIO(), 0
    while piece := stream.read(limits.MAX_LINE_BYTES):
        ends = piece.count(b"\n") or piece.count(b"\r")
        if not ends and len(piece) == limits.MAX_LINE_BYTES:
            raise limits.too_long(lines + 1)
        lines += ends
        data.write(piece)
        limits.check_rows(lines - 1)
        limits.check_unpacked(data.tell())
    return data.getvalue()


def decode(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Return the text as UTF-8, and the name of the encoding that it had."""
    cure = f"If it is CSV, give its encoding with {option('encoding')}"
    if encoding is None:
        # The library scores text as prose, by which a table in UTF-8 can lose to Windows-1252.
        # These settings turn that off, so it takes the first encoding that decodes the file.
        match = from_bytes(
            data,
            cp_isolation=_ENCODINGS,
            steps=1,
            chunk_size=1,
            threshold=100.0,
            preemptive_behaviour=False,
        ).best()
        if match is None:
            raise InputError(f"The file is not CSV in a usual encoding, xlsx or Parquet. {cure}.")
        encoding = match.encoding
        data = data if encoding == "utf_8" else str(match).encode()
    else:
        try:
            data = data.decode(encoding).encode()
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"Line {line} is not in the encoding {encoding}. "
                f"Change or drop {option('encoding')}."
            ) from None
    if (zero := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, zero) + 1
        raise InputError(
            f"Line {line} holds a zero byte, which plain text never does. Remove it or, if the "
            f"file is UTF-16, give {option('encoding')} as utf-16-le."
        )
    if b"\r" in data:
        data = re.sub(rb"\r(?!\n)", b"\n", data)
    return data.removeprefix("\ufeff".encode()).removesuffix(b"\x1a"), encoding.replace("_", "-")


def double_escaped_quotes(data: bytes, delimiter: str) -> bytes:
    r"""Inside quoted fields, rewrite a backslash and a quote as the two quotes of standard CSV.

    Arrow's own `escape_char` also drops backslashes outside quotes, where Spark and R escape
    nothing. It would turn the null marker \N into N, a non-event.
    """
    edge = re.escape(delimiter.encode()) + rb"\r\n"
    field = rb'(?<![^%b])"[^"\\]*+(?:\\.[^"\\]*+)++"(?![^%b])' % (edge, edge)
    plain = {b"\\\\": b"\\", b'\\"': b'""'}

    def rewrite(found: re.Match[bytes]) -> bytes:
        return re.sub(rb'\\[\\"]', lambda pair: plain[pair[0]], found[0])

    return re.sub(field, rewrite, data, flags=re.DOTALL) if b"\\" in data else data


def find_delimiter(data: bytes, names: Collection[str]) -> str:
    """Only the header is sniffed, since titles and decimal commas mislead the sniffer."""
    stream = BytesIO(data)
    lines = [stream.readline().decode()[: limits.MAX_FIELD_CHARACTERS] for _ in range(HEAD_ROWS)]
    if declared := _DECLARED_DELIMITER.match(lines[0]):
        return declared[1]
    header = lines[find_header([_ANY_DELIMITER.split(line) for line in lines], names)]
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        return sniffer.sniff(header[:4_000], _DELIMITERS).delimiter
    except csv.Error:
        return NO_DELIMITER


def records(data: bytes, delimiter: str, line: int = 1) -> Iterator[tuple[int, int, list[str]]]:
    """Yield each record's first line, the byte at which it ends, and its cells. This is slow."""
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
