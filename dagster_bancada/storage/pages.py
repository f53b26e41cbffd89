"""A model's pages: its index, and each month's reports and Data Docs."""

import re

from upath import UPath

from .files import Files

# A threshold table lists scores with their outcomes, and Data Docs may quote a value.
_FROM_ROWS = re.compile(r"\d{4}-\d\d/(thresholds\.[\w.]+|data-docs/.+)")


def derives_from_rows(page: str) -> bool:
    return bool(_FROM_ROWS.fullmatch(page))


class Pages:
    """Pages are named by their path under the model's `reports` folder."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def write(self, page: str, content: bytes) -> None:
        self._files.write(f"reports/{page}", content)

    def exists(self, page: str) -> bool:
        return self._files.exists(f"reports/{page}")

    def path(self, page: str = "") -> UPath:
        return self._files.root / "reports" / page

    def names(self) -> list[str]:
        return self._files.names("reports")

    def remove(self, page: str) -> None:
        self._files.remove(f"reports/{page}")
