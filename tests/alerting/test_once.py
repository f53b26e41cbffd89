"""Each service gets each alert once, whatever the others do."""

import json
from datetime import timedelta

import pytest
from planted import alert
from receivers import webhook

from dagster_bancada.alerting.failures import clear_failure, record_failure
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.pipeline.model import Model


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


@pytest.mark.slow
def test_a_day_beside_a_dead_receiver_gives_one_message_for_each_alert(
    planted, hook, dead, monkeypatch
):
    monkeypatch.setenv("RISK", f"{dead.url}, {hook.url}")
    planted.change(alerts="RISK")
    settings, later = planted.settings, {0: alert(1, "blind"), 1440: alert(2, "degradation")}
    for tick in range(2880):
        planted.raised += [later[tick]] if tick in later else []
        now = planted.now + tick * timedelta(seconds=30)
        Outbox(Model(settings, now)).deliver(back_off=True)
    assert ids(hook) == [
        ["card_fraud.2025-01.blind.1.warning"],
        ["card_fraud.2025-02.degradation.1.warning"],
    ]
    # Seven waits that double from 30 seconds take an hour, and then each wait is an hour.
    assert dead.requests == (8 + 22) + (8 + 10)
    assert all("RISK, URL 1" in problem for problem in planted.pending())
    dead.status = 200
    planted.wait(hours=25)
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
    for urls in (f"{hook.url},{dead.url}", hook.url):
        monkeypatch.setenv("RISK", urls)
        planted.send(alert(1, "blind"))
    monkeypatch.delenv("RISK")
    assert (len(hook.received), planted.pending()) == (1, [])


def test_a_correction_goes_only_where_the_alert_went(planted, hook, dead):
    planted.change(alerts=f"{hook.url}, {dead.url}")
    planted.send(alert(1, "blind"))
    planted.raised, dead.status = [], 200
    planted.send()
    assert (len(hook.received), dead.received, planted.pending()) == (2, [], [])


def test_a_receiver_slower_than_apprises_default_has_taken_the_alert(planted, hook):
    hook.delay = 4.3
    planted.change(alerts=hook.url)
    assert planted.send(alert(1, "blind")) == ["2025-01.blind.1.warning"]


def test_the_first_releases_records_page_nobody_again(planted, hook, monkeypatch):
    """It kept one receipt for a whole channel, and never announced that a failure was over."""
    monkeypatch.setenv("RISK", f"{hook.url}, {hook.url}/other")
    planted.change(alerts="RISK")
    failed, blind = alert(1, "run_failed"), alert(2, "blind")
    when = "2026-01-01T06:00:00Z"
    for raised, number in ((failed, 1), (failed, 2), (blind, 1)):
        name = f"{raised.month}.{raised.kind}"
        entry = {"alert": raised.to_dict(), "number": number, "withdrawn": number == 2}
        entry |= {"channels": ["RISK"], "raised_at": when}
        receipt = {"attempts": 1, "delivered_at": when, "problem": None}
        files = planted.model.ledger.files
        files.write(f"outbox/entries/{name}.{number:04}.json", json.dumps(entry).encode())
        files.write(f"outbox/delivered/{name}.1.warning.RISK.json", json.dumps(receipt).encode())
    assert (planted.send(blind), hook.requests, planted.pending()) == ([], 0, [])


@pytest.mark.parametrize(("method", "sizes"), [(1, [1, 1, 1, 1]), (2, [3, 1])])
def test_under_method_2_a_months_alerts_go_as_one_message(planted, hook, method, sizes):
    planted.method = method
    planted.change(alerts=hook.url)
    month = alert(1, "blind"), alert(1, "degradation", "critical"), alert(1, "verdict_changed")
    assert len(planted.send(*month, alert(2, "blind"))) == 4
    assert (planted.send(), [len(each) for each in ids(hook)]) == ([], sizes)
    if method == 2:
        message = hook.received[0]
        assert (message["type"], message["title"][-13:]) == ("failure", "(degradation)")
        assert "[warning] The month could not be measured (blind)" in message["message"]
        assert message["message"].count("Next: ") == 3


def test_the_one_message_waits_for_its_run_but_not_for_ever(planted, hook):
    planted.method = 2
    planted.change(alerts=hook.url)
    record_failure(planted.model, "2025-01", "run-1")
    planted.send()
    assert planted.send(alert(1, "degradation"), running={"2025-01"}) == []
    clear_failure(planted.model, "2025-01")
    assert planted.send(alert(1, "score_shift"), running={"2025-01"}) == []
    planted.wait(minutes=10)
    planted.send(running={"2025-01"})
    assert [len(each) for each in ids(hook)] == [1, 3]
