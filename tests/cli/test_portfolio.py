"""The overview, the auditor's copy and the history table."""

import csv
import io
import json
import zipfile

import pandas as pd
import pytest
from decayed import HOSTILE
from scenario import GOOD, Scenario, months_of

from dagster_bancada import read_history

MARCH = "2025-03"


@pytest.fixture
def models(decayed):
    """Beside the decayed model: a sound one, one with a wrong file, and one that is damaged."""
    for name in ("a_sound", "damaged"):
        other = Scenario(decayed.folder / name, months_of(GOOD), name=name)
        other.judge(1, whole=True)
        other.config = decayed.folder / f"{name}.yaml"
        other.change(data=f"{name}/scored.parquet", storage=f"{name}/store")
    (decayed.folder / "damaged/store/damaged/protocols/0001.json").write_text("{")
    (decayed.folder / "wrong.yaml").write_text("name: [")
    return decayed.folder


@pytest.mark.slow
def test_the_overview_puts_the_worst_first_and_a_broken_model_stops_no_other(models, bancada, tab):
    bancada("ack", "model.yaml", MARCH, "--by", HOSTILE, "--note", "Seen.")
    status = bancada("status", models, "--json", "--html", "overview.html")
    listed = json.loads(status.out)["models"]
    assert status.code == 1
    assert [(each["model"], each["broken"]) for each in listed] == [
        ("damaged", True),
        ("wrong", True),
        ("fraud", False),
        ("a_sound", False),
    ]
    assert (listed[0]["standing"], listed[2]["degradation"]["since"]) == (None, MARCH)
    assert listed[3]["standing"]["state"] == "certified"
    assert bancada("status", "model.yaml", "a_sound.yaml").code == 0

    tab.goto((models / "overview.html").as_uri())
    assert HOSTILE in tab.inner_text("body")
    assert tab.locator("img[onerror]").count() == 0
    tab.get_by_role("link", name="fraud").click()
    assert "The score has decayed" in tab.inner_text("body")


def test_a_signature_is_awaited_until_it_is_given(decayed, bancada):
    def awaited():
        status = json.loads(bancada("status", decayed.config, "--json").out)
        return [task["code"] for task in status["awaits"]]

    assert {"awaits.incident", "awaits.signature"} <= set(awaited())
    bancada("ack", decayed.config, MARCH, "--by", "Risk", "--note", "Seen.")
    bancada("sign", decayed.config, MARCH, "--by", "Risk", "--decision", "reject", "--note", "No.")
    assert awaited() == []


def test_a_rejected_month_never_looks_healthier_than_an_unsigned_one(tmp_path, bancada):
    name = "card_fraud_" * 7
    scenario = Scenario(tmp_path, months_of(GOOD), name=name)
    scenario.judge(1)
    for by, decision in (("Ana", "reject"), ("Rui", "approve")):
        bancada("sign", "model.yaml", "2025-01", "--by", by, "--decision", decision, "--note", "x")
    status = json.loads(bancada("status", "model.yaml", "--json").out)
    assert (status["standing"]["state"], status["standing"]["tone"]) == ("rejected", "bad")
    assert [each["decision"] for each in status["signatures"]] == ["reject", "approve"]
    assert bancada("status", "model.yaml").out.startswith("Rejected by a validator")
    # The long name leaves room for the other columns, and loses no letter.
    rows = [line.split() for line in bancada("status", tmp_path).out.splitlines()]
    rows = [row for row in rows if row and row[0] in name]
    assert (rows[0][1], "".join(row[0] for row in rows)) == ("rejected", name)


@pytest.fixture
def exported(decayed, bancada):
    """Export, and then take away the settings and the storage, as on the auditor's machine."""

    def export(*flags):
        decayed.change(alerts="json://robot:s3cr3t@127.0.0.1:9/t0k3n")
        bancada(
            "sign", decayed.config, MARCH, "--by", "Val", "--decision", "reject", "--note", "No"
        )
        done = bancada("export", decayed.config, "--output", "copy.zip", *flags)
        decayed.config.unlink()
        (decayed.folder / "store").rename(decayed.folder / "elsewhere")
        with zipfile.ZipFile("copy.zip") as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        return files, done.out.partition("Fingerprint: ")[2].split()[0]

    return export


