"""Dagster follows the records and the upstream assets, whoever changes them."""

import sys
from datetime import timedelta
from pathlib import Path

import dagster as dg
import pytest
from decayed import with_levels
from refresh import Refresh
from scenario import GOOD, Scenario, months_of
from warehouse import in_sqlite

from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.graph.layout import FROM_ARCHIVE_TAG
from dagster_bancada.pipeline.plan import Task, record_run

sys.path.append(str(Path(__file__).parents[2]))
from benchmarks.upkeep import storage_calls

MARCH = "2025-03"
READ = ("monthly", "load", "watch")
SOUND = months_of(GOOD, GOOD)
LATE = SOUND.assign(outcome=SOUND.outcome.mask(SOUND.index < 20, 1))


@pytest.fixture
def instance():
    with dg.instance_for_test({"telemetry": {"enabled": False}}) as instance:
        yield instance


@pytest.fixture
def dagster(decayed, instance):
    refresh = Refresh(decayed, instance)
    assert [job for job, _ in refresh.settle()] == ["show"] * 3 + ["standing"]
    return refresh


def shown(instance, asset, month=None):
    """Return an asset's latest metadata, and whether its latest check passed."""
    key = dg.AssetKey(["fraud", asset])
    made = dg.AssetRecordsFilter(key, asset_partitions=month and [month])
    (record,) = instance.fetch_materializations(made, 1).records
    check = dg.AssetCheckKey(key, "certified" if asset == "verdict" else "standing")
    history = instance.event_log_storage.get_asset_check_execution_history(check, 50)
    passed = next(each for each in history if each.partition == month).evaluation.passed
    metadata = record.asset_materialization.metadata
    return {name: each.value for name, each in metadata.items()} | {"passed": passed}


def states(instance, month):
    found = (shown(instance, "alert", month), shown(instance, "verdict", month))
    return {(each["standing"], each["passed"]) for each in found}


def test_running_a_healthy_old_month_leaves_the_standing_red(dagster, instance):
    dagster.run("monthly", "2025-01")
    today = shown(instance, "standing")
    assert (today["standing"], today["passed"]) == ("degradation", False)
    assert states(instance, "2025-01") == {("certified", True)}
    assert dagster.settle() == []


def test_an_approval_from_the_command_line_hides_no_rejection(dagster, decayed, instance, bancada):
    for by, decision in (("Ana", "reject"), ("Rui", "approve")):
        bancada(
            "sign", decayed.config, "2025-02", "--by", by, "--decision", decision, "--note", "x"
        )
        assert ("show", "2025-02") in dagster.settle()
    assert states(instance, "2025-02") == {("rejected", False)}
    assert shown(instance, "verdict", "2025-02")["signatures"] == "reject by Ana, approve by Rui"
    made = instance.fetch_materializations(dg.AssetKey(["fraud", "verdict"]), 50).records
    assert [each.partition_key for each in made].count("2025-01") == 1


def test_an_acceptance_in_the_launchpad_shows_at_once(dagster, decayed, instance):
    config = {"month": MARCH, "by": "Risk", "note": "Known.", "accept": True}
    job = dagster.definitions.resolve_job_def("fraud_ack")
    job.execute_in_process({"ops": {"fraud_record_ack": {"config": config}}}, instance)
    assert shown(instance, "standing")["standing"] == "level_accepted"
    assert dagster.settle() == [("show", MARCH)]
    assert shown(instance, "alert", MARCH)["alerts"] == "level_accepted"
    decayed.deliver()
    told = [(each.alert.kind, each.withdrawn) for each in Outbox(decayed.model).queued]
    assert told == [("degradation", False), ("level_accepted", False)]


def test_a_correction_made_elsewhere_reaches_the_partition(dagster, decayed, instance):
    assert states(instance, MARCH) == {("degradation", False)}
    decayed.save(with_levels(0.9, 0.9, 0.9))
    decayed.judge(3)
    assert dagster.settle() == [("show", MARCH), ("standing", None)]
    assert states(instance, MARCH) == {("certified", True)}
    assert shown(instance, "standing")["passed"]

    record_run(decayed.model, Task("watch"), "7d1c", failed=True)
    dagster.settle()
    assert not shown(instance, "standing")["passed"]


def test_an_idle_tick_makes_one_call_to_storage(dagster, decayed):
    for sensor in ("alerts", "refresh"):
        dagster.tick(sensor)
        decayed.now += timedelta(seconds=30)
        with storage_calls() as calls:
            assert dagster.tick(sensor) == []
        assert calls == {"read": 1}


def test_late_labels_refresh_the_later_window_from_its_archived_rows(tmp_path, instance):
    scenario = Scenario(tmp_path, SOUND)
    scenario.judge(1, 2)
    scenario.save(LATE)
    scenario.judge(1)
    (tmp_path / "scored.parquet").unlink()
    dagster = Refresh(scenario, instance)
    assert [each for each in dagster.settle() if each[0] in READ] == [("monthly", "2025-02")]
    assert scenario.timeline.judgements["2025-02"].result.events == LATE.outcome.sum()

    # Those rows cannot show that a failure to read the source is over.
    record_run(scenario.model, Task("monthly", "2025-02"), "7d1c", failed=True)
    tags = {FROM_ARCHIVE_TAG: "true"}
    assert not dagster.run("monthly", "2025-02", tags=tags, raise_on_error=False).success


def asked(dagster):
    requests = [
        (each.job_name.removeprefix("fraud_"), each.partition_key) for each in dagster.tick()
    ]
    return [each for each in requests if each[0] in READ]


def test_a_query_is_read_again_when_its_deps_are_built(tmp_path, instance, monkeypatch):
    url = in_sqlite(tmp_path / "warehouse.db", scored=SOUND)
    data = {"url": url, "query": "select * from scored", "deps": ["scored"]}
    scenario = Scenario(tmp_path, data=data, label_maturity_days=0)
    now = scenario.model.now.replace(year=2025, month=3, day=2)
    monkeypatch.setattr("dagster_bancada.pipeline.model.now", lambda: now)
    scenario.judge(1)
    scenario.do("watch")  # Before yesterday's rows have come.
    dagster = Refresh(scenario, instance, [dg.AssetSpec("scored")])
    assert asked(dagster) == []
    instance.report_runless_asset_event(dg.AssetMaterialization("scored"))
    assert asked(dagster) == [("monthly", "2025-02"), ("watch", None), ("load", "2025-01")]
    assert asked(dagster) == []


@pytest.mark.slow
def test_an_old_upstream_partition_that_is_made_again_is_judged_again(tmp_path, instance):
    months, rows = dg.MonthlyPartitionsDefinition("2025-01-01", end_date="2025-03-01"), [SOUND]

    @dg.asset(partitions_def=months)
    def scored(context: dg.AssetExecutionContext):
        return rows[-1][rows[-1].day.dt.month == int(context.partition_key[5:7])]

    for key in months.get_partition_keys():
        dg.materialize([scored], partition_key=key, instance=instance)
    scenario = Scenario(tmp_path, data={"asset": "scored"}, end="2025-02")
    dagster = Refresh(scenario, instance, [scored])
    assert ("monthly", "2025-02") in dagster.settle()
    dagster.run("monthly", "2025-01")
    rows.append(LATE)
    dg.materialize([scored], partition_key="2025-01-01", instance=instance)
    done = [each for each in dagster.settle() if each[0] in READ]
    assert done == [("load", "2025-01"), ("monthly", "2025-01"), ("monthly", "2025-02")]
    assert scenario.timeline.judgements["2025-02"].result.events == LATE.outcome.sum()
