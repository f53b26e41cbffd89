"""What people put around a table: titles above it, and totals and notes below."""

import re
from collections.abc import Collection, Iterable, Sequence

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing.faults import EXAMPLES, listed
from dagster_bancada.io.parsing.words import counted, fold, quoted

HEAD_ROWS = 100
TAIL_ROWS = 20

_WORD = re.compile(r"[^\W\d_]")
_TOTAL = re.compile(r"(?:grand |sub-? ?)?(?:totals?|totais|soma|sum)(?: geral| general)? ?:?")
_SENTENCE = re.compile(r"^[#*]|[^\W\d_]{3}\.?[ :]|\d [^\W\d_]{4}|^[-=_`]{3}")


def find_header(rows: Sequence[Sequence[str]], names: Collection[str]) -> int:
    """Find the first row with the most mapped names or, failing that, the most words."""
    wanted = set(map(fold, names))

    def likeness(at: int) -> tuple[int, int]:
        cells = set(map(fold, rows[at]))
        found = len(wanted & cells)
        complete = found == len(wanted) > 1
        return found, 0 if complete else sum(bool(_WORD.search(cell)) for cell in cells)

    filled = [at for at, cells in enumerate(rows) if not is_blank(cells)]
    if not filled:
        raise InputError("The file is empty. Export it again, with a header and its rows.")
    return max(filled, key=likeness)


def is_blank(cells: Iterable[str]) -> bool:
    return not fold("".join(cells))


def footer_length(tail: Sequence[Sequence[str]], columns: int) -> int:
    """Count how many of a table's last rows are totals, notes or blank."""
    starts = [next(filter(None, map(fold, cells)), "") for cells in tail]
    length = 0
    for at in reversed(range(len(tail))):
        cells, start = tail[at], starts[at]
        # A label that repeats is a name: there are merchants called Total.
        total = _TOTAL.fullmatch(start) and starts.count(start) == 1
        set_apart = len(cells) < columns and "" in starts[max(at - 3, 0) : at]
        note = columns > 1 and _SENTENCE.search(fold(cells[0]) if cells else "")
        if start and not total and not (note and (set_apart or is_blank(cells[1:]))):
            break
        length += 1
    return length


def footer_notes(rows: Iterable[tuple[int, Sequence[str]]]) -> list[str]:
    """Name the rows that were left out below the table, each given with its line."""
    shown = [
        f"line {line} ({quoted(' '.join(filter(None, cells)))})"
        for line, cells in rows
        if not is_blank(cells)
    ]
    return [f"Left out as a total or a note: {listed(shown, len(shown))}."] if shown else []


def repeated_header_notes(lines: Sequence[int]) -> list[str]:
    if not lines:
        return []
    shown = listed([str(line) for line in lines[:EXAMPLES]], len(lines))
    return [f"Left out {counted(len(lines), 'line')} on which the header repeats: {shown}."]
