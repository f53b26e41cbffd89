"""What a model costs to keep: scans of its source, and calls to its storage.

The real schedules and sensors tick on a simulated clock, over a real SQLite query.
"""

import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any
from unittest import mock

import dagster as dg
import pandas as pd
import sqlalchemy

from dagster_bancada import ModelSettings, build_definitions
from dagster_bancada.cli.instance import open_instance
from dagster_bancada.cli.monthly import SILENT
from dagster_bancada.core.inference.estimate import stream
from dagster_bancada.core.monitoring.calendar import add_months, days_of
from dagster_bancada.core.synthetic.months import (
    SIMULATED_COLUMNS,
    simulate_months,
    with_label_delays,
)
from dagster_bancada.graph.layout import FROM_ARCHIVE_TAG, RECHECK_TAG
from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.plan import Task, due, perform
from dagster_bancada.storage.files import Files

from .trials import ROOT_SEED, scaled

START = "2024-01"
_QUERY = """select score, amount, customer, day, "case", known < today as outcome,
    case when known < today then known end as known
from cases, clock where day >= :start and day < :end and day < today"""
_CLOCK = "dagster_bancada.pipeline.model.now"
_STORAGE_CALLS = ("read", "open", "exists", "names", "write", "create", "remove")


class Daemon:
    """Starts what is requested, at once. Unless `whole`, a run is only its step, with no pages."""

    def __init__(self, folder: Path, months: int, *, deps: list[str], ends: bool) -> None:
        random, self.database = stream(ROOT_SEED, "upkeep"), folder / "warehouse.db"
        rows = simulate_months([0.85] * months, random, start=START, rows=1500, event_rate=0.1)
        # One label in ten comes after its month has matured, and so has it judged again.
        rows = with_label_delays(rows, random, median_days=30)
        rows["known"] = rows["known"].where(rows["outcome"] == 1).fillna(pd.Timestamp("2100"))
        with closing(sqlite3.connect(self.database)) as database, database:
            rows.to_sql("cases", database, index=False)
            database.execute("create table clock as select '' as today")
        self.settings = ModelSettings.model_validate(
            {
                "name": "kept",
                "data": {"url": f"sqlite:///{self.database}", "query": _QUERY, "deps": deps},
                "columns": SIMULATED_COLUMNS.model_dump() | {"outcome_at": "known"},
                "start": START,
                "end": add_months(START, months - 1) if ends else None,
                "mode": "exploratory",
                "no_selection_bias_declared_by": "benchmark",
                "storage": str(folder / "storage"),
            }
        )
        self.repository = build_definitions(self.settings).get_repository_def()
        self.instance = open_instance(self.settings, self.database)
        self.whole, self.job = False, ""
        self.cursors, self.started = dict[str, str | None](), set[str | None]()

    def wake_on(self, day: date) -> None:
        self.now = datetime(day.year, day.month, day.day, 6, tzinfo=UTC)
        with closing(sqlite3.connect(self.database)) as database, database:
            database.execute("update clock set today = ?", [str(day)])

    def tick_schedules(self) -> None:
        with dg.build_schedule_context(
            self.instance, self.now, repository_def=self.repository
        ) as at:
            for schedule in self.repository.schedule_defs:
                for request in schedule.evaluate_tick(at).run_requests or ():
                    self.run(request)

    def tick(self, sensor: str) -> bool:
        """Tell whether the tick started a run."""
        context = dg.build_sensor_context(
            self.instance, self.cursors.get(sensor), repository_def=self.repository
        )
        tick = self.repository.get_sensor_def(f"kept_{sensor}").evaluate_tick(context)
        self.cursors[sensor] = tick.cursor
        new = [each for each in tick.run_requests or () if each.run_key not in self.started]
        for request in new:
            self.started.add(request.run_key)
            self.run(request)
        return bool(new)

    def run(self, request: dg.RunRequest) -> None:
        name, month, tags = str(request.job_name), request.partition_key, request.tags
        self.job = name.removeprefix("kept_")
        if self.whole:
            job = self.repository.get_job(name)
            job.execute_in_process(SILENT, self.instance, partition_key=month, tags=tags)
            return
        if self.job in ("show", "standing"):
            return
        perform(
            Model(self.settings, with_gx=False),
            Task(self.job, month),  # type: ignore[arg-type]
            from_archive=FROM_ARCHIVE_TAG in tags,
        )
        if RECHECK_TAG in tags:
            self.instance.add_run(
                dg.DagsterRun(name, tags=tags, status=dg.DagsterRunStatus.SUCCESS)
            )


