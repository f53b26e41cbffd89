"""The `bancada` command. Each command imports what it needs when it runs, so that help is quick."""

import os
import sys
import traceback

import typer

from . import (
    backtest,
    decide,
    demo,
    export,
    history,
    init,
    run,
    status,
    test_alert,
    ui,
    validate,
    verify,
)

BAD_INPUT = 2
CRASH = 3

app = typer.Typer(
    help="Validate a fraud score: eight ordered checks, a verdict, and an alert when it decays.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (validate.validate, demo.demo, init.init, backtest.backtest, run.run, ui.ui):
    app.command()(command)
for check in (
    status.status,
    decide.ack,
    decide.sign,
    history.history,
    export.export,
    verify.verify,
    test_alert.test_alert,
):
    app.command(rich_help_panel="Looking after a monitor")(check)


def main() -> None:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    os.environ["DAGSTER_DISABLE_TELEMETRY"] = "1"
    try:
        app(prog_name="bancada")
    except Exception as error:
        sys.exit(_explain(error))


def _explain(error: Exception) -> int:
    from ..errors import BancadaError
    from .console import say_problem

    if not isinstance(error, BancadaError):
        traceback.print_exception(error)
        return CRASH
    for problem in error.problems:
        say_problem(problem)
    return BAD_INPUT
