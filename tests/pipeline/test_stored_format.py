"""What a release stored must open, whole, in every later one."""

import json
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
import yaml
from scenario import BAD, GOOD, Scenario, months_of

from dagster_bancada.alerting.outbox import Outbox
from dagster_bancada.core import Columns, Policy
from dagster_bancada.core.monitoring.rounds import Protocol
from dagster_bancada.errors import ProtocolError
from dagster_bancada.pipeline.one_off import SampleRounds
from dagster_bancada.pipeline.plan import out_of_date
from dagster_bancada.pipeline.publishing import publish
from dagster_bancada.pipeline.verification import differences
from dagster_bancada.storage.files import Files

FIXTURES = Path(__file__).parents[1] / "fixtures"
FORMAT_1 = ["format-1", "format-1-method-2", "format-1-false-recovery", "format-1-rolled-off"]
CARD = "4111111111111111"


def opened(name, folder):
    shutil.copytree(FIXTURES / name, folder, dirs_exist_ok=True)
    usual = {"window_months": 6, "mode": "standard"}
    return Scenario(folder, **usual | yaml.safe_load((folder / "model.yaml").read_text()))


def kept(written, read):
    """Everything written is read back. Later releases may add fields, and reword messages."""
    if isinstance(written, dict):
        return all(kept(written[key], read[key]) for key in written if key != "message")
    if isinstance(written, list):
        return all(kept(*pair) for pair in zip(written, read, strict=True))
    return written == read


def contents(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and each.name != "revision")
    return {str(each.relative_to(folder)): each.read_bytes() for each in files}


def with_a_further_month(scenario, month, auroc):
    further = months_of(*[GOOD] * (month - 1), auroc)[-1500::3]
    columns = {"case": further.case + 10**6, "weight": 1.0, "channel": "app", "known": further.day}
    scenario.save(further.assign(**columns, card=CARD))
    scenario.change(end=f"2025-{month:02}")
    return scenario.judge(month)


@pytest.mark.parametrize("name", [*FORMAT_1, "format-2"])
def test_a_store_opens_verifies_and_pages_nobody(name, tmp_path, bancada):
    stored = opened(name, tmp_path)
    before = contents(tmp_path / "store")
    assert stored.deliver() == []
    assert before.items() <= contents(tmp_path / "store").items()
    verified = bancada("verify", stored.config)
    assert (verified.code, verified.out.count("matches")) == (0, len(stored.timeline.judgements))
    while months := out_of_date(stored.model):
        stored.do("monthly", months[0])
    assert (stored.deliver(), out_of_date(stored.model)) == ([], [])


@pytest.mark.parametrize("name", FORMAT_1[:3])
def test_every_result_of_format_1_is_kept_whole(name, tmp_path):
    model, old = opened(name, tmp_path).model, tmp_path / "store/fraud"
    assert model.history.judgements
    for month, number, judged in model.ledger.judgements():
        written = json.loads((old / f"results/{month}/{number:04}.json").read_text())
        written["result"].pop("falsification")
        parts = ("result", "alone", "protocol", "round", "recorded_at", "month_refused")
        assert kept({part: written[part] for part in parts}, judged.to_dict())
        for annex, part in {
            "operating_point": judged.operating,
            "diagnosis": judged.diagnosis,
        }.items():
            if (file := old / f"annexes/{month}/{number:04}-{annex}.json").exists():
                assert kept(json.loads(file.read_text()), {"format_version": 1} | part.to_dict())
        assert differences(model.ledger, judged) == []


@pytest.mark.parametrize(
    ("name", "month"), [("format-1", 4), ("format-1-method-2", 5), ("format-2", 5)]
)
def test_a_store_takes_a_further_month(name, month, tmp_path):
    stored = opened(name, tmp_path)
    before = stored.timeline.judgements
    judged = with_a_further_month(stored, month, GOOD)
    assert (judged.month_refused, differences(stored.model.ledger, judged)) == (False, [])
    assert before.items() <= stored.timeline.judgements.items()
    assert {name[:7] for name in stored.deliver()} <= {judged.month}


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMAT_1)
def test_the_pages_of_format_1_can_be_written_again(name, tmp_path):
    stored = opened(name, tmp_path)
    publish(stored.model)
    assert not any("no report" in problem for problem in stored.problems())
    assert not any(
        CARD.encode() in page for page in contents(tmp_path / "store/fraud/reports").values()
    )


