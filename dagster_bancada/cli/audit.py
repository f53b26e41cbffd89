"""The commands that look after a running monitor. Only `test-alert` writes anything."""

from typing import Annotated

import typer

from .console import AsJson, Config, open_model, say, say_json, say_table


def status(
    config: Config,
    grace_days: Annotated[
        int, typer.Option(min=0, max=3650, help="How long a matured month may go unjudged.")
    ] = 2,
    as_json: AsJson = False,
) -> None:
    """Show where the score stands. Exit 1 if the monitor itself has a problem. Needs no daemon."""
    from contextlib import suppress

    from ..alerting.health import check_health
    from ..errors import ProtocolError, StorageError
    from ..pipeline.early import early_outlook
    from ..pipeline.history import stored_history
    from .summaries import show_outlook, show_standing

    model = open_model(config)
    health, latest = check_health(model, grace_days), None
    stored, outlook = None, []
    with suppress(ProtocolError, StorageError):  # It is among the problems.
        stored = stored_history(model)
        latest = stored.standings[max(stored.results)] if stored.results else None
        outlook = early_outlook(model, stored)
    if as_json:
        say_json(
            {
                "model": model.settings.name,
                "healthy": not health.problems,
                "problems": health.problems,
                "notes": health.notes,
                "standing": latest and latest.to_dict(),
                "early_warning": {
                    "pending": [
                        each.look.to_dict()
                        for each in (stored.early_warnings if stored else ())
                        if each.state == "pending"
                    ],
                    "findings": [finding.to_dict() for finding in outlook],
                },
            }
        )
    else:
        well = "The monitor is up to date, and every alert was delivered."
        say("\n".join([*(health.problems or [well]), *health.notes]))
        if (end := model.settings.end) and end < model.last_mature():
            say(f"Monitoring ends with {end}, by the setting `end`: later months are not watched.")
        if latest:
            show_standing(latest)
        if stored:
            show_outlook(stored, outlook)
    raise typer.Exit(1 if health.problems else 0)


def history(config: Config, as_json: AsJson = False) -> None:
    """Show a model's protocols, every result of every month with its round, and its alerts."""
    from ..alerting.outbox import Outbox
    from ..pipeline.history import stored_history
    from .summaries import interval

    model = open_model(config)
    ledger, outbox = model.ledger, Outbox(model)
    versions, stored = ledger.versions(), stored_history(model)
    results = [ledger.with_battery(r) for month in stored.results for r in ledger.results_of(month)]
    alerts = outbox.account()
    if as_json:
        say_json(
            {
                "protocols": [version.to_dict() for version in versions],
                "results": [result.to_dict() for result in results],
                "standings": [standing.to_dict() for standing in stored.standings.values()],
                "alerts": [
                    entry.alert.to_dict()
                    | {"id": entry.name, "withdrawn": entry.withdrawn, "state": state}
                    for entry, state in alerts
                ],
            }
        )
        return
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


def verify(
    config: Config,
    month: Annotated[
        str | None, typer.Argument(help="Such as 2026-01; by default every month.")
    ] = None,
    number: Annotated[
        int | None, typer.Option(help="An earlier result, by its # in `history`.")
    ] = None,
) -> None:
    """Recompute stored results from their archived rows. Exit 1 if one does not match."""
    import sys

    from ..errors import BancadaError, InputError
    from ..pipeline.verification import differences

    ledger = open_model(config).ledger
    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    chosen = [
        result for result in ledger.latest_results().values() if month in (None, result.month)
    ]
    if number is not None:
        chosen = [r for each in chosen for r in ledger.results_of(each.month) if r.number == number]
    deleted = [each for each in ledger.deleted() if month in (None, each[0])]
    if not chosen and not deleted:
        raise InputError("No such result is stored. `bancada history` lists those that are.")
    for gone, its_number in deleted:
        say(f"{gone} #{its_number}: DELETED. Restore it from a backup.")
    mismatched, problems = bool(deleted), []
    for result in chosen:
        label = f"{result.month} #{result.number}"
        try:
            found = differences(ledger, result)
        except BancadaError as error:
            problems.append(f"{label} cannot be verified. {error}")
            continue
        mismatched |= bool(found)
        say("\n  ".join([f"{label}: {'DOES NOT MATCH' if found else 'matches'}", *found]))
    if problems and not mismatched:
        raise InputError(*problems)
    for problem in problems:
        say(problem)
    raise typer.Exit(1 if mismatched else 0)