def zipped(files):
    with zipfile.ZipFile("changed.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return "changed.zip"


def test_a_copy_holds_no_rows_or_secrets_and_any_change_to_it_is_noticed(exported, bancada):
    files, fingerprint = exported()
    assert not [name for name in files if name.startswith("rows/") or name.endswith(".parquet")]
    assert not [name for name, held in files.items() if b"s3cr3t" in held or b"t0k3n" in held]
    whole = bancada("verify", "copy.zip", "--fingerprint", fingerprint)
    assert (whole.code, "reject" in whole.out) == (0, True)

    page, result = f"reports/{MARCH}/executive.en.html", f"judgements/{MARCH}/0001.json"
    for changed, said in (
        (files | {page: files[page].replace(b"decayed", b"improved")}, f"{page}: CHANGED"),
        ({name: held for name, held in files.items() if name != result}, f"{result}: MISSING"),
        (files | {"reports/new.html": b""}, "reports/new.html: ADDED"),
        (files | {"manifest.json": files["manifest.json"] + b" "}, "DOES NOT MATCH"),
    ):
        checked = bancada("verify", zipped(changed), "--fingerprint", fingerprint)
        assert (checked.code, said in checked.out) == (1, True), said


def test_a_copy_with_rows_is_recomputed(exported, bancada):
    exported("--with-rows")
    checked = bancada("verify", "copy.zip")
    assert (checked.code, checked.out.count("#1: matches")) == (0, 3)


@pytest.mark.parametrize(("first", "last"), [("2025-02", "2025-02"), ("2025-02", MARCH)])
def test_a_copy_of_a_range_holds_only_its_months_and_is_recomputed(exported, bancada, first, last):
    files, fingerprint = exported("--with-rows", "--from", first, "--to", last)
    months = sorted({first, last})
    assert [name.split("/")[1] for name in files if name.startswith("judgements/")] == months
    assert list(pd.read_csv(io.BytesIO(files["history.csv"])).month) == months
    assert any(name.startswith(f"rows/{MARCH}") for name in files) == (last == MARCH)
    checked = bancada("verify", "copy.zip", "--fingerprint", fingerprint)
    assert (checked.code, checked.out.count("#1: matches")) == (0, len(months))


def test_the_history_is_one_row_a_month_and_its_csv_runs_no_formula(decayed, bancada):
    bancada("ack", decayed.config, MARCH, "--by", HOSTILE, "--note", "a;=1+1")
    table, results = read_history(decayed.settings), decayed.timeline.judgements
    assert list(table.month) == list(results)
    assert list(table.auroc) == [each.alone.auroc.estimate for each in results.values()]
    assert tuple(table.iloc[-1][["standing", "model_version", "acknowledged_by"]]) == (
        "degradation",
        "a",
        HOSTILE,
    )
    text = bancada("history", decayed.config, "--csv").out
    last = list(csv.DictReader(io.StringIO(text)))[-1]
    assert (last["acknowledged_by"], last["acknowledgement_note"]) == (f"'{HOSTILE}", "a;'=1+1")
    assert list(pd.read_csv(io.StringIO(text)).auroc) == pytest.approx(list(table.auroc))


def test_the_history_holds_the_months_own_figures_at_the_cutoff(tmp_path):
    frame = months_of(GOOD, GOOD, GOOD)
    scenario = Scenario(tmp_path, frame, operating={"cutoff": 1.0})
    scenario.judge(3, whole=True)
    march, row = frame[-1500:], read_history(scenario.config).iloc[-1]
    assert row.flag_rate == pytest.approx((march.score >= 1).mean())
    assert row.recall == pytest.approx((march.score[march.outcome == 1] >= 1).mean())
    events = frame[-3000:].query("outcome == 1")
    assert row.window_recall == pytest.approx((events.score >= 1).mean())
