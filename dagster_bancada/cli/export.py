"""`bancada export`: a copy of the audit trail that can be verified on another machine."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .console import Config, open_model, say, say_problem

_READ_ME = """This is the audit trail of the fraud score {model}, as of {day}.

reports/index.html   Start here. It links to each month's pages.
history.csv          One row a month.
history.json         Every protocol, result, standing, alert, acknowledgement and signature.
manifest.json        The SHA-256 of every other file.
The other folders    The records as they were stored.

{rows}

To check this copy, install dagster-bancada and run: bancada verify THIS_FILE.zip
Whoever can change a file can also change the manifest. So compare the fingerprint that the command
prints with the one that you were given apart from this file.

A name on a signature or an acknowledgement is a declaration, not an authentication.
"""
_ROWS = {
    True: "It holds customers' rows, under rows/.",
    False: "It holds no rows, threshold tables or Data Docs. Links to those lead nowhere.",
}


def export(
    config: Config,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The file to create.")
    ],
    with_rows: Annotated[
        bool,
        typer.Option("--with-rows", help="Add customers' rows, so that results can be recomputed."),
    ] = False,
) -> None:
    """Write an auditor's copy: protocols, results, decisions, alerts and pages, and no secrets."""
    from ..alerting.account import full_account
    from ..errors import InputError, StorageError
    from ..pipeline.freshness import outdated_pages, stale_months, unfinished_months
    from ..pipeline.history import stored_history
    from ..pipeline.history_table import as_csv, history_table
    from ..storage.audit_copy import write_copy

    if output.suffix.lower() != ".zip":
        raise InputError(f"--output: the name must end in .zip, and {output} does not.")
    model = open_model(config)
    if faults := list(model.ledger.faults()):
        raise StorageError(*faults)
    history = stored_history(model)
    if not history.results:
        raise InputError("No month has a result yet, so there is nothing to export.")
    read_me = _READ_ME.format(
        model=model.settings.name, day=model.now.date(), rows=_ROWS[with_rows]
    )
    extras = {
        "README.txt": read_me.encode(),
        "history.json": json.dumps(full_account(model), indent=1, allow_nan=False).encode(),
        "history.csv": as_csv(history_table(model)).encode("utf-8-sig"),
    }
    manifest, fingerprint = write_copy(model.ledger, output, extras, model.now, with_rows=with_rows)
    months = list(history.results)
    say(f"Wrote {output}: {months[0]} to {months[-1]}, in {len(manifest.sha256)} files.")
    say(f"Fingerprint: {fingerprint}")
    say("Give the fingerprint to the auditor apart from the file.")
    behind = {
        *outdated_pages(model, history),
        *stale_months(model, history.results),
        *unfinished_months(model, history.results),
    }
    if behind:
        say_problem(
            f"Out of date in this copy: {', '.join(sorted(behind))}. To refresh them, run "
            f"`bancada run {config} --only-due` and export again."
        )
