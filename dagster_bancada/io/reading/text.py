"""From a text file's bytes to UTF-8 lines, and its delimiter."""

import csv
import gzip
import re
from collections.abc import Collection
from io import BytesIO
from typing import IO

from charset_normalizer import from_bytes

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


def unpack(file: IO[bytes]) -> bytes:
    """A gzip file's content, read piece by piece so that one past a limit is refused early."""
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
    """The text as UTF-8, and the encoding that it had."""
    cure = f"If it is CSV, give its encoding with {option('encoding')}"
    if encoding is None:
        # A table is no prose, and judged as prose good UTF-8 can lose to Windows-1252. With
        # nothing to judge, the library takes the first candidate that decodes the whole file.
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
