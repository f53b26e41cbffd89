"""`bancada backtest`: what the monitor would have said about a history, and when."""

from .console import AsJson, Config, progress, say, say_json, say_table


def backtest(config: Config, as_json: AsJson = False) -> None:
    """Replay a model's history as it became known. Stores nothing, and pages nobody."""
    import sys
    from contextlib import redirect_stdout

    from ..pipeline.backtesting import backtest_settings
    from ..settings import ModelSettings

    settings = ModelSettings.from_yaml(config)
    sys.path.append(str(config.absolute().parent))  # Where a `rescore` module may lie.
    with redirect_stdout(sys.stderr), progress("Reading") as step:
        result = backtest_settings(settings, on_day=lambda day: step(f"Replaying {day:%Y-%m}"))
    if as_json:
        say_json(result.to_dict())
        return
    table = result.table()
    say_table(tuple(table.columns), table.to_numpy().tolist(), wrapped=[table.columns[-1]])
    for note in result.notes:
        say(f"\n{note.text()}")
