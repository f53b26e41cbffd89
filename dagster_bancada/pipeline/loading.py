"""Archiving a month's rows and gating the month alone. A month never loaded is not an empty one."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Literal, TypeVar

import pandas as pd

from ..core.monitoring.months import MonthRows
from ..core.monitoring.tables import join_outcomes, main_version, of_version
from ..core.protocol import gate_is_open
from ..core.records import Finding, Record
from ..core.results import Check, Counts
from ..errors import InputError
from ..frozen import Frozen
from ..settings import TwoTables
from ..storage.fingerprints import digest, fingerprint
from .extracts import Extract, extract_outcomes, extract_scores
from .feeds import Feed, own_feed
from .gates import run_expectations
from .model import Model, Setup

Part = Literal["scores", "outcomes"]
T = TypeVar("T")


class WaitingError(InputError):
    """Months that come from an upstream asset, and so cannot be loaded from here."""

    def __init__(self, *months: str) -> None:
        super().__init__(
            f"This run waits for {', '.join(months)}. Materialize scores, outcomes and "
            "scored_outcomes for those months, then run it again."
        )
        self.months = months


class Stored(Record):
    """Where a month's latest extract lies."""

    fingerprint: str
    rows: int
    reading: str
    caveats: tuple[Finding, ...]
    read_at: datetime


class Load(Record):
    """A month's joined rows, and the outcome of its own gate."""

    rows: MonthRows
    checks: tuple[Check, ...]
    counts: Counts
    caveats: tuple[Finding, ...]
    read_at: datetime

    @property
    def usable(self) -> bool:
        return gate_is_open(self.checks)


