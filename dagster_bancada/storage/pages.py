"""A model's pages: its index, and each month's reports and Data Docs."""

from upath import UPath

from .files import Files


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
