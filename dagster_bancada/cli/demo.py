"""`bancada demo`: a year of simulated transactions whose score fails in the app in the autumn."""

from pathlib import Path
from typing import Annotated

import typer

from .console import say
from .ui import Port, ui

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
  monthly_volume: 2000
  monthly_capacity: 200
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
    """Run a simulated year through Dagster, and show each month's verdict and the alert."""
    import numpy as np

    from ..alerting.wording import wording
    from ..core.synthetic.months import simulate_months
    from ..core.synthetic.segments import with_auroc, with_segments
    from ..pipeline.alerts import current_alerts
    from ..pipeline.model import Model
    from ..settings import ModelSettings
    from ..storage.files import Files
    from .monthly import run_months

    port, files, config = port or 3000, Files(str(folder)), folder / "card_fraud.yaml"
    random = np.random.default_rng(2026)
    year = simulate_months([_AUROC] * 12, random, rows=2000, customers=650, event_rate=0.032)
    year = with_segments(year, random, _CHANNELS)
    failing = (year["channel"] == "app") & (year["day"] >= "2025-10-01")
    year = with_auroc(year, failing, _AUROC, _IN_THE_APP_FROM_OCTOBER)
    files.create("transactions.parquet", year.to_parquet(index=False))
    files.create(config.name, _SETTINGS.format(port=port, reports_port=port + 1).encode())
    settings = ModelSettings.from_yaml(config)
    run_months(settings, config, quiet=True)

    model = Model(settings)
    for alert in [each for each in current_alerts(model) if each.kind == "degradation"][:1]:
        title, body = wording(model, alert)
        say(f"\n{title}", "bold red")
        say(body)
    if open_ui:
        ui(config, port)
    else:
        say(f"\nThose links open while this runs: bancada ui {config}")
