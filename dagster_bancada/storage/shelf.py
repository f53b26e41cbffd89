"""Records that one step leaves for the next. Unlike the audit trail, they can be made again."""

from typing import Generic

from ..errors import DamagedError
from .files import Files, R


class Shelf(Generic[R]):
    """The records of one kind. Each belongs to a month, and has a label if a month has several.

    A damaged record reads as absent, so that the step which makes it runs again. `damaged` lists
    them, so that `bancada status` can say so meanwhile.
    """

    def __init__(self, files: Files, folder: str, kind: type[R], *labels: str) -> None:
        self._files, self._folder, self._kind, self._labels = files, folder, kind, labels

    def get(self, month: str, label: str | None = None) -> R | None:
        return self._read(self._name(month, label))

    def put(self, record: R, month: str, label: str | None = None) -> None:
        self._files.put(self._name(month, label), record)

    def remove(self, month: str, label: str | None = None) -> None:
        self._files.remove(self._name(month, label))

    def all(self) -> list[R]:
        return [record for name in self._names() if (record := self._read(name))]

    def months(self) -> list[str]:
        return sorted({_month_of(name) for name in self._names()})

    def damaged(self, month: str = "") -> dict[str, str]:
        """Return the month of each record that cannot be understood, by the file's name."""
        names = (name for name in self._names() if _month_of(name).startswith(month))
        return {
            name: _month_of(name)
            for name in names
            if self._read(name) is None and self._files.exists(name)
        }

    def discard_damaged(self, month: str) -> None:
        for name in self.damaged(month):
            self._files.remove(name)

    def _read(self, name: str) -> R | None:
        try:
            return self._files.get(name, self._kind)
        except DamagedError:
            return None

    def _name(self, month: str, label: str | None) -> str:
        return f"{self._folder}/{month}/{label}.json" if label else f"{self._folder}/{month}.json"

    def _names(self) -> list[str]:
        return [
            f"{self._folder}/{name}"
            for name in self._files.record_names(self._folder)
            if name.rpartition("/")[2].startswith(self._labels or "")
        ]


def _month_of(name: str) -> str:
    return name.split("/")[1].removesuffix(".json")
