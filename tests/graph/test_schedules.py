from datetime import datetime
from zoneinfo import ZoneInfo

import dagster as dg
import pytest
from scenario import GOOD, Scenario, months_of

from dagster_bancada import build_definitions
from dagster_bancada.graph.layout import RECHECK_TAG
from dagster_bancada.pipeline.freshness import stale_months

ZONE = "America/Sao_Paulo"


@pytest.fixture
def scenario(tmp_path):
    return Scenario(tmp_path, months_of(GOOD, GOOD), end=None, time_zone=ZONE)


def requested(scenario, schedule, *day):
    definitions = build_definitions(scenario.settings)
    context = dg.build_schedule_context(
        scheduled_execution_time=datetime(*day, 6, tzinfo=ZoneInfo(ZONE)),
        repository_def=definitions.get_repository_def(),
    )
    tick = definitions.resolve_schedule_def(f"fraud_{schedule}_schedule").evaluate_tick(context)
    return [request.partition_key for request in tick.run_requests]


def test_a_month_is_scheduled_on_the_day_that_its_labels_mature(scenario):
    assert requested(scenario, "monthly", 2025, 5, 1) == []
    assert requested(scenario, "monthly", 2025, 5, 2) == ["2025-01"]


def test_history_is_left_to_a_backfill_but_missed_months_are_caught_up(scenario):
    assert requested(scenario, "monthly", 2025, 8, 1) == ["2025-04"]
    scenario.judge(2)
    assert requested(scenario, "monthly", 2025, 6, 1) == []
    assert requested(scenario, "monthly", 2025, 8, 1) == ["2025-03", "2025-04"]


def test_the_early_notice_does_not_wait_for_labels(scenario):
    assert requested(scenario, "early_notice", 2025, 3, 3) == ["2025-02"]


def test_everything_starts_running(scenario):
    definitions = build_definitions(scenario.settings)
    assert {
        each.default_status.value for each in (*definitions.schedules, *definitions.sensors)
    } == {"RUNNING"}


def test_late_labels_make_the_sensor_refresh_the_later_window(scenario):
    scenario.judge(2)
    frame = months_of(GOOD, GOOD)
    scenario.save(frame.assign(outcome=frame.outcome.mask(frame.index < 20, 1)))
    scenario.judge(1)
    definitions = build_definitions(scenario.settings)
    tick = definitions.resolve_sensor_def("fraud_refresh").evaluate_tick(
        dg.build_sensor_context(definitions=definitions)
    )
    assert [request.partition_key for request in tick.run_requests] == ["2025-02"]


def test_the_schedule_looks_again_at_judged_months_and_survives_a_rolling_export(scenario):
    scenario.judge(1, 2)
    assert requested(scenario, "recheck", 2025, 8, 1) == ["2025-01", "2025-02"]
    frame = months_of(GOOD, GOOD)
    late = frame.assign(outcome=frame.outcome.mask(frame.index > 2980, 1))
    scenario.save(late[late.day >= "2025-01-20"])
    for month in ("2025-01", "2025-02"):
        assert scenario.run("load", month, tags={RECHECK_TAG: "true"}).success
    assert stale_months(scenario.model, scenario.history.results) == ["2025-02"]