def test_format_1_keeps_its_method_its_rounds_and_its_failure(tmp_path):
    stored = opened("format-1", tmp_path)
    assert stored.problems()[0] == "Due, with no verdict: 2025-02."
    assert [each.kind for each in stored.timeline.open_incidents][-1] == "run_failed"
    assert stored.judge(2).result.method_version == 1
    rounds = SampleRounds(str(tmp_path / "store"), "scored.parquet")
    protocol = Protocol(policy=Policy(), seed=1, columns=Columns(score="score", outcome="outcome"))
    attempt = rounds.begin(protocol, (), fingerprint="", reason="A seed.", now=stored.model.now)
    assert attempt.round == 2
    stored.change(seed=8, amendment={"reason": "A third try.", "applies_from": "2025-03"})
    with pytest.raises(ProtocolError, match="third round"):
        stored.judge(3)


@pytest.mark.parametrize("rows_are_gone", [False, True])
def test_decisions_and_receipts_are_kept(tmp_path, rows_are_gone):
    stored = opened("format-1-method-2", tmp_path)
    if rows_are_gone:
        shutil.rmtree(tmp_path / "store/fraud/rows")
    assert stored.states() == ["certified"] * 3 + ["level_accepted"]
    ((signature, state),) = stored.timeline.signatures("2025-04")
    assert (signature.fingerprint, state) == ("2f74c37c44520fb5b93f458f211477cc", "current")
    assert stored.timeline.reference.auroc == pytest.approx(0.586, abs=0.005)
    delivered = {
        each.name for each, state in Outbox(stored.model).account() if state == "delivered"
    }
    assert {"2025-04.degradation.1.warning", "2025-04.early_warning.1.warning"} < delivered
    assert stored.deliver() == []


@pytest.mark.parametrize("rows_are_gone", [False, True])
def test_a_false_recovery_is_corrected_and_only_a_new_month_pages(tmp_path, rows_are_gone):
    stored = opened("format-1-false-recovery", tmp_path)
    if rows_are_gone:
        shutil.rmtree(tmp_path / "store/fraud/rows")
    assert (stored.timeline.standing.tone, stored.alerts("recovered"), stored.deliver()) == (
        "bad",
        [],
        [],
    )
    stored.judge(9)
    assert stored.deliver() == ["2025-09.degradation.1.critical"]


def test_a_store_that_a_rolling_export_emptied_gets_its_verdicts_back(tmp_path, bancada):
    stored = opened("format-1-rolled-off", tmp_path)
    assert stored.states() == ["certified", "certified", "degradation", "degradation"]
    assert [each.alone.cases for each in stored.timeline.final.values()] == [500] * 4
    assert with_a_further_month(stored, 5, BAD).result.cases > 900
    assert stored.deliver() == ["2025-05.degradation.1.critical"]
    assert CARD not in bancada("history", stored.config, "--json").out


def test_a_migration_that_is_killed_anywhere_is_finished_by_the_next(tmp_path):
    def migrated(folder, writes):
        stored, left = opened("format-1-method-2", folder), count(writes, -1)
        (folder / "store/fraud/rows/mask.key").write_text("the same in both")

        def create(*arguments, real=Files.create):
            if next(left) == 0:
                raise KeyboardInterrupt
            return real(*arguments)

        with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
            patch.setattr(Files, "create", create)
            assert stored.timeline.final
        assert stored.deliver() == []
        return {k: v for k, v in contents(folder / "store").items() if "outbox" not in k}

    whole = migrated(tmp_path / "whole", -1)
    for writes in range(0, 18, 2):
        assert migrated(tmp_path / str(writes), writes) == whole


@pytest.mark.parametrize("name", ["format-1-method-2", "format-2"])
def test_an_auditors_copy_verifies(name, tmp_path, bancada):
    opened(name, tmp_path)
    checked = bancada("verify", "copy.zip")
    assert (checked.code, checked.out.count(": matches")) == (0, 4)
