"""The `bancada` command. Each command imports what it needs when it runs, so that help is quick."""

import errno
import os
import sqlite3
import sys
import traceback

import typer

from . import decide, demo, history, init, missed, pack, run, status, ui, validate, verify

BAD_INPUT = 2
CRASH = 3

app = typer.Typer(
    help="Validate a fraud score: eight ordered checks, a verdict, and an alert when it decays.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (validate.validate, demo.demo, init.init, run.backtest, run.run, ui.ui):
    app.command()(command)
for check in (
    status.status,
    missed.missed,
    decide.ack,
    decide.sign,
    history.history,
    pack.pack,
    history.export,
    verify.verify,
    missed.unmask,
    status.test_alert,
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

    if _is_disk_fault(error):
        say_problem("The disk is full, or cannot be written to. Free some space, and run again.")
        return BAD_INPUT
    if not isinstance(error, BancadaError):
        traceback.print_exception(error)
        return CRASH
    for problem in error.problems:
        say_problem(problem)
    return BAD_INPUT


def _is_disk_fault(error: BaseException | None) -> bool:
    """Dagster's own database meets a full disk first, and wraps the error several times."""
    if isinstance(error, sqlite3.OperationalError):
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return error is not None and _is_disk_fault(error.__cause__ or error.__context__)
