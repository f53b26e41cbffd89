"""Finding the mapped columns among a table's own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from .cells import Kind
from .words import fold, listed, quoted

Column: TypeAlias = pd.Series | pa.ChunkedArray

_NAMES_SHOWN = 30


def find_columns(
    header: Sequence[str], names: Iterable[str]
) -> tuple[dict[str, list[int]], list[str]]:
    """Return the positions of each name in the header, and a problem for each that is absent."""
    folded = [fold(title) for title in header]
    positions: dict[str, list[int]] = {}
    problems = []
    for name in names:
        key = fold(name)
        if alike := [at for at, title in enumerate(folded) if title == key]:
            positions[name] = [at for at in alike if header[at].strip() == name.strip()] or alike
        else:
            problems.append(_missing(name, dict(zip(folded, header, strict=True))))
    return positions, problems


def present(
    kinds: Mapping[str, Kind], header: Sequence[str], optional: Iterable[str]
) -> dict[str, Kind]:
    """Leave out the optional columns that the header lacks."""
    absent = set(optional) - find_columns(header, optional)[0].keys()
    return {name: kind for name, kind in kinds.items() if name not in absent}


def match_columns(header: Sequence[str], names: Iterable[str]) -> tuple[dict[str, int], list[str]]:
    """Return the position of each name that the header has once, and a problem for each other."""
    positions, problems = find_columns(header, names)
    problems += [_repeated(name, found) for name, found in positions.items() if found[1:]]
    return {name: found[0] for name, found in positions.items() if not found[1:]}, problems


def pick_columns(
    positions: Mapping[str, list[int]], column_at: Callable[[int], Column]
) -> tuple[dict[str, Column], list[str]]:
    """Return each name's column, and a problem for each repeated name whose columns differ."""
    columns, problems = {}, []
    for name, found in positions.items():
        first, *twins = map(column_at, found)
        if all(_series(first).equals(_series(twin)) for twin in twins):
            columns[name] = first
        else:
            problems.append(_repeated(name, found))
    return columns, problems


def _repeated(name: str, positions: Sequence[int]) -> str:
    places = listed([str(at + 1) for at in positions[:_NAMES_SHOWN]], len(positions))
    return (
        f"Column {quoted(name)} appears {len(positions)} times, at positions {places}. "
        "Rename or remove all but one."
    )


def _series(column: Column) -> pd.Series:
    return column if isinstance(column, pd.Series) else column.to_pandas(integer_object_nulls=True)


def _missing(name: str, titles: dict[str, str]) -> str:
    titles.pop("", None)
    key = fold(name)
    nearest = get_close_matches(key, titles, n=1) or [title for title in titles if key in title]
    hint = f" Did you mean {quoted(titles[nearest[0]])}?" if nearest else ""
    shown = [quoted(title) for title in list(titles.values())[:_NAMES_SHOWN]]
    return (
        f"Column {quoted(name)} was not found.{hint} "
        f"The columns are: {listed(shown, len(titles)) or 'none'}."
    )
