"""The flags of `bancada run`."""

from typing import Annotated

import typer

from .console import AsJson, Config


def run(
    config: Config,
    first: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="YYYY-MM",
            help="The first month. After late labels, name the month that changed: "
            "every later window is refreshed too.",
        ),
    ] = None,
    last: Annotated[
        str | None,
        typer.Option(
            "--to",
            metavar="YYYY-MM",
            help="The last month; by default the last whose labels have matured. "
            "A later one is provisional.",
        ),
    ] = None,
    only_due: Annotated[
        bool,
        typer.Option(
            "--only-due", help="Skip months that are done, and whose rows have not changed."
        ),
    ] = False,
    no_alerts: Annotated[
        bool, typer.Option("--no-alerts", help="Record these months' alerts, and page nobody.")
    ] = False,
    accept_lost_rows: Annotated[
        bool,
        typer.Option(
            "--accept-lost-rows", help="Judge a month again although its source now has fewer rows."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Validate a model month by month through Dagster, and deliver its alerts. Needs no daemon.

    Exits 0 when every month got a verdict, whatever it is; 2 for unusable input; 3 for a crash.
    """
    from ..settings import ModelSettings
    from .monthly import run_months

    settings = ModelSettings.from_yaml(config)
    run_months(
        settings,
        config,
        first=first,
        last=last,
        only_due=only_due,
        quiet=no_alerts,
        accept_lost_rows=accept_lost_rows,
        as_json=as_json,
    )
