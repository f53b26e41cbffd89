"""`ack` and `sign`, which put a person's decision on record."""

from enum import StrEnum
from typing import Annotated

import typer

from .console import AsJson, Config, Month, open_model, say, say_aside, say_json

By = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="Your name or role. It is a declaration, not an authentication.",
        show_default=False,
    ),
]
Note = Annotated[str, typer.Option(help="What you decided, and why.", show_default=False)]


class Ruling(StrEnum):
    approve = "approve"
    conditional = "conditional"
    reject = "reject"


def ack(
    config: Config,
    month: Month,
    by: By,
    note: Note,
    until: Annotated[
        str | None,
        typer.Option(metavar="DATE", help="Page again after this day, such as 2026-09-30."),
    ] = None,
    accept: Annotated[
        bool,
        typer.Option(
            "--accept", help="Make the lower level the baseline, and close the degradation."
        ),
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Record who took a month's alerts. A degradation stays open, quiet unless it worsens."""
    from ..pipeline.decisions import acknowledge
    from .summaries import interval

    taken = acknowledge(open_model(config), month, by=by, note=note, until=until, accept=accept)
    if as_json:
        say_json(taken.in_brief().to_dict())
        return
    say(f"{taken.month}: acknowledged by {taken.by} ({', '.join(taken.alerts)}).")
    if taken.accepted:
        say(taken.finding().text())
    elif taken.through:
        say("The degradation stays open, and its later months page nobody.")
        if taken.level:
            say(f"It pages again if the AUROC falls clearly under {interval(taken.level.auroc)}.")
        if taken.until:
            say(f"It pages again if it is still open after {taken.until}.")


def sign(
    config: Config,
    month: Month,
    by: By,
    decision: Annotated[Ruling, typer.Option(help="Your decision.", show_default=False)],
    note: Note,
    fingerprint: Annotated[
        str | None,
        typer.Option(help="Sign only this result, as named at the foot of the page that you read."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Bind your decision to a month's latest result. Another result supersedes an approval."""
    from ..pipeline import decisions

    model = open_model(config)
    signature = decisions.sign(
        model, month, by=by, decision=decision.value, note=note, fingerprint=fingerprint
    )
    if as_json:
        say_json(signature.to_dict())
        return
    say(
        f"{signature.month}: {signature.decision}, signed by {signature.by}. It is bound to "
        f"result #{signature.result} ({signature.fingerprint[:12]}): {signature.standing}."
    )
    say_aside("A name is a declaration, not an authentication.")
