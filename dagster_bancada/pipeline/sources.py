"""A model's rows for a run of days, from files, queries or upstream assets, joined and cut."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Protocol, Self
from zoneinfo import ZoneInfo

import pandas as pd

from ..core.columns import Columns
from ..core.monitoring import tables
from ..core.monitoring.calendar import bounds, month_of, month_range
from ..core.policy import Policy
from ..core.records import Finding
from ..core.screening import as_date, stray_days
from ..errors import InputError
from ..io.parsing import ParsedTable, as_table
from ..io.parsing.cells import Kind
from ..io.parsing.headers import present
from ..io.parsing.table import stack_tables
from ..io.reading import ReadOptions, read_header, read_query, read_table
from ..io.reading.files import read_days, text_revision
from ..io.reading.options import DateFilter
from ..settings import ModelSettings, reveal
from ..settings.sources import File, SqlQuery, TwoTables, UpstreamAsset, tables_of
from ..storage.rows import digest

Kinds = Mapping[str, Kind]
Labels = Literal["none", "young", "mature"]

# No two clocks are further apart, so no bind, column type or session zone can lose a row.
_MARGIN = timedelta(days=2)
_BOUND = re.compile(r"(?<![:\w\\]):(start|end)(_utc)?\b")
_AFTER_START = re.compile(r">=?[\s\w(]*:start")
_IDS_SHOWN = 3


class Period(NamedTuple):
    """Days in the model's time zone. `end` is the first day after them."""

    first: date
    end: date

    def with_margin(self) -> "Period":
        return Period(self.first - _MARGIN, self.end + _MARGIN)

    def months(self) -> list["Period"]:
        """Return each whole month that holds some of these days."""
        last = max(self.first, self.end - timedelta(days=1))
        months = month_range(month_of(self.first), month_of(last))
        return [Period(*(moment.date() for moment in bounds(month))) for month in months]


_ALWAYS = Period(date(1901, 1, 1), date(2200, 1, 1))


@dataclass(frozen=True)
class Partitions:
    """What an upstream asset holds for a period."""

    values: Sequence[Any]
    period: Period | None = None
    """The days that the partitions stand for, or None if the asset is not partitioned by time."""
    missing: Sequence[str] = ()


class Upstream(Protocol):
    def __call__(self, asset: str, period: Period, *, exact: bool) -> Partitions:
        """Load the partitions that may hold the period's rows or, if `exact`, that are its own."""


@dataclass(frozen=True)
class Extract:
    frame: pd.DataFrame
    outcome_rows: int | None
    """With two tables, the cases that the outcomes table lists."""
    notes: tuple[str, ...]
    caveats: tuple[Finding, ...]


@dataclass(frozen=True)
class _Request:
    kinds: Kinds
    period: Period
    optional: Collection[str] = ()
    date: str | None = None
    """The column by which a file may skip the rows of other days."""
    exact: bool = False
    """Whether the source's own choice of rows is wanted, with no margin."""


@dataclass(frozen=True)
class _Rows:
    """At least the rows that were asked for."""

    table: ParsedTable
    chosen_for: Period | None = None
    """Set if the source itself chose the rows by date, so that its others cannot be seen."""
    skipped: bool = False
    """Whether a file's reader left out the rows of other days."""
    caveats: tuple[Finding, ...] = ()


_Feed = Callable[[_Request], _Rows]


