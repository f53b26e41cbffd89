"""`bancada test-alert`."""

import typer

from .console import Config, open_model, say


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
