"""The manual's dbt project, from its own files to a delivered alert: `make test-dbt`."""

import re
import runpy
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import dagster as dg
import duckdb
import numpy as np
import pandas as pd
import pytest
from receivers import webhook
from warehouse import in_duckdb

from dagster_bancada import ModelSettings
from dagster_bancada.pipeline.model import Model

pytest.importorskip("dagster_dbt", reason="dbt has an environment of its own: make test-dbt")
pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs" / "warehouse.md"
SILENT = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def payments_and_disputes(rows=9000):
    """January to March. In March the score stops telling fraud apart."""
    random = np.random.default_rng(0)
    seconds = np.sort(random.integers(0, 90 * 86_400, rows))
    paid_at = pd.Timestamp("2025-01-01 03:00") + pd.to_timedelta(seconds, "s")
    reason = random.choice(["10.4", "13.1", ""], rows, p=[0.15, 0.05, 0.8])
    lift = np.where(paid_at < "2025-03-01 03:00", 1.8, 0.3) * (reason == "10.4")
    payments = pd.DataFrame({"id": range(rows), "paid_at": paid_at})
    payments["amount"] = random.lognormal(4, 1, rows).round(2)
    payments["score"] = random.normal(size=rows) + lift
    disputes = pd.DataFrame({"payment_id": range(rows), "reason_code": reason, "status": "lost"})
    disputes["opened_at"] = paid_at + pd.to_timedelta(random.integers(1, 40, rows), "D")
    return payments, disputes[reason != ""]


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = re.findall(r"^```\w+\n(?:#|--) (\S+)\n(.*?)^```", MANUAL.read_text(), re.S | re.M)
    (tmp_path / "models").mkdir()
    for name, text in files:
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DBT_SEND_ANONYMOUS_USAGE_STATS", "false")
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    subprocess.run(["dbt", "parse"], check=True)
    return tmp_path


def test_a_new_project_reaches_a_delivered_alert_and_follows_reversals(project, monkeypatch):
    payments, disputes = payments_and_disputes()
    in_duckdb("warehouse.duckdb", payments=payments, disputes=disputes)
    defs = runpy.run_path(str(project / "definitions.py"))["defs"]
    settings = ModelSettings.from_yaml("bancada.yaml")
    upstream = dg.AssetSelection.assets(["card_fraud", "verdict"]).upstream()
    assert {dg.AssetKey("scored"), dg.AssetKey("labels")} <= upstream.resolve(
        defs.resolve_asset_graph()
    )

    def tick(sensor, cursor=None):
        context = dg.build_sensor_context(instance, cursor, definitions=defs)
        return defs.resolve_sensor_def(f"card_fraud_{sensor}").evaluate_tick(context)

    def build_on(day):
        """Build the dbt models, and then do as the daemon does until it has nothing to start."""
        moment = datetime(2025, 7, day, 12, tzinfo=UTC)
        monkeypatch.setattr("dagster_bancada.pipeline.model.now", lambda: moment)
        defs.resolve_implicit_global_asset_job_def().execute_in_process(
            SILENT, instance, asset_selection=[dg.AssetKey("scored"), dg.AssetKey("labels")]
        )
        found, started = tick("refresh"), set()
        while new := [each for each in found.run_requests if each.run_key not in started]:
            for request in new:
                started.add(request.run_key)
                defs.resolve_job_def(request.job_name).execute_in_process(
                    SILENT, instance, request.partition_key, tags=request.tags
                )
            found = tick("refresh", found.cursor)
        tick("alerts")
        return Model(settings).history.judgements["2025-03"]

    with webhook() as hook, dg.DagsterInstance.ephemeral() as instance:
        monkeypatch.setenv("ALERT_URL", hook.url)
        first = build_on(1)
        march = disputes[
            disputes.payment_id.isin(payments.id[payments.paid_at >= "2025-03-01 03:00"])
        ]
        frauds = march.payment_id[march.reason_code == "10.4"]
        assert first.alone.events == len(frauds)
        assert any("(degradation)" in message["title"] for message in hook.received)

        reversed_ids = frauds[::5].tolist()
        with duckdb.connect("warehouse.duckdb") as database:
            update = "update disputes set status = 'reversed' where payment_id in ?"
            database.execute(update, [reversed_ids])
        assert build_on(20).alone.events == len(frauds) - len(reversed_ids)
