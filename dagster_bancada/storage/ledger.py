"""One model's audit trail. Protocols, plans, references and results are added, never replaced."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ..core.monitoring.months import MonthResult, Reference, ScoreShift
from ..core.monitoring.rounds import Protocol, ProtocolVersion, round_after
from ..core.records import Record
from ..core.results import FalsificationName, FalsificationTest
from ..errors import StorageError
from .files import Files, R
from .pages import Pages
from .rows import Archive
from .shelf import Shelf


class Plan(Record):
    tests: tuple[FalsificationName, ...]


class Battery(Record):
    tests: tuple[FalsificationTest, ...]


_KIND_IN: dict[str, type[Record]] = {
    "protocols": ProtocolVersion,
    "plans": Plan,
    "references": Reference,
    "rounds": Protocol,
    "results": MonthResult,
    "annexes": Record,
}


class Ledger:
    """The way into a model's storage. No module outside this package builds a stored path."""

    def __init__(self, root: str, model: str) -> None:
        self.files = Files(root, model)
        self.rows = Archive(self.files)
        self.pages = Pages(self.files)
        self.shifts = self.shelf("shifts", ScoreShift)

    def shelf(self, folder: str, kind: type[R], *labels: str) -> Shelf[R]:
        return Shelf(self.files, folder, kind, *labels)

    def versions(self) -> list[ProtocolVersion]:
        return self.files.get_all("protocols", ProtocolVersion)

    def add_version(self, version: ProtocolVersion) -> bool:
        return self.files.add(f"protocols/{version.number:04}.json", version)

    def plan(
        self, month: str, intended: Iterable[FalsificationName]
    ) -> tuple[FalsificationName, ...]:
        """The falsification tests planned for a month. The first plan recorded stands."""
        name = f"plans/{month}.json"
        if (plan := self.files.get(name, Plan)) is None:
            self.files.add(name, Plan(tests=tuple(intended)))
            return self.plan(month, intended)
        return plan.tests

    def references(self, key: str = "") -> list[Reference]:
        """Return the references frozen under a key, oldest first, or those of every key."""
        return self.files.get_all(f"references/{key}".rstrip("/"), Reference)

    def freeze(self, key: str, reference: Reference, number: int) -> Reference:
        """Of two runs that freeze at once, both go on with the first one's."""
        self.files.add(f"references/{key}/{number:04}.json", reference)
        return self.references(key)[-1]

    def tried(self, month: str) -> list[Protocol]:
        """The protocols under which the month's figures have been computed, in order."""
        return self.files.get_all(f"rounds/{month}", Protocol)

    def tried_months(self) -> set[str]:
        return {name.partition("/")[0] for name in self.files.names("rounds")}

    def note_try(self, month: str, protocol: Protocol) -> None:
        while (tried := self.tried(month))[-1:] != [protocol]:
            round_after(tried, protocol, month)
            self.files.add(f"rounds/{month}/{len(tried) + 1:04}.json", protocol)

    def results_of(self, month: str) -> list[MonthResult]:
        return self.files.get_all(f"results/{month}", MonthResult)

    def latest_results(self) -> dict[str, MonthResult]:
        """Each judged month's last result, in month order."""
        names = self.files.record_names("results")
        last = {name.partition("/")[0]: name for name in names}
        results = (self.files.get(f"results/{name}", MonthResult) for name in last.values())
        return {result.month: result for result in results if result}

    def add_result(self, result: MonthResult) -> bool:
        return self.files.add(f"results/{result.month}/{result.number:04}.json", result)

    def next_number(self, month: str) -> int:
        """A deleted result keeps its number, so that its annexes are never taken for another's."""
        return max(self._numbers("results", month) | self._numbers("annexes", month), default=0) + 1

    def as_stored(self, result: MonthResult) -> dict[str, Any]:
        """Return a result and its falsification tests as written, with no default filled in."""
        stored = self.files.get_json(f"results/{result.month}/{result.number:04}.json") or {}
        battery = self.files.get_json(_annex(result, "falsification")) or {}
        stored["result"]["falsification"] = battery.get("tests", [])
        return stored

    def put_annex(self, result: MonthResult, part: str, record: Record) -> None:
        """Keep something that was measured after a verdict beside that verdict."""
        self.files.put(_annex(result, part), record)

    def annex(self, result: MonthResult, part: str, kind: type[R]) -> R | None:
        return self.files.get(_annex(result, part), kind)

    def with_battery(self, result: MonthResult) -> MonthResult:
        battery = self.annex(result, "falsification", Battery)
        whole = result.result.model_copy(update={"falsification": battery.tests if battery else ()})
        return result.model_copy(update={"result": whole})

    def deleted(self) -> Iterator[tuple[str, int]]:
        """Yield the month and number of each result that was once stored, and is gone."""
        kept, annexed = (set(self._numbered(folder)) for folder in ("results", "annexes"))
        last = dict(sorted(kept | annexed))
        for month, highest in last.items():
            yield from ((month, n) for n in range(1, highest + 1) if (month, n) not in kept)

    def faults(self) -> Iterator[str]:
        """Yield a sentence for each record of the audit trail that is unreadable or gone."""
        for folder, kind in _KIND_IN.items():
            for name in self.files.record_names(folder):
                try:
                    self.files.get(f"{folder}/{name}", kind)
                except StorageError as error:
                    yield str(error)
        for month, number in self.deleted():
            yield f"Result #{number} of {month} was deleted. Restore it from a backup."

    def _numbers(self, folder: str, month: str) -> set[int]:
        names = self.files.record_names(f"{folder}/{month}")
        return {int(name[:4]) for name in names if name[:4].isdecimal()}

    def _numbered(self, folder: str) -> Iterator[tuple[str, int]]:
        for name in self.files.record_names(folder):
            if found := re.match(r"(\d{4}-\d\d)/(\d{4})", name):
                yield found[1], int(found[2])


def _annex(result: MonthResult, part: str) -> str:
    return f"annexes/{result.month}/{result.number:04}-{part}.json"
