"""A model in a temporary folder, run without Dagster where a test does not need it."""

import numpy as np
import yaml

from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
from dagster_bancada.pipeline.alerts import current_alerts
from dagster_bancada.pipeline.annexes import record_falsification
from dagster_bancada.pipeline.judging import CHECKS_OF, measure, record_verdict
from dagster_bancada.pipeline.loading import under_each_mapping
from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.windows import MonthWindow
from dagster_bancada.settings import ModelSettings, TwoTables

COLUMNS = SIMULATED_COLUMNS.model_dump(exclude_defaults=True)
GOOD, BAD = 0.9, 0.6


def months_of(*aurocs, seed=0):
    """Enough events that a planted fall is unmistakable, and a steady score stays steady."""
    random = np.random.default_rng(seed)
    frame = simulate_months([0.5] * len(aurocs), random, rows=1500, customers=400)
    frame["outcome"] = (random.random(len(frame)) < 0.25).astype(int)
    shift = {GOOD: 1.81, BAD: 0.36}
    frame["score"] += frame.outcome * np.repeat([shift[auroc] for auroc in aurocs], 1500)
    return frame


def month(number):
    return f"2025-{number:02}"


class Scenario:
    def __init__(self, folder, frame=None, **settings):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.config = folder, folder / "model.yaml"
        self.written = {
            "name": "fraud",
            "data": "scored.parquet",
            "columns": COLUMNS,
            "start": "2025-01",
            "no_selection_bias_declared_by": "tests",
            "storage": "store",
            "window_months": 2,
            "mode": "exploratory",
        }
        if frame is not None:
            self.save(frame)
            self.written["end"] = f"{frame.day.max():%Y-%m}"
        self.change(**settings)

    def save(self, frame, name="scored.parquet"):
        frame.to_parquet(self.folder / name)

    def change(self, **settings):
        self.written |= settings
        self.config.write_text(yaml.safe_dump(self.written))

    @property
    def settings(self):
        return ModelSettings.from_yaml(self.config)

    @property
    def model(self):
        return Model(self.settings)

    def load(self, key):
        under_each_mapping(self.model, key, lambda loader: loader.load_scores(key))
        if isinstance(self.settings.data, TwoTables):
            under_each_mapping(self.model, key, lambda loader: loader.load_outcomes(key))
        return under_each_mapping(self.model, key, lambda loader: loader.join_and_gate(key))[0]

    def judge(self, *numbers, quiet=False):
        """The steps of the monthly job, in its order. Returns the last month's result."""
        for key in map(month, numbers):
            self.load(key)
            window = MonthWindow(self.model, key)
            window.run_gate()
            for asset in CHECKS_OF:
                measure(window, asset)
            result = record_verdict(window, quiet=quiet)
            record_falsification(window)
        return self.model.ledger.with_battery(result)

    def alerts(self, *kinds):
        raised = current_alerts(self.model)
        return [
            (int(a.month[5:]), a.kind, a.severity) for a in raised if a.kind in (kinds or [a.kind])
        ]

    def deliver(self):
        return [entry.name for entry in Outbox(self.model).deliver()]


def codes(findings):
    return [finding.code for finding in findings]
