"""The sender by itself, against real receivers: each service gets each alert once."""

import logging
from concurrent.futures import ThreadPoolExecutor

import pytest
from planted import alert
from receivers import PAGERDUTY, mailbox, webhook

from dagster_bancada.alerting.outbox import Outbox

BLIND = "2025-01.blind.1.warning"


@pytest.fixture
def dead():
    with webhook() as receiver:
        receiver.status = 503
        yield receiver


def ids(receiver):
    return [
        [line[4:] for line in message["message"].splitlines() if line.startswith("Id: ")]
        for message in receiver.received
    ]


def test_hours_beside_a_dead_receiver_give_one_message_for_each_alert(
    planted, hook, dead, monkeypatch
):
    monkeypatch.setenv("RISK", f"{dead.url}, {hook.url}")
    planted.change(alerts="RISK")
    raised = {0: [alert(1, "blind")], 360: [alert(2, "degradation")]}
    for tick in range(400):
        planted.send(*raised.get(tick, ()), back_off=True)
    assert ids(hook) == [
        ["card_fraud.2025-01.blind.1.warning"],
        ["card_fraud.2025-02.degradation.1.warning"],
    ]
    # Seven waits that double from 30 seconds take an hour, and then each wait is an hour.
    assert dead.requests == (8 + 2) + 6
    assert all("RISK, URL 1" in problem for problem in planted.pending())
    dead.status = 200
    planted.wait(hours=1)
    planted.send(back_off=True)
    assert (ids(dead), len(hook.received), planted.pending()) == (ids(hook), 2, [])


@pytest.mark.parametrize("written_in", ["a variable", "the file"])
@pytest.mark.parametrize("other", ["dead", "misspelt"])
def test_mending_one_url_of_several_serves_it_alone(
    planted, hook, dead, monkeypatch, written_in, other
):
    def use(*urls):
        monkeypatch.setenv("RISK", " ".join(urls))
        in_file = written_in == "the file" and "jsno://127.0.0.1" not in urls
        planted.change(alerts=", ".join(urls) if in_file else "RISK")

    use(hook.url, dead.url if other == "dead" else "jsno://127.0.0.1")
    planted.send(alert(1, "blind"))
    assert len(planted.pending()) == 1
    with webhook() as mended, webhook() as added:
        use(mended.url, hook.url)
        planted.send(back_off=True)
        use(mended.url, hook.url, added.url)
        planted.send()
    assert [len(each.received) for each in (hook, mended, added)] == [1, 1, 0]
    monkeypatch.delenv("RISK")
    assert planted.pending() == []


def test_dropping_the_dead_url_settles_the_alert(planted, hook, dead, monkeypatch):
    planted.change(alerts="RISK")
    planted.queue(alert(1, "blind"))
    for urls in (f"{hook.url},{dead.url}", hook.url):
        monkeypatch.setenv("RISK", urls)
        planted.send()
    monkeypatch.delenv("RISK")
    assert (len(hook.received), planted.pending()) == (1, [])


def test_a_correction_goes_only_where_the_alert_went(planted, hook, dead):
    planted.change(alerts=f"{hook.url}, {dead.url}")
    planted.send(alert(1, "blind"))
    planted.queue(alert(1, "blind"), withdrawn=True)
    dead.status = 200
    planted.send()
    assert (len(hook.received), dead.received, planted.pending()) == (2, [], [])


def test_a_receiver_slower_than_apprises_default_has_taken_the_alert(planted, hook):
    hook.delay = 4.3
    planted.change(alerts=hook.url)
    assert planted.send(alert(1, "blind")) == [BLIND]


def test_a_months_alerts_go_as_one_message_under_the_gravest(planted, hook):
    planted.change(alerts=hook.url)
    month = alert(1, "blind"), alert(1, "degradation", "critical"), alert(1, "verdict_changed")
    assert len(planted.send(*month, alert(2, "blind"))) == 4
    assert (planted.send(), [len(each) for each in ids(hook)]) == ([], [3, 1])
    message = hook.received[0]
    assert (message["type"], message["title"][-13:]) == ("failure", "(degradation)")
    assert "[warning] The month could not be measured (blind)" in message["message"]
    assert message["message"].count("Next: ") == 3


def test_concurrent_senders_give_one_message(planted, hook):
    planted.change(alerts=hook.url)
    planted.queue(alert(1, "blind"))
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: Outbox(planted.model).deliver(), range(6)))
    assert (planted.send(), ids(hook)) == ([], [[f"card_fraud.{BLIND}"]])


def test_each_channel_is_served_on_its_own(planted, hook, monkeypatch):
    planted.change(alerts=[hook.url, "RISK_MAIL"])
    planted.send(alert(1, "degradation"))
    assert "RISK_MAIL is not set" in planted.pending()[0]
    with mailbox() as box:
        monkeypatch.setenv("RISK_MAIL", box.url)
        planted.send(back_off=True)
    assert (len(hook.received), len(box.received)) == (1, 1)
    assert "decayed" in box.received[0]["Subject"]


def test_a_replacement_gets_the_backlog_and_an_added_channel_gets_no_history(planted, dead):
    planted.change(alerts=dead.url)
    planted.send(alert(1, "blind"))
    with webhook() as mended, webhook() as added:
        for urls in ([mended.url], [mended.url, added.url], [added.url]):
            planted.change(alerts=urls)
            planted.send()
    assert (len(mended.received), added.received, planted.pending()) == (1, [], [])


def test_a_recovery_waits_for_the_degradation_that_it_resolves(planted, hosted):
    planted.change(alerts=PAGERDUTY)
    hosted.refuses = lambda payload: payload["event_action"] == "trigger"
    planted.send(fell := alert(2, "degradation"))
    assert planted.send(alert(3, "recovered", "info", incident=fell.incident, resolves=True)) == []
    hosted.refuses = lambda payload: False
    planted.send()
    assert (hosted.opened, hosted.open) == (["card_fraud.degradation.2025-02"], set())


def test_with_no_channel_alerts_go_to_the_log_and_a_file(planted, caplog):
    planted.change(languages=["pt"])
    assert planted.send(alert(1, "blind")) == [BLIND]
    (text,) = planted.messages()
    assert "janeiro de 2025" in text
    assert text.strip() in caplog.text


def test_secrets_reach_neither_logs_nor_storage(planted, dead, caplog):
    caplog.set_level(logging.DEBUG)
    planted.change(alerts=dead.url)
    planted.send(alert(1, "blind"))
    seen = [repr(planted.settings), *planted.pending()]
    dead.status = 200
    assert planted.send() == [BLIND]
    for path in (planted.folder / "store").rglob("*"):
        seen += [str(path), path.read_text("latin-1") if path.is_file() else ""]
    assert not [text for text in [*seen, caplog.text] if "s3cr3t" in text or "t0k3n" in text]
