"""A storage root written in format 1 must open, whole, in every later release."""

import json
import shutil
from pathlib import Path

import pytest
import yaml
from scenario import GOOD, Scenario, months_of

from dagster_bancada.core import Columns, Policy
from dagster_bancada.core.monitoring.rounds import Protocol
from dagster_bancada.errors import ProtocolError
from dagster_bancada.pipeline.one_off import SampleRounds
from dagster_bancada.pipeline.reporting import write_report
from dagster_bancada.pipeline.verification import differences
from dagster_bancada.pipeline.waiting import waits
from dagster_bancada.pipeline.windows import MonthWindow

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


@pytest.fixture
def stored(tmp_path):
    shutil.copytree(FORMAT_1, tmp_path, dirs_exist_ok=True)
    return Scenario(tmp_path, **yaml.safe_load((tmp_path / "model.yaml").read_text()))


def kept(written, read):
    """Everything written is read back. Later releases may add fields, and reword messages."""
    if isinstance(written, dict):
        return all(kept(written[key], read[key]) for key in written if key != "message")
    if isinstance(written, list):
        return all(kept(*pair) for pair in zip(written, read, strict=True))
    return written == read


def test_every_result_opens_whole_and_verifies(stored):
    ledger = stored.model.ledger
    results = [result for month in ledger.latest_results() for result in ledger.results_of(month)]
    assert [(r.month, r.round) for r in results] == [("2025-01", 1), ("2025-03", 1), ("2025-03", 2)]
    for result in results:
        file = stored.folder / f"store/fraud/results/{result.month}/{result.number:04}.json"
        assert kept(json.loads(file.read_text()), result.to_dict())
        assert differences(ledger, result) == []


def test_the_monitor_carries_on_from_it(stored):
    assert stored.problems()[:1] == ["Due, with no verdict: 2025-02."]
    assert stored.deliver() == []
    assert [wait.month for wait in waits(stored.model)] == ["2025-02"]
    dossier = write_report(MonthWindow(stored.model, "2025-03")).dossier
    assert dossier.operating.cost.best.monthly_saving.estimate > 0
    (stored.folder / "scored.parquet").rename(stored.folder / "moved.parquet")
    stored.change(data="moved.parquet")
    assert stored.judge(2).reference == dossier.month.reference
    stored.change(seed=8, amendment={"reason": "A third try.", "applies_from": "2025-03"})
    with pytest.raises(ProtocolError, match="third round"):
        stored.judge(3)


def test_a_single_samples_rounds_are_still_counted(stored):
    rounds = SampleRounds(str(stored.folder / "store"), "scored.parquet")
    protocol = Protocol(policy=Policy(), seed=1, columns=Columns(score="score", outcome="outcome"))
    attempt = rounds.begin(
        protocol, (), fingerprint="", reason="Another seed.", now=stored.model.now
    )
    assert attempt.round == 2


def test_it_stays_on_method_1_until_an_amendment_moves_it(stored):
    assert stored.judge(2).result.method_version == 1
    stored.change(method=2)
    assert "method_version: 1 -> 2" in stored.problems()[0]
    stored.change(amendment={"reason": "Sounder.", "applies_from": "2025-04"}, end="2025-04")
    stored.save(months_of(GOOD, GOOD, GOOD, GOOD)[-1500:].assign(case=lambda f: f.case + 10**6))
    results = [stored.history.results["2025-03"], stored.judge(4)]
    assert [each.result.method_version for each in results] == [1, 2]
    assert [differences(stored.model.ledger, each) for each in results] == [[], []]


@pytest.fixture
def later(tmp_path):
    shutil.copytree(FORMAT_1.with_name("format-1-method-2"), tmp_path, dirs_exist_ok=True)
    return Scenario(tmp_path, **yaml.safe_load((tmp_path / "model.yaml").read_text()))


def test_the_records_of_method_2_and_of_decisions_open_whole(later):
    history, store = later.history, later.folder / "store/fraud"
    (signature,), (_, accepted) = history.decisions.signatures, history.decisions.acknowledgements
    for name, record in {
        "results/2025-04/0001": later.model.ledger.latest_results()["2025-04"],
        "annexes/2025-04/0001-diagnosis": history.diagnoses["2025-04"],
        "looks/2025-04/2025-04-28": history.looks[0],
        "acknowledgements/0002": accepted,
        "signatures/0001": signature,
    }.items():
        written = json.loads((store / f"{name}.json").read_text())
        assert kept(written, {"format_version": 1} | record.to_dict()), name
    assert history.decisions.state_of(signature) == "current"
    assert later.states() == ["certified"] * 3 + ["level_accepted"]
    assert [each.state for each in history.early_warnings] == ["confirmed"]
    assert [problem.partition(":")[0] for problem in later.problems()] == [
        "Judged, but with no report"
    ]
    assert later.deliver() == []


@pytest.mark.parametrize("name", ["model.yaml", "copy.zip"])
def test_that_store_and_its_auditors_copy_verify(later, bancada, name):
    checked = bancada("verify", name)
    assert (checked.code, checked.out.count("#1: matches")) == (0, 4)
