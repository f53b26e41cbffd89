"""Protocols, rounds, history, verification and retention."""

import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from scenario import BAD, COLUMNS, GOOD, Scenario, months_of

from dagster_bancada.core import InputError
from dagster_bancada.errors import (
    DamagedError,
    NewerFormatError,
    NotReadyError,
    ProtocolError,
    StorageError,
)
from dagster_bancada.pipeline.freshness import stale_months
from dagster_bancada.pipeline.judging import measure, record_verdict
from dagster_bancada.pipeline.retention import remove_old_rows
from dagster_bancada.pipeline.verification import differences
from dagster_bancada.pipeline.windows import MonthWindow
from dagster_bancada.storage.pages import derives_from_rows
from dagster_bancada.storage.rows import fingerprint

FRAME = months_of(GOOD, GOOD, BAD).assign(rival=lambda frame: frame.amount)
LATE_LABELS = FRAME.assign(outcome=FRAME.outcome.mask(FRAME.index < 20, 1))


@pytest.fixture
def scenario(tmp_path):
    return Scenario(tmp_path, FRAME)


def amend(scenario, first, **changes):
    scenario.change(amendment={"reason": f"to try {changes}", "applies_from": first}, **changes)


def stale(scenario):
    return stale_months(scenario.model, scenario.model.ledger.latest_results())


def test_the_protocol_is_on_record_before_the_gate_runs(scenario, monkeypatch):
    monkeypatch.setattr("dagster_bancada.pipeline.windows.gate_window", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        scenario.judge(1)
    (version,) = scenario.model.ledger.versions()
    assert (version.protocol.seed, scenario.model.ledger.latest_results()) == (2026, {})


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


@pytest.mark.slow
def test_reaching_back_is_round_two_and_a_third_is_refused(scenario):
    scenario.judge(1)
    amend(scenario, "2025-01", mode="conservative")
    assert stale(scenario) == ["2025-01"]
    scenario.judge(1, 1)
    amend(scenario, "2025-01", mode="exploratory")
    with pytest.raises(ProtocolError, match="third round"):
        scenario.judge(1)
    ledger = scenario.model.ledger
    assert [(r.round, r.result.policy.mode) for r in ledger.results_of("2025-01")] == [
        (1, "exploratory"),
        (2, "conservative"),
    ]
    assert len(ledger.versions()) == 2
    amend(scenario, "2025-02", mode="exploratory")
    assert scenario.judge(2).round == 1


def test_looking_without_a_verdict_or_moving_the_start_takes_a_round_too(scenario):
    scenario.load("2025-01")
    scenario.load("2025-02")
    MonthWindow(scenario.model, "2025-02").run_gate()
    scenario.change(start="2025-02")
    with pytest.raises(ProtocolError, match="start: 2025-01 -> 2025-02"):
        scenario.judge(2)
    amend(scenario, "2025-02", start="2025-02")
    assert scenario.judge(2).round == 2


def test_a_stray_file_is_not_a_record(scenario):
    result = scenario.judge(1)
    for name in ("Thumbs.db", "0001.json~", "0001 (copy).json"):
        scenario.model.ledger.files.write(f"results/2025-01/{name}", b"?")
    assert scenario.judge(1) == result


def test_a_window_never_mixes_two_score_columns(scenario):
    scenario.judge(1)
    amend(scenario, "2025-02", columns=COLUMNS | {"score": "rival"})
    assert scenario.judge(2).result.auroc.estimate == pytest.approx(0.5, abs=0.05)


@pytest.mark.slow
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


@pytest.mark.slow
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
    assert differences(scenario.model.ledger, scenario.model.ledger.results_of("2025-01")[0]) == []


def test_the_verdict_refuses_a_mixture_of_old_and_new(scenario):
    scenario.judge(1)
    scenario.save(LATE_LABELS)
    scenario.load("2025-01")
    with pytest.raises(NotReadyError, match="validation_sample of 2025-01"):
        measure(MonthWindow(scenario.model, "2025-01"), "signal")
    MonthWindow(scenario.model, "2025-01").run_gate()
    with pytest.raises(NotReadyError, match="positive_control of 2025-01"):
        record_verdict(MonthWindow(scenario.model, "2025-01"))


def test_concurrent_runs_lose_no_entry(scenario):
    scenario.judge(1)

    def record(number):
        model = scenario.model
        model.settings = model.settings.model_copy(
            update={"no_selection_bias_declared_by": str(number)}
        )
        record_verdict(MonthWindow(model, "2025-01"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(record, range(8)))
    results = scenario.model.ledger.results_of("2025-01")
    assert [result.number for result in results] == list(range(1, 10))
    assert len({result.result.no_selection_bias_declared_by for result in results}) == 9


def test_verify_sees_an_altered_figure_and_altered_rows(scenario):
    result, ledger = scenario.judge(3), scenario.model.ledger
    assert differences(ledger, result) == []
    file = scenario.folder / "store/fraud/results/2025-03/0001.json"
    stored = json.loads(file.read_text())
    stored["result"]["verdict"], stored["reference_gate"]["drop"]["low"] = "certified", -0.1
    file.write_text(json.dumps(stored))
    found = differences(ledger, ledger.latest_results()["2025-03"])
    assert sorted(line.partition(":")[0] for line in found) == [
        "reference_gate.drop.low",
        "verdict",
    ]
    (rows,) = (scenario.folder / "store/fraud/rows/2025-03").iterdir()
    pd.read_parquet(rows).iloc[1:].to_parquet(rows)
    assert "fingerprint" in differences(ledger, result)[0]


def test_a_refused_month_verifies_too(tmp_path):
    scenario = Scenario(tmp_path, FRAME[FRAME.day.dt.month != 2].assign(score=lambda f: f.outcome))
    assert [differences(scenario.model.ledger, scenario.judge(n)) for n in (1, 2)] == [[], []]


@pytest.mark.slow
def test_retention_removes_old_rows_and_keeps_results_and_the_reference(tmp_path):
    scenario = Scenario(tmp_path, months_of(GOOD, GOOD, GOOD), window_months=1)
    scenario.judge(1, 2, 3)
    assert remove_old_rows(scenario.model) == []
    scenario.change(retention_months=3)
    assert remove_old_rows(scenario.model) == ["2025-02"]
    ledger = scenario.model.ledger
    assert (len(ledger.latest_results()), stale(scenario)) == (3, [])
    assert differences(ledger, ledger.latest_results()["2025-03"]) == []
    with pytest.raises(StorageError, match="retention"):
        differences(ledger, ledger.latest_results()["2025-02"])


def test_retention_removes_the_pages_that_list_the_rows_values(decayed):
    def derived():
        return {page[:7] for page in decayed.model.ledger.pages.names() if derives_from_rows(page)}

    assert derived() == {"2025-01", "2025-02", "2025-03"}
    decayed.change(retention_months=3)
    remove_old_rows(decayed.model)
    assert "2025-01" not in derived()
    assert decayed.model.ledger.pages.exists("2025-01/executive.en.html")
    assert decayed.problems() == []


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


@pytest.mark.parametrize(
    ("content", "error", "cause"),
    [
        ("{", DamagedError, "damaged"),
        ("[]", DamagedError, "damaged"),
        ("{}", DamagedError, "damaged"),
        ('{"format_version": 2}', NewerFormatError, "Upgrade"),
    ],
)
def test_an_unreadable_record_is_named(scenario, content, error, cause):
    scenario.model.ledger.files.write("results/2025-01/0001.json", content.encode())
    with pytest.raises(error, match=cause):
        scenario.model.ledger.latest_results()
    (problem,) = scenario.problems()
    assert cause in problem
