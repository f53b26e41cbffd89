"""One model's records. They are only ever added, each under the next number of its folder."""

import re
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar

import pandas as pd
from upath import UPath

from ..core.monitoring.days import Days
from ..core.monitoring.decisions import Acknowledgement, Decisions, Signature
from ..core.monitoring.history import (
    DailyShift,
    History,
    Judgement,
    Load,
    RunOutcome,
    WeeklyLook,
    figures_in,
)
from ..core.monitoring.paging import AlertEvent
from ..core.monitoring.rounds import Protocol, ProtocolVersion, round_after
from ..core.operating.cutoffs import CutoffChange
from ..core.records import Record
from ..core.results import FalsificationName
from ..errors import DamagedError, StorageError
from .files import Files
from .rows import Archive, digest

R = TypeVar("R", bound=Record)


class Plan(Record):
    tests: tuple[FalsificationName, ...]


class Message(AlertEvent):
    """An alert's event, as it was queued."""

    channels: tuple[str, ...]
    """Those set when it was raised, so that a channel added later is not paged with history."""
    raised_at: datetime


FOLDER_OF: dict[type[Record], str] = {
    ProtocolVersion: "protocols",
    Protocol: "rounds",
    Plan: "plans",
    CutoffChange: "cutoffs",
    Load: "facts",
    Judgement: "judgements",
    WeeklyLook: "weeks",
    DailyShift: "sudden-shifts",
    RunOutcome: "runs",
    Acknowledgement: "decisions/acknowledgements",
    Signature: "decisions/signatures",
    Message: "outbox/messages",
}
# A mark for each judgement, so that deleting a month's last one is seen and frees no number.
_ISSUED = "issued"
FORMAT_MARK = "format.json"
"""Written when a store of format 1 has been migrated."""
_NUMBERED = re.compile(r"(?:(\d{4}-\d\d)/)?(\d{4,})\.json")
# A threshold table lists scores with their outcomes, and Data Docs may quote a value.
_FROM_ROWS = re.compile(r"\d{4}-\d\d/(thresholds\.[\w.]+|data-docs/.+)")


