"""A model in a temporary folder."""

import dagster as dg
import numpy as np
import yaml

from dagster_bancada import build_definitions
from dagster_bancada.alerting.health import glance_at
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months
from dagster_bancada.errors import BancadaError
from dagster_bancada.graph.layout import QUIET_TAG
from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.plan import Task, due, perform
from dagster_bancada.settings import ModelSettings

COLUMNS = SIMULATED_COLUMNS.model_dump(exclude_defaults=True)
GOOD, BAD = 0.9, 0.6
SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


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

    def do(self, job, key=None, **options):
        """Do a job's step without Dagster, Great Expectations or pages."""
        return perform(Model(self.settings, with_gx=False), Task(job, key), **options)

    def load(self, key):
        return self.do("load", key).load

    def judge(self, *numbers, quiet=False, whole=False):
        """Judge months, through the real job if `whole`. Returns the last one's judgement."""
        for key in map(month, numbers):
            if whole:
                self.run("monthly", key, tags={QUIET_TAG: str(quiet)})
            else:
                self.do("monthly", key, quiet=quiet)
        return self.model.history.judgements[key]

    def catch_up(self):
        """Judge whatever the plan says is due."""
        while tasks := [task for task in due(self.model) if task.job == "monthly"]:
            self.do(*tasks[0])

    @property
    def timeline(self):
        return self.model.timeline

    def states(self):
        timeline = self.timeline
        return [timeline.standings[key].state for key in timeline.judgements]

    def problems(self):
        return list(glance_at(self.model, self.config, 0, read_source=True).problems)

    def alerts(self, *kinds):
        raised = self.timeline.alerts
        return [
            (int(a.month[5:]), a.kind, a.severity) for a in raised if a.kind in (kinds or [a.kind])
        ]

    def deliver(self):
        return [entry.name for entry in Outbox(self.model).deliver()]

    def messages(self):
        """The text of each message that went to the log, oldest first."""
        files = self.folder.glob(f"store/{self.written['name']}/alerts/*")
        return [each.read_text() for each in sorted(files, key=lambda f: f.stat().st_mtime_ns)]


def codes(findings):
    return [finding.code for finding in findings]
