"""`missed` and `unmask`, which print what customers' rows hold. It goes to no page or channel."""

import sys
from typing import Annotated

import typer

from .console import Config, Month, open_model, say, say_aside


def missed(config: Config, month: Month) -> None:
    """Print a month's frauds that got through as CSV, largest loss first. It may be a young one."""
    from ..pipeline.history_table import as_csv
    from ..pipeline.lookups import missed_in

    rows = missed_in(open_model(config), month)
    sys.stdout.buffer.write(as_csv(rows).encode())
    say_aside(f"Missed frauds: {len(rows):,}. These are customers' rows.")


def unmask(
    config: Config,
    mask: Annotated[str, typer.Argument(help="Such as masked-1a2b3c4d5e6f.", show_default=False)],
) -> None:
    """Look up a masked segment value in the model's rows. Exit 1 if no row has it."""
    from ..pipeline.lookups import unmasked

    found = unmasked(open_model(config), mask)
    say("\n".join(f"{column}: {value}" for column, value in found) or "No row has this mask.")
    raise typer.Exit(0 if found else 1)