class Ledger:
    """The way into a model's storage."""

    def __init__(self, root: str, model: str) -> None:
        self.files = Files(root, model)
        self.rows = Archive(self.files)
        self.pages = Pages(self.files)
        self.days: Mapping[str, Days] = _StoredDays(self.files)

    def read(self) -> History:
        """Read the history. A protocol or a decision cannot be made again, so its loss raises."""
        history = History(
            protocols=self.whole(ProtocolVersion),
            cutoffs=self.whole(CutoffChange),
            decisions=Decisions(self.whole(Acknowledgement), self.whole(Signature)),
            looks=self.readable(WeeklyLook),
            shifts=self.readable(DailyShift),
            runs=self.readable(RunOutcome),
            archived=set(self.rows.stored()),
        )
        latest: list[tuple[type[Record], dict[str, Any]]]
        latest = [(Load, history.loads), (Judgement, history.judgements)]
        for kind, records in latest:
            for month, numbers in self._numbers(kind).items():
                try:
                    records[month] = self._unaltered(_name(kind, month, numbers[-1]), kind)
                except DamagedError:
                    history.damaged.add(month)
        return history

    def whole(self, kind: type[R], month: str = "") -> list[R]:
        numbers = self._numbers(kind, month).get(month, [])
        names = (_name(kind, month, each) for each in range(1, max(numbers, default=0) + 1))
        return [self._require(name, kind) for name in names]

    def readable(self, kind: type[R], month: str = "") -> list[R]:
        """Return a folder's records in order, less the damaged ones, which `faults` names."""
        records = []
        for number in self._numbers(kind, month).get(month, []):
            with suppress(DamagedError):
                records.append(self._require(_name(kind, month, number), kind))
        return records

    def append(self, record: R, month: str = "") -> R:
        """Store it under the next free number. Of two writers at once, one takes the one after."""
        while True:
            number = max(self._numbers(type(record), month).get(month, []), default=0) + 1
            if "number" in type(record).model_fields:
                record = record.model_copy(update={"number": number})
            if self.create(record, number, month):
                return record

    def create(self, record: Record, number: int, month: str = "") -> bool:
        """Store a record under a number, unless that is taken."""
        is_new = self.files.add(_name(type(record), month, number), record)
        if is_new and isinstance(record, Judgement):
            self.files.write(f"{_ISSUED}/{month}/{number:04}.json", b"{}")
        if is_new:
            self.touch()
        return is_new

    def touch(self) -> None:
        self.files.write("revision", uuid.uuid4().hex.encode())

    def revision(self) -> str | None:
        """Return a token that changes with each record, so that an idle sensor reads one file."""
        token = self.files.read("revision")
        return None if token is None else token.decode(errors="replace")

    def put_days(self, month: str, days: Days) -> None:
        self.files.put(f"days/{month}.json", days)

    def plan(
        self, month: str, intended: Iterable[FalsificationName]
    ) -> tuple[FalsificationName, ...]:
        """Return the falsification tests planned for a month. The first plan recorded stands."""
        name = f"{FOLDER_OF[Plan]}/{month}.json"
        while (plan := self.files.get(name, Plan)) is None:
            self.files.add(name, Plan(tests=tuple(intended)))
        return plan.tests

    def rounds(self) -> dict[str, list[Protocol]]:
        """Return the protocols under which each month's figures have been computed, in order."""
        return {month: self.whole(Protocol, month) for month in self._numbers(Protocol)}

    def begin_round(self, month: str, protocol: Protocol) -> int:
        while (tried := self.whole(Protocol, month))[-1:] != [protocol]:
            round_after(tried, protocol, month)
            self.create(protocol, len(tried) + 1, month)
        return round_after(tried, protocol, month)

    def judgements(self) -> Iterator[tuple[str, int, Judgement | None]]:
        """Yield each month and number ever judged, with the judgement if it is readable."""
        for month, numbers in self._numbers(Judgement).items():
            kept = {each.number: each for each in self.readable(Judgement, month)}
            yield from ((month, n, kept.get(n)) for n in range(1, numbers[-1] + 1))

    def as_stored(self, judged: Judgement) -> dict[str, Any]:
        """Return a judgement as it was written, with no default filled in."""
        return self.files.get_json(_name(Judgement, judged.month, judged.number)) or {}

    def record_names(self) -> list[str]:
        """Return the name of every record of the audit trail."""
        folders = [folder for kind, folder in FOLDER_OF.items() if kind is not Message]
        names = [f"{each}/{name}" for each in folders for name in self.files.record_names(each)]
        return names + [f"{_ISSUED}/{name}" for name in self.files.record_names(_ISSUED)]

    def faults(self) -> Iterator[str]:
        """Yield a sentence for each record that is unreadable or gone."""
        for kind, folder in FOLDER_OF.items():
            names = {f"{folder}/{name}" for name in self.files.record_names(folder)}
            for month, numbers in self._numbers(kind).items():
                names |= {_name(kind, month, number + 1) for number in range(numbers[-1])}
            for name in sorted(names):
                try:
                    self._unaltered(name, kind)
                except StorageError as error:
                    yield str(error)

    def _unaltered(self, name: str, kind: type[R]) -> R:
        """An edited judgement must not pass for the one that was signed."""
        record = self._require(name, kind)
        if isinstance(record, Judgement) and self.is_altered(record):
            raise DamagedError(f"{self.files.root / name} was altered. Restore it from a backup.")
        return record

    def is_altered(self, judged: Judgement) -> bool:
        return digest(figures_in(self.as_stored(judged))) != judged.fingerprint

    def _require(self, name: str, kind: type[R]) -> R:
        if (record := self.files.get(name, kind)) is None:
            raise DamagedError(f"{self.files.root / name} was deleted. Restore it from a backup.")
        return record

    def _numbers(self, kind: type[Record], month: str = "") -> dict[str, list[int]]:
        """Return a folder's numbers in order, by month, or under "" if it is not by month."""
        numbers: dict[str, set[int]] = {}
        for folder in (FOLDER_OF[kind], *([_ISSUED] if kind is Judgement else [])):
            for name in self.files.names(f"{folder}/{month}".rstrip("/")):
                if found := _NUMBERED.fullmatch(name):
                    numbers.setdefault(found[1] or month, set()).add(int(found[2]))
        return {each: sorted(numbers[each]) for each in sorted(numbers)}


