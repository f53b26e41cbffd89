"""`bancada test-alert`."""

import typer

from .console import Config, open_model, say


def test_alert(config: Config) -> None:
    """Send a test message to each of a model's channels. Exit 1 if one does not take it."""
    from .. import text as messages
    from ..alerting.destinations import destinations

    model = open_model(config)
    title, body = (
        f"[test] {model.settings.name}",
        messages.say("alert_test", model.settings.languages[0]),
    )
    problems = {
        each.name: each.send(model, "test", title, body, "info") for each in destinations(model)
    }
    for name, problem in problems.items():
        say(f"{name}: {problem or 'delivered'}")
    raise typer.Exit(1 if any(problems.values()) else 0)
