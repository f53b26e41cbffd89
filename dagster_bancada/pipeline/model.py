"""A model's settings joined to its records and its source."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import Self, TypeVar
from urllib.parse import quote
from zoneinfo import ZoneInfo

from ..core.columns import Columns
from ..core.falsification import planned_tests
from ..core.monitoring.calendar import days_of, last_month_ended, month_of, month_range
from ..core.monitoring.facts import Rules
from ..core.monitoring.history import History
from ..core.monitoring.rounds import Protocol, ProtocolVersion, needs_new_version, version_covering
from ..core.monitoring.timeline import Memo, Timeline
from ..core.operating import Assumptions
from ..core.operating.cutoffs import CutoffChange, in_force, next_change
from ..core.policy import Policy, choose_method
from ..core.records import Record
from ..errors import ProtocolError
from ..settings import ModelSettings
from ..storage.ledger import Ledger, ScratchLedger
from .migration import migrate
from .sources import Source

R = TypeVar("R", bound=Record)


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
    """Reads the history once, and keeps it up to date with what it appends itself.

    Without `with_gx`, checks 1 and 2 are computed directly, and leave no Data Docs.
    """

    def __init__(
        self,
        settings: ModelSettings,
        at: datetime | None = None,
        *,
        source: Source | None = None,
        ledger: Ledger | None = None,
        with_gx: bool = True,
    ) -> None:
        self.settings, self.now = settings, at or now()
        self.source = source or Source(settings)
        self.ledger = ledger or Ledger(settings.storage, settings.name)
        self.with_gx, self.memo = with_gx, Memo()
        self._setups: dict[int, Setup] = {}
        self._rules: dict[str, Rules] = {}

    @classmethod
    def of(cls, settings: ModelSettings | str | os.PathLike[str]) -> Self:
        """Open a model by its settings, or by its YAML file."""
        if isinstance(settings, ModelSettings):
            return cls(settings)
        return cls(ModelSettings.from_yaml(settings))

    @property
    def is_replay(self) -> bool:
        """True in a backtest, which hides the labels not yet known, and writes no pages."""
        return isinstance(self.ledger, ScratchLedger)

    @cached_property
    def history(self) -> History:
        if self.is_replay:
            return History()
        migrate(self.ledger, self.settings)
        return self.ledger.read()

    @cached_property
    def timeline(self) -> Timeline:
        last = min(month_of(self.today), self.settings.end or "9999-12")
        loud_from = self.settings.alerts_from or ""
        return Timeline(self.history, self.rules, self.now, self.today, last, loud_from, self.memo)

    def append(self, record: R, to: list[R] | dict[str, R], month: str = "") -> R:
        """Store a record, and add it to the part of the history that it belongs `to`."""
        stored = self.ledger.append(record, month)
        if isinstance(to, dict):
            to[month] = stored
        else:
            to.append(stored)
        self.move_to(self.now)
        return stored

    def move_to(self, moment: datetime) -> None:
        self.now = moment
        vars(self).pop("timeline", None)

    @property
    def today(self) -> date:
        return self.now.astimezone(ZoneInfo(self.settings.time_zone)).date()

    def last_mature(self, days_ago: int = 0) -> str:
        settings = self.settings
        days = settings.label_maturity_days + days_ago
        return last_month_ended(self.now, settings.time_zone, days)

    def months_through(self, last: str) -> list[str]:
        return month_range(self.settings.start, min(last, self.settings.end or last))

    def ended_months(self, days_ago: int = 0) -> list[str]:
        return self.months_through(last_month_ended(self.now, self.settings.time_zone, days_ago))

    def report_link(self, page: str) -> str:
        if base := self.settings.report_url:
            return f"{base}/{quote(page)}"
        return self.ledger.pages.path(page).as_uri()

    def setup(self, month: str) -> Setup:
        version = version_covering(month, self.versions)
        if version.number not in self._setups:
            columns = version.protocol.with_battery_of(self.settings.columns)
            self._setups[version.number] = Setup(version, columns)
        return self._setups[version.number]

    @cached_property
    def versions(self) -> list[ProtocolVersion]:
        """The protocols on record, and the one that the settings are about to add."""
        recorded = self.history.protocols
        pending = self._pending_version(recorded)
        return [*recorded, pending] if pending else [*recorded]

    @cached_property
    def protocol_fault(self) -> str | None:
        """Why the settings fail each run, if they change the protocol with no amendment."""
        try:
            self.setup(self.settings.start)
        except ProtocolError as error:
            return str(error)
        return None

    def rules(self, month: str) -> Rules:
        """Settings that are refused must not also stop the alerts, so those on record apply."""
        if month not in self._rules:
            versions = self.history.protocols if self.protocol_fault else self.versions
            settings, protocol = self.settings, version_covering(month, versions).protocol
            pin = protocol.reference
            self._rules[month] = Rules(
                max_drop=protocol.policy.max_drop,
                max_psi=settings.max_psi,
                max_volume_ratio=settings.max_volume_ratio,
                max_flag_ratio=settings.max_flag_ratio,
                currency=settings.operating.currency,
                pinned=(pin.first, pin.last) if pin else None,
                confirmed=month in settings.confirmed_months,
            )
        return self._rules[month]

    @cached_property
    def assumptions(self) -> Assumptions:
        """The operator's figures, with each cut-off from the day on which it applied."""
        changes, pending = self.history.cutoffs, self._pending_cutoff()
        return in_force([*changes, pending] if pending else changes, self.settings.operating)

    def record_protocol(self) -> None:
        recorded = self.history.protocols
        while pending := self._pending_version(recorded):
            if not self.ledger.create(pending, pending.number):
                pending = self.ledger.whole(ProtocolVersion)[len(recorded)]
            recorded.append(pending)

    def record_cutoffs(self) -> None:
        """Put a changed cut-off on record before any case is counted under it."""
        recorded = self.history.cutoffs
        while pending := self._pending_cutoff():
            if not self.ledger.create(pending, len(recorded) + 1):
                pending = self.ledger.whole(CutoffChange)[len(recorded)]
            recorded.append(pending)

    def _pending_cutoff(self) -> CutoffChange | None:
        judged = [month for month, each in self.history.judgements.items() if not each.provisional]
        through = days_of(max(judged))[1] - timedelta(days=1) if judged else None
        changes, asked = self.history.cutoffs, self.settings.operating
        return next_change(changes, asked, now=self.now, today=self.today, judged_through=through)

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
        if not needs_new_version(recorded, protocol, settings.amendment, self.ledger.rounds):
            return None
        return ProtocolVersion(
            number=len(recorded) + 1,
            protocol=protocol,
            planned_tests=planned_tests(settings.columns, settings.operating),
            amendment=settings.amendment if recorded else None,
            recorded_at=self.now,
        )
