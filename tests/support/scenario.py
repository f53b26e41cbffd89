"""A model in a temporary folder, run through its real Dagster jobs."""

import dagster as dg
import numpy as np
import yaml

from dagster_bancada import build_definitions
from dagster_bancada.alerting.health import check_health
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
from dagster_bancada.errors import BancadaError
from dagster_bancada.graph.layout import QUIET_TAG
from dagster_bancada.pipeline.alerts import current_alerts
from dagster_bancada.pipeline.history import stored_history
from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.windows import MonthWindow
from dagster_bancada.settings import ModelSettings

COLUMNS = SIMULATED_COLUMNS.model_dump(exclude_defaults=True)
GOOD, BAD = 0.9, 0.6
SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
# Drawing the pages takes most of a small month's time.
AFTER_THE_VERDICT = ("operating_point", "report", "alert")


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
        self._jobs = {}
        self.change(**settings)

    def save(self, frame, name="scored.parquet"):
        frame.to_parquet(self.folder / name)

    def change(self, **settings):
        self.written |= settings
        self._jobs.clear()
        self.config.write_text(yaml.safe_dump(self.written))

    @property
    def settings(self):
        return ModelSettings.from_yaml(self.config)

    @property
    def model(self):
        return Model(self.settings)

    def run(self, job, key, *, but=(), tags=None, instance=None):
        """Run a job, less the assets in `but`. The error that fails a step is raised."""
        if (job, but) not in self._jobs:
            whole = build_definitions(self.settings).resolve_job_def(
                f"{self.written['name']}_{job}"
            )
            keys = {k for k in whole.asset_layer.executable_asset_keys if k.path[-1] not in but}
            self._jobs[job, but] = whole.get_subset(asset_selection=keys) if but else whole
        try:
            return self._jobs[job, but].execute_in_process(
                SILENT, partition_key=key, tags=tags, instance=instance
            )
        except dg.Failure as failure:
            cause = failure.__context__
            raise (cause if isinstance(cause, BancadaError) else failure) from None

    def load(self, key):
        self.run("load", key)
        return MonthWindow(self.model, key).own

    def judge(self, *numbers, quiet=False, whole=False):
        """Run the monthly job, with no pages unless `whole`. Returns the last month's result."""
        but, tags = () if whole else AFTER_THE_VERDICT, {QUIET_TAG: str(quiet)}
        for key in map(month, numbers):
            self.run("monthly", key, but=but, tags=tags)
        return self.history.results[key]

    @property
    def history(self):
        return stored_history(self.model)

    def states(self):
        return [standing.state for standing in self.history.standings.values()]

    def problems(self):
        return check_health(self.model, 0).problems

    def alerts(self, *kinds):
        raised = current_alerts(self.model)
        return [
            (int(a.month[5:]), a.kind, a.severity) for a in raised if a.kind in (kinds or [a.kind])
        ]

    def deliver(self):
        return [entry.name for entry in Outbox(self.model).deliver()]


def codes(findings):
    return [finding.code for finding in findings]
