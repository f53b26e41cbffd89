"""`bancada history`: all that is on record about a model."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from .console import AsJson, Config, open_model, say, say_json, say_table

if TYPE_CHECKING:
    from ..core.monitoring.decisions import Acknowledgement, Decisions
    from ..pipeline.model import Model


def history(
    config: Config,
    as_json: AsJson = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print one row a month, as CSV.")] = False,
) -> None:
    """Show a model's protocols, every result of every month, its alerts and its decisions."""
    from ..alerting.account import full_account
    from ..errors import InputError

    if as_json and csv:
        raise InputError("Give either --json or --csv.")
    model = open_model(config)
    if as_json:
        say_json(full_account(model))
    elif csv:
        from ..pipeline.history_table import as_csv, history_table

        sys.stdout.buffer.write(as_csv(history_table(model)).encode())
    else:
        _show(model)


def _show(model: "Model") -> None:
    from ..alerting.account import every_result
    from ..alerting.outbox import Outbox
    from ..pipeline.history import stored_history
    from .summaries import interval

    versions, stored = model.ledger.versions(), stored_history(model)
    results, alerts = every_result(model, stored), Outbox(model).account()
    for version in versions:
        say(f"Protocol {version.number}, recorded {version.recorded_at:%Y-%m-%d}")
        if amendment := version.amendment:
            say(f"  from {amendment.applies_from}: {amendment.reason}")
            for change in version.protocol.changes_from(versions[version.number - 2].protocol):
                say(f"  {change}")
    rows = [
        (
            r.month,
            r.number,
            r.round,
            "\n".join(stored.standings[r.month].states())
            if r.number == stored.results[r.month].number
            else f"{r.result.verdict} (superseded)",
            interval(r.result.auroc),
            f"{r.recorded_at:%Y-%m-%d}",
        )
        for r in results
    ]
    say()
    say_table(
        ("Month", "#", "Round", "Standing", "AUROC", "Recorded"),
        rows,
        wrapped=["Standing", "AUROC"],
    )
    say()
    say_table(("Alert", "State"), [(entry.name, state) for entry, state in alerts])
    show_decisions(stored.decisions)


def show_decisions(decisions: "Decisions") -> None:
    said = [
        (each, f"{each.decision} of result #{each.result} ({decisions.state_of(each)})")
        for each in decisions.signatures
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
    if taken.accepted:
        return f"accepted the level of {taken.accepted.first} to {taken.accepted.last}"
    return f"acknowledged until {taken.until}" if taken.until else "acknowledged"
