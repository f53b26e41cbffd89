"""Convert a table's columns to their types, or report all the problems that prevent it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError
from .categories import (
    as_quantities,
    changes_parsed_outcomes,
    parse_ids,
    parse_input,
    parse_outcomes,
    parse_segment,
)
from .cells import TEXT, Kind, from_pandas, joined, matches, plain_array, tidy
from .conventions import Conventions
from .dates import parse_dates
from .headers import Column, find_columns, pick_columns
from .numbers import parse_numbers, parse_scores, parse_weights
from .words import Faults, Origin, option, quoted

# If 0, a blank or a time with no zone has a declared meaning, parsing twice would apply it twice.
# The frame therefore records which of its columns are parsed already.
_PARSED = "bancada_relabelled"
_BLANK_HINT = f" None is a non-event. If a blank means one, give {option('blank_is_non_event')}."


@dataclass(frozen=True)
class ParsedTable:
    """A table that has been read.

    Attributes
    ----------
    frame : pandas.DataFrame
        The mapped columns, each under the name that was asked for.
    notes : tuple of str
        Sentences that say how the source and each column were read.
    """

    frame: pd.DataFrame
    notes: tuple[str, ...]


def parse_table(
    table: Any,
    kinds: Mapping[str, Kind],
    conventions: Conventions | None = None,
    *,
    origin: Origin | None = None,
) -> ParsedTable:
    """Convert a table's columns to their types. Parsing a parsed frame changes nothing.

    Parameters
    ----------
    table : a frame of pandas, Polars, Arrow or any library that Arrow can read
        The cells, as text or in any other type.
    kinds : mapping of str to str
        The columns to convert, and the kind of each: "score", "amount", "outcome", "id",
        "date", "instant", "segment" or "raw".
    conventions : Conventions, optional
        What the columns cannot show by themselves, such as the order of day and month.
    origin : Origin, optional
        Where the rows came from, so that a message can name a line of the file.

    Returns
    -------
    ParsedTable
        The columns as `frame`, and `notes` on how each was read.

    Raises
    ------
    InputError
        If a column is absent, unreadable or ambiguous. The error names every problem found.

    Examples
    --------
    >>> table = pd.DataFrame({"amount": ["R$ 1.299,00", "35,90"]})
    >>> parse_table(table, {"amount": "amount"}).frame["amount"].tolist()
    [1299.0, 35.9]
    """
    conventions, origin = conventions or Conventions(), origin or Origin()
    table = as_table(table)
    columns, problems = _find_columns(table, kinds)
    done_before = table.attrs.get(_PARSED, ()) if isinstance(table, pd.DataFrame) else ()
    parsed, notes = {}, []
    for name, column in columns.items():
        faults = Faults(name, origin)
        done = name in done_before and column.dtype in (np.float64, "M8[us]")
        values, how = _parse(column, kinds[name], Conventions() if done else conventions, faults)
        problems += faults.problems
        parsed[name] = values
        blanks = "" if kinds[name] in ("raw", "input") else _blanks(values)
        hint = _BLANK_HINT if kinds[name] == "outcome" and _only_events_and_blanks(values) else ""
        notes.append(f"Column {quoted(name)} was read as {how}{blanks}.{hint}")
    if problems:
        raise InputError(*problems)
    frame = pd.DataFrame(parsed, index=pd.RangeIndex(len(table)), copy=False)
    if done_before or changes_parsed_outcomes(conventions) or conventions.stored_in_utc:
        frame.attrs[_PARSED] = [name for name, kind in kinds.items() if kind in ("outcome", "date")]
    return ParsedTable(frame, tuple(notes))


@dataclass(frozen=True)
class Extract:
    """What a reader hands over: the cells of the mapped columns that it found."""

    table: pa.Table | pd.DataFrame
    origin: Origin = field(default_factory=Origin)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def parse(self, kinds: Mapping[str, Kind], conventions: Conventions) -> ParsedTable:
        """Parse the cells. One error reports the problems of the file and of its columns."""
        table = self.table
        names = table.column_names if isinstance(table, pa.Table) else list(table.columns)
        found = {name: kinds[name] for name in names}
        try:
            parsed = parse_table(table, found, conventions, origin=self.origin)
        except InputError as error:
            raise InputError(*self.problems, *error.problems) from None
        if self.problems:
            raise InputError(*self.problems)
        return ParsedTable(parsed.frame, (*self.notes, *parsed.notes))


def as_table(data: Any) -> pd.DataFrame | pa.Table:
    """Take the frame of any library that speaks Arrow, such as Polars or DuckDB."""
    if isinstance(data, pd.DataFrame | pa.Table):
        return data
    if hasattr(data, "__arrow_c_stream__"):
        with suppress(pa.ArrowInvalid):  # A single column is a stream too.
            return pa.table(data)
    raise InputError(
        f"The data is a {type(data).__name__}. Give a pandas or Polars DataFrame, or any table "
        "that Arrow can read. Collect a lazy frame first."
    )


def stack_tables(tables: Sequence[Any], kinds: Mapping[str, Kind]) -> pd.DataFrame | pa.Table:
    """Join the mapped columns of several tables, so that their cells are parsed together."""
    parts = []
    for table in tables:
        columns, problems = _find_columns(as_table(table), kinds)
        if problems:
            raise InputError(*problems)
        parts.append(columns)
    pieces = {name: [part[name] for part in parts] for name in kinds}
    if all(isinstance(table, pd.DataFrame) for table in tables) and all(
        piece.dtype == column[0].dtype for column in pieces.values() for piece in column
    ):
        return pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    for name, column in pieces.items():
        column[:] = [from_pandas(p, kinds[name]) if isinstance(p, pd.Series) else p for p in column]
    return pa.table({name: joined(name, column) for name, column in pieces.items()})


def _find_columns(
    table: pd.DataFrame | pa.Table, kinds: Mapping[str, Kind]
) -> tuple[dict[str, Column], list[str]]:
    if isinstance(table, pa.Table):
        positions, problems = find_columns(table.column_names, kinds)
        columns, repeated = pick_columns(positions, table.column)
        return columns, problems + repeated
    if levels := [name for name in table.index.names if name in kinds and name not in table]:
        table = table.reset_index(levels)
    positions, problems = find_columns([str(title) for title in table.columns], kinds)
    rows = pd.RangeIndex(len(table))
    columns, repeated = pick_columns(positions, lambda at: table.iloc[:, at].set_axis(rows))
    return columns, problems + repeated


def _parse(
    column: Column, kind: Kind, conventions: Conventions, faults: Faults
) -> tuple[pd.Series, str]:
    if kind == "raw":
        return _carry(column, conventions, faults)
    if kind == "input":
        return parse_input(column, conventions.decimal, faults)
    if kind == "segment":
        return parse_segment(column, conventions.decimal, faults)
    values = plain_array(column, "amount" if kind == "weight" else kind)
    if kind == "id":
        ids, how = parse_ids(values, faults)
        ids = pa.nulls(0, TEXT) if faults.problems else ids
        return pd.Series(pd.arrays.ArrowStringArray(ids), copy=False), how
    if kind == "date" or kind == "instant":
        moments, how = parse_dates(values, kind, conventions, faults)
        dates = _as_series(moments, column)
        if kind == "instant":
            # The zone goes with the column, which may also be the one that gives a case its day.
            zone = conventions.time_zone or getattr(values.type, "tz", None) or "UTC"
            dates = dates.dt.tz_localize("UTC").dt.tz_convert(zone)
        return dates, how
    if kind == "outcome":
        numbers, how = parse_outcomes(values, conventions, faults)
    elif kind == "weight":
        numbers, how = parse_weights(values, conventions, faults)
    elif kind == "score":
        numbers, how = parse_scores(values, conventions, faults)
    else:
        numbers, how = parse_numbers(values, kind, conventions.decimal, faults)
    return _as_series(numbers, column), how


def _as_series(values: np.ndarray, source: Column) -> pd.Series:
    """Reuse the source's memory if nothing changed. Arrow's is read-only, so it is copied."""
    if (
        isinstance(source, pd.Series)
        and source.dtype == values.dtype
        and np.array_equal(source.to_numpy().view(np.int64), values.view(np.int64))
    ):
        return source
    return pd.Series(values, copy=not values.flags.writeable)


def _carry(column: Column, conventions: Conventions, faults: Faults) -> tuple[pd.Series, str]:
    """Pass a column on to the user's code. Numbers from a text file become numbers again."""
    if isinstance(column, pd.Series):
        return column.infer_objects() if faults.origin.spreadsheet else column, "it is"
    if faults.origin.delimiter is None:
        return column.to_pandas(), "it is"
    text = tidy(plain_array(column, "raw"), [""])
    if (found := as_quantities(text, conventions.decimal, faults)) is None:
        return text.to_pandas(), "text"
    numbers, how = found
    if matches(text, r"^-?\d+$").all():
        return pd.Series(numbers.astype(np.int64)), how
    return pd.Series(numbers), how


def _only_events_and_blanks(outcomes: pd.Series) -> bool:
    return bool(outcomes.hasnans and outcomes.min() == 1)


def _blanks(values: pd.Series) -> str:
    count = int(values.isna().sum())
    return f"; {count:,} {'is' if count == 1 else 'are'} blank" if count else ""
