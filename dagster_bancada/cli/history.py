"""`bancada history`, which shows all that is on record, and `bancada export`, which copies it."""

import json
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .console import AsJson, Config, month_flag, open_model, say, say_json, say_problem, say_table

if TYPE_CHECKING:
    from ..core.monitoring.decisions import Acknowledgement, Decisions
    from ..core.monitoring.history import Judgement
    from ..pipeline.model import Model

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


def history(
    config: Config,
    as_json: AsJson = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print one row a month, as CSV.")] = False,
) -> None:
    """Show a model's protocols, every result of every month, its alerts and its decisions."""
    from ..errors import InputError

    if as_json and csv:
        raise InputError("Give either --json or --csv.")
    model = open_model(config)
    if as_json:
        say_json(_account(model))
    elif csv:
        from ..pipeline.history_table import as_csv, history_table

        sys.stdout.buffer.write(as_csv(history_table(model)).encode())
    else:
        _show(model)


def _account(model: "Model", first: str = "", last: str = "9999-12") -> dict[str, Any]:
    """Return the record as plain data. It names no channel, whose URL may hold a secret."""
    from ..alerting.outbox import Outbox

    timeline, history = model.timeline, model.history
    signed = sorted({each.month for each in history.decisions.signatures})
    by_month = {
        "results": [each.to_dict() for *_, each in model.ledger.judgements() if each],
        "standings": [standing.to_dict() for standing in timeline.standings.values()],
        "alerts": [
            message.alert.to_dict()
            | {"id": message.name, "withdrawn": message.withdrawn, "state": state}
            | {"raised_at": message.raised_at.isoformat()}
            for message, state in Outbox(model).account()
        ],
        "acknowledgements": [
            each.in_brief().to_dict() for each in history.decisions.acknowledgements
        ],
        "signatures": [
            each.to_dict() | {"state": state}
            for m in signed
            for each, state in timeline.signatures(m)
        ],
    }
    return {
        "protocols": [version.to_dict() for version in history.protocols],
        "cutoffs": [change.to_dict() for change in history.cutoffs],
    } | {
        name: [e for e in records if first <= e["month"] <= last]
        for name, records in by_month.items()
    }


def _show(model: "Model") -> None:
    from ..alerting.outbox import Outbox
    from ..core.operating.cutoffs import change_days
    from .summaries import interval

    timeline, versions = model.timeline, model.history.protocols
    for version in versions:
        say(f"Protocol {version.number}, recorded {version.recorded_at:%Y-%m-%d}")
        if amendment := version.amendment:
            say(f"  from {amendment.applies_from}: {amendment.reason}")
            for change in version.protocol.changes_from(versions[version.number - 2].protocol):
                say(f"  {change}")
    for _, said in change_days(model.assumptions):
        say(said.text())
    rows = [
        (
            each.month,
            each.number,
            each.round,
            timeline.standings[each.month].state
            if each == timeline.judgements.get(each.month)
            else f"{each.result.verdict} (superseded)",
            interval(each.result.auroc if each.result.temporal else None),
            f"{each.recorded_at:%Y-%m-%d}",
        )
        for *_, each in model.ledger.judgements()
        if each
    ]
    say()
    titles = ("Month", "#", "Round", "Standing", "AUROC of the window", "Recorded")
    say_table(titles, rows, wrapped=titles[3:5])
    say()
    say_table(("Alert", "State"), [(each.name, state) for each, state in Outbox(model).account()])
    show_decisions(model.history.decisions, timeline.judgements.values())


def show_decisions(decisions: "Decisions", latest: Iterable["Judgement"]) -> None:
    said = [
        (each, f"{each.decision} of result #{each.result} ({state})")
        for judged in latest
        for each, state in decisions.signatures_of(judged.month, judged.fingerprints)
    ]
    rows = [
        (each.month, what, each.by, f"{each.recorded_at:%Y-%m-%d}", each.note)
        for each, what in sorted(
            [*said, *((each, _taken(each)) for each in decisions.acknowledgements)],
            key=lambda pair: pair[0].recorded_at,
        )
    ]
    if rows:
        say()
        titles = ("Month", "Decision", "By", "On", "Note")
        say_table(titles, rows, wrapped=["Decision", "By", "Note"])
        say("A name is a declaration, not an authentication.", "dim")


def _taken(taken: "Acknowledgement") -> str:
    if taken.accepted and taken.level:
        return f"accepted the level of {taken.level.first} to {taken.level.last}"
    return f"acknowledged until {taken.until}" if taken.until else "acknowledged"


def export(
    config: Config,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.zip", help="The file to create.")
    ],
    with_rows: Annotated[
        bool,
        typer.Option("--with-rows", help="Add customers' rows, so that results can be recomputed."),
    ] = False,
    first: Annotated[str | None, month_flag("--from", "The first month to copy.")] = None,
    last: Annotated[str | None, month_flag("--to", "The last month to copy.")] = None,
) -> None:
    """Write an auditor's copy: protocols, results, decisions, alerts and pages, and no secrets."""
    from ..core.monitoring.calendar import require_month
    from ..errors import InputError, StorageError
    from ..pipeline.history_table import as_csv, history_table
    from ..pipeline.plan import out_of_date
    from ..pipeline.publishing import outdated_pages, publish
    from ..storage.audit_copy import write_copy

    if output.suffix.lower() != ".zip":
        raise InputError(f"--output: the name must end in .zip, and {output} does not.")
    model = open_model(config)
    first = require_month(first, "--from") if first else ""
    last = require_month(last, "--to") if last else "9999-12"
    if first > last:
        raise InputError(f"--from {first} comes after --to {last}. Swap them.")
    judged = [each for month, each in model.timeline.judgements.items() if first <= month <= last]
    if faults := list(model.ledger.faults()):
        raise StorageError(*faults)
    if not judged:
        raise InputError(
            "No month has a result yet, or none in that range, so nothing is exported."
        )
    if outdated_pages(model):
        publish(model)
    # The first windows reach back before the range.
    needed = {rows.month for each in judged for rows in each.window.rows}

    def keep(name: str) -> bool:
        month = re.search(r"/(\d{4}-\d\d)[/.]", name)
        is_needed = month is not None and name.startswith("rows/") and month[1] in needed
        return month is None or first <= month[1] <= last or is_needed

    table = history_table(model)
    read_me = _READ_ME.format(model=model.settings.name, day=model.today, rows=_ROWS[with_rows])
    extras = {
        "README.txt": read_me.encode(),
        "history.json": json.dumps(
            _account(model, first, last), indent=1, allow_nan=False
        ).encode(),
        "history.csv": as_csv(table[table["month"].between(first, last)]).encode("utf-8-sig"),
    }
    manifest, fingerprint = write_copy(
        model.ledger, output, extras, model.now, with_rows=with_rows, keep=keep
    )
    say(
        f"Wrote {output}: {judged[0].month} to {judged[-1].month}, in {len(manifest.sha256)} files."
    )
    say(f"Fingerprint: {fingerprint}")
    say("Give the fingerprint to the auditor apart from the file.")
    if behind := [month for month in out_of_date(model) if first <= month <= last]:
        say_problem(
            f"Out of date in this copy: {', '.join(behind)}. To refresh them, run "
            f"`bancada run {config} --only-due` and export again."
        )
