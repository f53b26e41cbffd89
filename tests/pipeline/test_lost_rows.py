"""No setting, recheck or retention replaces a month's rows with fewer, or loses its verdict."""

import json

import dagster as dg
import numpy as np
import pandas as pd
import pytest
from scenario import BAD, COLUMNS, GOOD, Scenario, months_of

from dagster_bancada.graph.layout import QUIET_TAG, RECHECK_TAG, is_quiet
from dagster_bancada.pipeline.loading import LostRowsError, remove_old_rows
from dagster_bancada.pipeline.plan import out_of_date
from dagster_bancada.pipeline.publishing import publish
from dagster_bancada.storage.ledger import derives_from_rows

FRAME = months_of(GOOD, GOOD, BAD, BAD)
FRAME["channel"] = np.where(FRAME.index % 2, "app", "web")
FRAME["day"] = FRAME.day.dt.floor("D") + pd.Timedelta(hours=12)
STATES = ["certified", "certified", "degradation", "degradation"]


@pytest.fixture
def judged(tmp_path):
    scenario = Scenario(tmp_path, FRAME)
    scenario.judge(1, 2, 3, 4)
    scenario.deliver()
    return scenario


def cases(scenario):
    return [each.alone.cases for each in scenario.timeline.final.values()]


@pytest.mark.parametrize("first", ["2025-04-01", "2025-03-12"], ids=["by month", "by day"])
@pytest.mark.parametrize(
    "setting", [{}, {"segments": ["channel"]}, {"time_zone": "America/Sao_Paulo"}], ids=str
)
def test_a_rolling_export_changes_no_verdict_whatever_setting_changes(judged, first, setting):
    judged.save(FRAME[FRAME.day >= first])
    judged.change(**setting)
    for number in (1, 2, 3):
        judged.do("load", f"2025-0{number}")
    judged.judge(1, 2, 3, 4)
    assert (cases(judged), judged.states(), judged.deliver()) == ([1500] * 4, STATES, [])
    assert out_of_date(judged.model) == []


@pytest.mark.slow
def test_a_plain_run_over_a_rolling_export_is_quiet(bancada, tmp_path):
    scenario = Scenario(tmp_path, FRAME)
    assert bancada("run", scenario.config).code == 0
    sent = len(list(tmp_path.glob("store/fraud/alerts/*")))
    scenario.save(FRAME[FRAME.day >= "2025-04"])
    scenario.change(segments=["channel"])
    again = bancada("run", scenario.config, "--json")
    assert (again.code, "--accept-lost-rows" in again.err) == (0, False)
    assert [month["standing"]["state"] for month in json.loads(again.out)] == STATES
    assert len(list(tmp_path.glob("store/fraud/alerts/*"))) == sent
    assert bancada("run", scenario.config, "--accept-lost-rows").code == 2
    assert bancada("verify", scenario.config).code == 0


@pytest.mark.parametrize("setting", [{}, {"segments": ["channel"]}], ids=str)
def test_rows_lost_inside_a_month_stop_its_run_until_a_person_accepts_that(judged, setting):
    judged.save(FRAME[(FRAME.day < "2025-04") | (FRAME.index % 10 > 0)])
    judged.change(**setting)
    with pytest.raises(LostRowsError, match="1,350 scored rows for 2025-04, where it had 1,500"):
        judged.judge(4)
    assert "Changed at the source since the verdict: 2025-04." in judged.problems()
    assert cases(judged) == [1500] * 4
    judged.do("monthly", "2025-04", accept_lost_rows=True)
    assert cases(judged) == [1500, 1500, 1500, 1350]


def test_labels_that_vanish_from_the_source_withdraw_no_alert(judged):
    judged.save(FRAME.assign(outcome=FRAME.outcome.mask(FRAME.day >= "2025-03", 0)))
    with pytest.raises(LostRowsError, match="0 events for 2025-03"):
        judged.load("2025-03")
    assert (judged.states(), judged.deliver()) == (STATES, [])


def test_a_recheck_that_finds_lost_rows_is_not_quiet(judged):
    judged.save(FRAME.drop(index=5000))
    tags = {RECHECK_TAG: "true", QUIET_TAG: "true"}
    with dg.DagsterInstance.ephemeral() as instance:
        with pytest.raises(LostRowsError):
            judged.run("load", "2025-04", tags=tags, instance=instance)
        assert not is_quiet(instance.get_runs()[0])


def test_renaming_the_score_leaves_the_months_that_rolled_off_as_they_were(judged):
    judged.save(FRAME[FRAME.day >= "2025-04"].rename(columns={"score": "risk"}))
    amendment = {"reason": "The column was renamed.", "applies_from": "2025-01"}
    judged.change(columns=COLUMNS | {"score": "risk"}, amendment=amendment)
    judged.catch_up()
    assert (cases(judged), judged.states(), judged.deliver()) == ([1500] * 4, STATES, [])


