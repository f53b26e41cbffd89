"""What is kept of a month: its rows' identity, its window, its reference and its result."""

from datetime import date, datetime

from ..diagnosis.records import AtCutoff
from ..policy import FIRST_METHOD, Method
from ..records import FORMAT_VERSION, Finding, Interval, Record
from ..results import Period, Result, Temporal
from .evidence import Placed
from .rounds import Protocol
from .screening import Profile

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
    """The months that were refused when looked at alone."""


class Observation(Record):
    """What the drift gates saw in one month. The month's course follows from these alone."""

    month: str
    model_version: str | None
    provisional: bool
    max_drop: float
    first_month: str
    first_day: date | None
    last_day: date | None
    """The span of the window's cases, which is short just after a retraining."""
    window_auroc: Interval | None
    """None if the window did not pass the entry checks."""
    alone: Period
    within: Temporal | None
    """Check 8, which compares the two ends of the window."""
    reference: Reference | None
    reference_gate: Temporal | None
    method_version: Method = FIRST_METHOD
    placed: tuple[Placed, ...] = ()
    """Under method 2, the month's events. Those of earlier months under method 1 come first."""

    @property
    def gates(self) -> tuple[Temporal, ...]:
        """Check 8 and the reference gate, where each applied."""
        return tuple(gate for gate in (self.within, self.reference_gate) if gate)

    @property
    def gate_fired(self) -> bool:
        return any(gate.fired for gate in self.gates)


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
    numpy_version: str | None = None
    """The library whose generator drew the resamples."""
    unlike: tuple[Profile, ...] = ()
    """For a month that was refused as unlike those before it: their profiles, and then its own."""
    placed: tuple[Placed, ...] = ()
    """See `Observation.placed`."""

    def repeats(self, other: "MonthResult") -> bool:
        """Tell whether both results come from the same rows of the month and the same protocol."""
        mine, theirs = self.window.rows[-1], other.window.rows[-1]
        return (mine.content, self.protocol) == (theirs.content, other.protocol)

    @property
    def observation(self) -> Observation:
        result = self.result
        return Observation(
            month=self.month,
            model_version=self.model_version,
            provisional=self.provisional,
            max_drop=result.policy.max_drop,
            first_month=self.window.first,
            first_day=result.counts.first_day,
            last_day=result.counts.last_day,
            window_auroc=result.auroc if result.temporal else None,
            alone=self.alone,
            within=result.temporal,
            reference=self.reference,
            reference_gate=self.reference_gate,
            method_version=result.method_version,
            placed=self.placed,
        )

    @property
    def gates(self) -> tuple[Temporal, ...]:
        return self.observation.gates

    @property
    def degraded(self) -> bool:
        return self.observation.gate_fired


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
    cutoff: AtCutoff | None = None
    """The flag rate at production's cut-off, if one is set."""
    expected_auroc: float | None = None
    """What the scores alone predict. It cannot show that the score still works."""
    method_version: Method = FIRST_METHOD
