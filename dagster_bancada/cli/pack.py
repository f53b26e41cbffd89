"""`bancada pack`: one printable document about some months of one model, or of several."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from .console import month_flag, open_model, say


def pack(
    config: Annotated[
        list[Path],
        typer.Argument(help="A model's YAML settings, several, or a folder.", show_default=False),
    ],
    first: Annotated[str, month_flag("--from", "The first month of the period.")],
    last: Annotated[str, month_flag("--to", "Its last month.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.html", help="The file to write.")
    ],
    language: Annotated[
        Literal["en", "pt"] | None, typer.Option(help="By default, the first model's first.")
    ] = None,
) -> None:
    """Write a committee's pack: standings, trends, tables, incidents, changes and signatures."""
    from ..core.monitoring.calendar import require_month
    from ..errors import InputError, StorageError
    from ..reports import Subject, render_pack
    from ..settings.yaml_file import settings_files
    from ..storage.files import Files

    first, last = require_month(first, "--from"), require_month(last, "--to")
    if first > last:
        raise InputError(f"--from {first} is after --to {last}.")
    if output.suffix.lower() not in (".html", ".htm") or output.is_dir():
        raise InputError(f"--output: {output} is not the name of a page, such as pack.html.")
    files = [
        file for path in config for file in (settings_files(path) if path.is_dir() else [path])
    ]
    models = [open_model(file) for file in {file.resolve(): file for file in files}.values()]
    # A pack that left out a damaged record would look complete.
    if faults := [fault for model in models for fault in model.ledger.faults()]:
        raise StorageError(*faults)
    if not any(first <= month <= last for model in models for month in model.timeline.final):
        raise InputError(
            f"No month from {first} to {last} has a verdict, so there is nothing to show."
        )
    subjects = [Subject(m.settings.name, m.timeline, m.assumptions, m.ledger.days) for m in models]
    page = render_pack(
        subjects, first, last, models[0].now, language or models[0].settings.languages[0]
    )
    Files(str(output.absolute().parent)).write(output.name, page.encode())
    say(f"Wrote {output}. To get a PDF, print it from a browser.")
