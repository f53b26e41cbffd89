"""What is on record about a model. The timeline follows from these records alone."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Self

import numpy as np
import pandas as pd

from ..columns import Columns
from ..diagnosis import Diagnosis
from ..operating import Assumptions, OperatingPoint
from ..operating.advice import Advice
from ..operating.cutoffs import CutoffChange
from ..records import Finding, Record
from ..results import Check, Counts, Period, Result
from ..score_tables import ScoreTables
from .answer import Comparison
from .calendar import days_of
from .decisions import Decisions
from .facts import Facts, Figures
from .rounds import Protocol, ProtocolVersion
from .watch import Shift
from .young_labels import Look

# A few chargebacks are reversed, and leave the list of outcomes.
_OUTCOMES_WITHDRAWN = 0.05
# Reversals do not undo half of a month's events. A feed of labels that has broken or rolled does.
_EVENTS_KEPT = 0.5


class MonthRows(Record):
    """One month's archived rows. `model_version` is the version that the month mostly used."""

    month: str
    fingerprint: str
    content: str
    """The fingerprint of the columns that can move a verdict."""
    model_version: str | None = None
    wave_days: tuple[date, ...] = ()
    """The days of an attack, which a window leaves out."""


class Size(Record):
    """How much one reading of a month holds, in rows."""

    rows_by_day: tuple[int, ...]
    """Those with a score."""
    events: int
    outcome_rows: int | None = None
    """With two tables, the cases that the outcomes table lists."""

    @classmethod
    def of(
        cls, month: str, frame: pd.DataFrame, columns: Columns, outcome_rows: int | None = None
    ) -> Self:
        first, end = days_of(month)
        scored = frame[columns.score].notna() & frame[columns.date].notna()
        days = frame[columns.date][scored].dt.day.to_numpy(np.int64)
        return cls(
            rows_by_day=tuple(np.bincount(days - 1, minlength=(end - first).days).tolist()),
            events=int((frame[columns.outcome][scored] == 1).sum()),
            outcome_rows=outcome_rows,
        )

    @property
    def rows(self) -> int:
        return sum(self.rows_by_day)


class Load(Record):
    """A month as it was read from the source. A month keeps them all, and the last one stands."""

    number: int = 0
    rows: MonthRows
    columns: Columns
    """The mapping of the archived rows."""
    settings: str
    """A hash of the settings that the facts depend on."""
    size: Size
    is_labelled: bool
    """False if only the scores were read."""
    is_mature: bool
    checks: tuple[Check, ...] = ()
    """Checks 1 and 2 on the month alone."""
    counts: Counts | None = None
    caveats: tuple[Finding, ...] = ()
    facts: Facts
    recorded_at: datetime
    quiet: bool = False

    @property
    def month(self) -> str:
        return self.rows.month

    @property
    def usable(self) -> bool:
        return all(check.status != "failed" for check in self.checks)

    def would_lose(self, now: Size) -> bool:
        """Tell whether another reading of the month has lost rows or labels that this one has.

        Rows that were read young, or refused, may be corrected: no verdict vouches for them.
        """
        had = self.size
        has_fewer = now.rows < had.rows
        if now.outcome_rows is not None and had.outcome_rows:
            has_fewer |= now.outcome_rows < had.outcome_rows * (1 - _OUTCOMES_WITHDRAWN)
        # Where most cases were events, the outcomes were swapped, and fewer is the correction.
        has_fewer |= now.events < had.events * _EVENTS_KEPT and had.events < had.rows / 2
        return self.has_rolled_off(now) or (has_fewer and self.is_mature and self.usable)

    def has_rolled_off(self, now: Size) -> bool:
        """Tell whether the source has dropped the month, or its first days, as exports do."""
        if now.rows >= self.size.rows:
            return now.outcome_rows == 0 and self.size.events > 0 and self.is_mature
        had, has = np.flatnonzero(self.size.rows_by_day), np.flatnonzero(now.rows_by_day)
        return not len(has) or bool(has[0] > had[0])


