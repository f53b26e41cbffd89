"""`bancada status`: one model in full, or several at a glance."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .console import AsJson, open_model, say, say_aside, say_json, say_table

if TYPE_CHECKING:
    from ..core.monitoring.overview import Glance
    from ..text import Language


def status(
    config: Annotated[
        list[Path],
        typer.Argument(help="A model's YAML settings, several, or a folder.", show_default=False),
    ],
    grace_days: Annotated[
        int, typer.Option(min=0, max=3650, help="How long a matured month may go unjudged.")
    ] = 2,
    as_json: AsJson = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the overview as one page.")
    ] = None,
    language: Annotated[Literal["en", "pt"], typer.Option(help="Of that page.")] = "en",
    read_source: Annotated[
        bool | None,
        typer.Option(
            "--read-source/--no-read-source",
            help="Look for late labels at the source. By default, only for a single file.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Show where each score stands. Exit 1 if a monitor itself has a problem. Needs no daemon."""
    from ..alerting.portfolio import glance_at, overview

    is_single = len(config) == 1 and not config[0].is_dir()
    read_source = is_single if read_source is None else read_source
    if is_single:
        glances = [glance_at(open_model(config[0]), config[0], grace_days, read_source=read_source)]
    else:
        glances = overview(config, grace_days, read_source=read_source)
    healthy = not any(glance.problems for glance in glances)
    if as_json:
        models = [_as_json(glance) for glance in glances]
        whole = models[0] if is_single else {"healthy": healthy, "models": models}
        say_json(whole | {"source_read": read_source})
    else:
        _show_one(glances[0]) if is_single else _show_several(glances)
        if not read_source:
            from ..text import say as words

            say(words("overview.sources_unread"), "dim")
    if html:
        _write_page(html, glances, language, read_source)
    raise typer.Exit(0 if healthy else 1)


def _as_json(glance: "Glance") -> dict[str, Any]:
    return glance.to_dict() | {"healthy": not glance.problems}


def _show_one(glance: "Glance") -> None:
    from .summaries import show_outlook, show_standing

    well = "The monitor is up to date, and every alert was delivered."
    say("\n".join([*(glance.problems or [well]), *glance.notes]))
    if glance.standing:
        show_standing(glance.standing, glance.ahead)
    for warning in _warnings(glance):
        say(f"No final verdict yet for {warning}.")
    show_outlook(glance.ahead, glance.outlook)
    if glance.awaits:
        say(f"Awaits a person: {' '.join(task.text() for task in glance.awaits)}")


def _show_several(glances: Sequence["Glance"]) -> None:
    titles = ("Model", "Standing", "Awaits a person")
    say_table(titles, map(_row, glances), wrapped=titles[1:])
    for glance in glances:
        for line in (*glance.problems, *glance.notes):
            say(f"{glance.config}: {line}", "red" if line in glance.problems else None)


def _row(glance: "Glance") -> list[str]:
    standing, hold = glance.standing, glance.hold
    states = ["broken"] if glance.broken else standing.states() if standing else ["no verdict yet"]
    lines = [", ".join(states)]
    if glance.degradation:
        lines.append(f"Degradation open since {glance.degradation.since}")
    if hold and hold.state == "held":
        lines.append(f"Acknowledged by {hold.acknowledgement.by}")
    if standing:
        lines.append(f"Verdict of {standing.month}: {standing.verdict}")
    if not glance.broken:
        lines += [*_warnings(glance), f"Young labels: {glance.watch.text()}"]
    tasks = ["Mend the monitor: see below."] * bool(glance.problems)
    return [glance.model, "\n".join(lines), "\n".join([*tasks, *(t.text() for t in glance.awaits)])]


def _warnings(glance: "Glance") -> list[str]:
    from ..core.monitoring.overview import warnings_in

    return [f"{later.month}: {', '.join(warnings_in(later))}" for later in glance.ahead]


def _write_page(
    page: Path, glances: Sequence["Glance"], language: "Language", read_source: bool
) -> None:
    from ..errors import InputError
    from ..pipeline.model import now
    from ..reports.overview import render_overview
    from ..storage.files import Files

    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        raise InputError(f"--html: {page} is not the name of a page, such as overview.html.")
    folder = page.absolute().parent
    linked = [each.but(reports=each.reports and _link(each.reports, folder)) for each in glances]
    text = render_overview(linked, now(), language, read_source=read_source)
    Files(str(folder)).write(page.name, text.encode(errors="replace"))
    say_aside(f"Wrote {page}")


def _link(address: str, folder: Path) -> str:
    """A relative link still works when the page and the reports are served or moved together."""
    from urllib.parse import quote, urlsplit
    from urllib.request import url2pathname

    if not address.startswith("file:"):
        return address
    return quote(Path(os.path.relpath(url2pathname(urlsplit(address).path), folder)).as_posix())
