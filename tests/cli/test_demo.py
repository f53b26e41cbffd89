"""`bancada demo`, as a new user first runs it."""

import re
from datetime import date, timedelta

import dagster as dg
import pytest


@pytest.mark.slow
def test_the_demo_warns_months_before_its_verdict_and_leaves_a_whole_history(bancada, tmp_path):
    months = [f"2025-{number:02}" for number in range(1, 13)]
    demo = bancada("demo")
    assert demo.code == 0
    rows = [line for line in demo.out.splitlines() if re.match(r"2025-\d\d ", line)]
    assert [row[:7] for row in rows] == months
    assert [row[:7] for row in rows if " degradation" in row] == months[9:]
    assert "October 2025: The score has decayed (degradation)" in demo.out
    assert "Since October 2025 the score misses fraud where channel is “app”" in demo.out
    assert "the input “velocity” has gone blank where channel is" in demo.out
    broke, warned, judged = map(date.fromisoformat, re.findall(r"^On (\S+):$", demo.out, re.M))
    assert broke == date(2025, 5, 14)
    assert date(2025, 10, 1) < warned < judged - timedelta(days=60)

    storage = tmp_path / "bancada-demo/history"
    index = (storage / "card_fraud/reports/index.html").read_text("utf-8")
    for month in months:
        assert f"{month}/executive.en.html" in index
        assert (storage / f"card_fraud/reports/{month}/executive.en.html").is_file()
    with dg.DagsterInstance.from_config(str(storage / ".dagster")) as instance:
        assert {run.status for run in instance.get_runs()} == {dg.DagsterRunStatus.SUCCESS}
        for asset in ("verdict", "report"):
            made = instance.get_materialized_partitions(dg.AssetKey(["card_fraud", asset]))
            assert made == set(months)
        check = dg.AssetCheckKey(dg.AssetKey(["card_fraud", "verdict"]), "certified")
        assert len(instance.event_log_storage.get_asset_check_execution_history(check, 50)) == 12
        look = instance.get_latest_materialization_event(
            dg.AssetKey(["card_fraud", "early_warning"])
        )
        assert look.asset_materialization.metadata["day"].value == "2025-12-29"
