"""The weekly look at young labels, through its real job."""

import json

import dagster as dg
import pandas as pd
import pytest
import sqlalchemy
from receivers import webhook
from scenario import COLUMNS, SILENT, codes
from young import Young, known_on, late_labels

from dagster_bancada import build_definitions
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.pipeline.publishing import publish


@pytest.fixture
def young(tmp_path, monkeypatch):
    """January and February are judged, and it is the first week of April."""
    scenario = Young(tmp_path, monkeypatch)
    scenario.move_to("2025-04-01")
    scenario.judge(1, 2)
    return scenario


def index(scenario):
    return scenario.model.ledger.pages.path("index.html").read_text("utf-8")


def test_a_fall_is_warned_of_once_and_then_confirmed(young, bancada):
    with webhook() as hook:
        young.change(alerts=hook.url)
        assert (young.look_on("2025-04-01").warns, young.deliver()) == (False, [])
        look = young.look_on("2025-04-21")
        assert young.deliver() == ["2025-04.early_warning.1.warning"]
        assert look.findings[0].text() in hook.received[0]["message"]
        publish(young.model)
        assert "The first labels point to a decay" in index(young)
        status = bancada("status", young.config).out
        assert "(early_warning)" in status
        assert "keep the score in use" not in status + index(young)
        assert young.timeline.standings["2025-04"].verdict is None

        assert (young.look_on("2025-05-12").warns, young.deliver()) == (True, [])
        young.move_to("2025-05-31")
        young.judge(3, 4)
        assert "2025-04.degradation.1.warning" in young.deliver()
        assert "early_warning_confirmed" in codes(young.timeline.standings["2025-04"].notes)
        assert Outbox(young.model).queued[-1].closes == ("early_warning.2025-04",)
        assert (young.look_on("2025-06-01").warns, young.deliver()) == (True, [])


def test_mature_labels_that_show_no_fall_withdraw_the_warning(young):
    young.look_on("2025-04-21")
    young.deliver()
    sound = late_labels(0.9, 0.9, 0.9, 0.9, 0.9)
    young.move_to("2025-05-31", sound)
    young.judge(3, 4)
    assert young.deliver() == ["2025-04.early_warning-2.1.info"]
    assert "early_warning_withdrawn" in codes(young.timeline.standings["2025-04"].notes)


def test_a_damaged_look_withdraws_nothing(young):
    young.look_on("2025-04-21")
    young.deliver()
    (look,) = young.folder.glob("store/fraud/weeks/*")
    look.write_bytes(look.read_bytes()[:40])
    assert (young.deliver(), "is damaged" in young.problems()[0]) == ([], True)


def test_a_warning_first_seen_quietly_is_sent_by_the_next_look(young):
    young.move_to("2025-04-21")
    young.do("early_warning", quiet=True)
    assert young.deliver() == []
    young.look_on("2025-04-28")
    assert len(young.deliver()) == 1
    assert "(early_warning)" in young.messages()[-1]


def test_a_further_collapse_during_a_degradation_is_warned_of(tmp_path, monkeypatch):
    young = Young(tmp_path, monkeypatch, late_labels(0.9, 0.9, 0.78, 0.78, 0.78, 0.55))
    young.move_to("2025-05-31")
    young.judge(1, 2, 3, 4)
    young.deliver()
    assert (young.look_on("2025-06-01").warns, young.deliver()) == (True, [])
    young.look_on("2025-06-30")
    assert young.deliver() == ["2025-06.early_warning.1.warning"]
    assert "a further fall" in young.messages()[-1]


def test_a_stalled_feed_is_reported_and_so_is_its_end(young, bancada):
    sound = late_labels(0.9, 0.9, 0.9, 0.9, 0.9)
    stuck = sound.assign(known=sound.known.mask(sound.known >= "2025-04-03", pd.Timestamp("2030")))
    assert young.look_on("2025-04-21", stuck).stall.code == "labels_stalled"
    assert young.deliver() == ["2025-04.labels_stalled.1.warning"]
    status = bancada("status", young.config, "--no-read-source")
    assert (status.code, "Labels have stopped arriving" in status.out) == (1, True)
    assert young.look_on("2025-04-28", sound).stall is None
    assert young.deliver() == ["2025-04.labels_stalled-2.1.info"]


def test_a_feed_in_which_only_review_goes_on_is_not_health(young):
    sound = late_labels(0.9, 0.9, 0.9, 0.9, 0.9)
    lost = (sound.known >= "2025-04-03") & (sound.score < 1.8)
    look = young.look_on(
        "2025-04-28", sound.assign(known=sound.known.mask(lost, pd.Timestamp("2030")))
    )
    assert (look.warns, look.stall.code) == (False, "low_labels_stalled")


def test_without_outcome_at_status_and_the_index_say_how_to_get_the_warning(
    tmp_path, monkeypatch, bancada
):
    scenario = Young(tmp_path, monkeypatch, columns=COLUMNS)
    scenario.move_to("2025-03-05")
    scenario.judge(1, whole=True)
    for text in (index(scenario), " ".join(bancada("status", scenario.config).out.split())):
        assert "There is no early warning" in text
        assert "columns.outcome_at" in text


@pytest.mark.slow
def test_bancada_run_looks_too(young, bancada):
    young.move_to("2025-04-21")
    ran = bancada("run", young.config, "--only-due")
    assert (ran.code, "(early_warning)" in ran.out) == (0, True)
    assert "keep the score in use" not in ran.out
    history = json.loads(bancada("history", young.config, "--json").out)
    assert "early_warning" in [alert["kind"] for alert in history["alerts"]]


def test_a_query_and_a_partly_made_upstream_asset_give_the_files_look(young):
    expected, rows = young.look_on("2025-04-21"), known_on(young.whole, "2025-04-21")
    url = f"sqlite:///{young.folder / 'warehouse.db'}"
    rows.to_sql("scored", sqlalchemy.create_engine(url), index=False)
    query = "select * from scored where day >= :start and day < :end"
    young.change(data={"url": url, "query": query})
    assert young.look_on("2025-04-21") == expected

    months = dg.MonthlyPartitionsDefinition("2025-01-01", end_date="2025-07-01")

    @dg.asset(partitions_def=months)
    def scored(context: dg.AssetExecutionContext):
        return rows[rows.day.dt.strftime("%Y-%m-01") == context.partition_key]

    young.change(data={"asset": "scored"})
    both = dg.Definitions.merge(build_definitions(young.settings), dg.Definitions(assets=[scored]))
    with dg.DagsterInstance.ephemeral() as instance:
        for key in months.get_partition_keys()[2:4]:
            dg.materialize([scored], partition_key=key, instance=instance, run_config=SILENT)
        both.resolve_job_def("fraud_early_warning").execute_in_process(SILENT, instance=instance)
    assert young.model.history.looks[-1].look == expected
