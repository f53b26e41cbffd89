"""Results go to standard output and everything else to standard error. Users' text stays text."""

import json
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    from ..pipeline.model import Model

Config = Annotated[Path, typer.Argument(help="The model's YAML settings.", show_default=False)]
Month = Annotated[str, typer.Argument(help="Such as 2026-01.", show_default=False)]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]

_TITLE_WIDTH = 10

out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True)


def printable(text: str) -> str:
    """Control characters in a file could otherwise rewrite the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", text)


def say(text: str = "", style: str | None = None) -> None:
    out.print(printable(text), style=style, soft_wrap=True)


def say_aside(text: str) -> None:
    err.print(printable(text), style="dim", soft_wrap=True)


def say_problem(text: str) -> None:
    err.print(printable(text), style="red", soft_wrap=True)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say_table(
    titles: Iterable[str], rows: Iterable[Iterable[object]], wrapped: Iterable[str] = ()
) -> None:
    """Only the columns in `wrapped` give way on a narrow screen."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    for number, title in enumerate(titles):
        # A long title over short figures takes several lines, and leaves its room to the others.
        width = max((len(line) for row in cells for line in row[number].splitlines()), default=0)
        heading = textwrap.fill(title, max(width * 3 // 2, _TITLE_WIDTH), break_long_words=False)
        table.add_column(heading, no_wrap=title not in wrapped, overflow="fold")
    for row in cells:
        table.add_row(*row)
    out.print(table)


@contextmanager
def progress(first: str) -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal, and plain lines in a log."""
    if err.is_terminal:
        with err.status(first) as status:
            yield status.update
    else:
        say_aside(first)
        yield say_aside


def open_model(config: Path) -> "Model":
    from ..pipeline.model import Model

    return Model.of(config)


def month_flag(name: str, help: str) -> Any:
    return typer.Option(name, metavar="YYYY-MM", help=help)
