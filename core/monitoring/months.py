"""What is kept of a month: its rows' identity, its window, its reference and its result."""

from datetime import datetime

from ..records import FORMAT_VERSION, Finding, Interval, Record
from ..results import Period, Result, Temporal
from .rounds import Protocol

MONITOR_VERSION = 2
"""Version 1 called a score recovered too early, and did not compare a month with those before."""


class MonthRows(Record):
    """One month's archived rows. `model_version` is the version that the month mostly used."""

    month: str
    fingerprint: str
    model_version: str | None = None
    reading: str | None = None
    """A hash of the settings that gave the cells their meaning."""
    core_fingerprint: str | None = None
    """Of the columns that can move the verdict, when the rows have others too."""

    @property
    def content(self) -> str:
        return self.core_fingerprint or self.fingerprint


class Reference(Record):
    """The frozen period that later months are compared with."""

    format_version: int = FORMAT_VERSION
    first: str
    last: str
    model_version: str | None
    pinned: bool
    rows: tuple[MonthRows, ...]
    cases: int
    events: int
    auroc: Interval


class Window(Record):
    first: str
    last: str
    rows: tuple[MonthRows, ...]
    left_out: tuple[MonthRows, ...] = ()
    """Months that failed their own gate."""


class MonthResult(Record):
    """One judgement of one month. A month keeps them all, numbered from 1; the last one stands."""

    format_version: int = FORMAT_VERSION
    model: str
    month: str
    number: int
    result: Result
    """Of the trailing window, or of the month alone when `month_refused`."""
    month_refused: bool
    provisional: bool
    model_version: str | None
    window: Window
    alone: Period
    reference: Reference | None
    reference_gate: Temporal | None
    protocol: Protocol
    protocol_version: int
    round: int
    cutoff: float | None
    stamp: str
    """A hash of the protocol and the rows."""
    package_version: str
    recorded_at: datetime
    quiet: bool = False
    """Loaded as history: its alerts are recorded, and sent to nobody."""
    monitor_version: int = 1
    """The version of the monitoring rules that judged it. See `MONITOR_VERSION`."""

    def repeats(self, other: "MonthResult") -> bool:
        """Tell whether both results come from the same rows of the month and the same protocol."""
        mine, theirs = self.window.rows[-1], other.window.rows[-1]
        return (mine.content, self.protocol) == (theirs.content, other.protocol)

    @property
    def gates(self) -> tuple[Temporal, ...]:
        """Check 8 and the reference gate, where each applied."""
        return tuple(gate for gate in (self.result.temporal, self.reference_gate) if gate)

    @property
    def degraded(self) -> bool:
        return any(gate.fired for gate in self.gates)


class ScoreShift(Record):
    """A month's scores against the reference's, which needs no labels."""

    format_version: int = FORMAT_VERSION
    month: str
    scored: int
    psi: float | None
    volume_ratio: float | None
    shifted: bool | None
    findings: tuple[Finding, ...]
    quiet: bool = False
