"""A backtest says what the real monitor would have said, and when."""

import json
from datetime import date, timedelta

import pytest
from scenario import COLUMNS, GOOD, Scenario, months_of
from young import SETTINGS, Young, late_labels

from dagster_bancada import backtest
from dagster_bancada.errors import InputError

FALL = late_labels(0.9, 0.9, 0.9, 0.7, 0.7)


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
    assert [(int(a["month"][5:]), a["kind"], a["severity"]) for a in replay["alerts"]] == (
        scenario.alerts()
    )
    assert replay["alerts"][0]["raised_on"] == "2025-07-30"
    assert "outcome_at" in replay["notes"][0]["message"]


@pytest.mark.slow
def test_a_monitor_that_runs_day_by_day_raises_the_same_alerts_on_the_same_days(
    replayed, tmp_path, monkeypatch
):
    real, raised = Young(tmp_path, monkeypatch, FALL, end="2025-05"), {}
    for day in (date(2025, 3, 1) + timedelta(days) for days in range(125)):
        real.move_to(str(day))
        if (matured := day - timedelta(30)).day == 1 and matured.month <= 6:
            real.judge(matured.month - 1)
        if day.weekday() == 0:
            real.run("early_warning", None)
        raised = {(month, kind): day for month, kind, _ in real.alerts()} | raised
    assert raised == {(int(a.month[5:]), a.kind): a.raised_on for a in replayed.alerts}


@pytest.mark.parametrize(
    ("settings", "cause"), [({"storage": "x"}, "storage"), ({"windw": 2}, "windw")]
)
def test_a_wrong_setting_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        backtest(months_of(GOOD), COLUMNS, declared_by="tests", **settings)
