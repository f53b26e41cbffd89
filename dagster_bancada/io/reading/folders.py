"""The data files of a folder, and the table formats whose folders must not be read file by file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote

from upath import UPath

from ...errors import InputError
from ..parsing.words import EXAMPLES, counted, listed, quoted

# Hive writes parts with no suffix, and Spark ends the parts of a Hive table in .c000.
_NAMES: dict[Literal["Parquet", "CSV"], str] = {
    "Parquet": r"(^|/)[^./]+$|\.(snappy|c\d{3}|(parquet|parq|pq)(\.(gz|gzip|zstd?|br|lz4))?)$",
    "CSV": r"\.[ct]sv(\.gz)?$",
}
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
# The path of a file that only a table of this format has. The first group is the table's folder.
_TABLE_FILES = {
    "Delta": r"((?:[^/]*/)*?)_delta_log/.*",
    "Hudi": r"((?:[^/]*/)*?)\.hoodie/.*",
    "Iceberg": r"((?:[^/]*/)*?)(metadata/)?[^/]*\.metadata\.json(\.gz)?",
}
_ICEBERG_VERSION = re.compile(r"(v\d+|\d+-[\w-]+)(\.gz)?\.metadata\.json(\.gz)?")


@dataclass(frozen=True)
class Parts:
    """The files that together hold one table, named relative to `root`."""

    root: UPath
    names: list[str]
    format: Literal["Parquet", "CSV"]
    notes: list[str]


def list_parts(folder: UPath) -> Parts:
    """List a folder's Parquet files or, if it has none, its CSV files, in order of name."""
    root = folder.fs.info(folder.path)["name"].rstrip("/")
    inside = sorted(name[len(root) + 1 :] for name in folder.fs.find(root))
    _refuse_tables_among(inside, folder)
    visible = [name for name in inside if not _is_hidden(name)]
    for format_, pattern in _NAMES.items():
        if data := [name for name in visible if re.search(pattern, name.lower())]:
            notes = [f"Read {counted(len(data), f'{format_} file')}."]
            if others := sorted(set(visible) - set(data)):
                shown = listed([quoted(name) for name in others[:EXAMPLES]], len(others))
                notes.append(f"Left out what is not {format_}: {shown}.")
            return Parts(folder, data, format_, notes)
    raise InputError("The folder holds no Parquet file and no CSV file. For xlsx, name the file.")


def partition_keys(name: str) -> dict[str, str | None]:
    """Read folders like month=2018-05 as columns. The values stay text, so that 007 is not 7."""
    folders = [unquote(folder).partition("=") for folder in name.split("/")[:-1]]
    return {key: None if value == _NULL_KEY else value for key, sign, value in folders if sign}


def is_delta_table(folder: UPath) -> bool:
    return (folder / "_delta_log").is_dir()


def refuse_part_of_table(path: UPath) -> None:
    """Refuse a file or folder that lies inside a Delta, Hudi or Iceberg table."""
    if path.protocol in ("http", "https"):  # A web server has no folders to look into.
        return
    for folder in (path.resolve() if path.protocol in ("", "file") else path).parents:
        # Permission to read the data need not extend to the folders above it.
        with suppress(PermissionError):
            if is_delta_table(folder):
                raise _table_error("Delta", folder)
            if (folder / ".hoodie").is_dir():
                raise _table_error("Hudi", folder)
            versions = (folder / "metadata").iterdir() if (folder / "metadata").is_dir() else ()
            if any(_ICEBERG_VERSION.fullmatch(file.name) for file in versions):
                raise _table_error("Iceberg", folder)


def _refuse_tables_among(names: Sequence[str], folder: UPath) -> None:
    for format_, pattern in _TABLE_FILES.items():
        for match in filter(None, (re.fullmatch(pattern, name) for name in names)):
            if not _is_hidden(table := match[1].rstrip("/")):
                raise _table_error(format_, folder / table if table else folder)


def _table_error(format_: str, table: UPath) -> InputError:
    cure = (
        "Give exactly that folder, and the table's current rows are read."
        if format_ == "Delta"
        else "Export it to plain Parquet, or read it with a query."
    )
    return InputError(
        f"{table} is a table in the {format_} format. Its files also hold rows that were deleted "
        f"or replaced, so they cannot be read one by one. {cure}"
    )


def _is_hidden(name: str) -> bool:
    marker = name.endswith(("/", "$folder$"))
    return marker or any(p.startswith((".", "_")) and "=" not in p for p in name.split("/"))