class Source:
    """Gives the same rows for the same days, whatever kind of source holds them."""

    def __init__(self, settings: ModelSettings, upstream: Upstream | None = None) -> None:
        self._settings, data = settings, settings.data
        self._options = settings.read.model_copy(update={"time_zone": settings.time_zone})
        self._two_tables = data if isinstance(data, TwoTables) else None
        self._feeds = [_feed(table, self._options, upstream) for table in tables_of(data)]
        self._is_frame = False

    @classmethod
    def of_frame(cls, settings: ModelSettings, frame_or_path: Any) -> Self:
        """Take one table in place of the settings' `data`, and parse it once."""
        source = cls(settings.model_copy(update={"data": "frame"}))
        options, source._is_frame = source._options, True
        source._feeds = [_Cache(lambda ask: _Rows(read_table(frame_or_path, ask.kinds, options)))]
        return source

    def remembering(self) -> Self:
        """Return a source that fetches each month once, however many of its days are read."""
        source = copy(self)
        source._feeds = [_Cache(feed) for feed in self._feeds]
        return source

    @property
    def reading(self) -> str:
        """A hash of the settings that give the cells their meaning."""
        data = self._two_tables
        declared = data is not None and (data.absent_is_non_event, data.listed_is_event)
        return digest(self._options.model_dump(mode="json", exclude_defaults=True), declared)

    def span(self, columns: Columns) -> tuple[date, date]:
        """Return the first day with a case, and the last with a case or a label."""
        start, last = self._settings.start, self._settings.end or month_of(datetime.now(UTC))
        whole = Period(bounds(start)[0].date(), bounds(max(start, last))[1].date())
        periods = [_ALWAYS] if self._is_frame else whole.months()
        times = list({columns.date, columns.outcome_at} - {None})
        frame = pd.concat(
            self.read(columns, *each, labels="young").frame[times] for each in periods
        )
        days = self._days(frame[columns.date])
        if not len(days):
            since = "" if self._is_frame else f" from {start} on"
            raise InputError(
                f"No row has a date in {columns.date!r}{since}, so there is no history."
            )
        days = days[~stray_days(days)]
        known = self._days(frame[columns.outcome_at]) if columns.outcome_at else days
        return as_date(days.min()), as_date(known.max(initial=days.max()))

    def read(
        self,
        columns: Columns,
        first: date,
        end: date,
        *,
        labels: Labels,
        inputs: Sequence[str] = (),
        known_by: datetime | None = None,
    ) -> Extract:
        """Return the cases from the day `first` up to, but not on, the day `end`.

        With `labels="none"` no outcome is read. With "young", a case that the outcomes table
        does not list is no event so far, whatever absence will mean once labels have matured.
        `known_by` hides the labels that arrived after it.
        """
        kinds = columns.kinds()
        kinds |= {name: "input" for name in inputs if name not in kinds}
        if labels == "none" or self._two_tables:
            of_labels = {columns.outcome, columns.outcome_at} - {columns.date, columns.scored_at}
            kinds = {name: kind for name, kind in kinds.items() if name not in of_labels}
        request = _Request(kinds, Period(first, end), date=columns.date)
        fetched = self._feeds[0](request)
        scores = self._scores(request, fetched, columns, labels)
        if labels == "none":
            return scores
        if self._two_tables:
            return self._joined(scores, request.period, fetched, columns, labels, known_by)
        return replace(scores, frame=tables.as_known_by(scores.frame, columns, known_by))

    def _scores(self, request: _Request, rows: _Rows, columns: Columns, labels: Labels) -> Extract:
        frame, caveats = rows.table.frame, list(rows.caveats)
        dates = frame[columns.date]
        if undated := int(dates.isna().sum()):
            needed = {n: k for n, k in request.kinds.items() if n in (dates.name, columns.outcome)}
            whole = self._feeds[0](_Request(needed, request.period)) if rows.skipped else rows
            policy = Policy.model_validate(self._settings.policy)
            tables.require_few_undated(whole.table.frame, columns, policy)
            caveats.append(Finding.of("undated_rows", rows=undated))
        if rows.chosen_for:
            near = self._within(dates, rows.chosen_for.with_margin())
            if strays := int((~near).sum()) - undated:
                caveats.append(Finding.of("rows_chosen_by_other_date", rows=strays))
        frame = frame[self._within(dates, request.period)].reset_index(drop=True)
        if labels == "mature" and (ids := tables.repeated_ids(frame, columns)):
            # Ids often repeat because the column holds cards or customers, not cases.
            few = ids[:_IDS_SHOWN]
            shown = ", ".join(f"…{each[-4:]}" if len(each) > 4 else each for each in few)
            caveats.append(Finding.of("scores_table_repeats", cases=len(ids), ids=shown))
        return Extract(frame, None, rows.table.notes, tuple(caveats))

    def _joined(
        self,
        scores: Extract,
        period: Period,
        fetched: _Rows,
        columns: Columns,
        labels: Labels,
        known_by: datetime | None,
    ) -> Extract:
        """Add the outcomes of the scored cases, and those of the period that match no score."""
        assert self._two_tables
        key, day = str(columns.case_id), str(columns.date)
        wanted = [key, day, columns.outcome_at]
        wanted += [] if self._two_tables.listed_is_event else [columns.outcome]
        kinds = {name: kind for name, kind in columns.kinds().items() if name in wanted}
        request = _Request(kinds, period, optional=(day, columns.outcome))
        rows = self._feeds[1](request)
        outcomes = self._outcomes(rows, scores.frame, columns)
        absent_is_non_event = self._two_tables.absent_is_non_event or labels == "young"
        if not absent_is_non_event:
            tables.require_absence_declared(scores.frame, outcomes, columns)
        elif known_by and columns.outcome_at:
            outcomes = outcomes[~(outcomes[columns.outcome_at] > known_by)]
        outcomes = tables.as_known_by(outcomes, columns, known_by)

        scored = tables.is_among(outcomes[key], scores.frame[key])
        unscored = outcomes[~scored & (outcomes[day].isna() | self._within(outcomes[day], period))]
        if len(unscored):
            every = self._feeds[0](_Request({key: "id"}, period)) if fetched.skipped else fetched
            unscored = unscored[~tables.is_among(unscored[key], every.table.frame[key])]
        undated, caveats = unscored[day].isna(), list(rows.caveats)
        if undated.any() and rows.chosen_for:
            # Only the source knows which of them lie in the margin.
            own = self._feeds[1](_Request({key: "id"}, period, exact=True)).table.frame[key]
            is_own = unscored[key].isna() | tables.is_among(unscored[key], own)
            unscored = unscored[~undated | is_own]
            unscored = unscored.assign(**{day: unscored[day].fillna(scores.frame[day].min())})
        elif undated.any() and fetched.chosen_for:
            unscored = unscored[~undated]
            caveats.append(Finding.of("unscored_outcomes_uncounted"))
        elif undated.any():
            caveats.append(Finding.of("unscored_outcomes_undated", rows=int(undated.sum())))

        listed = pd.concat([outcomes[scored], unscored], ignore_index=True)
        listed = tables.one_row_per_case(listed, columns)
        frame = tables.join_outcomes(
            scores.frame, listed, columns, absent_is_non_event=absent_is_non_event
        )
        notes = (*scores.notes, *rows.table.notes)
        return Extract(frame, len(listed), notes, (*scores.caveats, *caveats))

    def _outcomes(self, rows: _Rows, scores: pd.DataFrame, columns: Columns) -> pd.DataFrame:
        """Give the outcomes table the two columns that it may lack."""
        outcomes, day = rows.table.frame, str(columns.date)
        if self._two_tables and self._two_tables.listed_is_event:
            outcomes = outcomes.assign(**{columns.outcome: 1.0})
        elif columns.outcome not in outcomes:
            raise InputError(
                f"The outcomes table has no column {columns.outcome!r}. Check the name or, if "
                "every case that the table lists is an event, set data.listed_is_event: true."
            )
        if day in outcomes:
            return outcomes
        return outcomes.assign(**{day: scores[day].iloc[:0].reindex(outcomes.index)})

    def _within(self, moments: pd.Series, period: Period) -> pd.Series:
        return tables.in_days(moments, *period, self._settings.time_zone)

    def _days(self, moments: pd.Series) -> Any:
        if moments.dt.tz is not None:
            moments = moments.dt.tz_convert(self._settings.time_zone).dt.tz_localize(None)
        return moments.dropna().to_numpy().astype("M8[D]").astype("int64")


