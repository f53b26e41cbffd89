"""From a real timeline to real receivers."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from receivers import PAGERDUTY
from scenario import BAD, GOOD, Scenario, months_of

from dagster_bancada.pipeline.plan import Task, record_run

FALL = months_of(GOOD, BAD)
RAISED = "2025-02.degradation.1.warning"


@pytest.fixture
def degraded(tmp_path, hook):
    scenario = Scenario(
        tmp_path, FALL, alerts=[hook.url], report_url="https://reports.example/fraud/"
    )
    scenario.judge(1, 2)
    return scenario


def undelivered(scenario):
    return [problem for problem in scenario.problems() if "undelivered" in problem]


def test_reruns_and_concurrent_senders_give_one_alert_that_says_where_to_look(degraded, hook):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: degraded.deliver(), range(6)))
    judged = degraded.judge(2)
    assert degraded.deliver() == []
    (message,) = hook.received
    assert "fraud, February 2025" in message["title"]
    for part in (
        judged.answer[0].text(),
        "Next: ",
        "http://127.0.0.1:3000/assets/fraud/standing",
        "https://reports.example/fraud/2025-02/executive.en.html",
        f"Id: fraud.{RAISED}",
    ):
        assert part in message["message"]


def test_a_receiver_that_is_down_is_visible_and_served_later(degraded, hook):
    assert "daemon" in undelivered(degraded)[0]
    hook.status = 503
    assert degraded.deliver() == degraded.deliver() == []
    assert "Attempts: 2" in undelivered(degraded)[0]
    hook.status = 200
    assert (degraded.deliver(), undelivered(degraded), len(hook.received)) == ([RAISED], [], 1)


def test_a_correction_closes_the_incident_and_a_relapse_opens_it_again(degraded, hosted):
    degraded.change(alerts=PAGERDUTY)
    degraded.deliver()
    degraded.save(months_of(GOOD, GOOD))
    degraded.judge(2)
    assert (degraded.deliver(), hosted.open) == (["2025-02.degradation.2.correction"], set())
    degraded.save(FALL)
    degraded.judge(2)
    assert degraded.deliver() == ["2025-02.degradation.3.warning"]
    assert hosted.open == {"fraud.degradation.2025-02"}


def test_a_month_that_can_no_longer_be_measured_keeps_its_alert(degraded):
    degraded.deliver()
    degraded.save(FALL.assign(score=0.5))
    degraded.judge(2)
    assert degraded.deliver() == ["2025-02.blind.1.warning"]


def test_a_degradation_is_one_incident_which_its_recovery_resolves(tmp_path, hosted):
    scenario = Scenario(tmp_path, months_of(GOOD, BAD, BAD, GOOD), alerts=PAGERDUTY)
    for number in (1, 2, 3):
        scenario.judge(number)
        scenario.deliver()
    assert hosted.open == {"fraud.degradation.2025-02"}
    scenario.judge(4)
    assert scenario.deliver() == ["2025-04.recovered.1.info"]
    assert (len(hosted.opened), hosted.open) == (1, set())


def test_a_failure_is_told_once_and_resolved_and_the_next_is_news_again(tmp_path, hosted):
    scenario, told = Scenario(tmp_path, alerts=PAGERDUTY), []
    for failed in (True, True, False, True, False):
        record_run(scenario.model, Task("monthly", "2025-01"), "7d1c", failed=failed)
        told.append((len(scenario.deliver()), len(hosted.open)))
    assert told == [(1, 1), (0, 1), (1, 0), (1, 1), (1, 0)]


@pytest.mark.parametrize(("settings", "quiet"), [({}, True), ({"alerts_from": "2025-03"}, False)])
def test_history_can_be_loaded_without_paging(tmp_path, hook, settings, quiet):
    scenario = Scenario(tmp_path, FALL, alerts=[hook.url], **settings)
    scenario.judge(1, 2, quiet=quiet)
    assert scenario.deliver() == []
    scenario.judge(2)
    assert (scenario.deliver(), hook.received, undelivered(scenario)) == ([], [], [])
    assert scenario.alerts("degradation")
