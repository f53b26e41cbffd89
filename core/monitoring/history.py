"""What is on record about a model. The timeline follows from these records alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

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


class MonthRows(Record):
    """One month's archived rows. `model_version` is the version that the month mostly used."""

    month: str
    fingerprint: str
    content: str
    """The fingerprint of the columns that can move a verdict."""
    model_version: str | None = None
    wave_days: tuple[date, ...] = ()
    """The days of an attack, which a window leaves out."""


class Load(Record):
    """A month as it was read from the source. A month keeps them all, and the last one stands."""

    number: int = 0
    rows: MonthRows
    columns: Columns
    """The mapping of the archived rows."""
    settings: str
    """A hash of the settings that the facts depend on."""
    rows_by_day: tuple[int, ...]
    outcome_rows: int | None = None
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

    def would_lose(self, rows_by_day: Sequence[int], outcome_rows: int | None) -> bool:
        """Tell whether another reading of the month has lost rows that this one must keep.

        Rows that were read young, or refused, may be corrected: no verdict vouches for them.
        """
        if self.has_rolled_off(rows_by_day, outcome_rows):
            return True
        outcomes = (self.outcome_rows or 0) * (1 - _OUTCOMES_WITHDRAWN)
        has_fewer_outcomes = outcome_rows is not None and outcome_rows < outcomes
        has_fewer = sum(rows_by_day) < sum(self.rows_by_day) or has_fewer_outcomes
        return has_fewer and self.is_mature and self.usable

    def has_rolled_off(self, rows_by_day: Sequence[int], outcome_rows: int | None) -> bool:
        """Tell whether the source has dropped the month, or its first days, as exports do."""
        had, has = np.flatnonzero(self.rows_by_day), np.flatnonzero(rows_by_day)
        if not len(had) or sum(rows_by_day) >= sum(self.rows_by_day):
            return outcome_rows == 0 and bool(self.outcome_rows) and self.is_mature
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
    quiet: bool = False
    """Loaded as history: its alerts are recorded, and sent to nobody."""

    @property
    def fingerprints(self) -> tuple[str | None, ...]:
        return self.fingerprint, self.former_fingerprint


_BOOKKEEPING = {"number", "fingerprint", "recorded_at", "quiet", "protocol_version"}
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


def rows_by_day(month: str, frame: pd.DataFrame, columns: Columns, zone: str) -> tuple[int, ...]:
    """Count a month's scored rows on each of its days."""
    first, end = days_of(month)
    dates = frame[columns.date][frame[columns.score].notna()].dropna()
    days = (dates if dates.dt.tz is None else dates.dt.tz_convert(zone)).dt.day.to_numpy(np.int64)
    return tuple(np.bincount(days - 1, minlength=(end - first).days).tolist())
