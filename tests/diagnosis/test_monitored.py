"""The diagnosis through the real Dagster job: alerts, standings, pages and JSON."""

import html
import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from scenario import COLUMNS, GOOD, Scenario, codes, month, months_of
from sklearn.metrics import roc_auc_score

from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.alerting.wording import wording
from dagster_bancada.core import Columns, Finding, Interval
from dagster_bancada.core.diagnosis.widening import with_columns_of
from dagster_bancada.core.monitoring.alerts import derive_alerts
from dagster_bancada.core.monitoring.history import History
from dagster_bancada.core.monitoring.months import ScoreShift
from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.alerts import current_alerts
from dagster_bancada.pipeline.history import month_summary

APP = "<b>*app*</b> $x^$"
STEADY = months_of(GOOD, GOOD, GOOD)
STEADY["channel"] = np.array([APP, "phone", "store", "web"])[STEADY.customer % 4]
MARCH, IN_APP, EVENT = STEADY.day >= "2025-03", STEADY.channel == APP, STEADY.outcome == 1
BLINDED = STEADY.assign(score=STEADY.score - 1.81 * (MARCH & IN_APP & EVENT))


def message(world, kind):
    (alert,) = (each for each in current_alerts(world.model) if each.kind == kind)
    return "\n".join(wording(world.model, alert))


def page(world, name):
    return world.model.ledger.pages.path(f"2025-03/{name}.html").read_text("utf-8")


@pytest.mark.slow
def test_a_segment_added_later_is_named_everywhere_with_no_amendment(tmp_path):
    world = Scenario(tmp_path, BLINDED, languages=["en", "pt"], operating={"cutoff": 1.5})
    frozen = world.judge(3).reference
    assert world.history.diagnoses["2025-03"].named == ()

    # The reference's rows were frozen without the column, and one of its labels has changed since.
    world.save(BLINDED.assign(outcome=BLINDED.outcome.mask(BLINDED.index == 0, 1 - EVENT[0]))[::-1])
    world.change(segments=["channel"])
    run = world.run("monthly", "2025-03")
    judged = world.history.results["2025-03"]
    assert (judged.reference, judged.round, len(world.model.ledger.versions())) == (frozen, 1, 1)

    found = json.loads(json.dumps(month_summary(world.history, [], "2025-03")))["diagnosis"]
    assert [(each["column"], each["value"]) for each in found["named"]] == [("channel", APP)]
    assert found["drop"]["estimate"] == pytest.approx(judged.reference_gate.drop.estimate, abs=1e-9)
    lead = f"The fall is concentrated where channel is “{APP}”."
    assert message(world, "degradation").splitlines()[1] == lead
    (made,) = run.asset_materializations_for_node("fraud_diagnosis")
    assert made.metadata["answer"].text.startswith(lead)
    assert html.escape(lead) in page(world, "executive.en")
    assert "A queda se concentra onde channel" in page(world, "executive.pt")
    assert "The fall by channel" in page(world, "report.en")
    assert all(APP not in page(world, name) for name in ("executive.en", "report.pt"))


@pytest.mark.slow
def test_a_change_of_mix_is_not_told_to_retrain_and_waits_to_be_known(tmp_path):
    frame = months_of(GOOD, GOOD, GOOD)
    app = frame.customer % 10 < np.where(MARCH, 7, 1)
    frame = frame.assign(
        score=frame.score - 1.4 * (app & EVENT), channel=np.where(app, "app", "web")
    )
    world = Scenario(tmp_path, frame, columns=COLUMNS | {"segments": ["channel"]})
    world.run("monthly", "2025-03", but=("diagnosis", "operating_point", "report", "alert"))
    assert Outbox(world.model).deliver(running=["2025-03"]) == []
    assert Outbox(world.model).stories() == {}

    world.judge(3, whole=True)
    (entry,) = Outbox(world.model).deliver()
    assert entry.alert.findings[0].code == "cause.mix"
    for told in (message(world, "degradation"), page(world, "executive.en")):
        assert "The AUROC fell with a change of mix" in told
        assert "retraining" not in told
        assert "has decayed" not in told


def test_a_segment_that_goes_blind_while_the_total_holds_raises_an_alert(tmp_path):
    moved = np.where(STEADY.customer % 8 == 0, -1.81, 0.4) * (MARCH & EVENT)
    frame = STEADY.assign(score=STEADY.score + moved, channel=STEADY.customer % 8)
    world = Scenario(tmp_path, frame, segments=["channel"])
    assert world.judge(3).result.verdict == "certified"
    assert world.alerts() == [(3, "segment_blind", "warning")]
    assert "Where channel is “0”" in message(world, "segment_blind")
    assert world.states() == ["segment_blind"]


def squeezed(frame):
    """The top 8% of March's scores keep their order, and all fall under the cut-off."""
    top = frame.score[~MARCH].quantile(0.92)
    low = np.minimum(frame.score, top + (frame.score - top) / 100)
    return frame.assign(score=low.where(MARCH, frame.score)), float(top + 0.1)


