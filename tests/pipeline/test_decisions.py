"""Acknowledgements, accepted levels and signatures."""

import html
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from threading import Barrier

import dagster as dg
import pytest
from decayed import HOSTILE, with_levels
from scenario import SILENT, codes

from dagster_bancada import build_definitions
from dagster_bancada.alerting.acknowledging import acknowledge
from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.alerting.wording import notice_of
from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.signing import sign
from dagster_bancada.pipeline.verification import differences

MARCH = "2025-03"


def ack(scenario, month=MARCH, **more):
    return acknowledge(scenario.model, month, **{"by": "Model risk", "note": "Seen."} | more)


def approve(scenario, month=MARCH, **more):
    said = {"by": "Validation", "decision": "approve", "note": "Read."}
    return sign(scenario.model, month, **said | more)


def page(scenario, name=f"{MARCH}/executive.en.html"):
    return scenario.model.ledger.pages.path(name).read_text("utf-8")


def last_notice(scenario, month, kind):
    stories = Outbox(scenario.model).stories()
    return notice_of(scenario.model, stories[month, kind][-1:], stories)


def test_an_acknowledged_degradation_stays_open_and_pages_only_when_it_worsens(decayed):
    ack(decayed)
    decayed.go_on(0.75)
    assert (decayed.deliver(), decayed.states()[-1]) == ([], "degradation")
    assert "Model risk has acknowledged" in page(decayed)
    decayed.go_on(0.75, 0.6)
    assert "2025-05.degradation.1.critical" in decayed.deliver()
    assert "worsened since Model risk" in last_notice(decayed, "2025-05", "degradation").body()
    ack(decayed, "2025-05")
    assert (decayed.history.open_hold.state, decayed.deliver()) == ("held", [])


def test_late_labels_that_worsen_an_acknowledged_month_page_again(decayed):
    ack(decayed)
    decayed.save(with_levels(0.9, 0.9, 0.6))
    decayed.judge(3)
    assert "2025-03.degradation.2.warning" in decayed.deliver()


def test_an_acknowledgement_covers_no_later_degradation(decayed):
    ack(decayed)
    decayed.go_on(0.93, 0.75)
    sent = decayed.deliver()
    assert {"2025-04.recovered.1.info", "2025-05.degradation.1.warning"} <= set(sent)
    with pytest.raises(InputError, match="still open"):
        ack(decayed, accept=True)


def test_each_expiry_pages_once_at_the_end_of_its_day(decayed):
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
    assert decayed.deliver() == ["2025-03.ack_expired.2.warning"]
    decayed.go_on(0.75)
    assert "2025-04.degradation.1.critical" in decayed.deliver()


def test_an_accepted_level_closes_the_degradation_and_is_the_new_reference(decayed):
    taken = ack(decayed, accept=True)
    assert (taken.accepted.first, taken.accepted.last) == (MARCH, MARCH)
    assert (decayed.history.open_episode, decayed.states()[-1]) == (None, "level_accepted")
    assert decayed.deliver() == ["2025-03.level_accepted.1.info"]
    assert last_notice(decayed, MARCH, "level_accepted").closes == ["fraud.degradation.2025-03"]
    assert "by a decision, not by a recovery" in page(decayed)
    march = decayed.history.results[MARCH]
    assert decayed.judge(3) == march
    decayed.go_on(0.75, 0.6)
    april = decayed.history.results["2025-04"]
    assert (april.reference.first, april.reference_gate.fired) == (MARCH, False)
    assert differences(decayed.model.ledger, april) == []
    assert decayed.states()[-2:] == ["certified", "degradation"]
    assert (decayed.history.open_episode.since, decayed.alerts("recovered")) == ("2025-05", [])
    assert len(decayed.model.ledger.versions()) == 1


