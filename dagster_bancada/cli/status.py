"""`bancada status`, for one model in full or several at a glance, and `bancada test-alert`."""

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from .console import AsJson, Config, open_model, say, say_aside, say_json, say_table

if TYPE_CHECKING:
    from ..core.monitoring.overview import Glance
    from ..text import Language

_NAME_WIDTH = 24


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
    from ..alerting.health import glance_at, overview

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
    from .summaries import show_standing

    for problem in glance.problems:
        say(problem, "red")
    if glance.standing:
        show_standing(glance.standing)
    outlook = " ".join(each.text() for each in glance.outlook)
    for line in filter(None, (*_signed(glance), outlook, *glance.notes)):
        say(line)
    if glance.awaits:
        say(f"Awaits a person: {' '.join(task.text() for task in glance.awaits)}")
    if not glance.problems:
        say("No month is overdue, no run has failed, and every alert was delivered.")


def _signed(glance: "Glance") -> list[str]:
    from ..text import say as words

    return [f"{s.month}: {words(f'ruling.{s.decision}')} by {s.by}." for s in glance.signatures]


def _show_several(glances: Sequence["Glance"]) -> None:
    titles = ("Model", "Standing", "Awaits a person")
    say_table(titles, map(_row, glances), wrapped=titles)
    for glance in glances:
        # That the watch ran is no news, but that it cannot is.
        gaps = [
            e.text()
            for e in glance.outlook
            if e.code.startswith("watch.") and e.code != "watch.through"
        ]
        for line in (*glance.problems, *gaps, *glance.notes):
            say(f"{glance.config}: {line}", "red" if line in glance.problems else None)


def _row(glance: "Glance") -> list[str]:
    standing = glance.standing
    lines = ["broken"] * glance.broken + (standing.states() if standing else [])
    if glance.degradation:
        lines.append(f"Degradation open since {glance.degradation.since}")
    if glance.acknowledgement:
        lines.append(f"Acknowledged by {glance.acknowledgement.by}")
    if standing and standing.month:
        lines.append(f"Verdict of {standing.month}: {standing.verdict}")
    tasks = ["Mend the monitor: see below."] * bool(glance.problems)
    tasks += [task.text() for task in glance.awaits]
    return [
        textwrap.fill(glance.model, _NAME_WIDTH),
        "\n".join([*lines, *_signed(glance)]),
        "\n".join(tasks),
    ]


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


def test_alert(config: Config) -> None:
    """Send a test message to each of a model's channels. Exit 1 if one does not take it."""
    from ..alerting.destinations import destinations
    from ..alerting.wording import trial_notice

    settings = open_model(config).settings
    notice = trial_notice(settings)
    problems = {each.name: each.send(notice) for each in destinations(settings.alerts)}
    for name, problem in problems.items():
        say(f"{name}: {problem or 'delivered'}")
    raise typer.Exit(1 if any(problems.values()) else 0)
