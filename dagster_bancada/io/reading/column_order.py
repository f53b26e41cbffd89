"""Refusing a file to which rows were appended with the columns in another order.

Most such files hold a value that its column cannot have, and are refused for that. This catches
the rest, such as a score that changes places with an amount.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from dagster_bancada.errors import InputError
from dagster_bancada.io.parsing.words import BLANK_MARKERS, quoted

RUN_ROWS = 12
RUNS = 64

Rows = Sequence[Sequence[str]]

_CURE = "Put all rows in one order, or save each export with its own header in one folder of CSV."
_DIGITS = re.compile(r"(?!0[.,])\d+")
# A score, an amount and a count can all be 0 or 1, so these values say nothing of their column.
_NO_CLUE = re.compile(r"[01]([.,]0*)?")
_FEWEST_CLUES, _LEAST_SHARE = 6, 0.8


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