def test_a_longer_wait_for_labels_does_not_close_a_degradation(judged):
    judged.change(label_maturity_days=3000)
    judged.load("2025-04")
    assert judged.timeline.standing.state == "degradation"


def test_accepting_one_months_loss_spares_the_months_that_it_is_compared_with(judged):
    judged.save(FRAME[FRAME.index % 10 > 0])
    judged.change(segments=["channel"])
    judged.do("monthly", "2025-04", accept_lost_rows=True)
    assert judged.timeline.final["2025-04"].result.cases == 1500 + 1350


@pytest.mark.parametrize(
    "damage", [lambda f: f.write_text("{"), lambda f: f.unlink()], ids=["cut", "gone"]
)
def test_losing_a_months_facts_does_not_lift_the_guard(judged, damage):
    judged.save(FRAME[FRAME.day >= "2025-04"])
    damage(judged.folder / "store/fraud/facts/2025-03/0001.json")
    assert judged.deliver() == []
    judged.catch_up()
    assert (cases(judged), judged.states(), judged.deliver()) == ([1500] * 4, STATES, [])


def test_a_month_refused_for_repeated_rows_may_be_corrected(tmp_path):
    frame = months_of(GOOD)
    scenario = Scenario(tmp_path, pd.concat([frame, frame]))
    assert scenario.judge(1).month_refused
    scenario.save(frame)
    assert scenario.judge(1).result.verdict == "certified"


def test_retention_keeps_verdicts_and_facts_and_verify_says_what_it_removed(bancada, tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD, GOOD, GOOD, BAD, BAD), window_months=1)
    scenario.judge(1, 2, 3, 4, 5)
    assert remove_old_rows(scenario.model) == []
    before = scenario.timeline.standings
    scenario.change(retention_months=1)
    # The next window and the baseline's last month keep their rows.
    assert remove_old_rows(scenario.model) == ["2025-01", "2025-02", "2025-04"]
    assert (scenario.timeline.standings, out_of_date(scenario.model)) == (before, [])
    verified = bancada("verify", scenario.config)
    assert (verified.code, verified.out.count("removed by retention_months")) == (0, 3)
    assert verified.out.count("matches") == 2


def test_retention_a_rolling_export_and_a_late_label_leave_nothing_out_of_date(tmp_path):
    frame = months_of(*[GOOD] * 5)
    scenario = Scenario(tmp_path, frame, retention_months=1)
    scenario.judge(1, 2, 3, 4, 5)
    assert remove_old_rows(scenario.model) == ["2025-01", "2025-02", "2025-03"]
    late = (frame.day.dt.month == 3) & (frame.index % 200 == 0)
    scenario.save(frame.assign(outcome=frame.outcome.mask(late, 1))[frame.day >= "2025-03"])
    scenario.load("2025-03")
    # March's window reaches back to rows that are gone, so its verdict stands.
    assert out_of_date(scenario.model) == ["2025-04"]
    scenario.judge(1, 2, 3, 4, 5)
    assert out_of_date(scenario.model) == []
    assert [each.number for each in scenario.timeline.final.values()][:4] == [1, 1, 1, 2]


def test_retention_removes_the_pages_that_list_the_rows_values(decayed):
    def derived():
        return {page[:7] for page in decayed.model.ledger.pages.names() if derives_from_rows(page)}

    assert derived() == {"2025-01", "2025-02", "2025-03"}
    decayed.change(retention_months=3)
    remove_old_rows(decayed.model)
    assert "2025-01" not in derived()
    assert decayed.model.ledger.pages.exists("2025-01/executive.en.html")
    assert decayed.problems() == []


def test_late_chargebacks_are_noticed_and_refresh_every_window_that_holds_them(tmp_path):
    frame = months_of(GOOD, GOOD, GOOD)
    late = (frame.day < "2025-02") & (frame.index % 8 == 0)
    scenario = Scenario(
        tmp_path, frame.assign(outcome=frame.outcome.mask(late, 0)), columns=COLUMNS
    )
    scenario.judge(1, 2, 3)
    scenario.save(frame)
    assert "Changed at the source since the verdict: 2025-01." in scenario.problems()
    scenario.load("2025-01")
    assert out_of_date(scenario.model) == ["2025-01", "2025-02"]
    scenario.catch_up()
    assert scenario.timeline.final["2025-02"].result.events == frame.outcome[:3000].sum()


@pytest.mark.slow
def test_a_month_is_done_only_once_its_pages_are(decayed):
    decayed.change(no_selection_bias_declared_by="Internal audit")
    decayed.judge(1)
    assert decayed.problems() == ["Judged, but with no report: 2025-01."]
    (decayed.folder / "store/fraud/reports/2025-01/thresholds.csv").unlink()
    publish(decayed.model)
    assert decayed.problems() == []
    assert decayed.model.ledger.pages.exists("2025-01/thresholds.csv")


def test_a_source_that_cannot_be_read_is_not_called_unchanged(bancada, decayed):
    (decayed.folder / "scored.parquet").unlink()
    assert "Not compared with the source: 2025-01" in bancada("status", decayed.config).out
