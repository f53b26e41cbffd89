"""Everything that one report is written from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from dagster_bancada.core.diagnosis import Diagnosis
from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.decisions import NO_DECISIONS, Decisions
from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.monitoring.rounds import ProtocolVersion
from dagster_bancada.core.monitoring.standing import Standing, standing_of_sample
from dagster_bancada.core.operating import OperatingPoint
from dagster_bancada.core.results import Result

from .timeline import Entry, timeline


@dataclass(frozen=True, kw_only=True)
class SampleFile:
    """Where a single sample came from, so that a signed page can be tied to its rows."""

    name: str
    fingerprint: str
    run_at: datetime


@dataclass(frozen=True, kw_only=True)
class Dossier:
    """The records about one month, or one sample, that its pages are written from."""

    result: Result
    """The verdict and the falsification tests are always taken from here."""
    operating: OperatingPoint | None = None
    diagnosis: Diagnosis | None = None
    title: str
    """The model's name, or the file's."""
    month: MonthResult | None = None
    """None for a sample validated outside monthly monitoring."""
    file: SampleFile | None = None
    """None for a monitored month, whose result holds its own fingerprints."""
    history: Sequence[MonthResult] = ()
    """Each month's standing result, up to and including this one."""
    standings: Mapping[str, Standing] = field(default_factory=dict)
    """By month. If empty, they follow from `history` alone, which knows of no score shift."""
    earlier_results: Sequence[MonthResult] = ()
    """This month's superseded results."""
    alerts: Sequence[Alert] = ()
    """The model's alerts, up to this month."""
    versions: Sequence[ProtocolVersion] = ()
    round: int | None = None
    """None when rounds were not counted."""
    package_version: str
    decisions: Decisions = NO_DECISIONS
    fingerprint: str | None = None
    """The hash of the stored result, which a signature is bound to."""
    full_threshold_table: bool = False
    """True to write a row for every distinct score, where about a thousand are usual."""

    @cached_property
    def entries(self) -> list[Entry]:
        """The model's months, ending with this one."""
        if self.month is None:
            return []
        entries = timeline([*self.history, self.month], self.alerts, self.standings)
        return [entry for entry in entries if entry.month <= self.month.month]

    @property
    def standing(self) -> Standing:
        standing = (
            self.entries[-1].standing
            if self.month
            else standing_of_sample(self.result, self.diagnosis)
        )
        assert standing, "`standings` lacks the month of this dossier"
        return standing