def _name(kind: type[Record], month: str, number: int) -> str:
    return "/".join(filter(None, (FOLDER_OF[kind], month, f"{number:04}.json")))


def sealed(judged: Judgement) -> Judgement:
    """Return a judgement with its fingerprint."""
    return judged.model_copy(update={"fingerprint": digest(figures_in(judged.to_dict()))})


class _StoredDays(Mapping[str, Days]):
    """A damaged month of daily summaries reads as absent, so that the watch makes it again."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def __getitem__(self, month: str) -> Days:
        with suppress(DamagedError):
            if days := self._files.get(f"days/{month}.json", Days):
                return days
        raise KeyError(month)

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".json") for name in self._files.record_names("days"))

    def __len__(self) -> int:
        return len(self._files.record_names("days"))


class Pages:
    """A model's index, and each month's reports and Data Docs, by their path under `reports`."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def write(self, page: str, content: bytes) -> None:
        self._files.write(f"reports/{page}", content)

    def exists(self, page: str) -> bool:
        return self._files.exists(f"reports/{page}")

    def path(self, page: str = "") -> UPath:
        return self._files.root / "reports" / page

    def names(self) -> list[str]:
        return [name for name in self._files.names("reports") if not name.startswith("shown/")]

    def remove(self, page: str) -> None:
        self._files.remove(f"reports/{page}")

    def shown(self) -> dict[str, set[str]]:
        """Return the version of each month's pages. After a race a month has two."""
        shown: dict[str, set[str]] = {}
        for name in self._files.names("reports/shown"):
            month, _, version = name.partition("/")
            shown.setdefault(month, set()).add(version)
        return shown

    def unwritten(self, latest: Iterable[Judgement]) -> list[str]:
        """Return the months whose judgement has no pages. A version starts with its number."""
        numbers = {
            (m, v.partition("-")[0]) for m, versions in self.shown().items() for v in versions
        }
        return [each.month for each in latest if (each.month, str(each.number)) not in numbers]

    def mark(self, month: str, version: str, replaced: Iterable[str]) -> None:
        self._files.write(f"reports/shown/{month}/{version}", b"")
        for each in set(replaced) - {version}:
            self._files.remove(f"reports/shown/{month}/{each}")


def derives_from_rows(page: str) -> bool:
    return bool(_FROM_ROWS.fullmatch(page))


class ScratchLedger(Ledger):
    """The ledger of a backtest, which keeps records in memory as they are."""

    def __init__(self, mask_key: bytes) -> None:
        self.files = _Memory()
        self.rows = _RowsInMemory(self.files)
        self.rows.mask_key = mask_key
        self.days = _StoredDays(self.files)


class _Memory(Files):
    def __init__(self) -> None:
        self._folders: dict[str, dict[str, Any]] = {}

    def _folder_of(self, name: str) -> tuple[dict[str, Any], str]:
        folder, _, leaf = name.rpartition("/")
        return self._folders.setdefault(folder, {}), leaf

    def get(self, name: str, kind: type[R]) -> R | None:
        folder, leaf = self._folder_of(name)
        return folder.get(leaf)

    def read(self, name: str) -> None:
        return None

    def names(self, folder: str) -> list[str]:
        return list(self._folders.get(folder, ()))

    def write(self, name: str, content: object) -> None:
        folder, leaf = self._folder_of(name)
        folder[leaf] = content

    def put(self, name: str, record: Record) -> None:
        self.write(name, record)

    def add(self, name: str, record: Record) -> bool:
        folder, leaf = self._folder_of(name)
        return folder.setdefault(leaf, record) is record


class _RowsInMemory(Archive):
    def _write(self, month: str, identity: str, frame: pd.DataFrame) -> None:
        pass

    def keep_in_memory(self, months: object) -> None:
        pass