def test_a_worse_model_version_can_be_accepted_without_the_months_of_the_old_one(decayed):
    decayed.go_on(0.7, versions="b")
    with pytest.raises(InputError, match="report of 2025-04"):
        ack(decayed, accept=True)
    accepted = ack(decayed, "2025-04", accept=True).accepted
    assert (accepted.first, accepted.model_version) == ("2025-04", "b")
    decayed.go_on(0.7, 0.7, 0.75, versions="bba")
    assert decayed.states()[-3:] == ["level_accepted", "certified", "degradation"]
    assert decayed.alerts("recovered") == []


def test_a_month_whose_run_began_before_the_acceptance_is_held_to_the_accepted_level(decayed):
    taken = ack(decayed, accept=True)
    files, name = decayed.model.ledger.files, "acknowledgements/0001.json"
    files.remove(name)
    decayed.go_on(0.75)
    files.add(name, taken)
    assert decayed.history.results["2025-04"].reference_gate.fired
    assert decayed.states()[-1] == "certified"


def test_an_acceptance_lapses_if_corrected_labels_show_no_fall(decayed):
    ack(decayed, accept=True)
    decayed.save(with_levels(0.9, 0.9, 0.9, 0.75))
    decayed.change(end="2025-04")
    assert decayed.judge(3, 4).reference.first == "2025-01"
    assert decayed.states()[-2:] == ["certified", "degradation"]


def test_a_level_that_cannot_be_a_reference_is_not_accepted(decayed):
    for rows in (decayed.folder / f"store/fraud/rows/{MARCH}").iterdir():
        rows.unlink()
    with pytest.raises(InputError, match="cannot be the reference"):
        ack(decayed, accept=True)
    assert decayed.history.open_episode.since == MARCH


@pytest.mark.slow
def test_a_signature_outlives_the_same_result_and_is_superseded_by_another(decayed):
    first = approve(decayed)
    assert f"Approved by Validation on Mar 1, 2026, result {first.fingerprint[:12]}" in page(
        decayed
    )
    decayed.judge(3, whole=True)
    assert decayed.history.decisions.state_of(first) == "current"
    decayed.save(with_levels(0.9, 0.9, 0.74))
    decayed.judge(3, whole=True)
    assert decayed.history.decisions.state_of(first) == "superseded"
    for name in (f"{MARCH}/executive.en.html", f"{MARCH}/report.en.html", "index.html"):
        assert "Superseded by another result: Approved by Validation" in page(decayed, name)
    with pytest.raises(InputError, match="not the one that you name"):
        approve(decayed, fingerprint=first.fingerprint[:12])


def test_an_approval_hides_no_objection_and_an_edited_result_loses_both(decayed):
    approve(decayed, by="Audit", decision="conditional")
    approve(decayed, by="audit", decision="reject")
    approve(decayed)
    decisions = decayed.history.decisions
    assert [state for _, state in decisions.signatures_of(MARCH)] == ["replaced", *["current"] * 2]
    assert decisions.ruling(MARCH) == "reject"
    stored = decayed.folder / f"store/fraud/results/{MARCH}/0001.json"
    stored.write_text(stored.read_text().replace('"tests"', '"somebody else"'))
    assert decayed.history.decisions.ruling(MARCH) is None


@pytest.mark.slow
def test_concurrent_decisions_lose_nothing_in_storage_or_in_the_pages(decayed):
    names, start = [f"Person {number}" for number in range(6)], Barrier(6)

    def decide(name):
        start.wait()
        (approve if name[-1] in "024" else ack)(decayed, by=name)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(decide, names))
    decisions = decayed.history.decisions
    assert sorted(each.by for each in (*decisions.signatures, *decisions.acknowledgements)) == names
    for name in (f"{MARCH}/report.en.html", "index.html"):
        assert [each for each in names if each not in page(decayed, name)] == []
    (decayed.folder / "store/fraud/signatures/0002.json").unlink()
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
    decisions = decayed.history.decisions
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
    history = decayed.history
    assert history.decisions.ruling(MARCH) == "conditional"
    assert "acknowledged_until" in codes(history.standings[MARCH].concerns[0].findings)
    with pytest.raises(dg.Failure, match="no alert"):
        launch("ack", "record_ack", month="2025-01")
