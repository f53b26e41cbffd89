"""`bancada run`, and `bancada backtest`, which says what it would have done."""

from typing import Annotated

import typer

from .console import AsJson, Config, progress, say, say_json, say_table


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
            "--accept-lost-rows",
            help="Let the source replace the rows of the month --from, or up to --to, with fewer.",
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


def backtest(config: Config, as_json: AsJson = False) -> None:
    """Replay a model's history as it became known. Stores nothing, and pages nobody."""
    import sys
    from contextlib import redirect_stdout

    from ..pipeline.backtesting import backtest_settings
    from ..settings import ModelSettings

    settings = ModelSettings.from_yaml(config)
    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    with redirect_stdout(sys.stderr), progress("Reading") as step:
        result = backtest_settings(settings, on_day=lambda day: step(f"Replaying {day:%Y-%m}"))
    if as_json:
        say_json(result.to_dict())
        return
    table = result.table()
    say_table(tuple(table.columns), table.to_numpy().tolist(), wrapped=[table.columns[-1]])
    for note in result.notes:
        say(f"\n{note.text()}")
