"""Protocols, rounds, history and verification."""

import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from scenario import BAD, COLUMNS, GOOD, Scenario, months_of

from dagster_bancada.core import InputError
from dagster_bancada.core.monitoring.history import Judgement
from dagster_bancada.errors import NewerFormatError, ProtocolError
from dagster_bancada.pipeline.judging import judge_month
from dagster_bancada.pipeline.model import Model
from dagster_bancada.pipeline.plan import out_of_date
from dagster_bancada.pipeline.verification import differences
from dagster_bancada.storage.rows import fingerprint

FRAME = months_of(GOOD, GOOD, BAD).assign(rival=lambda frame: frame.amount)
LATE_LABELS = FRAME.assign(outcome=FRAME.outcome.mask(FRAME.index < 20, 1))


@pytest.fixture
def scenario(tmp_path):
    return Scenario(tmp_path, FRAME)


def amend(scenario, first, **changes):
    scenario.change(amendment={"reason": f"to try {changes}", "applies_from": first}, **changes)


def stale(scenario):
    return out_of_date(scenario.model)


def test_the_protocol_is_on_record_before_the_gate_runs(scenario, monkeypatch):
    monkeypatch.setattr("dagster_bancada.pipeline.judging.gate_window", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        scenario.judge(1)
    (version,) = scenario.model.history.protocols
    assert (version.protocol.seed, scenario.timeline.judgements) == (2026, {})


def test_a_misspelt_column_costs_no_amendment(scenario):
    scenario.change(columns=COLUMNS | {"amount": "amont"})
    with pytest.raises(InputError, match="'amount'"):
        scenario.judge(1)
    scenario.change(columns=COLUMNS)
    assert scenario.judge(1).protocol_version == 1


def test_a_change_needs_a_reason_of_its_own(scenario):
    scenario.judge(1)
    scenario.change(seed=1)
    with pytest.raises(ProtocolError, match=r"seed: 2026 -> 1.*amendment"):
        scenario.judge(2)
    amend(scenario, "2025-02", seed=1)
    assert (scenario.judge(2).round, scenario.judge(1).result.seed, stale(scenario)) == (
        1,
        2026,
        [],
    )
    scenario.change(seed=2)
    assert "seed: 1 -> 2" in scenario.problems()[0]


def test_reaching_back_is_round_two_and_a_third_is_refused(scenario):
    scenario.judge(1)
    amend(scenario, "2025-01", mode="conservative")
    assert stale(scenario) == ["2025-01"]
    scenario.judge(1, 1)
    amend(scenario, "2025-01", mode="exploratory")
    with pytest.raises(ProtocolError, match="third round"):
        scenario.judge(1)
    ledger = scenario.model.ledger
    assert [(r.round, r.result.policy.mode) for r in ledger.whole(Judgement, "2025-01")] == [
        (1, "exploratory"),
        (2, "conservative"),
    ]
    assert len(scenario.model.history.protocols) == 2
    amend(scenario, "2025-02", mode="exploratory")
    assert scenario.judge(2).round == 1


def test_looking_without_a_verdict_or_moving_the_start_takes_a_round_too(scenario):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dagster_bancada.pipeline.judging.conclude", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            scenario.judge(2)
    scenario.change(start="2025-02")
    with pytest.raises(ProtocolError, match="start: 2025-01 -> 2025-02"):
        scenario.judge(2)
    amend(scenario, "2025-02", start="2025-02")
    assert scenario.judge(2).round == 2


def test_a_stray_file_is_not_a_record(scenario):
    result = scenario.judge(1)
    for name in ("Thumbs.db", "0001.json~", "0001 (copy).json"):
        scenario.model.ledger.files.write(f"judgements/2025-01/{name}", b"?")
    assert scenario.judge(1) == result


def test_a_window_never_mixes_two_score_columns(scenario):
    scenario.judge(1)
    amend(scenario, "2025-02", columns=COLUMNS | {"score": "rival"})
    assert scenario.judge(2).result.auroc.estimate == pytest.approx(0.5, abs=0.05)


def test_adding_the_battery_is_post_hoc_and_costs_no_round(scenario):
    def challenger(result):
        (test,) = (test for test in result.result.falsification if test.name == "challenger")
        return result.round, test.status, test.post_hoc, test.deviation

    scenario.judge(1)
    scenario.change(columns=COLUMNS | {"challenger_scores": ["rival"]})
    assert challenger(scenario.judge(2)) == (1, "held", False, False)
    assert stale(scenario) == []
    assert challenger(scenario.judge(1)) == (1, "held", True, False)
    scenario.change(columns=COLUMNS)
    assert challenger(scenario.judge(2)) == (1, "not_run", False, True)


def test_late_labels_keep_the_earlier_result_and_mark_later_windows(scenario):
    first = scenario.judge(1)
    scenario.judge(2, 3)
    scenario.save(LATE_LABELS)
    again = scenario.judge(1)
    assert (again.number, again.round) == (2, 1)
    assert again.result.events > first.result.events
    assert stale(scenario) == ["2025-02"]
    scenario.judge(2)
    assert stale(scenario) == []
    assert (
        differences(scenario.model.ledger, scenario.model.ledger.whole(Judgement, "2025-01")[0])
        == []
    )


def test_concurrent_runs_lose_no_entry(scenario):
    scenario.judge(1)

    def record(number):
        declared = {"no_selection_bias_declared_by": str(number)}
        judge_month(Model(scenario.settings.model_copy(update=declared), with_gx=False), "2025-01")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(record, range(8)))
    results = scenario.model.ledger.whole(Judgement, "2025-01")
    assert [result.number for result in results] == list(range(1, 10))
    assert len({result.result.no_selection_bias_declared_by for result in results}) == 9


