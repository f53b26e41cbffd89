"""From a text file's bytes to UTF-8 lines, and its delimiter."""

import csv
import gzip
import re
from collections.abc import Collection
from io import BytesIO
from typing import IO

from charset_normalizer import from_bytes
from upath import UPath

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing.words import option

from . import limits
from .margins import HEAD_ROWS, find_header

# A header of one column has no delimiter, so its lines are split at one that text never has.
NO_DELIMITER = "\x1f"

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_DELIMITERS = "\t;|,"
_ANY_DELIMITER = re.compile(f'[{_DELIMITERS}"]')
_DECLARED_DELIMITER = re.compile(r'"?sep=([ -~\t])', re.IGNORECASE)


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
