"""A backtest says what the real monitor would have said, and when."""

import json
from datetime import date, timedelta

import pytest
from scenario import COLUMNS, GOOD, Scenario, months_of
from young import SETTINGS, Young, late_labels

from dagster_bancada import backtest
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.plan import daily, due, perform
from dagster_bancada.reports.backtest import RaisedAlert

FALL = late_labels(0.9, 0.9, 0.9, 0.7, 0.7)
BROKEN = FALL.assign(velocity=FALL.amount.mask(FALL.day.between("2025-03-10", "2025-03-15")))


@pytest.fixture(scope="module")
def replayed():
    return backtest(FALL, declared_by="tests", **SETTINGS)


def test_the_warning_comes_weeks_before_the_verdict(replayed):
    first = {alert.kind: alert for alert in reversed(replayed.alerts)}
    assert date(2025, 4, 1) < first["early_warning"].raised_on < date(2025, 4, 30)
    assert (first["degradation"].month, first["degradation"].raised_on) == (
        "2025-04",
        date(2025, 5, 31),
    )


def test_nothing_is_seen_before_its_day(replayed):
    cut = FALL[FALL.day < "2025-04-01"]
    assert backtest(cut, declared_by="tests", **SETTINGS).alerts == [
        alert for alert in replayed.alerts if alert.month < "2025-04"
    ]


def test_a_notebook_gets_a_table_and_a_chart(replayed):
    assert list(replayed.table()["Month"]) == [f"2025-0{number}" for number in range(1, 6)]
    assert all(part in replayed._repr_html_() for part in ("<img ", "<table>", "early_warning on"))


def test_the_command_breaks_no_word_on_a_narrow_terminal(replayed, tmp_path, bancada, monkeypatch):
    monkeypatch.setattr(
        "dagster_bancada.pipeline.backtesting.backtest_settings", lambda *_, **__: replayed
    )
    monkeypatch.setenv("COLUMNS", "80")
    shown = bancada("backtest", Scenario(tmp_path, FALL, columns=COLUMNS).config).out
    assert set(" ".join(replayed.table().to_numpy().ravel()).split()) <= set(shown.split())


@pytest.mark.slow
def test_the_command_gives_the_months_of_a_real_run_and_stores_nothing(tmp_path, bancada):
    scenario = Scenario(tmp_path, FALL[FALL.day < "2025-05-01"], columns=COLUMNS)
    replay = json.loads(bancada("backtest", scenario.config, "--json").out)
    assert not (tmp_path / "store").exists()
    assert replay["months"] == json.loads(bancada("run", scenario.config, "--json").out)
    delivered = [each.alert for each in Outbox(scenario.model).queued]
    assert [RaisedAlert(**each).key for each in replay["alerts"]] == [
        each.key for each in delivered
    ]
    assert replay["alerts"][0]["raised_on"] == "2025-07-30"
    assert "outcome_at" in replay["notes"][0]["message"]


@pytest.mark.slow
def test_a_monitor_that_runs_day_by_day_delivers_the_same_alerts_on_the_same_days(
    tmp_path, monkeypatch
):
    real, delivered = Young(tmp_path, monkeypatch, BROKEN, end="2025-05", inputs=["velocity"]), []
    for day in (date(2025, 1, 2) + timedelta(days) for days in range(185)):
        real.move_to(str(day))
        model = Model(real.settings, with_gx=False)
        for task in (*daily(model), *due(model)):
            perform(model, task)
        delivered += [(day, each.alert) for each in Outbox(model).deliver()]
    replayed = backtest(BROKEN, declared_by="tests", inputs=["velocity"], **SETTINGS)
    raised = [(day, alert.key, alert.findings) for day, alert in delivered if not alert.resolves]
    assert raised == [(each.raised_on, each.key, each.findings) for each in replayed.alerts]
    ended = {alert.incident: day for day, alert in delivered if alert.resolves}
    assert ended == {
        each.incident: each.withdrawn_on for each in replayed.alerts if each.withdrawn_on
    }
    assert {each.kind for each in replayed.alerts} == {
        "sudden_shift",
        "early_warning",
        "degradation",
    }


@pytest.mark.parametrize(
    ("settings", "cause"), [({"storage": "x"}, "storage"), ({"windw": 2}, "windw")]
)
def test_a_wrong_setting_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        backtest(months_of(GOOD), COLUMNS, declared_by="tests", **settings)
