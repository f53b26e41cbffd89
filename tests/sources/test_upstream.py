"""Upstream assets, loaded inside a step through the user's own IO manager."""

import os
from datetime import date
from pathlib import Path
from types import SimpleNamespace

import dagster as dg
import pandas as pd
import polars as pl
import pytest
from warehouse import ZONE, hourly_cases, settings_of

from dagster_bancada.errors import InputError
from dagster_bancada.graph.source_assets import (
    open_source,
    source_assets,
    source_deps,
    upstream_keys,
)

CASES = hourly_cases()
CASES["paid_at"] = CASES.paid_at.dt.tz_localize(ZONE).dt.tz_convert("UTC")
DAYS = dg.DailyPartitionsDefinition("2021-01-01")
WEEK = date(2025, 2, 1), date(2025, 2, 8)
IDS = [str(each) for each in range(31 * 24, 38 * 24)]
SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Folder(dg.ConfigurableIOManager):
    path: str

    def handle_output(self, context, frame):
        frame.to_parquet(Path(self.path, "-".join(context.get_asset_identifier())))

    def load_input(self, context):
        name = "-".join(context.get_asset_identifier())
        with Path(self.path, "loaded").open("a") as log:
            print(name, file=log)
        return pl.read_parquet(Path(self.path, name))


def layout_of(settings):
    return SimpleNamespace(settings=settings, key=lambda name: dg.AssetKey(["fraud", name]))


def job_that_reads(folder, partitions=DAYS):
    settings = settings_of({"asset": "scored"})

    @dg.asset(partitions_def=partitions, io_manager_key="folder")
    def scored():
        raise NotImplementedError

    @dg.asset(deps=source_deps(layout_of(settings)))
    def week(context: dg.AssetExecutionContext):
        found = open_source(context, settings).read(settings.columns, *WEEK, labels="mature")
        pd.to_pickle(found, Path(folder, "week"))

    job = dg.define_asset_job("read", [week], config=SILENT)
    resources = {"folder": Folder(path=str(folder))}
    return dg.Definitions([scored, week], jobs=[job], resources=resources).resolve_job_def("read")


def job_in_another_process():
    return job_that_reads(os.environ["UPSTREAM_FOLDER"])


def read(folder, partitions=DAYS, instance=None):
    job_that_reads(folder, partitions).execute_in_process(instance=instance)
    return pd.read_pickle(folder / "week")


@pytest.fixture
def days(tmp_path):
    for day, rows in CASES.groupby(CASES.paid_at.dt.date):
        # The export turns to float32 in the middle of the week.
        rows = rows.astype({"score": "float32"}) if day.day > 3 else rows
        rows.to_parquet(tmp_path / f"scored-{day}")
    return tmp_path


def test_daily_utc_partitions_feed_another_zone_and_only_those_needed_are_loaded(days):
    found = read(days)
    assert (found.frame.id.tolist(), found.caveats) == (IDS, ())
    assert found.frame.score.tolist() == CASES.score[31 * 24 : 38 * 24].tolist()
    assert (days / "loaded").read_text().split() == [f"scored-2025-02-0{n}" for n in range(1, 9)]


@pytest.mark.slow
def test_the_same_in_a_step_with_a_process_of_its_own(days, monkeypatch):
    monkeypatch.setenv("UPSTREAM_FOLDER", str(days))
    here = str(Path(__file__).parent)
    monkeypatch.syspath_prepend(here)  # Dagster replaces the first entry of the path.
    job = dg.build_reconstructable_job("test_upstream", "job_in_another_process", (), {}, here)
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        dg.execute_job(job, instance, raise_on_error=True)
    assert pd.read_pickle(days / "week").frame.id.tolist() == IDS


def test_a_partition_that_was_never_made_is_a_caveat_and_one_that_was_lost_an_error(days):
    (days / "scored-2025-02-04").unlink()
    found = read(days)
    assert len(found.frame) == 6 * 24
    assert [caveat.text() for caveat in found.caveats] == [
        "The partition 2025-02-04 of the upstream asset scored has not been made, so its rows "
        "are missing."
    ]
    with dg.DagsterInstance.ephemeral() as instance:
        instance.report_runless_asset_event(
            dg.AssetMaterialization("scored", partition="2025-02-04")
        )
        with pytest.raises(InputError, match="no stored value for 2025-02-04"):
            read(days, instance=instance)


def test_an_asset_with_no_partition_yet_gives_no_rows(tmp_path):
    assert read(tmp_path, dg.DailyPartitionsDefinition("2200-01-01")).frame.empty


def test_an_asset_with_no_stored_value_points_to_deps(tmp_path):
    with pytest.raises(InputError, match="as a dbt model does, give a query"):
        read(tmp_path, None)
    CASES.to_parquet(tmp_path / "scored")
    assert read(tmp_path, None).frame.id.tolist() == IDS


def test_partitions_by_something_else_than_time_are_refused(tmp_path):
    with pytest.raises(InputError, match="other than time"):
        read(tmp_path, dg.StaticPartitionsDefinition(["web", "app"]))


def test_the_lineage_starts_at_the_deps_of_a_query_or_a_file():
    query = {"url": "WAREHOUSE_URL", "query": "select 1", "deps": ["marts/scored", "rates"]}
    settings = settings_of({"scores": query, "outcomes": {"path": "o.csv", "deps": "rates"}})
    parents = {
        spec.key.path[-1]: [dep.asset_key.to_user_string() for dep in spec.deps]
        for asset in source_assets(layout_of(settings))
        for spec in asset.specs
    }
    assert parents == {"scores_source": ["marts/scored", "rates"], "outcomes_source": ["rates"]}
    assert [key.to_user_string() for key in upstream_keys(settings)] == ["marts/scored", "rates"]
