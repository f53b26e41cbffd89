"""In PagerDuty, whatever opens an incident is followed by something that resolves it."""

import pytest
from planted import alert
from receivers import PAGERDUTY
from scenario import BAD, GOOD, Scenario, months_of

from dagster_bancada.alerting.failures import clear_failure, record_failure


@pytest.fixture(params=[1, 2], ids="method {}".format)
def paged(request, planted, hosted):
    planted.method = request.param
    planted.change(alerts=PAGERDUTY)
    return planted


def test_an_episode_is_one_incident_which_its_recovery_resolves(paged, hosted):
    for number, kind, severity in (
        (2, "degradation", "warning"),
        (3, "degradation", "critical"),
        (4, "unrecovered", "info"),
    ):
        paged.send(alert(number, kind, severity, episode="2025-02"))
        assert hosted.open == {"card_fraud.degradation.2025-02"}
    paged.send(alert(5, "recovered", "info", episode="2025-02"))
    assert hosted.open == set()
    paged.send(alert(7, "degradation", episode="2025-07"))
    assert hosted.opened == [f"card_fraud.degradation.2025-0{number}" for number in (2, 7)]


def test_an_episode_outlives_the_correction_of_one_of_its_months(paged, hosted):
    paged.send(*(alert(number, "degradation", episode="2025-02") for number in (2, 3)))
    for still_open in (1, 0):
        paged.raised.pop()
        assert (len(paged.send()), len(hosted.open)) == (1, still_open)


@pytest.mark.slow
def test_a_real_fall_and_recovery_leave_no_incident_open(tmp_path, hosted):
    scenario = Scenario(tmp_path, months_of(GOOD, BAD, GOOD), alerts=PAGERDUTY)
    scenario.judge(1, 2)
    scenario.deliver()
    assert "fraud.degradation.2025-02" in hosted.open
    scenario.judge(3)
    assert "2025-03.recovered.1.info" in scenario.deliver()
    assert hosted.open == set()


def test_a_recovery_waits_for_the_degradation_that_it_resolves(paged, hosted):
    hosted.refuses = lambda payload: payload["event_action"] == "trigger"
    paged.send(alert(2, "degradation", episode="2025-02"))
    assert paged.send(alert(3, "recovered", "info", episode="2025-02")) == []
    hosted.refuses = lambda payload: False
    paged.send()
    assert (len(hosted.opened), hosted.open) == (1, set())


def test_each_refused_verdict_pages_and_certification_resolves_them(paged, hosted):
    paged.send(alert(1, "verdict_changed"), alert(2, "verdict_changed"))
    assert len(hosted.open) == 2
    paged.send(alert(3, "verdict_changed", "info"))
    assert (len(hosted.opened), hosted.open) == (2, set())


def test_a_failure_and_a_corrected_alert_are_resolved(paged, hosted):
    record_failure(paged.model, "2025-01", "run-1")
    paged.send(alert(2, "blind"))
    assert hosted.open == {"card_fraud.run_failed.2025-01", "card_fraud.blind.2025-02"}
    clear_failure(paged.model, "2025-01")
    paged.raised.clear()
    paged.send()
    assert (len(hosted.opened), hosted.open) == (2, set())


def test_late_news_of_an_episode_that_is_over_leaves_nothing_open(paged, hosted):
    first, recovered = alert(2, "degradation"), alert(4, "recovered", "info")
    paged.send(first, recovered)
    paged.send(alert(3, "degradation", "critical"))
    assert (len(hosted.opened), hosted.open) == (2, set())
