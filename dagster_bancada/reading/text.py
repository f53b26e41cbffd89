"""From a text file's bytes to UTF-8 with plain line ends, and its delimiter."""

import csv
import gzip
import re
from collections.abc import Collection
from io import BytesIO
from typing import IO

from charset_normalizer import from_bytes

from dagster_bancada.core.errors import InputError
from dagster_bancada.core.parsing.words import option

from . import limits
from .margins import HEAD_ROWS, find_header

# A header of one column has no delimiter, so its lines are split at one that text never has.
NO_DELIMITER = "\x1f"

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_DELIMITERS = "\t;|,"
_ANY_DELIMITER = re.compile(f'[{_DELIMITERS}"]')
_DECLARED_DELIMITER = re.compile(r'"?sep=([ -~\t])', re.IGNORECASE)


def unpack(file: IO[bytes], *, gzipped: bool) -> bytes:
    """The file's bytes. Read piece by piece, so that a file past a limit is refused early."""
    stream = gzip.GzipFile(fileobj=file) if gzipped else file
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
    """The text as UTF-8, and the encoding that it had."""
    cure = f"If it is CSV, give its encoding with {option('encoding')}"
    encoding = encoding or _find_encoding(data)
    if encoding is None:
        raise InputError(f"The file is not CSV in a usual encoding, xlsx or Parquet. {cure}.")
    if encoding != "utf_8":
        try:
            data = data.decode(encoding).encode()
        except UnicodeError as error:
            line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
            raise InputError(
                f"Line {line} is not in the encoding {encoding}. "
                f"Change or drop {option('encoding')}."
            ) from None
    if b"\0" in data:
        raise InputError(
            f"The file holds zero bytes, so it is not plain text. {cure}, such as utf-16-le."
        )
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return data.removeprefix("\ufeff".encode()).removesuffix(b"\x1a"), encoding.replace("_", "-")


def _find_encoding(data: bytes) -> str | None:
    # A table is no prose: however odd its text looks, that must not rule an encoding out.
    match = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=100.0, preemptive_behaviour=False
    ).best()
    return None if match is None else match.encoding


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
