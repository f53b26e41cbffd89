"""What one step of a month leaves for the next. All of it can be made again from the source."""

from datetime import datetime
from typing import Any

from ..core.monitoring.evidence import Placed
from ..core.monitoring.months import MonthRows, Observation, Reference
from ..core.monitoring.screening import Profile
from ..core.monitoring.young_labels import Look
from ..core.protocol import gate_is_open
from ..core.records import Finding, Interval, Record
from ..core.results import Check, Counts, Period, Temporal
from ..storage.ledger import Ledger
from ..storage.shelf import Shelf


class Stored(Record):
    """Where a month's latest extract of scores, or of outcomes, lies."""

    fingerprint: str
    rows: int
    reading: str
    caveats: tuple[Finding, ...]
    read_at: datetime
    model_version: str | None = None
    volume: float | None = None
    """The scored cases, of all versions. It is None for outcomes, and in the first release."""


class Load(Record):
    """A month's joined rows, and the outcome of the entry checks on that month alone."""

    rows: MonthRows
    checks: tuple[Check, ...]
    counts: Counts
    caveats: tuple[Finding, ...]
    read_at: datetime
    profile: Profile | None = None
    unlike: tuple[Profile, ...] = ()
    """See `MonthResult.unlike`. It depends on other months, so it is filled in on reading."""

    @property
    def usable(self) -> bool:
        return gate_is_open(self.checks)


class Gate(Record):
    """The outcome of checks 1 and 2 on a window."""

    stamp: str
    checks: tuple[Check, ...]
    counts: Counts
    auroc: Interval | None
    caveats: tuple[Finding, ...]

    @property
    def is_open(self) -> bool:
        return gate_is_open(self.checks)


class Drift(Record):
    """A month alone, and against its reference."""

    alone: Period
    reference: Reference | None = None
    reference_gate: Temporal | None = None
    caveats: tuple[Finding, ...] = ()
    placed: tuple[Placed, ...] = ()


class Measured(Record):
    """The checks of one asset."""

    stamp: str
    checks: tuple[Check, ...]
    drift: Drift | None = None


class Lookback(Record):
    """What the drift gates see in a month that has no verdict yet."""

    stamp: str
    observation: Observation


class Unfit(Record):
    """Why a window cannot be the reference. It is kept so that later months need not try again."""

    stamp: str
    objections: tuple[Finding, ...]


class Wait(Record):
    """A run that stopped for months which only an upstream asset can supply."""

    month: str
    awaited: tuple[str, ...]
    run: str
    quiet: bool


class Done(Record):
    """Written last of all, once a result has its annexes and its pages."""

    number: int
    shown: str
    """A hash of what the pages say that can change after they are written."""


class Shelves:
    def __init__(self, ledger: Ledger) -> None:
        self.extracts = ledger.shelf("loads", Stored, "scores", "outcomes")
        self.loads = ledger.shelf("loads", Load, "gate")
        self.gates = ledger.shelf("work", Gate, "validation_sample")
        self.measured = ledger.shelf("work", Measured)
        self.lookbacks = ledger.shelf("observations", Lookback)
        self.unfit = ledger.shelf("unfit", Unfit)
        self.waits = ledger.shelf("waits", Wait)
        self.done = ledger.shelf("done", Done)
        self.looks = ledger.shelf("looks", Look)
        self.shifts = ledger.shifts

    def every(self) -> list[Shelf[Any]]:
        return list(vars(self).values())
