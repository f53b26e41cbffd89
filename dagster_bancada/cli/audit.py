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
    """Exit 1 if a due month has no current verdict or an alert is undelivered. Needs no daemon."""
    from ..alerting.health import problems

    model = open_model(config)
    found, results = problems(model, grace_days), list(model.ledger.standing().values())
    if as_json:
        say_json({"model": model.settings.name, "healthy": not found, "problems": found})
    else:
        say("\n".join(found) or "The monitor is up to date, and every alert was delivered.")
        if (end := model.settings.end) and end < model.last_mature():
            say(f"Monitoring ends with {end}, by the setting `end`: later months are not watched.")
        for latest in results[-1:]:
            degraded = ", degraded" * latest.degraded + " (provisional)" * latest.provisional
            say(f"Latest verdict: {latest.month}, {latest.result.verdict}{degraded}.")
    raise typer.Exit(1 if found else 0)


def history(config: Config, as_json: AsJson = False) -> None:
    """Show a model's protocols, every result of every month with its round, and its alerts."""
    from ..alerting.outbox import Outbox
    from .summaries import interval

    model = open_model(config)
    ledger, outbox = model.ledger, Outbox(model)
    versions = ledger.versions()
    results = [
        ledger.with_battery(r) for month in ledger.standing() for r in ledger.results_of(month)
    ]
    alerts = outbox.account()
    if as_json:
        say_json(
            {
                "protocols": [version.to_dict() for version in versions],
                "results": [result.to_dict() for result in results],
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
            r.result.verdict + " (provisional)" * r.provisional,
            interval(r.result.auroc),
            f"{r.recorded_at:%Y-%m-%d}",
        )
        for r in results
    ]
    say()
    say_table(
        ("Month", "#", "Round", "Verdict", "AUROC", "Recorded"), rows, wrapped=["Verdict", "AUROC"]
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

    from ..errors import InputError
    from ..pipeline.verification import differences

    ledger = open_model(config).ledger
    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    chosen = [result for result in ledger.standing().values() if month in (None, result.month)]
    if number is not None:
        chosen = [r for each in chosen for r in ledger.results_of(each.month) if r.number == number]
    if not chosen:
        raise InputError("No such result is stored. `bancada history` lists those that are.")
    mismatched, problems = False, []
    for result in chosen:
        label = f"{result.month} #{result.number}"
        try:
            found = differences(ledger, result)
        except InputError as error:
            problems.append(f"{label} cannot be verified. {error}")
            continue
        mismatched |= bool(found)
        say("\n  ".join([f"{label}: {'DOES NOT MATCH' if found else 'matches'}", *found]))
    if problems and not mismatched:
        raise InputError(*problems)
    raise typer.Exit(1 if mismatched else 0)
