"""The diagnosis of a monitored model: alerts, standings, pages and JSON."""

import html
import json
from datetime import UTC, datetime

import numpy as np
import pytest
from scenario import COLUMNS, GOOD, Scenario, months_of
from sklearn.metrics import roc_auc_score

from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.publishing import publish

APP = "<b>*app*</b> $x^$"
STEADY = months_of(GOOD, GOOD, GOOD)
STEADY["channel"] = np.array([APP, "phone", "store", "web"])[STEADY.customer % 4]
MARCH, IN_APP, EVENT = STEADY.day >= "2025-03", STEADY.channel == APP, STEADY.outcome == 1
BLINDED = STEADY.assign(score=STEADY.score - 1.81 * (MARCH & IN_APP & EVENT))


def message(scenario):
    scenario.deliver()
    return scenario.messages()[-1]


def page(scenario, name):
    return scenario.model.ledger.pages.path(f"2025-03/{name}.html").read_text("utf-8")


@pytest.mark.slow
def test_a_segment_added_later_is_named_everywhere_with_no_amendment(tmp_path, bancada):
    scenario = Scenario(tmp_path, BLINDED, languages=["en", "pt"], operating={"cutoff": 1.5})
    assert scenario.judge(3).diagnosis.named == ()

    # The earlier months were stored without the column, and the rows now come in another order.
    scenario.save(BLINDED[::-1])
    scenario.change(segments=["channel"])
    judged = scenario.judge(3)
    assert (judged.round, judged.protocol_version) == (1, 1)

    (found,) = (
        each["diagnosis"]
        for each in json.loads(bancada("history", scenario.config, "--json").out)["results"][-1:]
        if each["month"] == "2025-03"
    )
    assert [(each["column"], each["value"]) for each in found["named"]] == [("channel", APP)]
    where = f"where channel is “{APP}”"
    assert where in message(scenario)
    publish(scenario.model)
    assert html.escape(where) in page(scenario, "executive.en")
    assert "onde channel" in page(scenario, "executive.pt")
    assert all(APP not in page(scenario, name) for name in ("executive.en", "report.pt"))


@pytest.mark.slow
def test_a_change_of_mix_is_not_told_to_retrain(tmp_path):
    app = STEADY.customer % 10 < np.where(MARCH, 7, 1)
    frame = STEADY.assign(
        score=STEADY.score - 1.4 * (app & EVENT), channel=np.where(app, "app", "web")
    )
    scenario = Scenario(tmp_path, frame, columns=COLUMNS | {"segments": ["channel"]})
    assert scenario.judge(3).diagnosis.cause == "mix"
    publish(scenario.model)
    for told in (message(scenario), page(scenario, "executive.en")):
        assert "change of mix" in told
        assert "retraining" not in told
        assert "has decayed" not in told


def test_a_segment_that_goes_blind_while_the_total_holds_raises_an_alert(tmp_path):
    moved = np.where(STEADY.customer % 8 == 0, -1.81, 0.4) * (MARCH & EVENT)
    frame = STEADY.assign(score=STEADY.score + moved, channel=STEADY.customer % 8)
    scenario = Scenario(tmp_path, frame, segments=["channel"])
    assert scenario.judge(3).result.verdict == "certified"
    assert scenario.alerts() == [(3, "degradation", "warning")]
    assert "misses fraud where channel is “0”" in message(scenario)


def test_a_cutoff_that_flags_nothing_is_seen_before_the_labels_and_priced_after(
    tmp_path, monkeypatch
):
    # The top 8% of March's scores keep their order, and all fall under the cut-off.
    top = STEADY.score[~MARCH].quantile(0.92)
    squeezed = np.minimum(STEADY.score, top + (STEADY.score - top) / 100)
    frame = STEADY.assign(score=squeezed.where(MARCH, STEADY.score))
    scenario = Scenario(tmp_path, frame, operating={"cutoff": float(top + 0.1), "currency": "BRL"})
    with monkeypatch.context() as patch:
        patch.setattr(
            "dagster_bancada.pipeline.model.now", lambda: datetime(2025, 4, 3, tzinfo=UTC)
        )
        scenario.do("early_notice", "2025-03")
        assert "flags no case at all" in message(scenario)

    assert scenario.judge(3).result.verdict == "certified"
    assert set(scenario.alerts()) == {(3, "cutoff_shift", "warning")}
    assert "Missed losses rose by about R$" in message(scenario)


@pytest.mark.parametrize(("cutoff", "alerts"), [(1.5, 1), ({"a": 1.5, "b": 6.5}, 0)])
def test_a_new_version_on_another_scale_needs_a_cutoff_of_its_own(tmp_path, cutoff, alerts):
    frame = STEADY.assign(score=STEADY.score + 5 * MARCH, version=np.where(MARCH, "b", "a"))
    columns = COLUMNS | {"model_version": "version"}
    scenario = Scenario(tmp_path, frame, columns=columns, operating={"cutoff": cutoff})
    assert scenario.judge(2, 3).diagnosis.expected_auroc is None
    assert scenario.alerts() == [(3, "cutoff_shift", "warning")] * alerts


def test_a_fall_in_the_second_month_is_diagnosed_after_it_has_left_the_window(tmp_path):
    blind = (STEADY.day >= "2025-02") & IN_APP & EVENT
    frame = STEADY.assign(score=STEADY.score - 2.5 * blind)
    scenario = Scenario(tmp_path, frame, segments=["channel"], operating={"cutoff": 1.5})
    judged = scenario.judge(3)
    assert (judged.course, judged.result.temporal.fired) == ("degraded", False)
    found = judged.diagnosis
    assert [each.value for each in found.named] == [APP]
    january, since = frame[frame.day < "2025-02"], frame[frame.day >= "2025-02"]
    assert found.auroc == pytest.approx(
        [roc_auc_score(each.outcome, each.score) for each in (january, since)]
    )
    assert found.cutoff.recall.later.estimate < found.cutoff.recall.earlier.estimate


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
