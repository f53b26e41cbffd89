"""`bancada ui`: Dagster's webserver and daemon, and the reports, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from .console import Config, say, say_problem

_LOOPBACK = "127.0.0.1"
_SECONDS_TO_STOP = 20

Port = Annotated[
    int | None,
    typer.Option(
        min=1, max=65535, help="Of the Dagster UI; that of dagster_url, 3000, by default."
    ),
]


def ui(config: Config, port: Port = None) -> None:
    """Open a model's history in the Dagster UI, with its schedules and sensors running."""
    from ..pipeline.model import Model
    from ..settings import ModelSettings
    from .instance import dagster_home, open_instance

    settings, config = ModelSettings.from_yaml(config), config.absolute()
    port = _free(port or _loopback_port(settings.dagster_url) or 3000, "choose another with --port")
    location = [
        "-m",
        "dagster_bancada.cli.location",
        "-d",
        str(config.parent),
        "--log-level",
        "warning",
    ]
    commands = [
        [sys.executable, "-m", "dagster_webserver", "-h", _LOOPBACK, "-p", str(port), *location],
        [str(Path(sysconfig.get_path("scripts"), "dagster-daemon")), "run", *location],
    ]
    ledger = Model(settings).ledger
    if ledger.files.is_local and (reports_port := _loopback_port(settings.report_url)):
        _free(reports_port, "change report_url")
        reports = str(ledger.pages.path())
        server = ["http.server", "--bind", _LOOPBACK, "--directory", reports, str(reports_port)]
        commands.append([sys.executable, "-m", *server])
        say(f"Reports: {settings.report_url}")
    say(f"Dagster: http://{_LOOPBACK}:{port} (starting; Ctrl-C stops it)")
    # Two servers that make a new instance's tables at once can corrupt them.
    with open_instance(settings, config):
        home = dagster_home(settings, config)
    _serve(commands, {"DAGSTER_HOME": str(home), "BANCADA_CONFIG": str(config)}, home)


def _loopback_port(url: str | None) -> int | None:
    address = urlsplit(url or "")
    return (
        address.port if address.hostname in (_LOOPBACK, "localhost") and not address.path else None
    )


def _free(port: int, cure: str) -> int:
    from ..errors import InputError

    try:
        socket.create_server((_LOOPBACK, port)).close()
    except OSError:
        raise InputError(f"Port {port} is in use or not allowed. Free it, or {cure}.") from None
    return port


def _serve(commands: list[list[str]], variables: dict[str, str], folder: Path) -> None:
    """Until Ctrl-C, or until one server ends: a UI with a dead daemon would look like health."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGINT), signal.default_int_handler)
    servers = [
        subprocess.Popen(
            command,
            env=os.environ | variables,
            cwd=folder,
            start_new_session=True,
        )
        for command in commands
    ]
    try:
        while all(server.poll() is None for server in servers):
            time.sleep(0.5)
        say_problem("One of the servers ended; its message is above.")
        raise typer.Exit(3)
    except KeyboardInterrupt:
        pass
    finally:
        for server in servers:
            server.terminate()
        for server in servers:
            try:
                server.wait(_SECONDS_TO_STOP)
            except subprocess.TimeoutExpired:
                server.kill()
