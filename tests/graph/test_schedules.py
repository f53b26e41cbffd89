import sys
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import dagster as dg
import pytest
from scenario import GOOD, Scenario, months_of

from dagster_bancada import build_definitions

sys.path.append(str(Path(__file__).parents[2]))
from benchmarks import upkeep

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
    assert requested(scenario, "early_notice", 2025, 3, 3) == ["2025-01", "2025-02"]


def test_everything_starts_running(scenario):
    definitions = build_definitions(scenario.settings)
    assert {
        each.default_status.value for each in (*definitions.schedules, *definitions.sensors)
    } == {"RUNNING"}


def test_a_model_is_watched_daily_and_one_that_has_ended_asks_for_nothing(scenario):
    assert requested(scenario, "watch", 2025, 3, 3) == [None]
    scenario.change(end="2025-02")
    scenario.judge(1, 2)
    scenario.do("watch")
    for schedule in ("monthly", "early_notice", "early_warning", "watch"):
        assert requested(scenario, schedule, 2026, 1, 5) == []


@pytest.mark.slow
def test_a_month_is_scanned_under_40_times_in_its_life_and_then_the_queries_stop():
    found = upkeep.scans(with_deps=False)
    assert set(found["by_job"]) == {"watch", "early_warning", "early_notice", "monthly", "load"}
    assert found["scans"] < 40
    assert found["times_judged"] > 1
    assert found["days_from_the_models_end_to_its_last_query"] < 90 + 6 * 31
