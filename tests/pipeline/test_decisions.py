"""Acknowledgements, accepted levels and signatures."""

import html
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Barrier

import dagster as dg
import pytest
from decayed import HOSTILE, with_levels
from scenario import SILENT, codes

from dagster_bancada import build_definitions
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.alerting.wording import notice_of
from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.decisions import acknowledge, sign
from dagster_bancada.text import catalogue

MARCH = "2025-03"


def ack(scenario, month=MARCH, **more):
    return acknowledge(scenario.model, month, **{"by": "Model risk", "note": "Seen."} | more)


def approve(scenario, month=MARCH, **more):
    said = {"by": "Validation", "decision": "approve", "note": "Read."}
    return sign(scenario.model, month, **said | more)


def page(scenario, name=f"{MARCH}/executive.en.html"):
    return scenario.model.ledger.pages.path(name).read_text("utf-8")


def last_notice(scenario, month, kind):
    told = [
        m for m in Outbox(scenario.model).queued if (m.alert.month, m.alert.kind) == (month, kind)
    ]
    return notice_of(scenario.model, told[-1:])


@pytest.fixture
def without_pages(monkeypatch):
    """Drawing takes most of a decision's time."""
    monkeypatch.setattr("dagster_bancada.pipeline.decisions.publish", lambda model: None)


def states_of(scenario, month=MARCH):
    return [state for _, state in scenario.timeline.signatures(month)]


def test_an_acknowledged_degradation_stays_open_and_pages_only_when_it_worsens(
    decayed, without_pages
):
    ack(decayed)
    decayed.go_on(0.75)
    assert (decayed.deliver(), decayed.states()[-1]) == ([], "degradation")
    assert codes(decayed.timeline.standing.notes) == ["acknowledged"]
    decayed.go_on(0.75, 0.6)
    assert "2025-05.degradation.1.critical" in decayed.deliver()
    assert "worsened since Model risk" in last_notice(decayed, "2025-05", "degradation").body()
    ack(decayed, "2025-05")
    assert (decayed.timeline.open_incidents[0].taken.number, decayed.deliver()) == (2, [])


def test_late_labels_that_worsen_an_acknowledged_month_page_again(decayed, without_pages):
    ack(decayed)
    decayed.save(with_levels(0.9, 0.9, 0.6))
    decayed.judge(3)
    assert decayed.deliver() == ["2025-03.degradation-2.1.critical"]


def test_an_acknowledgement_covers_no_later_degradation(decayed, without_pages):
    ack(decayed)
    decayed.go_on(0.93, 0.75)
    sent = decayed.deliver()
    assert {"2025-04.recovered.1.info", "2025-05.degradation.1.warning"} <= set(sent)
    with pytest.raises(InputError, match="still open"):
        ack(decayed, accept=True)


def test_each_expiry_pages_once_at_the_end_of_its_day(decayed, without_pages):
    decayed.change(alerts_from="2025-04")
    ack(decayed, until="2026-03-10", note=HOSTILE)
    decayed.now = datetime(2026, 3, 10, 23, 59, tzinfo=UTC)
    assert decayed.deliver() == []
    decayed.now = datetime(2026, 3, 11, tzinfo=UTC)
    assert (decayed.deliver(), decayed.deliver()) == (["2025-03.ack_expired.1.warning"], [])
    notice = last_notice(decayed, MARCH, "ack_expired")
    assert (notice.opens, HOSTILE in notice.body()) == ("fraud.degradation.2025-03", True)
    ack(decayed, until="2026-03-20")
    decayed.now = datetime(2026, 3, 21, tzinfo=UTC)
    assert decayed.deliver() == ["2025-03.ack_expired-2.1.warning"]
    decayed.go_on(0.75)
    assert "2025-04.degradation.1.critical" in decayed.deliver()


def test_a_late_label_does_not_bring_an_expired_acknowledgement_back(decayed, without_pages):
    ack(decayed, until="2026-03-10")
    decayed.go_on(0.75, 0.75)
    decayed.now = datetime(2026, 3, 12, tzinfo=UTC)
    assert decayed.deliver() == ["2025-05.ack_expired.1.warning"]
    ack(decayed, "2025-05")
    frame = with_levels(0.9, 0.9, 0.75, 0.75, 0.75)
    decayed.save(frame.assign(outcome=frame.outcome.mask(frame.index.isin(range(4600, 4605)), 1)))
    assert (decayed.judge(4, 5).number, decayed.deliver()) == (2, [])


