"""A model's settings joined to its history: which months are due, and under which protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from urllib.parse import quote

from ..core.columns import Columns
from ..core.falsification import planned_tests
from ..core.monitoring.calendar import last_month_ended, month_range
from ..core.monitoring.decisions import Acknowledgement
from ..core.monitoring.rounds import Protocol, ProtocolVersion, needs_new_version, version_covering
from ..core.policy import Policy, choose_method
from ..io.reading import ReadOptions
from ..settings import ModelSettings
from ..storage.ledger import Ledger
from .feeds import Feed, Part
from .handover import Shelves


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Setup:
    """What applies to one month: its protocol version, and that mapping plus the battery's."""

    version: ProtocolVersion
    columns: Columns

    @property
    def protocol(self) -> Protocol:
        return self.version.protocol


class Model:
    """Made anew for each step, since it remembers the time and the protocols that it first saw.

    Without `with_gx`, checks 1 and 2 are computed directly, and leave no Data Docs. `feeds`
    stand in for the sources that the settings name.
    """

    def __init__(
        self,
        settings: ModelSettings,
        at: datetime | None = None,
        *,
        with_gx: bool = True,
        feeds: Mapping[Part, Feed] | None = None,
    ) -> None:
        self.settings = settings
        self.ledger = Ledger(settings.storage, settings.name)
        self.shelves = Shelves(self.ledger)
        self.now = at or now()
        self.with_gx = with_gx
        self.feeds = feeds or {}
        self._setups: dict[int, Setup] = {}

    @property
    def read_options(self) -> ReadOptions:
        return self.settings.read.model_copy(update={"time_zone": self.settings.time_zone})

    def report_link(self, page: str) -> str:
        if base := self.settings.report_url:
            return f"{base}/{quote(page)}"
        return self.ledger.pages.path(page).as_uri()

    def last_mature(self, at: datetime | None = None) -> str:
        settings = self.settings
        return last_month_ended(at or self.now, settings.time_zone, settings.label_maturity_days)

    def months_through(self, last: str) -> list[str]:
        return month_range(self.settings.start, min(last, self.settings.end or last))

    def ended_months(self) -> list[str]:
        return self.months_through(last_month_ended(self.now, self.settings.time_zone))

    def setup(self, month: str) -> Setup:
        return self.setup_of(version_covering(month, self.versions))

    def setup_of(self, version: ProtocolVersion) -> Setup:
        if version.number not in self._setups:
            columns = version.protocol.with_battery_of(self.settings.columns)
            self._setups[version.number] = Setup(version, columns)
        return self._setups[version.number]

    @cached_property
    def versions(self) -> list[ProtocolVersion]:
        """Those recorded, and the one that the settings are about to add."""
        recorded = self.ledger.versions()
        pending = self._pending_version(recorded)
        return [*recorded, pending] if pending else recorded

    @cached_property
    def acknowledgements(self) -> list[Acknowledgement]:
        return self.ledger.acknowledgements()

    def record_protocol(self) -> None:
        while pending := self._pending_version(self.ledger.versions()):
            self.ledger.add_version(pending)

    def _pending_version(self, recorded: Sequence[ProtocolVersion]) -> ProtocolVersion | None:
        settings = self.settings
        policy = Policy.model_validate({"mode": settings.mode} | settings.policy)
        kept = recorded[-1].protocol.method_version if recorded else None
        method = choose_method(settings.method, policy, kept)
        protocol = Protocol(
            method_version=method,
            policy=policy.under(method),
            seed=settings.seed,
            columns=settings.columns,
            rescore=settings.rescore,
            start=settings.start,
            window_months=settings.window_months,
            reference=settings.reference,
        )
        if not needs_new_version(recorded, protocol, settings.amendment, self._judged_under):
            return None
        return ProtocolVersion(
            number=len(recorded) + 1,
            protocol=protocol,
            planned_tests=planned_tests(settings.columns, settings.operating.cutoff),
            amendment=settings.amendment if recorded else None,
            recorded_at=self.now,
        )

    def _judged_under(self) -> dict[str, list[Protocol]]:
        ledger = self.ledger
        return {month: ledger.tried(month) for month in ledger.tried_months()}