def test_verify_sees_an_altered_figure_and_altered_rows(scenario, bancada):
    result, ledger = scenario.judge(3), scenario.model.ledger
    assert differences(ledger, result) == []
    file = scenario.folder / "store/fraud/judgements/2025-03/0001.json"
    stored = json.loads(file.read_text())
    stored["result"]["verdict"], stored["alone"]["auroc"]["low"] = "certified", 0.1
    file.write_text(json.dumps(stored))
    found = differences(ledger, result)
    assert sorted(line.partition(":")[0] for line in found) == ["alone.auroc.low", "verdict"]
    verified = bancada("verify", scenario.config)
    assert (verified.code, "ALTERED" in verified.out) == (1, True)
    (rows,) = (scenario.folder / "store/fraud/rows/2025-03").iterdir()
    pd.read_parquet(rows).iloc[1:].to_parquet(rows)
    assert "fingerprint" in differences(scenario.model.ledger, result)[0]


def test_a_window_does_not_mix_two_readings(tmp_path):
    frame = months_of(GOOD, GOOD)
    scenario = Scenario(tmp_path, frame, read={"event_labels": ["0"], "non_event_labels": ["1"]})
    scenario.judge(1)
    scenario.change(read={})
    assert scenario.judge(2).result.events == frame.outcome.sum()


def test_a_judged_month_keeps_its_cutoff_and_the_history_lists_the_change(tmp_path, bancada):
    scenario = Scenario(tmp_path, months_of(GOOD, GOOD, GOOD), operating={"cutoff": 1.5})
    february = scenario.judge(1, 2)
    scenario.change(operating={"cutoff": 0.5})
    assert scenario.judge(2) == february
    scenario.change(operating={"cutoff": {"2025-01-01": 1.0, "2025-03-01": 0.5}})
    assert (scenario.judge(2), scenario.judge(3).operating.cutoff) == (february, 0.5)
    rows = months_of(GOOD, GOOD, GOOD).query("outcome == 1")
    recalls = [
        (each.score >= cutoff).mean()
        for (_, each), cutoff in zip(rows.groupby(rows.day.dt.month), (1.5, 1.5, 0.5), strict=True)
    ]
    assert [
        scenario.timeline.figures(key).recall for key in scenario.timeline.final
    ] == pytest.approx(recalls)
    assert scenario.alerts() == []
    assert "Mar 1, 2025" in bancada("history", scenario.config).out


def test_a_refused_month_verifies_too(tmp_path):
    scenario = Scenario(tmp_path, FRAME[FRAME.day.dt.month != 2].assign(score=lambda f: f.outcome))
    assert [differences(scenario.model.ledger, scenario.judge(n)) for n in (1, 2)] == [[], []]


def test_a_fingerprint_follows_content_and_not_order():
    frame = FRAME.astype({"customer": "string"}).iloc[:500]
    assert fingerprint(frame.iloc[::-1, ::-1]) == fingerprint(frame)
    changed = [
        frame.iloc[1:],
        frame.assign(customer=frame.customer.mask(frame.index == 3)),
        frame.assign(customer=frame.customer.shift(1, fill_value=frame.customer.iloc[-1])),
        frame.assign(day=frame.day + pd.Timedelta("1us")),
    ]
    assert len({fingerprint(each) for each in (frame, *changed)}) == 5


@pytest.mark.parametrize("content", ["{", "[]", "{}"])
def test_an_unreadable_record_is_named(scenario, content):
    scenario.model.ledger.files.write("judgements/2025-01/0001.json", content.encode())
    assert "0001.json is damaged" in scenario.problems()[0]


def test_a_record_of_a_later_release_stops_the_monitor(scenario):
    scenario.model.ledger.files.write("judgements/2025-01/0001.json", b'{"format_version": 3}')
    with pytest.raises(NewerFormatError, match="Upgrade"):
        scenario.judge(1)
