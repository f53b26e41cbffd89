"""Through the model's own job, every kind of source gives the same verdict for the same rows."""

import dagster as dg
import numpy as np
import polars as pl
import pytest
from warehouse import ZONE, hourly_cases, in_duckdb, in_sqlite, settings_of

from dagster_bancada import build_definitions
from dagster_bancada.pipeline.model import Model

SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
RANDOM = np.random.default_rng(1)
CASES = hourly_cases().query("paid_at < '2025-03-01'")
CASES["fraud"] = (RANDOM.random(len(CASES)) < 0.3).astype(int)
CASES["score"] = (RANDOM.normal(size=len(CASES)) + 1.8 * CASES.fraud).round(2)
CASES["paid_at"] = CASES.paid_at.dt.tz_localize(ZONE).dt.tz_convert(None)
# Forty frauds at the end of February were never scored.
UNSCORED = CASES.id.isin(CASES.id[CASES.fraud == 1][-40:])
TABLES = {
    "scores": CASES[~UNSCORED].drop(columns="fraud"),
    "outcomes": CASES.loc[CASES.fraud == 1, ["id", "paid_at"]],
}


def daily_asset(name, frame):
    class Days(dg.IOManager):
        def handle_output(self, context, value):
            raise NotImplementedError

        def load_input(self, context):
            of_day = frame.paid_at.dt.strftime("%F") == context.asset_partition_key
            return pl.from_pandas(
                frame[of_day].astype({"score": "float32"} if "score" in frame else {})
            )

    days = dg.DailyPartitionsDefinition("2024-01-01")
    spec = dg.AssetSpec(name, partitions_def=days).with_io_manager_key(name)
    return dg.Definitions([spec], resources={name: Days()})


def judged(folder, kind):
    data, upstream = {"absent_is_non_event": True, "listed_is_event": True}, []
    for name, frame in TABLES.items():
        path = folder / f"{name}.{kind}"
        if kind == "asset":
            data[name] = {"asset": name}
            upstream.append(daily_asset(name, frame))
        elif kind in ("sqlite", "duckdb"):
            url = {"sqlite": in_sqlite, "duckdb": in_duckdb}[kind](path, cases=frame)
            query = "select * from cases where paid_at >= :start and paid_at < :end"
            data[name] = {"url": url, "query": query if kind == "duckdb" else "select * from cases"}
        else:
            getattr(frame, f"to_{kind}")(path, index=False)
            data[name] = path
    more = {"storage": folder, "read": {"stored_in_utc": True}, "mode": "exploratory"}
    settings = settings_of(data, end="2025-02", **more)
    definitions = dg.Definitions.merge(build_definitions(settings), dg.Definitions(), *upstream)
    for month in ("2025-01", "2025-02"):
        definitions.resolve_job_def("fraud_monthly").execute_in_process(SILENT, partition_key=month)
    return [each.result for each in Model(settings).history.judgements.values()]


@pytest.fixture(scope="module")
def from_parquet(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("parquet"), "parquet")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["csv", "sqlite", "duckdb", "asset"])
def test_unscored_frauds_refuse_their_own_month_in_every_kind(tmp_path, from_parquet, kind):
    january, february = results = judged(tmp_path, kind)
    assert (january.verdict, february.verdict) == ("certified", "invalid_sample")
    assert results == from_parquet
