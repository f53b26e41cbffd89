"""Where a text file's header and rows are."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from upath import UPath

from dagster_bancada.io.parsing.words import fold, quoted

from . import limits
from .margins import (
    HEAD_ROWS,
    find_header,
    footer_length,
    footer_notes,
    is_blank,
)
from .options import ReadOptions
from .records import last_lines, records, split_line
from .text import NO_DELIMITER, decode, double_escaped_quotes, find_delimiter, read_bytes

_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", NO_DELIMITER: "nothing"}
_SPARK_PART = re.compile(r"part-\d{5}")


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
