"""A month's trailing window, and the stored outcome of checks 1 and 2 on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ..core.bench import Bench
from ..core.columns import Columns
from ..core.falsification import planned_tests
from ..core.monitoring.calendar import trailing_window
from ..core.monitoring.months import MonthRows, Window
from ..core.monitoring.tables import of_version, stack_window
from ..core.protocol import gate_is_open
from ..core.records import Finding, Interval, Record
from ..core.results import Check, Counts, FalsificationName
from ..core.sample import Sample
from ..errors import InputError
from ..storage.fingerprints import digest
from ..storage.ledger import Ledger
from .gates import rescore_of, run_expectations
from .loading import Load, Loader
from .model import Model

# The steps of one run share the sorted sample and its resamples when they share a process.
_last_bench: dict[str, Bench] = {}


class Gate(Record):
    stamp: str
    checks: tuple[Check, ...]
    counts: Counts
    auroc: Interval | None
    caveats: tuple[Finding, ...]

    @property
    def is_open(self) -> bool:
        return gate_is_open(self.checks)


def stacked_rows(
    ledger: Ledger, months: Sequence[MonthRows], columns: Columns, version: str | None
) -> pd.DataFrame:
    frames = [
        of_version(ledger.rows(m.month, m.fingerprint), columns, version, main=m.model_version)
        for m in months
    ]
    return stack_window(frames, columns)


@dataclass(frozen=True)
class MonthWindow:
    """The window as the loads stand now. Making one loads the months that it lacks."""

    model: Model
    month: str

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.model, self.model.setup(self.month))

    @cached_property
    def own(self) -> Load:
        return self.loader.loads([self.month])[0]

    @cached_property
    def loads(self) -> list[Load]:
        """A month that fails its own gate is judged alone."""
        if not self.own.usable:
            return [self.own]
        protocol = self.loader.setup.protocol
        start = min(protocol.start or self.month, self.month)
        return self.loader.loads(trailing_window(self.month, protocol.window_months or 1, start))

    @cached_property
    def window(self) -> Window:
        *earlier, own = self.loads
        return Window(
            first=self.loads[0].rows.month,
            last=self.month,
            rows=(*(load.rows for load in earlier if load.usable), own.rows),
            left_out=tuple(load.rows for load in earlier if not load.usable),
        )

    @property
    def provisional(self) -> bool:
        return self.month > self.model.last_mature()

    @cached_property
    def stamp(self) -> str:
        parts = (self.loader.setup.protocol, self.loader.columns, self.window)
        # Without defaults, so that a field added in a later release changes no stamp.
        return digest(*(part.model_dump(mode="json", exclude_defaults=True) for part in parts))

    def frame(self, months: Sequence[MonthRows] | None = None) -> pd.DataFrame:
        version = self.own.rows.model_version
        return stacked_rows(
            self.model.ledger, months or self.window.rows, self.loader.columns, version
        )

    @property
    def bench(self) -> Bench:
        if (bench := _last_bench.get(self.stamp)) is None:
            _last_bench.clear()
            protocol = self.loader.setup.protocol
            sample = Sample.from_table(self.frame(), self.loader.columns)
            bench = _last_bench[self.stamp] = Bench(sample, protocol.policy, protocol.seed)
        return bench

    def planned_tests(self) -> tuple[FalsificationName, ...]:
        mapped = planned_tests(self.loader.columns, self.model.settings.operating.cutoff)
        intended = dict.fromkeys((*self.loader.setup.version.planned_tests, *mapped))
        return self.model.ledger.plan(self.month, intended)

    def run_gate(self) -> Gate:
        """The protocol and the planned tests are on record before any figure is computed."""
        stamp, setup = self.stamp, self.loader.setup
        rescore_of(setup.protocol)  # A misspelt path must not go on record.
        self.model.record_protocol()
        self.planned_tests()
        checks, bench = self.own.checks, self.bench
        if self.own.usable:
            frame = bench.sample.frame
            checks = run_expectations(
                self.model, self.month, "window", frame, setup.columns, setup.protocol
            ).checks
        gate = Gate(
            stamp=stamp,
            checks=checks,
            counts=bench.counts,
            auroc=bench.auroc,
            caveats=self._caveats(),
        )
        self.model.ledger.note_try(self.month, setup.protocol)
        self.model.files.put(self.work("validation_sample"), gate)
        return gate

    @cached_property
    def gate(self) -> Gate:
        gate = self.model.files.get(self.work("validation_sample"), Gate)
        if gate is None or gate.stamp != self.stamp:
            raise self.out_of_date("validation_sample")
        return gate

    def work(self, asset: str) -> str:
        return f"work/{self.month}/{asset}.json"

    def out_of_date(self, asset: str) -> InputError:
        return InputError(
            f"{asset} of {self.month} is missing, or was computed from other rows or another "
            "protocol. Materialize it and all that follows it, or run the whole month."
        )

    def _caveats(self) -> tuple[Finding, ...]:
        caveats = [] if self.own.usable else [Finding.of("month_refused")]
        if left_out := [rows.month for rows in self.window.left_out]:
            caveats.append(Finding.of("months_left_out", months=left_out))
        version = self.own.rows.model_version
        if others := [rows.month for rows in self.window.rows if rows.model_version != version]:
            caveats.append(Finding.of("other_versions_left_out", version=version, months=others))
        return (*caveats, *self.own.caveats)
