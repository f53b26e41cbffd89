"""What people do to a table: titles above it, totals below, and rows appended in another order."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from ...errors import InputError
from ..parsing.words import BLANK_MARKERS, EXAMPLES, counted, fold, listed, quoted

HEAD_ROWS = 100
TAIL_ROWS = 20

_WORD = re.compile(r"[^\W\d_]")
_TOTAL = re.compile(r"(?:grand |sub-? ?)?(?:totals?|totais|soma|sum)(?: geral| general)? ?:?")
_SENTENCE = re.compile(r"^[#*]|[^\W\d_]{3}\.?[ :]|\d [^\W\d_]{4}|^[-=_`]{3}")

RUN_ROWS = 12
RUNS = 64

Rows = Sequence[Sequence[str]]

_CURE = "Put all rows in one order, or save each export with its own header in one folder of CSV."
_DIGITS = re.compile(r"(?!0[.,])\d+")
# A score, an amount and a count can all be 0 or 1, so these values say nothing of their column.
_NO_CLUE = re.compile(r"[01]([.,]0*)?")
_FEWEST_CLUES, _LEAST_SHARE = 6, 0.8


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


def check_one_order(
    header: Sequence[str], mapped: Collection[int], runs: Iterable[tuple[int, Rows]]
) -> None:
    """Compare short runs of rows, each given with its line, with the first run.

    A column that merely changes, as a score does when it is rescaled, is accepted. A refusal
    needs a trade: the column takes the form that another one lost, and gives its own to another.
    """
    first: Rows = ()
    for line, run in runs:
        rows = [row for row in run if len(row) >= len(header)]
        first = first or rows
        if not any(_change(first, rows, at) for at in mapped):
            continue
        changes = {at: forms for at in range(len(header)) if (forms := _change(first, rows, at))}
        lost = {before: at for at, (before, _) in changes.items()}
        gained = {after for _, after in changes.values()}
        for at, (before, after) in changes.items():
            if at in mapped and after in lost and before in gained:
                raise InputError(
                    f"By line {line}, column {quoted(header[at])} holds values like those of "
                    f"{quoted(header[lost[after]])}, and its own have moved. Rows seem to have "
                    f"been appended with the columns in another order. {_CURE}"
                )


def check_later_header(header: Sequence[str], line: int, cells: Sequence[str]) -> None:
    """Refuse a row that holds the header's names in another order."""
    titles, found = ([cell.strip('\ufeff "') for cell in row] for row in (header, cells))
    if titles != found and sorted(titles) == sorted(found):
        raise InputError(f"Line {line} is a header with the columns in another order. {_CURE}")


def _change(first: Rows, later: Rows, at: int) -> tuple[str, str] | None:
    before, after = _usual_form(first, at), _usual_form(later, at)
    return (before, after) if before and after and before != after else None


def _usual_form(rows: Rows, at: int) -> str | None:
    """Return the form of most cells: 0.9 for a fraction, 9.9 for a larger number, c9 for c212."""
    cells = (row[at].strip() for row in rows)
    clues = [cell for cell in cells if cell not in BLANK_MARKERS and not _NO_CLUE.fullmatch(cell)]
    if len(clues) < _FEWEST_CLUES:
        return None
    form, count = Counter(_DIGITS.sub("9", cell) for cell in clues).most_common(1)[0]
    return form if count >= _LEAST_SHARE * len(clues) else None
