"""A month's trailing window, and the stored outcome of checks 1 and 2 on it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ..core.bench import Bench
from ..core.columns import Columns
from ..core.falsification import planned_tests
from ..core.monitoring.calendar import trailing_window
from ..core.monitoring.months import MonthRows, Window
from ..core.monitoring.tables import of_version, stack_window
from ..core.records import Finding, Interval
from ..core.results import FalsificationName
from ..errors import NotReadyError
from ..storage.rows import digest
from ..storage.ledger import Ledger
from .gates import bench_of, gate_window, rescore_of
from .handover import Gate, Load
from .loading import Loader
from .model import Model, Setup
from .screen import Screen


def stacked_rows(
    ledger: Ledger, months: Sequence[MonthRows], columns: Columns, version: str | None
) -> pd.DataFrame:
    frames = [
        of_version(ledger.rows.read(m.month, m.fingerprint), columns, version, main=m.model_version)
        for m in months
    ]
    return stack_window(frames, columns)


def months_of_window(model: Model, month: str) -> list[str]:
    protocol = model.setup(month).protocol
    return trailing_window(month, protocol.window_months or 1, min(protocol.start or month, month))


@dataclass(frozen=True)
class MonthWindow:
    """The window as the loads stand now. It loads nothing: `catch_up.for_window` does that.

    `benches` lets the steps of one run share the sorted sample and its resamples.
    """

    model: Model
    month: str
    benches: dict[str, Bench] = field(default_factory=dict)
    screens: dict[Columns, Screen] = field(default_factory=dict)

    def of(self, month: str) -> "MonthWindow":
        """Return another month's window, which shares what this one has read."""
        return self if month == self.month else MonthWindow(self.model, month, screens=self.screens)

    @cached_property
    def setup(self) -> Setup:
        return self.model.setup(self.month)

    @cached_property
    def screen(self) -> Screen:
        if self.setup.columns not in self.screens:
            self.screens[self.setup.columns] = Screen(Loader(self.model, self.setup))
        return self.screens[self.setup.columns]

    @cached_property
    def own(self) -> Load:
        return self.screen.require([self.month])[0]

    @cached_property
    def loads(self) -> list[Load]:
        """A month that is refused alone is judged alone."""
        if not self.own.usable:
            return [self.own]
        return self.screen.require(months_of_window(self.model, self.month))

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
        parts = (self.setup.protocol, self.setup.columns, self.window)
        # Without defaults, so that a field added in a later release changes no stamp.
        return digest(*(part.model_dump(mode="json", exclude_defaults=True) for part in parts))

    def frame(self, months: Sequence[MonthRows] | None = None) -> pd.DataFrame:
        version = self.own.rows.model_version
        return stacked_rows(
            self.model.ledger, months or self.window.rows, self.setup.columns, version
        )

    @property
    def bench(self) -> Bench:
        if self.stamp not in self.benches:
            setup = self.setup
            self.benches[self.stamp] = bench_of(self.frame(), setup.columns, setup.protocol)
        return self.benches[self.stamp]

    def supported(self, figure: Interval | None) -> Interval | None:
        """A refused month's figures get no interval, since its rows are not to be trusted."""
        return figure.without_ends() if figure and self.own.unlike else figure

    def planned_tests(self) -> tuple[FalsificationName, ...]:
        mapped = planned_tests(self.setup.columns, self.model.settings.operating.cutoff)
        intended = dict.fromkeys((*self.setup.version.planned_tests, *mapped))
        return self.model.ledger.plan(self.month, intended)

    def run_gate(self) -> Gate:
        """The protocol and the planned tests are on record before any figure is computed."""
        stamp, setup = self.stamp, self.setup
        rescore_of(setup.protocol)  # A misspelt path must not go on record.
        self.model.record_protocol()
        self.planned_tests()
        bench = self.bench
        gate = Gate(
            stamp=stamp,
            checks=gate_window(self.model, self.month, bench)
            if self.own.usable
            else self.own.checks,
            counts=bench.counts,
            auroc=self.supported(bench.auroc),
            caveats=self._caveats(),
        )
        self.model.ledger.note_try(self.month, setup.protocol)
        self.model.shelves.gates.put(gate, self.month, "validation_sample")
        return gate

    @cached_property
    def gate(self) -> Gate:
        gate = self.model.shelves.gates.get(self.month, "validation_sample")
        if gate is None or gate.stamp != self.stamp:
            raise self.out_of_date("validation_sample")
        return gate

    def out_of_date(self, asset: str) -> NotReadyError:
        return NotReadyError(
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
