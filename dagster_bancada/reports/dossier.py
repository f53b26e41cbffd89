"""Everything that one report is written from."""

from collections.abc import Sequence
from dataclasses import dataclass

from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.monitoring.rounds import ProtocolVersion
from dagster_bancada.core.operating import OperatingPoint
from dagster_bancada.core.results import Result


@dataclass(frozen=True, kw_only=True)
class Dossier:
    result: Result
    """The verdict and the falsification tests are always taken from here."""
    operating: OperatingPoint | None = None
    title: str
    """The model's name, or the file's."""
    month: MonthResult | None = None
    """None for a sample validated outside monthly monitoring."""
    history: Sequence[MonthResult] = ()
    """Each month's standing result, up to and including this one."""
    earlier_results: Sequence[MonthResult] = ()
    """This month's superseded results."""
    alerts: Sequence[Alert] = ()
    """The model's alerts, up to this month."""
    versions: Sequence[ProtocolVersion] = ()
    round: int | None = None
    """None when rounds were not counted."""
    package_version: str
