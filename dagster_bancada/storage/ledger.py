"""One model's audit trail. Protocols, plans, references and results are added, never replaced."""

import io
from collections.abc import Iterable

import pandas as pd

from ..core.monitoring.months import MonthResult, Reference, ScoreShift
from ..core.monitoring.rounds import Protocol, ProtocolVersion, round_after
from ..core.records import Record
from ..core.results import FalsificationName, FalsificationTest
from ..errors import InputError
from .files import Files
from .fingerprints import fingerprint


class Plan(Record):
    tests: tuple[FalsificationName, ...]


class Battery(Record):
    tests: tuple[FalsificationTest, ...]


class Ledger:
    def __init__(self, root: str, model: str) -> None:
        self.files = Files(root, model)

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

    def references(self, key: str) -> list[Reference]:
        return self.files.get_all(f"references/{key}", Reference)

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

    def standing(self) -> dict[str, MonthResult]:
        """Each judged month's last result, in month order."""
        names = self.files.record_names("results")
        last = {name.partition("/")[0]: name for name in names}
        results = (self.files.get(f"results/{name}", MonthResult) for name in last.values())
        return {result.month: result for result in results if result}

    def add_result(self, result: MonthResult) -> bool:
        return self.files.add(f"results/{result.month}/{result.number:04}.json", result)

    def put_battery(self, result: MonthResult, tests: Iterable[FalsificationTest]) -> None:
        self.files.put(annex(result, "falsification"), Battery(tests=tuple(tests)))

    def with_battery(self, result: MonthResult) -> MonthResult:
        battery = self.files.get(annex(result, "falsification"), Battery)
        whole = result.result.model_copy(update={"falsification": battery.tests if battery else ()})
        return result.model_copy(update={"result": whole})

    def shifts(self) -> list[ScoreShift]:
        return self.files.get_all("shifts", ScoreShift)

    def put_shift(self, shift: ScoreShift) -> None:
        self.files.put(f"shifts/{shift.month}.json", shift)

    def archive(self, month: str, frame: pd.DataFrame) -> str:
        """Store a month's rows, once for each content, and return their fingerprint."""
        identity = fingerprint(frame)
        if not self.has_rows(month, identity):
            self.files.write(_rows(month, identity), frame.to_parquet(index=False))
        return identity

    def has_rows(self, month: str, identity: str) -> bool:
        return self.files.exists(_rows(month, identity))

    def rows(self, month: str, identity: str) -> pd.DataFrame:
        content = self.files.read(_rows(month, identity))
        if content is None:
            raise InputError(
                f"The archived rows of {month} are gone, removed by retention_months or by hand. "
                "Restore them from a backup, or run that month again."
            )
        return pd.read_parquet(io.BytesIO(content))


def annex(result: MonthResult, part: str) -> str:
    return f"annexes/{result.month}/{result.number:04}-{part}.json"


def _rows(month: str, identity: str) -> str:
    return f"rows/{month}/{identity}.parquet"