def _feed(
    table: str | File | SqlQuery | UpstreamAsset, options: ReadOptions, upstream: Upstream | None
) -> _Feed:
    if isinstance(table, UpstreamAsset):
        return lambda request: _from_asset(table.asset, upstream, options, request)
    if isinstance(table, SqlQuery):
        return lambda request: _from_query(table, options, request)
    path = table.path if isinstance(table, File) else table
    return lambda request: _from_file(path, options, request)


def _from_file(path: str, options: ReadOptions, request: _Request) -> _Rows:
    kinds = request.kinds
    if request.optional:
        kinds = present(kinds, read_header(path, options), request.optional)
    if revision := text_revision(path):
        return _Rows(_whole_file(path, revision, tuple(kinds.items()), options))
    days = DateFilter(request.date, *request.period) if request.date else None
    return _Rows(read_days(path, kinds, options, days), skipped=days is not None)


@lru_cache(maxsize=3)
def _whole_file(
    path: str, revision: tuple[str, ...], kinds: tuple[tuple[str, Kind], ...], options: ReadOptions
) -> ParsedTable:
    """Parse each revision of a file once, since text cannot be read a month at a time."""
    return read_table(path, dict(kinds), options)


def _from_query(source: SqlQuery, options: ReadOptions, request: _Request) -> _Rows:
    named = [name for name, _ in _BOUND.findall(source.query)]
    is_open = named == ["start"] and _AFTER_START.search(source.query)
    if named and "end" not in named and not is_open:
        # The query finds a month from its first day, as in `month = :start`.
        periods = request.period.months()
    else:
        periods = [request.period if request.exact else request.period.with_margin()]
    url, query, kinds = reveal(source.url), source.query, request.kinds
    parts = [
        read_query(
            url,
            query,
            kinds,
            options,
            parameters=_parameters(days, options),
            optional=request.optional,
        )
        for days in periods
    ]
    table = replace(parts[0], frame=pd.concat([part.frame for part in parts], ignore_index=True))
    end = _ALWAYS.end if is_open else periods[-1].end
    return _Rows(table, chosen_for=Period(periods[0].first, end) if named else None)