def test_a_cutoff_that_flags_nothing_is_seen_before_the_labels_and_priced_after(
    tmp_path, monkeypatch
):
    frame, cutoff = squeezed(STEADY)
    world = Scenario(tmp_path, frame, operating={"cutoff": cutoff, "currency": "BRL"})
    with monkeypatch.context() as patch:
        patch.setattr(
            "dagster_bancada.pipeline.model.now", lambda: datetime(2025, 4, 3, tzinfo=UTC)
        )
        run = world.run("early_notice", "2025-03")
        checks = {each.check_name: each.passed for each in run.get_asset_check_evaluations()}
        assert (checks["score_shift"], checks["cutoff_shift"]) == (True, False)
        assert "flags no case at all" in message(world, "cutoff_shift")

    assert world.judge(3).result.verdict == "certified"
    assert world.alerts() == [(3, "cutoff_shift", "warning")]
    assert "About BRL" in message(world, "cutoff_shift")
    shift = world.history.shifts["2025-03"]
    assert shift.expected_auroc == world.history.diagnoses["2025-03"].expected_auroc
    assert "cannot show that the score still works" in shift.findings[-1].text()


@pytest.mark.slow
def test_a_new_version_is_held_to_the_flag_rate_of_the_last_at_that_one_s_cutoff(tmp_path):
    frame = STEADY.assign(score=STEADY.score + 5 * MARCH, version=np.where(MARCH, "b", "a"))
    columns = COLUMNS | {"model_version": "version"}
    world = Scenario(tmp_path, frame, columns=columns, operating={"cutoff": 1.5})
    world.judge(2)
    world.run("early_notice", "2025-03")
    assert codes(world.history.shifts["2025-03"].cutoff.shifts) == ["flag_rate_rose"]
    world.change(operating={"cutoff": 6.5})
    world.judge(3)
    assert world.alerts("cutoff_shift") == []
    assert world.history.diagnoses["2025-03"].expected_auroc is None


def test_the_same_shift_pages_once_a_quarter_and_a_worse_one_at_once():
    def shift(number, code):
        share = Interval(estimate=0, low=0, high=0)
        found = [Finding.of(code, cutoff=1, earlier=0.1, later=0)]
        rate = {"earlier": share, "later": share, "change": share}
        cutoff = {"cutoff": 1, "flag_rate": rate, "shifts": found}
        unmoved = {"scored": 1, "psi": 0, "volume_ratio": 1, "shifted": False, "findings": ()}
        return ScoreShift(month=month(number), quiet=number == 1, cutoff=cutoff, **unmoved)

    told = ["flag_rate_fell"] * 6 + ["flags_nothing_now"]
    history = History([], [shift(*each) for each in enumerate(told, start=1)])
    alerts = derive_alerts(history, start="2025-01")
    assert len(alerts) == 7
    assert [alert.month for alert in alerts if not alert.quiet] == [*map(month, (2, 5, 7))]


def test_a_fall_that_only_check_8_sees_is_diagnosed_between_its_periods(tmp_path):
    frame = months_of(GOOD, GOOD, GOOD, GOOD)
    frame["channel"] = np.where(frame.customer % 2, "app", "web")
    better = (frame.day.dt.month == 3) & (frame.channel == "app") & (frame.outcome == 1)
    usual = (frame.channel == "app") & (frame.outcome == 1)
    frame["score"] += 2.5 * better - usual
    pin = {"first": "2025-01", "last": "2025-02"}
    world = Scenario(tmp_path, frame, segments=["channel"], reference=pin)
    judged = world.judge(4)
    assert (judged.result.temporal.fired, judged.reference_gate.fired) == (True, False)
    found = world.history.diagnoses["2025-04"]
    assert (found.named, [each.value for each in found.within_window.named]) == ((), ["app"])
    assert codes(found.findings[:2]) == ["of_the_window", "fall_is_concentrated"]


def test_a_fall_before_any_reference_is_diagnosed_after_it_has_left_the_window(tmp_path):
    blind = (STEADY.day >= "2025-02") & IN_APP & EVENT
    frame = STEADY.assign(score=STEADY.score - 2.5 * blind)
    world = Scenario(tmp_path, frame, segments=["channel"], operating={"cutoff": 1.5})
    judged = world.judge(3)
    assert (judged.reference, judged.result.temporal.fired) == (None, False)
    found = world.history.diagnoses["2025-03"]
    assert [each.value for each in found.named] == [APP]
    january, march = (frame[frame.day.dt.month == number] for number in (1, 3))
    assert found.auroc == pytest.approx(
        [roc_auc_score(each.outcome, each.score) for each in (january, march)]
    )
    assert found.cutoff.recall.later.estimate < found.cutoff.recall.earlier.estimate
    assert found.notes[0].values == {"first": "2025-01", "last": "2025-01"}


def test_frozen_rows_take_a_new_column_from_their_own_copies():
    frozen = pd.DataFrame({"s": [1.0, 1, 1, 2, 3], "y": [0.0, 1, 0, 0, 0]})
    newer = pd.DataFrame({"s": [2.0, 1, 1, 1], "y": [1.0, 1, 0, 0], "c": [*"abcd"]})
    wider = with_columns_of(frozen, newer, Columns(score="s", outcome="y"))
    assert wider.fillna("").to_dict("list") == frozen.to_dict("list") | {"c": [*"cbda", ""]}


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"segments": ["outcome"]}, "no segment"),
        ({"segments": ["a"], "columns": COLUMNS | {"segments": ["b"]}}, "keep one"),
        ({"max_flag_ratio": 1}, "max_flag_ratio"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, settings, problem):
    with pytest.raises(InputError, match=problem):
        Scenario(tmp_path, **settings).settings  # noqa: B018
