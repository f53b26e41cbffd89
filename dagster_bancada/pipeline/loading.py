"""Archiving a month's rows and gating the month alone. A month never loaded is not an empty one."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

import pandas as pd

from ..core.monitoring.months import MonthRows
from ..core.monitoring.screening import Profile, has_lost_rows
from ..core.monitoring.tables import join_outcomes, main_version, of_version, scored_volume
from ..core.records import Finding
from ..errors import InputError
from ..frozen import Frozen
from ..settings import TwoTables
from ..storage.fingerprints import digest, fingerprint
from .extracts import Extract, extract_outcomes, extract_scores
from .feeds import Feed, Part, own_feed
from .gates import gate_month
from .handover import Load, Stored
from .model import Model, Setup
from .waiting import WaitingError

T = TypeVar("T")


class LostRowsError(InputError):
    """The source holds fewer rows for a month than those that a verdict rests on."""


class Loader:
    """Loads months under one column mapping. Only the methods named `load_` read the source.

    `feeds` are the upstream assets' values, if any.
    """

    def __init__(
        self,
        model: Model,
        setup: Setup,
        feeds: dict[Part, Feed] | None = None,
        *,
        accept_lost_rows: bool = False,
    ) -> None:
        self.model, self.setup, self.columns = model, setup, setup.columns
        data = model.settings.data
        self._two_tables = data if isinstance(data, TwoTables) else None
        sources = (data.scores, data.outcomes) if isinstance(data, TwoTables) else (data, data)
        own = (own_feed(source, model.read_options) for source in sources)
        declared = isinstance(data, TwoTables) and (data.absent_is_non_event, data.listed_is_event)
        self.reading = digest(_chosen(model.read_options), declared)
        self._feeds: dict[Part, Feed | None] = {"scores": next(own), "outcomes": next(own)}
        self._feeds |= {**model.feeds, **(feeds or {})}
        self._accept_lost_rows = accept_lost_rows
        self._mapping = (_chosen(self.columns), model.settings.time_zone)

    @property
    def parts(self) -> tuple[Part, ...]:
        return ("scores", "outcomes") if self._two_tables else ("scores",)

    @property
    def reads_alone(self) -> bool:
        return all(self._feeds.values())

    def can_read(self, part: Part) -> bool:
        return self.reads_alone if part == "outcomes" else self._feeds[part] is not None

    def peek(self, month: str) -> Iterator[tuple[Part, Extract]]:
        """Read the month from the source, and store nothing."""
        scores = self._extract(month, "scores")
        yield "scores", scores
        if self._two_tables:
            yield "outcomes", self._extract(month, "outcomes", scores.frame)

    def differs_at_source(self, month: str) -> bool:
        """Tell whether loading the month again would change its rows."""
        changed = False
        for part, extract in self.peek(month):
            self._refuse_lost_rows(month, part, extract)
            before = self.stored(month, part)
            changed |= before is None or before.fingerprint != fingerprint(extract.frame)
        return changed

    def load_part(self, month: str, part: Part) -> Extract:
        scores = self.rows_of(month, "scores") if part == "outcomes" else None
        extract = self._extract(month, part, scores)
        self._refuse_lost_rows(month, part, extract)
        stored = Stored(
            reading=self.reading,
            fingerprint=self.model.ledger.rows.add(month, extract.frame),
            rows=len(extract.frame),
            caveats=extract.caveats,
            read_at=self.model.now,
        )
        if part == "scores":
            stored = self.with_volume(stored, extract.frame)
        self.put_stored(month, part, stored)
        return extract

    def join_and_gate(self, month: str) -> tuple[Load, pd.DataFrame]:
        stored, frame = self._require(month, "scores"), self.rows_of(month, "scores")
        identity, caveats = stored.fingerprint, stored.caveats
        if self._two_tables:
            stored, outcomes = self._require(month, "outcomes"), self.rows_of(month, "outcomes")
            absence = self._two_tables.absent_is_non_event
            frame = join_outcomes(frame, outcomes, self.columns, absent_is_non_event=absence)
            identity, caveats = self.model.ledger.rows.add(month, frame), caveats + stored.caveats
        version = main_version(frame, self.columns)
        own = of_version(frame, self.columns, version, main=version)
        if others := len(frame) - len(own):
            events = frame[self.columns.outcome].sum() - own[self.columns.outcome].sum()
            caveats += (Finding.of("other_versions_rows", rows=others, events=int(events)),)
        checks, counts = gate_month(self.model, month, own, self.columns)
        judged = list(self.setup.protocol.columns.kinds())
        rows = MonthRows(
            month=month,
            fingerprint=identity,
            model_version=version,
            reading=stored.reading,
            core_fingerprint=fingerprint(frame[judged]) if len(judged) < frame.shape[1] else None,
        )
        load = Load(
            rows=rows,
            checks=checks,
            counts=counts,
            caveats=caveats,
            read_at=stored.read_at,
            profile=Profile.of(month, frame, self.columns),
        )
        self.put_load(load)
        return load, frame

    def loaded(self, month: str) -> Load | None:
        load = self.model.shelves.loads.get(month, self._label(month, "gate"))
        return load if load and self._is_current(month, load.read_at) else None

    def has_rows(self, month: str) -> bool:
        load = self.loaded(month)
        return load is not None and self.model.ledger.rows.has(month, load.rows.fingerprint)

    def stored(self, month: str, part: Part) -> Stored | None:
        return self.model.shelves.extracts.get(month, self._label(month, part))

    def has_part(self, month: str, part: Part) -> bool:
        stored = self.stored(month, part)
        return (
            stored is not None
            and self._is_current(month, stored.read_at)
            and self.model.ledger.rows.has(month, stored.fingerprint)
        )

    def rows_of(self, month: str, part: Part) -> pd.DataFrame:
        return self.model.ledger.rows.read(month, self._require(month, part).fingerprint)

    def with_volume(self, stored: Stored, scores: pd.DataFrame) -> Stored:
        version = main_version(scores, self.columns)
        volume = scored_volume(scores, self.columns)
        return stored.model_copy(update={"model_version": version, "volume": volume})

    def put_stored(self, month: str, part: Part, stored: Stored) -> None:
        self.model.shelves.extracts.put(stored, month, self._label(month, part))

    def put_load(self, load: Load) -> None:
        month = load.rows.month
        self.model.shelves.loads.put(load, month, self._label(month, "gate"))

    def _require(self, month: str, part: Part) -> Stored:
        if stored := self.stored(month, part):
            return stored
        raise WaitingError(month)

    def _extract(self, month: str, part: Part, scores: pd.DataFrame | None = None) -> Extract:
        feed, scores_feed = self._feeds[part], self._feeds["scores"]
        if feed is None or scores_feed is None:
            raise WaitingError(month)
        if scores is None:
            return extract_scores(self.model, month, self.columns, feed)
        return extract_outcomes(self.model, month, self.columns, scores, feed, scores_feed)

    def _refuse_lost_rows(self, month: str, part: Part, extract: Extract) -> None:
        before, rows = self.stored(month, part), len(extract.frame)
        if self._accept_lost_rows or before is None:
            return
        emptied = part == "scores" and before.rows and not rows
        shrunk = before.reading == self.reading and has_lost_rows(part, before.rows, rows)
        if emptied or (shrunk and self._bears_a_verdict(month)):
            raise LostRowsError(
                f"The source has {rows:,} rows of {part} for {month}, where it had "
                f"{before.rows:,}. What was archived stands. Restore the rows or, if they were "
                "removed on purpose, run the month with --accept-lost-rows (in Dagster, the run "
                "tag bancada/accept_lost_rows=true)."
            )

    def _bears_a_verdict(self, month: str) -> bool:
        load = self.loaded(month)
        results = self.model.ledger.latest_results().values()
        judged = any(each.month >= month and not each.provisional for each in results)
        return judged and (load is None or load.usable)

    def _is_current(self, month: str, read_at: datetime) -> bool:
        """Labels read before they matured do not stand for the month once it has."""
        return not self.model.last_mature(read_at) < month <= self.model.last_mature()

    def _label(self, month: str, part: str) -> str:
        """A load stands only for its mapping and months and, for its gate, the month's policy."""
        policy = [_chosen(self.model.setup(month).protocol.policy)] if part == "gate" else []
        return f"{part}-{digest(*self._mapping, *policy)}"


def _chosen(settings: Frozen) -> object:
    """Without defaults, so that a setting added in a later release changes no key."""
    return settings.model_dump(mode="json", exclude_defaults=True)


def under_each_mapping(
    model: Model,
    month: str,
    step: Callable[[Loader], T],
    feeds: dict[Part, Feed] | None = None,
    *,
    accept_lost_rows: bool = False,
) -> T:
    """Do a step for the month's own mapping, and for those of later windows that may hold it."""
    own = model.setup(month)
    outcome = step(Loader(model, own, feeds, accept_lost_rows=accept_lost_rows))
    later = {
        setup.columns: setup for setup in map(model.setup_of, model.versions[own.version.number :])
    }
    for columns, setup in later.items():
        if columns != own.columns:
            # An old month may lack a newer column. The window that needs it will say so.
            with suppress(InputError, WaitingError):
                step(Loader(model, setup, feeds, accept_lost_rows=accept_lost_rows))
    return outcome