class Loader:
    """Loads months under one column mapping. `feeds` are the upstream assets' values, if any."""

    def __init__(self, model: Model, setup: Setup, feeds: dict[Part, Feed] | None = None) -> None:
        self.model, self.setup, self.columns = model, setup, setup.columns
        data = model.settings.data
        self._two_tables = data if isinstance(data, TwoTables) else None
        sources = (data.scores, data.outcomes) if isinstance(data, TwoTables) else (data, data)
        own = (own_feed(source, model.read_options) for source in sources)
        declared = isinstance(data, TwoTables) and (data.absent_is_non_event, data.listed_is_event)
        self._reading = digest(_chosen(model.read_options), declared)
        self._feeds = dict(zip(("scores", "outcomes"), own, strict=True)) | (feeds or {})

    @property
    def reads_alone(self) -> bool:
        return all(self._feeds.values())

    def rehearse(self, month: str) -> tuple[str, ...]:
        """Read the month and store nothing. Returns how each column was read."""
        feeds = self._feed("outcomes", month), self._feed("scores", month)
        scores = extract_scores(self.model, month, self.columns, feeds[1])
        if not self._two_tables:
            return scores.notes
        return (
            scores.notes
            + extract_outcomes(self.model, month, self.columns, scores.frame, *feeds).notes
        )

    def load_scores(self, month: str) -> Extract:
        extract = extract_scores(self.model, month, self.columns, self._feed("scores", month))
        return self._store(month, "scores", extract)

    def load_outcomes(self, month: str) -> Extract:
        feeds = self._feed("outcomes", month), self._feed("scores", month)
        extract = extract_outcomes(self.model, month, self.columns, self.scores(month), *feeds)
        return self._store(month, "outcomes", extract)

    def scores(self, month: str) -> pd.DataFrame:
        return self._part(month, "scores")[1]

    def join_and_gate(self, month: str) -> tuple[Load, pd.DataFrame]:
        stored, frame = self._part(month, "scores")
        identity, caveats, read_at = stored.fingerprint, stored.caveats, stored.read_at
        reading = stored.reading
        if self._two_tables:
            listed, outcomes = self._part(month, "outcomes")
            absence = self._two_tables.absent_is_non_event
            frame = join_outcomes(frame, outcomes, self.columns, absent_is_non_event=absence)
            identity = self.model.ledger.archive(month, frame)
            caveats, read_at, reading = caveats + listed.caveats, listed.read_at, listed.reading
        version = main_version(frame, self.columns)
        own = of_version(frame, self.columns, version, main=version)
        if others := len(frame) - len(own):
            events = frame[self.columns.outcome].sum() - own[self.columns.outcome].sum()
            caveats += (Finding.of("other_versions_rows", rows=others, events=int(events)),)
        protocol = self.model.setup(month).protocol
        gate = run_expectations(self.model, month, "month", own, self.columns, protocol)
        judged = list(self.setup.protocol.columns.kinds())
        rows = MonthRows(
            month=month,
            fingerprint=identity,
            model_version=version,
            reading=reading,
            core_fingerprint=fingerprint(frame[judged]) if len(judged) < frame.shape[1] else None,
        )
        load = Load(
            rows=rows, checks=gate.checks, counts=gate.counts, caveats=caveats, read_at=read_at
        )
        self.model.files.put(self._name(month, "gate"), load)
        return load, frame

    def loaded(self, month: str) -> Load | None:
        load = self.model.files.get(self._name(month, "gate"), Load)
        return load if load and self._is_current(month, load.read_at) else None

    def has_rows(self, month: str) -> bool:
        load = self.loaded(month)
        return load is not None and self.model.ledger.has_rows(month, load.rows.fingerprint)

    def loads(self, months: Iterable[str], *, with_rows: bool = True) -> list[Load]:
        """Each month's load, made now where it is missing and the source allows."""
        loads, awaited = [], []
        for month in months:
            load = self.loaded(month)
            if load and (not with_rows or self.model.ledger.has_rows(month, load.rows.fingerprint)):
                loads.append(self._reread(load) if with_rows else load)
            elif self.reads_alone:
                loads.append(self._load(month))
            else:
                awaited.append(month)
        if awaited:
            raise WaitingError(*awaited)
        return loads

    def _load(self, month: str) -> Load:
        self.load_scores(month)
        if self._two_tables:
            self.load_outcomes(month)
        return self.join_and_gate(month)[0]

    def _reread(self, load: Load) -> Load:
        """A window should not mix two readings. Rows that the source no longer has must do."""
        if load.rows.reading != self._reading and self.reads_alone:
            with suppress(InputError):
                return self._load(load.rows.month)
        return load

    def _is_current(self, month: str, read_at: datetime) -> bool:
        """Labels read before they matured do not stand for the month once it has."""
        return not self.model.last_mature(read_at) < month <= self.model.last_mature()

    def _feed(self, part: Part, month: str) -> Feed:
        if feed := self._feeds[part]:
            return feed
        raise WaitingError(month)

    def _store(self, month: str, part: Part, extract: Extract) -> Extract:
        name = self._name(month, part)
        before = self.model.files.get(name, Stored)
        if part == "scores" and extract.frame.empty and before and before.rows:
            raise InputError(
                f"The source no longer has rows for {month}, where it had {before.rows}. What was "
                "archived stands. Restore them, or leave that month out of the run."
            )
        stored = Stored(
            reading=self._reading,
            fingerprint=self.model.ledger.archive(month, extract.frame),
            rows=len(extract.frame),
            caveats=extract.caveats,
            read_at=self.model.now,
        )
        self.model.files.put(name, stored)
        return extract

    def _part(self, month: str, part: Part) -> tuple[Stored, pd.DataFrame]:
        ledger, stored = self.model.ledger, self.model.files.get(self._name(month, part), Stored)
        if (
            stored
            and self._is_current(month, stored.read_at)
            and ledger.has_rows(month, stored.fingerprint)
        ):
            return stored, ledger.rows(month, stored.fingerprint)
        (self.load_scores if part == "scores" else self.load_outcomes)(month)
        return self._part(month, part)

    def _name(self, month: str, part: str) -> str:
        """A load stands only for its mapping and months and, for its gate, the month's policy."""
        key = [_chosen(self.columns), self.model.settings.time_zone]
        if part == "gate":
            key.append(_chosen(self.model.setup(month).protocol.policy))
        return f"loads/{month}/{part}-{digest(*key)}.json"


def _chosen(settings: Frozen) -> object:
    """Without defaults, so that a setting added in a later release changes no key."""
    return settings.model_dump(mode="json", exclude_defaults=True)


def under_each_mapping(
    model: Model, month: str, step: Callable[[Loader], T], feeds: dict[Part, Feed] | None = None
) -> T:
    """Do a step for the month's own mapping, and for those of later windows that may hold it."""
    own = model.setup(month)
    outcome = step(Loader(model, own, feeds))
    later = {
        setup.columns: setup for setup in map(model.setup_of, model.versions[own.version.number :])
    }
    for columns, setup in later.items():
        if columns != own.columns:
            # An old month may lack a newer column. The window that needs it will say so.
            with suppress(InputError):
                step(Loader(model, setup, feeds))
    return outcome
