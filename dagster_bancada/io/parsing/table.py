"""From a table to a frame of typed columns, or to every reason why not."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError
from .cells import TEXT, matches, plain_array, tidy
from .conventions import Conventions
from .dates import parse_dates
from .faults import Faults, Origin
from .headers import match_columns
from .ids import parse_ids
from .kinds import Kind
from .numbers import parse_numbers
from .outcomes import parse_outcomes, relabels_zero_or_one
from .words import quoted

Column: TypeAlias = pd.Series | pa.ChunkedArray

# Where 0 is declared the event, parsing twice would flip it back, so the frame remembers.
_RELABELLED = "bancada_relabelled"
# Leading zeros, or more digits than a float keeps, mark a code rather than a quantity.
_CODE = r"^0\d+$|^\d{16,}$"


@dataclass(frozen=True)
class ParsedTable:
    """The mapped columns under their mapped names, and a sentence on how each was read."""

    frame: pd.DataFrame
    notes: tuple[str, ...]


def parse_table(
    table: pd.DataFrame | pa.Table,
    kinds: Mapping[str, Kind],
    conventions: Conventions | None = None,
    *,
    origin: Origin | None = None,
) -> ParsedTable:
    """Read each column in `kinds` as its kind. Parsing a parsed frame changes nothing.

    Raises one `InputError` with the problems of all columns.
    """
    conventions, origin = conventions or Conventions(), origin or Origin()
    columns, problems = _find_columns(table, kinds)
    relabelled = table.attrs.get(_RELABELLED, ()) if isinstance(table, pd.DataFrame) else ()
    parsed, notes = {}, []
    for name, column in columns.items():
        faults = Faults(name, origin)
        done = name in relabelled and column.dtype == np.float64
        values, how = _parse(column, kinds[name], Conventions() if done else conventions, faults)
        problems += faults.problems
        parsed[name] = values
        blanks = "" if kinds[name] == "raw" else _blanks(values)
        notes.append(f"Column {quoted(name)} was read as {how}{blanks}.")
    if problems:
        raise InputError(*problems)
    frame = pd.DataFrame(parsed, index=pd.RangeIndex(len(table)), copy=False)
    if relabelled or relabels_zero_or_one(conventions):
        frame.attrs[_RELABELLED] = [name for name, kind in kinds.items() if kind == "outcome"]
    return ParsedTable(frame, tuple(notes))


def _find_columns(
    table: pd.DataFrame | pa.Table, kinds: Mapping[str, Kind]
) -> tuple[dict[str, Column], list[str]]:
    if isinstance(table, pa.Table):
        positions, problems = match_columns(table.column_names, kinds)
        return {name: table.column(at) for name, at in positions.items()}, problems
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"The data is a {type(table).__name__}. Give a pandas DataFrame or an Arrow table."
        )
    if levels := [name for name in table.index.names if name in kinds and name not in table]:
        table = table.reset_index(levels)
    positions, problems = match_columns([str(title) for title in table.columns], kinds)
    rows = pd.RangeIndex(len(table))
    return {name: table.iloc[:, at].set_axis(rows) for name, at in positions.items()}, problems


def _parse(
    column: Column, kind: Kind, conventions: Conventions, faults: Faults
) -> tuple[pd.Series, str]:
    if kind == "raw":
        return _carry(column, conventions, faults)
    values = plain_array(column, kind)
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
    else:
        numbers, how = parse_numbers(values, kind, conventions.decimal, faults)
    return _as_series(numbers, column), how


def _as_series(values: np.ndarray, source: Column) -> pd.Series:
    """Share the source's memory where nothing changed; Arrow's own is read-only, so copy that."""
    if (
        isinstance(source, pd.Series)
        and source.dtype == values.dtype
        and np.array_equal(source.to_numpy().view(np.int64), values.view(np.int64))
    ):
        return source
    return pd.Series(values, copy=not values.flags.writeable)


def _carry(column: Column, conventions: Conventions, faults: Faults) -> tuple[pd.Series, str]:
    """A column for the user's own code. Text files have no types, so numbers get theirs back."""
    if isinstance(column, pd.Series):
        return column.infer_objects() if faults.origin.spreadsheet else column, "it is"
    if faults.origin.delimiter is None:
        return column.to_pandas(), "it is"
    text, trial = tidy(plain_array(column, "raw"), [""]), Faults(faults.column, faults.origin)
    numbers, how = parse_numbers(text, "score", conventions.decimal, trial)
    if trial.problems or matches(text, _CODE).any():
        return text.to_pandas(), "text"
    if matches(text, r"^-?\d+$").all():
        return pd.Series(numbers.astype(np.int64)), how
    return pd.Series(numbers), how


def _blanks(values: pd.Series) -> str:
    count = int(values.isna().sum())
    return f"; {count:,} {'is' if count == 1 else 'are'} blank" if count else ""