def test_an_accepted_level_closes_the_degradation_and_is_the_new_baseline(decayed):
    taken = ack(decayed, accept=True)
    assert (taken.level.first, taken.level.last) == (MARCH, MARCH)
    assert (decayed.timeline.standing.state, decayed.states()[-1]) == ("level_accepted",) * 2
    assert decayed.deliver() == ["2025-03.level_accepted.1.info"]
    assert last_notice(decayed, MARCH, "level_accepted").closes == ["fraud.degradation.2025-03"]
    assert "by a decision, not by a recovery" in page(decayed)
    march = decayed.timeline.final[MARCH]
    assert decayed.judge(3) == march
    decayed.go_on(0.75, 0.6)
    assert decayed.timeline.final["2025-04"].comparison.baseline == (MARCH,)
    assert decayed.states()[-2:] == ["certified", "degradation"]
    assert (decayed.timeline.standing.episode.since, decayed.alerts("recovered")) == ("2025-05", [])


def test_the_level_accepted_is_the_figure_that_the_person_saw(decayed, without_pages):
    seen = ack(decayed, accept=True).level.auroc
    decayed.deliver()
    decayed.save(with_levels(0.9, 0.9, 0.72))
    decayed.judge(3)
    assert (decayed.timeline.reference.auroc, decayed.deliver()) == (
        pytest.approx(seen.estimate),
        [],
    )
    decayed.save(with_levels(0.9, 0.9, 0.6))
    decayed.judge(3)
    assert (decayed.states()[-1], len(decayed.deliver()) > 0) == ("degradation", True)
    assert "under the level that Model risk accepted" in decayed.messages()[-1]


def test_a_worse_model_version_can_be_accepted_without_the_months_of_the_old_one(
    decayed, without_pages
):
    decayed.go_on(0.7, versions="b")
    with pytest.raises(InputError, match="report of 2025-04"):
        ack(decayed, accept=True)
    level = ack(decayed, "2025-04", accept=True).level
    assert (level.first, level.model_version) == ("2025-04", "b")
    decayed.go_on(0.7, 0.7, versions="bb")
    assert (decayed.states()[-2:], decayed.alerts("recovered")) == (
        ["level_accepted", "certified"],
        [],
    )


def test_an_acceptance_lapses_if_corrected_labels_show_no_fall(decayed, without_pages):
    ack(decayed, accept=True)
    decayed.save(with_levels(0.9, 0.9, 0.9, 0.75))
    decayed.change(end="2025-04")
    assert decayed.judge(3, 4).comparison.baseline[0] == "2025-01"
    assert decayed.states()[-2:] == ["certified", "degradation"]


def test_a_signature_covers_every_figure_and_no_wording(
    decayed, without_pages, monkeypatch, bancada
):
    costs = {"review_efficacy": 0.8, "monthly_volume": 1500, "monthly_capacity": 500}
    decayed.change(operating=costs | {"review_cost": 8})
    saving = decayed.judge(3).operating.cost.best.monthly_saving
    first = approve(decayed)
    monkeypatch.setattr(catalogue("en")["sample_is_enough"], "string", "Reworded.")
    assert decayed.judge(3).fingerprint == first.fingerprint
    assert (states_of(decayed), bancada("verify", decayed.config).code) == (["current"], 0)
    decayed.change(operating=costs | {"review_cost": 30})
    assert decayed.judge(3).operating.cost.best.monthly_saving != saving
    assert states_of(decayed) == ["superseded"]
    with pytest.raises(InputError, match="not the one that you name"):
        approve(decayed, fingerprint=first.fingerprint[:12])


def test_an_objection_stands_until_its_author_lifts_it(decayed, without_pages, bancada):
    january = "2025-01"
    approve(decayed, january, by="Audit", decision="conditional")
    approve(decayed, january, by="audit", decision="reject", note="The sample is biased.")
    approve(decayed, january)
    assert states_of(decayed, january) == ["replaced", "current", "current"]
    decayed.change(operating={"cutoff": 1.0})
    assert decayed.judge(1).number == 2
    assert states_of(decayed, january) == ["superseded", "current", "superseded"]
    assert decayed.states()[0] == "rejected"
    status = json.loads(bancada("status", decayed.config, "--json").out)
    assert [each["decision"] for each in status["signatures"]] == ["reject"]
    assert "The sample is biased." in bancada("status", decayed.config).out
    approve(decayed, january, by="AUDIT")
    assert decayed.states()[0] == "certified"


