"""The outbox, against real receivers."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from receivers import mailbox, webhook
from scenario import BAD, GOOD, Scenario, months_of

from dagster_bancada.alerting.failures import clear_failure, record_failure
from dagster_bancada.core import InputError

FALL = months_of(GOOD, BAD)
RAISED = "2025-02.degradation.1.warning"


@pytest.fixture
def degraded(tmp_path, hook):
    scenario = Scenario(
        tmp_path, FALL, alerts=[hook.url], report_url="https://reports.example/fraud/"
    )
    scenario.judge(2)
    return scenario


def undelivered(scenario):
    return [problem for problem in scenario.problems() if "undelivered" in problem]


def test_an_alert_says_what_fell_and_where_to_look(degraded, hook):
    assert degraded.deliver() == [RAISED]
    (message,), alone = hook.received, degraded.history.results["2025-02"].alone
    assert "fraud, February 2025" in message["title"]
    for part in (
        f"The AUROC is {alone.auroc.estimate:.3f} on this month's {alone.events} events",
        "in the healthy months from the start of January 2025",
        "probably began in February 2025",
        "Next: ",
        "http://127.0.0.1:3000/assets/fraud/temporal_drift",
        "https://reports.example/fraud/2025-02/executive.en.html",
        f"Id: fraud.{RAISED}",
    ):
        assert part in message["message"]


def test_reruns_and_concurrent_senders_give_one_alert(degraded, hook):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: degraded.deliver(), range(6)))
    degraded.judge(2, 2)
    assert degraded.deliver() == []
    assert len(hook.received) == 1


def test_a_receiver_that_is_down_is_visible_and_served_later(degraded, hook):
    assert "daemon" in undelivered(degraded)[0]
    hook.status = 503
    assert degraded.deliver() == degraded.deliver() == []
    assert "Attempts: 2" in undelivered(degraded)[0]
    hook.status = 200
    assert (degraded.deliver(), undelivered(degraded), len(hook.received)) == ([RAISED], [], 1)


def test_each_channel_is_served_on_its_own(degraded, hook, monkeypatch):
    with mailbox() as box:
        degraded.change(alerts=[hook.url, "RISK_MAIL"])
        degraded.deliver()
        assert "RISK_MAIL is not set" in undelivered(degraded)[0]
        monkeypatch.setenv("RISK_MAIL", box.url)
        degraded.deliver()
    assert (len(hook.received), len(box.received)) == (1, 1)
    assert "decayed" in box.received[0]["Subject"]


def test_a_mended_url_gets_the_backlog_and_an_added_one_gets_no_history(degraded, hook):
    hook.status = 404
    degraded.deliver()
    with webhook() as mended, webhook() as added:
        degraded.change(alerts=[mended.url])
        degraded.deliver()
        degraded.change(alerts=[mended.url, added.url])
        degraded.deliver()
    assert (len(mended.received), len(added.received)) == (1, 0)


def test_late_labels_bring_a_correction_and_a_relapse_is_raised_again(degraded, hook):
    degraded.deliver()
    degraded.save(months_of(GOOD, GOOD))
    degraded.judge(2)
    assert degraded.deliver() == ["2025-02.degradation.2.correction"]
    assert hook.received[-1]["title"].startswith("[Correction]")
    degraded.save(FALL)
    degraded.judge(2)
    assert degraded.deliver() == ["2025-02.degradation.3.warning"]


def test_a_month_that_can_no_longer_be_measured_keeps_its_alert(degraded):
    degraded.deliver()
    degraded.save(FALL[FALL.day < "2025-02"])
    with pytest.raises(InputError, match="has 0 rows of scores"):
        degraded.judge(2)
    degraded.save(FALL.assign(score=0.5))
    degraded.judge(2)
    assert degraded.deliver() == ["2025-02.blind.1.warning", "2025-02.score_shift.1.warning"]


def test_a_failure_is_told_resolved_and_the_next_is_news_again(tmp_path):
    scenario, sent = Scenario(tmp_path, FALL), []
    for run in ("run-1", "run-2"):
        record_failure(scenario.model, "2025-01", run)
        sent += scenario.deliver()
        clear_failure(scenario.model, "2025-01")
        sent += scenario.deliver()
    turns = ("1.warning", "2.over", "3.warning", "4.over")
    assert sent == [f"2025-01.run_failed.{turn}" for turn in turns]
    resolved = tmp_path / "store/fraud/alerts/fraud.2025-01.run_failed.2.over.txt"
    assert resolved.read_text().startswith("[Resolved] fraud, January 2025: The run has succeeded")


@pytest.mark.parametrize(("settings", "quiet"), [({}, True), ({"alerts_from": "2025-03"}, False)])
def test_history_can_be_loaded_without_paging(tmp_path, hook, settings, quiet):
    scenario = Scenario(tmp_path, FALL, alerts=[hook.url], **settings)
    scenario.judge(2, quiet=quiet)
    assert scenario.deliver() == []
    scenario.judge(2)
    assert (scenario.deliver(), hook.received, undelivered(scenario)) == ([], [], [])
    assert scenario.alerts("degradation")


def test_with_no_channel_alerts_go_to_the_log_and_a_file(tmp_path, caplog):
    scenario = Scenario(tmp_path, FALL, languages=["pt"])
    record_failure(scenario.model, "2025-01", "run-1")
    record_failure(scenario.model, "2025-01", "run-2")
    assert scenario.deliver() == ["2025-01.run_failed.1.warning"]
    (file,) = (tmp_path / "store/fraud/alerts").iterdir()
    assert "A execução run-1 não terminou" in file.read_text("utf-8")
    assert "janeiro de 2025" in caplog.text


def test_secrets_reach_neither_logs_nor_storage(degraded, hook, caplog):
    caplog.set_level(logging.DEBUG)
    hook.status = 500
    degraded.deliver()
    seen = [caplog.text, repr(degraded.settings), *undelivered(degraded)]
    hook.status = 200
    assert degraded.deliver() == [RAISED]
    for path in (degraded.folder / "store").rglob("*"):
        seen += [str(path), path.read_text("latin-1") if path.is_file() else ""]
    assert not [text for text in [*seen, caplog.text] if "s3cr3t" in text or "t0k3n" in text]
