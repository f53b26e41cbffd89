"""`bancada demo`: a year of simulated transactions whose score fails in the app in the autumn."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .console import say
from .ui import Port, ui

if TYPE_CHECKING:
    from ..settings import ModelSettings

_LAST_SOUND, _FIRST_FALLEN = "2025-09", "2025-10"
_AUROC, _IN_THE_APP_FROM_OCTOBER = 0.87, 0.5
_CHANNELS = {"app": 0.45, "phone": 0.1, "store": 0.2, "web": 0.25}
_SETTINGS = """\
name: card_fraud
data: transactions.parquet
columns:
  score: score
  outcome: outcome
  amount: amount
  group: customer
  date: day
  case_id: case
  outcome_at: known
  segments: [channel, region]
start: 2025-01
end: 2025-12
no_selection_bias_declared_by: the demo's generator
storage: history
dagster_url: http://127.0.0.1:{port}
report_url: http://127.0.0.1:{reports_port}
operating:
  cutoff: 1.6
  review_cost: 8
  review_efficacy: 0.8
  monthly_volume: 4000
  monthly_capacity: 400
  currency: USD
"""


def demo(
    open_ui: Annotated[
        bool, typer.Option("--ui", help="Then open that history in the Dagster UI.")
    ] = False,
    folder: Annotated[Path, typer.Option(help="Where the data, settings and history go.")] = Path(
        "bancada-demo"
    ),
    port: Port = None,
) -> None:
    """Run a simulated year through Dagster, and show the early warning and the verdicts."""
    from ..settings import ModelSettings
    from ..storage.files import Files
    from .monthly import run_months

    port, files, config = port or 3000, Files(str(folder)), folder / "card_fraud.yaml"
    files.create("transactions.parquet", _simulated_year())
    files.create(config.name, _SETTINGS.format(port=port, reports_port=port + 1).encode())
    settings = ModelSettings.from_yaml(config)
    say("The score is sound until September. On 1 October it goes blind in the app.\n", "bold")
    run_months(settings, config, last=_LAST_SOUND, quiet=True)
    _look_every_monday(settings, config)
    say()
    run_months(settings, config, first=_FIRST_FALLEN, quiet=True)
    _show_alerts(settings)
    if open_ui:
        ui(config, port)
    else:
        say(f"\nThose links open while this runs: bancada ui {config}")


def _simulated_year() -> bytes:
    import numpy as np

    from ..core.synthetic.months import simulate_months, with_label_delays
    from ..core.synthetic.segments import with_auroc, with_segments

    random = np.random.default_rng(2026)
    year = simulate_months([_AUROC] * 12, random, event_rate=0.032)
    year = with_segments(year, random, _CHANNELS)
    failing = (year["channel"] == "app") & (year["day"] >= _FIRST_FALLEN)
    year = with_auroc(year, failing, _AUROC, _IN_THE_APP_FROM_OCTOBER)
    written: bytes = with_label_delays(year, random).to_parquet(index=False)
    return written


def _look_every_monday(settings: "ModelSettings", config: Path) -> None:
    """Do what the weekly schedule would have done. A look sees only what was known on its day."""
    from datetime import date

    import dagster as dg

    from ..graph.early_asset import look_metadata
    from ..pipeline.early import Lookout
    from ..pipeline.history import stored_history
    from ..pipeline.model import Model
    from ..pipeline.replay import calendar
    from .instance import open_instance

    lookout, history = Lookout(), stored_history(Model(settings))
    key = dg.AssetKey([settings.name, "early_warning"])
    with open_instance(settings, config) as instance:
        for moment, step, _ in calendar(Model(settings), date(2025, 12, 31)):
            if step == "early_warning":
                look = lookout.look(Model(settings, moment), history, quiet=True)
                event = dg.AssetMaterialization(key, metadata=look_metadata(look))
                instance.report_runless_asset_event(event)


def _show_alerts(settings: "ModelSettings") -> None:
    from ..alerting.wording import wording
    from ..core.monitoring.calendar import bounds, days_after
    from ..pipeline.alerts import alerts_of
    from ..pipeline.history import stored_history
    from ..pipeline.model import Model

    model = Model(settings)
    history = stored_history(model)
    days = {each.month: each.look.day for each in history.early_warnings}
    first = {alert.kind: alert for alert in reversed(alerts_of(model, history))}
    for alert in (first[kind] for kind in ("early_warning", "degradation") if kind in first):
        mature = days_after(alert.month, settings.label_maturity_days)
        day = days[alert.month] if alert.kind == "early_warning" else mature
        title, body = wording(model, alert)
        say(f"\nOn {day}, {(day - bounds(_FIRST_FALLEN)[0].date()).days} days into the decay:")
        say(title, "bold red")
        say(body)
