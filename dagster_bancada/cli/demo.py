"""`bancada demo`: a simulated year in which an input breaks, and later the score decays."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .console import say
from .ui import Port, ui

if TYPE_CHECKING:
    from ..pipeline.model import Model
    from ..settings import ModelSettings

_FIRST_FALLEN = "2025-10"
_BROKEN_DAYS = "2025-05-13", "2025-05-19"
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
  challenger_scores: [retrained]
inputs: [device_risk, velocity]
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
    from ..alerting.outbox import Outbox
    from ..core.monitoring.calendar import month_range
    from ..pipeline.model import Model
    from ..pipeline.plan import Task
    from ..settings import ModelSettings
    from ..storage.files import Files
    from .monthly import execute
    from .summaries import show_months

    port, files, config = port or 3000, Files(str(folder)), folder / "card_fraud.yaml"
    files.create("transactions.parquet", _simulated_year())
    files.create(config.name, _SETTINGS.format(port=port, reports_port=port + 1).encode())
    settings, months = ModelSettings.from_yaml(config), month_range("2025-01", "2025-12")
    say(
        "In May an input goes blank for a week. In October the score goes blind in the app.\n",
        "bold",
    )

    def tasks() -> Iterator[Task]:
        yield Task("watch")
        for month in months:
            if month == _FIRST_FALLEN:
                _look_every_monday(settings, config)
            yield Task("monthly", month)
        yield Task("standing")

    for error in execute(settings, config, tasks(), quiet=True)[1]:
        raise error
    model = Model(settings)
    Outbox(model).deliver()
    show_months(model.timeline, months)
    _show_alerts(model)
    say(f"\nDashboard: {model.ledger.pages.path('index.html')}")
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
    sound = year["score"]
    year = with_label_delays(with_auroc(year, failing, _AUROC, _IN_THE_APP_FROM_OCTOBER), random)
    # The score is the sum of its two inputs, and takes a blank one for a very low value.
    velocity = year["score"] / 2 + random.normal(0, 0.3, len(year))
    blank = (year["channel"] == "web") & year["day"].between(*_BROKEN_DAYS)
    device_risk = year["score"] - velocity
    year = year.assign(
        score=year["score"].mask(blank, device_risk - 1.5),
        device_risk=device_risk,
        velocity=velocity.mask(blank),
        retrained=sound + random.normal(0, 0.1, len(year)),
    )
    written: bytes = year.to_parquet(index=False)
    return written


def _look_every_monday(settings: "ModelSettings", config: Path) -> None:
    """Do what the weekly schedule would have done. A look sees only what was known on its day."""
    from datetime import UTC, datetime, timedelta

    from ..graph.layout import Layout
    from ..graph.stories import shown_look
    from ..pipeline.model import Model
    from ..pipeline.plan import Task, perform
    from .instance import open_instance

    model, key = Model(settings), Layout(settings).key("early_warning")
    first = datetime(2025, 9, 1, 7, tzinfo=UTC)
    with open_instance(settings, config) as instance:
        for week in range(len(model.history.looks), 18):
            model.move_to(first + timedelta(weeks=week))
            perform(model, Task("early_warning"), quiet=True)
            shown_look(model).report(instance, key)


def _show_alerts(model: "Model") -> None:
    from ..alerting.wording import notice_of
    from ..core.monitoring.calendar import days_after
    from ..core.monitoring.paging import news

    first = {event.alert.kind: event for event in reversed(news(model.timeline, []))}
    days = {
        "sudden_shift": (each.shift.noticed_on for each in model.history.shifts),
        "early_warning": (each.look.day for each in model.history.looks if each.look.warns),
        "degradation": (
            days_after(each.month, model.settings.label_maturity_days)
            for each in model.timeline.alerts
            if each.kind == "degradation"
        ),
    }
    for kind in (kind for kind in days if kind in first):
        notice = notice_of(model, [first[kind]])
        say(f"\nOn {next(days[kind])}:")
        say(notice.title, "bold red")
        say(notice.body())
