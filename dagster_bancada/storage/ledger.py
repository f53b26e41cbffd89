"""One model's audit trail. Protocols, references, results and decisions are only ever added."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from ..core.monitoring.decisions import Acknowledgement, Decisions, Signature
from ..core.monitoring.months import MonthResult, Reference, ScoreShift
from ..core.monitoring.rounds import Protocol, ProtocolVersion, round_after
from ..core.records import Record
from ..core.results import FalsificationName, FalsificationTest
from ..errors import StorageError
from .files import Files, R
from .fingerprints import digest
from .pages import Pages
from .rows import Archive
from .shelf import Shelf

D = TypeVar("D", Acknowledgement, Signature)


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
    "acknowledgements": Acknowledgement,
    "signatures": Signature,
}
_DECISIONS_IN = {Acknowledgement: "acknowledgements", Signature: "signatures"}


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
        taken = self._numbers(f"results/{month}") | self._numbers(f"annexes/{month}")
        return max(taken, default=0) + 1

    def as_stored(self, result: MonthResult) -> dict[str, Any]:
        """Return a result and its falsification tests as written, with no default filled in."""
        stored = self.files.get_json(f"results/{result.month}/{result.number:04}.json") or {}
        battery = self.files.get_json(_annex(result, "falsification")) or {}
        stored["result"]["falsification"] = battery.get("tests", [])
        return stored

    def fingerprint(self, result: MonthResult) -> str:
        """Return the hash that a signature is bound to."""
        return digest(self.as_stored(result))

    def acknowledgements(self) -> list[Acknowledgement]:
        return self.files.get_all("acknowledgements", Acknowledgement)

    def signatures(self) -> list[Signature]:
        return self.files.get_all("signatures", Signature)

    def decisions(self, latest: Mapping[str, MonthResult]) -> Decisions:
        signatures = self.signatures()
        signed = {each.month for each in signatures} & set(latest)
        fingerprints = {month: self.fingerprint(latest[month]) for month in signed}
        return Decisions(self.acknowledgements(), signatures, fingerprints)

    def add_decision(self, decision: D) -> D:
        """Store it under the next free number. Of two writers at once, one takes the one after."""
        folder = _DECISIONS_IN[type(decision)]
        while True:
            number = max(self._numbers(folder), default=0) + 1
            decision = decision.model_copy(update={"number": number})
            if self.files.add(f"{folder}/{number:04}.json", decision):
                return decision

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

    def record_names(self) -> list[str]:
        """Return the name of every record of the audit trail."""
        return [f"{each}/{name}" for each in _KIND_IN for name in self.files.record_names(each)]

    def faults(self) -> Iterator[str]:
        """Yield a sentence for each record of the audit trail that is unreadable or gone."""
        for name in self.record_names():
            try:
                self.files.get(name, _KIND_IN[name.partition("/")[0]])
            except StorageError as error:
                yield str(error)
        for month, number in self.deleted():
            yield f"Result #{number} of {month} was deleted. Restore it from a backup."
        for folder in _DECISIONS_IN.values():
            kept = self._numbers(folder)
            for number in sorted(set(range(1, max(kept, default=0))) - kept):
                yield f"{folder}/{number:04}.json was deleted. Restore it from a backup."

    def _numbers(self, folder: str) -> set[int]:
        found = (re.match(r"\d{4,}", name) for name in self.files.record_names(folder))
        return {int(each[0]) for each in found if each}

    def _numbered(self, folder: str) -> Iterator[tuple[str, int]]:
        for name in self.files.record_names(folder):
            if found := re.match(r"(\d{4}-\d\d)/(\d{4})", name):
                yield found[1], int(found[2])


def _annex(result: MonthResult, part: str) -> str:
    return f"annexes/{result.month}/{result.number:04}-{part}.json"