def test_an_edited_result_loses_its_signature(decayed, without_pages):
    approve(decayed)
    stored = decayed.folder / f"store/fraud/judgements/{MARCH}/0001.json"
    stored.write_text(stored.read_text().replace('"tests"', '"somebody else"'))
    assert (states_of(decayed), "was altered" in decayed.problems()[0]) == (["superseded"], True)


@pytest.mark.slow
def test_concurrent_decisions_lose_nothing_in_storage_or_in_the_pages(decayed):
    names, start = [f"Person {number}" for number in range(6)], Barrier(6)

    def decide(name):
        start.wait()
        (approve if name[-1] in "024" else ack)(decayed, by=name)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(decide, names))
    decisions = decayed.model.history.decisions
    assert sorted(each.by for each in (*decisions.signatures, *decisions.acknowledgements)) == names
    for name in (f"{MARCH}/report.en.html",):
        assert [each for each in names if each not in page(decayed, name)] == []
    (decayed.folder / "store/fraud/decisions/signatures/0002.json").unlink()
    assert "signatures/0002.json was deleted" in decayed.problems()[0]


@pytest.mark.slow
def test_names_and_notes_stay_text_in_the_pages(decayed):
    decayed.change(languages=["en", "pt"])
    ack(decayed, by=HOSTILE, note=HOSTILE)
    approve(decayed, by=HOSTILE, note=HOSTILE)
    for name in (f"{MARCH}/executive.pt.html", f"{MARCH}/report.en.html", "index.html"):
        assert "<img src=x" not in page(decayed, name)
        assert HOSTILE in html.unescape(page(decayed, name))


@pytest.mark.parametrize(
    ("action", "given", "cause"),
    [
        (ack, {"month": "2025-01"}, "no alert"),
        (ack, {"month": "../x"}, "month: "),
        (ack, {"by": " "}, "by: write"),
        (ack, {"note": "x" * 2001}, "note: write"),
        (ack, {"note": "a\x1b[2J"}, "U.001B"),
        (ack, {"by": "a\N{RIGHT-TO-LEFT OVERRIDE}b"}, "U.202E"),
        (ack, {"until": "2026-02-28"}, "has passed"),
        (ack, {"until": "9999-12-31"}, "write a day"),
        (ack, {"until": "2026-04-01", "accept": True}, "either"),
        (approve, {"month": "2025-04"}, "no result"),
        (approve, {"decision": "fine"}, "choose one"),
        (approve, {"fingerprint": ""}, "at least 8"),
    ],
)
def test_a_refused_decision_leaves_no_record(decayed, action, given, cause):
    with pytest.raises(InputError, match=cause):
        action(decayed, **given)
    decisions = decayed.model.history.decisions
    assert [*decisions.acknowledgements, *decisions.signatures] == []


def test_a_result_that_later_rows_have_overtaken_cannot_be_signed(decayed):
    decayed.save(with_levels(0.9, 0.88, 0.75))
    decayed.load("2025-02")
    with pytest.raises(InputError, match="out of date"):
        approve(decayed)


def test_both_decisions_are_dagster_jobs(decayed):
    definitions = build_definitions(decayed.settings)

    def launch(job, op, **config):
        said = {"month": MARCH, "by": "Model risk", "note": "Seen."} | config
        run_config = SILENT | {"ops": {f"fraud_{op}": {"config": said}}}
        return definitions.resolve_job_def(f"fraud_{job}").execute_in_process(run_config)

    launch("ack", "record_ack", until="2026-04-01")
    run = launch("sign", "record_signature", decision="conditional")
    assert run.asset_observations_for_node("fraud_record_signature")[0].partition == MARCH
    standing = decayed.timeline.standings[MARCH]
    assert (standing.ruling, codes(standing.notes)) == ("conditional", ["acknowledged_until"])
    with pytest.raises(dg.Failure, match="no alert"):
        launch("ack", "record_ack", month="2025-01")