class Window(Record):
    """The months that a verdict is about. A month that is refused is judged alone."""

    first: str
    last: str
    rows: tuple[MonthRows, ...]
    left_out: tuple[MonthRows, ...] = ()


class Judgement(Record):
    """A month's verdict, with all that its pages show. A month keeps them all; the last stands."""

    model: str
    month: str
    number: int = 0
    fingerprint: str = ""
    """A hash of `figures_in` this record as it was stored. A signature is bound to it."""
    former_fingerprint: str | None = None
    """The one that its pages showed in format 1."""
    result: Result
    month_refused: bool
    provisional: bool
    model_version: str | None
    window: Window
    alone: Period
    protocol: Protocol
    protocol_version: int
    round: int
    assumptions: Assumptions
    course: str | None = None
    """The month's course when it was judged. `comparison` and `answer` go with it."""
    comparison: Comparison | None = None
    answer: tuple[Finding, ...] = ()
    diagnosis: Diagnosis | None = None
    operating: OperatingPoint | None = None
    advice: Advice | None = None
    tables: ScoreTables | None = None
    package_version: str
    numpy_version: str | None = None
    recorded_at: datetime
    first_final_at: datetime | None = None
    """When the month got its first final verdict, if that was an earlier judgement."""
    quiet: bool = False
    """Loaded as history: its alerts are recorded, and sent to nobody."""

    @property
    def fingerprints(self) -> tuple[str | None, ...]:
        return self.fingerprint, self.former_fingerprint


_BOOKKEEPING = {
    "number",
    "fingerprint",
    "recorded_at",
    "first_final_at",
    "quiet",
    "protocol_version",
}
_BOOKKEEPING |= {"package_version", "numpy_version", "format_version"}


def figures_in(judgement: dict[str, Any]) -> Any:
    """Return a stored judgement without its wording, and without when and how it was filed."""
    return _unworded({name: judgement[name] for name in judgement.keys() - _BOOKKEEPING})


def _unworded(stored: Any) -> Any:
    if isinstance(stored, dict):
        return {name: _unworded(value) for name, value in stored.items() if name != "message"}
    return [_unworded(each) for each in stored] if isinstance(stored, list) else stored


class WeeklyLook(Record):
    number: int = 0
    look: Look
    judged_through: str = ""
    """The latest month that had a final verdict on that day."""
    figures: dict[str, Figures] = {}  # noqa: RUF012 (pydantic copies defaults)
    """Of each young month, on the labels that had arrived."""
    quiet: bool = False


class DailyShift(Record):
    number: int = 0
    shift: Shift
    quiet: bool = False


class RunOutcome(Record):
    """A run that failed, or the first one to succeed after it."""

    number: int = 0
    work: str
    """A month, or the name of a job that is about no single month."""
    month: str
    run: str
    failed: bool
    quiet: bool = False


@dataclass
class History:
    """A model's records: the latest of each month, and all of the other kinds in order."""

    protocols: list[ProtocolVersion] = field(default_factory=list)
    cutoffs: list[CutoffChange] = field(default_factory=list)
    loads: dict[str, Load] = field(default_factory=dict)
    judgements: dict[str, Judgement] = field(default_factory=dict)
    decisions: Decisions = field(default_factory=Decisions)
    looks: list[WeeklyLook] = field(default_factory=list)
    shifts: list[DailyShift] = field(default_factory=list)
    runs: list[RunOutcome] = field(default_factory=list)
    archived: set[tuple[str, str]] = field(default_factory=set)
    """The month and the fingerprint of each file of rows."""
    damaged: set[str] = field(default_factory=set)
    """The months whose latest load or judgement cannot be read."""

    def has_rows(self, rows: MonthRows) -> bool:
        return (rows.month, rows.fingerprint) in self.archived