def _parameters(period: Period, options: ReadOptions) -> dict[str, datetime]:
    zone, bound = ZoneInfo(options.time_zone or "UTC"), {}
    for name, day in zip(("start", "end"), period, strict=True):
        bound[name] = datetime.combine(day, time())
        bound[f"{name}_utc"] = datetime.combine(day, time(), zone).astimezone(UTC)
    return bound


def _from_asset(
    asset: str, upstream: Upstream | None, options: ReadOptions, request: _Request
) -> _Rows:
    if upstream is None:
        raise InputError(
            f"data: the upstream asset {asset} exists only in your own Dagster project. Run the "
            "model there, or give a file or a query."
        )
    found = upstream(asset, request.period, exact=request.exact)
    # An empty partition often has no columns, or columns of no type.
    parts = [table for table in map(as_table, found.values) if len(table)]
    parts = parts or [pd.DataFrame(columns=list(request.kinds))]
    kinds = present(request.kinds, read_header(parts[0]), request.optional)
    table = stack_tables(parts, kinds) if parts[1:] else parts[0]
    caveats: tuple[Finding, ...] = ()
    if missing := found.missing:
        caveats = (
            Finding.of("partitions_missing", asset=asset, count=len(missing), first=missing[0]),
        )
    return _Rows(read_table(table, kinds, options), found.period, caveats=caveats)


@dataclass(frozen=True)
class _Cache:
    """Asks a feed for whole months, and for each only once."""

    feed: _Feed
    _kept: list[tuple[_Request, _Rows]] = field(default_factory=list)

    def __call__(self, request: _Request) -> _Rows:
        if not request.exact:
            months = request.period.months()
            request = replace(request, period=Period(months[0].first, months[-1].end))
        for asked, rows in self._kept:
            is_whole = not (rows.chosen_for or rows.skipped)
            same_rows = is_whole or replace(asked, kinds=request.kinds) == request
            if same_rows and request.kinds.items() <= asked.kinds.items():
                frame = rows.table.frame
                frame = frame[[name for name in request.kinds if name in frame]]
                return replace(rows, table=replace(rows.table, frame=frame))
        self._kept.append((request, rows := self.feed(request)))
        return rows
