"""Writing a report into a folder that may hold an earlier one."""

import re
from collections.abc import Iterable
from pathlib import Path

from ..storage.files import Files
from .console import say_aside

_PAGE = re.compile(r"(executive|report)\.[a-z]{2}\.html")
_TABLE = re.compile(r"thresholds(\.[a-z]{2})?\.(csv|parquet)")
_IN_EVERY_PAGE = b"dagster-bancada"


def replace_report(folder: Path, files: Iterable[tuple[str, bytes]]) -> None:
    """Write the files, then remove what is left of an earlier report, which would look current."""
    stale, target = _earlier_report(folder), Files(str(folder))
    for name, content in files:
        target.write(name, content)
        stale.discard(name)
        say_aside(f"Wrote {folder / name}")
    for name in sorted(stale):
        target.remove(name)
        say_aside(f"Removed {folder / name}, which was part of an earlier report")


def _earlier_report(folder: Path) -> set[str]:
    """Find the pages that this package wrote and, if there are any, the tables beside them."""
    files = [path for path in folder.glob("*") if path.is_file()]
    pages = {f.name for f in files if _PAGE.fullmatch(f.name) and _IN_EVERY_PAGE in f.read_bytes()}
    return pages | {file.name for file in files if pages and _TABLE.fullmatch(file.name)}
