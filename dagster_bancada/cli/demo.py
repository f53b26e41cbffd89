"""`bancada demo`: a year of simulated transactions whose score decays in the autumn."""

from pathlib import Path
from typing import Annotated

import typer

from .console import say
from .ui import Port, ui

_AUROCS = (*[0.87] * 9, 0.74, 0.70, 0.68)
_SETTINGS = """\
name: card_fraud
data: transactions.parquet
columns:
  {{score: score, outcome: outcome, amount: amount, group: customer, date: day, case_id: case}}
start: 2025-01
end: 2025-12
no_selection_bias_declared_by: the demo's generator
storage: history
dagster_url: http://127.0.0.1:{port}
report_url: http://127.0.0.1:{reports_port}
operating:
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
    from ..pipeline.alerts import current_alerts
    from ..pipeline.model import Model
    from ..settings import ModelSettings
    from ..storage.files import Files
    from .monthly import run_months

    port, files, config = port or 3000, Files(str(folder)), folder / "card_fraud.yaml"
    year = simulate_months(
        _AUROCS, np.random.default_rng(2026), rows=2000, customers=650, event_rate=0.032
    )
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