@contextmanager
def _daemon(months: int, *, deps: list[str], ends: bool) -> Iterator[Daemon]:
    with tempfile.TemporaryDirectory() as folder:
        daemon = Daemon(Path(folder), months, deps=deps, ends=ends)
        with daemon.instance, mock.patch(_CLOCK, side_effect=lambda: daemon.now):
            yield daemon


def scans(*, with_deps: bool) -> dict[str, Any]:
    """Follow the middle one of three months for a year. A query of half its days is half a scan."""
    first, end = days_of(add_months(START, 1))
    by_job, queries = dict[str, float](), list[tuple[date, bool]]()

    def count(*arguments: Any) -> None:
        statement, bounds = arguments[2:4]
        if "from cases" in statement:
            start, stop = (date.fromisoformat(str(each)[:10]) for each in bounds)
            days = (min(stop, end, daemon.now.date()) - max(start, first)).days
            queries.append((daemon.now.date(), days > 0))
            by_job[daemon.job] = by_job.get(daemon.job, 0) + max(days, 0) / (end - first).days

    with _daemon(3, deps=["scored"] if with_deps else [], ends=True) as daemon:
        sqlalchemy.event.listen(sqlalchemy.Engine, "before_cursor_execute", count)
        try:
            for day in pd.date_range(f"{START}-02", periods=365).date:
                daemon.wake_on(day)
                if with_deps:
                    daemon.instance.report_runless_asset_event(dg.AssetMaterialization("scored"))
                    daemon.tick("refresh")
                daemon.tick_schedules()
                while daemon.tick("refresh"):
                    pass
        finally:
            sqlalchemy.event.remove(sqlalchemy.Engine, "before_cursor_execute", count)
        judged = Model(daemon.settings).history.judgements[f"{first:%Y-%m}"]
    return {
        "scans": round(sum(by_job.values()), 1),
        "by_job": {job: round(share, 1) for job, share in by_job.items()},
        "queries_that_touch_the_month": sum(touches for _, touches in queries),
        "times_judged": judged.number,
        "days_from_the_models_end_to_its_last_query": (
            queries[-1][0] - days_of(add_months(START, 2))[1]
        ).days,
    }


def measure_scans(scale: float = 1) -> dict[str, Any]:
    return {"query": scans(with_deps=False), "query_with_daily_deps": scans(with_deps=True)}


@contextmanager
def storage_calls() -> Iterator[Counter[str]]:
    """Count the calls that each cost a request on an object store."""
    calls = Counter[str]()

    def counting(name: str) -> Any:
        method = getattr(Files, name)
        return lambda *arguments: (calls.update([name]), method(*arguments))[1]

    with ExitStack() as stack:
        for name in _STORAGE_CALLS:
            stack.enter_context(mock.patch.object(Files, name, counting(name)))
        yield calls


def measure_idle(scale: float = 1) -> dict[str, Any]:
    """A day on which only the daily watch runs, of a live model with two years of verdicts."""
    months = scaled(24, scale) + 4
    with _daemon(months, deps=[], ends=False) as daemon:
        eve = days_of(add_months(START, months - 1))[0] + timedelta(days=14)
        daemon.wake_on(eve + timedelta(days=(1 - eve.weekday()) % 7))  # A Tuesday.
        for task in due(Model(daemon.settings)):
            perform(Model(daemon.settings, with_gx=False), task, quiet=True)
        daemon.whole = True
        daemon.tick_schedules()
        while daemon.tick("refresh") or daemon.tick("alerts"):
            pass
        daemon.wake_on(daemon.now.date() + timedelta(days=1))
        with storage_calls() as calls:
            daemon.tick_schedules()
            of_the_morning = calls.total()
            for number in range(2880):
                daemon.now += timedelta(seconds=30)
                daemon.tick("alerts")
                if number % 2:
                    daemon.tick("refresh")
        judged = len(Model(daemon.settings).history.judgements)
    return {
        "months_judged": judged,
        "storage_calls_a_day": calls.total(),
        "of_the_schedules_and_their_runs": of_the_morning,
        "by_kind": dict(calls),
    }
