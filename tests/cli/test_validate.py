import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from dagster_bancada.cli.report_folder import replace_report
from dagster_bancada.core import POPULATION_COLUMNS, population, validate
from dagster_bancada.core.synthetic.populations import RECIPES

COLUMNS = [
    "--score",
    "score",
    "--outcome",
    "outcome",
    "--amount",
    "amount",
    "--group",
    "customer",
    "--date",
    "day",
]
DECLARED = ["--declare-no-selection-bias", "tests"]
HIGH = population("high")


@pytest.fixture
def judge(bancada):
    def call(*flags, frame=HIGH):
        frame.to_csv("sample.csv", index=False)
        return bancada("validate", "sample.csv", *COLUMNS, *DECLARED, *flags)

    return call


@pytest.mark.parametrize("name", RECIPES)
def test_json_is_what_validate_returns(judge, name):
    expected = validate(population(name), POPULATION_COLUMNS, declared_by="tests")
    done = judge("--json", frame=population(name))
    printed = json.loads(done.out)
    assert bool(printed.pop("diagnosis", None)) == (name == "fading")
    assert printed == expected.to_dict()
    assert done.code == (0 if expected.verdict == "certified" else 1)


def test_the_table_leads_with_the_verdict_and_what_is_missing(judge):
    done = judge(frame=population("short"))
    assert done.out.startswith("Verdict: insufficient_sample")
    assert "Data missing: about" in done.out.partition("AUROC")[0]
    assert "Rounds were not counted" in done.out
    assert "'amount' was read as" in done.err


def test_a_brazilian_export_gives_the_clean_files_result(bancada, judge):
    frame = HIGH.round({"amount": 2, "score": 6})
    clean = judge("--json", frame=frame).out
    frame.assign(
        amount=[f"R$ {value:,.2f}".translate({44: ".", 46: ","}) for value in frame.amount],
        outcome=frame.outcome.map({1: "Sim", 0: "Não"}),
        day=frame.day.dt.strftime("%d/%m/%Y"),
    ).rename(columns=str.upper).to_csv(
        "planilha.csv", sep=";", decimal=",", encoding="cp1252", index=False
    )
    assert bancada("validate", "planilha.csv", *COLUMNS, *DECLARED, "--json").out == clean


def test_labels_and_direction_can_be_declared(judge):
    frame = HIGH.assign(score=-HIGH.score, outcome=1 - HIGH.outcome)
    done = judge(
        "--json", "--lower-is-riskier", "--event-label", "0", "--non-event-label", "1", frame=frame
    )
    assert json.loads(done.out)["auroc"]["estimate"] == pytest.approx(
        roc_auc_score(HIGH.outcome, HIGH.score)
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--score", "scor"], "'score'"),
        (["--declare-no-selection-bias", ""], "selection bias"),
        (["--policy", "max_drop"], "NAME=VALUE"),
        (["--policy", "max_drop=lots"], "max_drop"),
        (["--seed", "-1"], "seed"),
        (["--rescore", "nowhere:nothing"], "nowhere"),
        (["--currency", "reais"], "ISO 4217"),
        (["--review-cost", "1,250"], "thousands"),
        (["--monthly-volume", "10.000"], "digits"),
        (["--monthly-volume", "10,5"], "decimals"),
        (["--cutoff", "high"], "'high'"),
        (["--policy", "max_drop=1,250"], "thousands"),
        (["--date-origin", "SAS"], "date_origin"),
        (["--group", "day"], "cannot be both"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_writes_nothing(judge, flags, cause):
    done = judge("--report", "out", *flags)
    assert (done.code, done.out, Path("out").exists()) == (2, "", False)
    assert cause in done.err
    assert "Traceback" not in done.err


def test_a_missing_file_and_a_folder_that_cannot_be_made(bancada, judge):
    assert bancada("validate", "absent.csv", *COLUMNS, *DECLARED).code == 2
    done = judge("--report", "sample.csv/out")
    assert (done.code, "cannot be written" in done.err) == (2, True)


def test_a_crash_exits_3(judge, monkeypatch):
    monkeypatch.setattr("dagster_bancada.core.bench.null_aurocs", lambda *_: 1 / 0)
    assert judge().code == 3


def test_rounds_are_counted_under_a_storage_root(judge):
    stored = ["--storage", "store", "--name", "../../elsewhere"]
    assert "Round 1 of 2" in judge(*stored).out
    assert "(post hoc)" in judge(*stored, "--cutoff", "2").out
    assert "--reason" in judge(*stored, "--mode", "exploratory").err
    assert "Round 2 of 2" in judge(*stored, "--mode", "exploratory", "--reason", "a pilot").out
    third = judge(*stored, "--seed", "1", "--reason", "once more")
    assert (third.code, "third round" in third.err) == (2, True)
    assert {path.name for path in Path().iterdir()} == {"sample.csv", "store"}


def test_a_report_and_the_operating_point(judge):
    costs = [
        "--review-cost",
        "8",
        "--review-efficacy",
        "0.8",
        "--monthly-volume",
        "700",
        "--monthly-capacity",
        "20",
    ]
    done = judge("--report", "out", "--language", "pt", "--currency", "BRL", *costs)
    assert all(b"dagster-bancada" in page.read_bytes() for page in Path("out").glob("*.html"))
    assert "Best within capacity: at the cut-off" in done.out
    assert {path.name for path in Path("out").iterdir()} == {
        "executive.pt.html",
        "report.pt.html",
        "thresholds.csv",
        "thresholds.pt.csv",
        "thresholds.parquet",
    }
    page = Path("out/report.pt.html").read_text("utf-8")
    assert all(text in page for text in ("R$", "Executado em", "Impressão digital das linhas"))
    assert len(Path("out/thresholds.csv").read_text().splitlines()) <= 1001
    judge("--report", "out", "--full-threshold-table")
    assert len(Path("out/thresholds.csv").read_text().splitlines()) > 1001
    assert json.loads(judge("--json", *costs).out)["operating_point"]["cost"]["best"][
        "monthly_saving"
    ]


def test_numbers_in_flags_may_have_a_decimal_comma(judge):
    flags = (
        "--json --review-cost 12.50 --review-efficacy 0.8 --cutoff -0.5 --monthly-volume 700 "
        "--monthly-capacity 20 --false-negative-cost 99.9 --false-positive-cost 1.5 "
        "--policy max_drop=0.04"
    )
    points = judge(*flags.split()).out
    assert json.loads(points)["policy"]["max_drop"] == 0.04
    assert judge(*flags.replace(".", ",").split()).out == points


def test_an_export_is_read_as_declared(judge):
    unscored = HIGH.index % 100 == 0
    export = HIGH.assign(
        score=HIGH.score.mask(unscored, -9999),
        outcome=HIGH.outcome.map({1: "fraudulent"}),
        day=(HIGH.day - pd.Timestamp("1960-01-01")).dt.days,
    )
    flags = ["--missing-score", "-9999", "--blank-is-non-event", "--date-origin", "1960-01-01"]
    result = json.loads(judge("--json", *flags, frame=export).out)
    scored = HIGH[~unscored]
    assert result["auroc"]["estimate"] == pytest.approx(roc_auc_score(scored.outcome, scored.score))
    assert result["counts"]["rows_without_score"] == unscored.sum()
    assert result["counts"]["first_day"] == str(scored.day.min().date())


def test_a_reused_folder_keeps_nothing_of_the_earlier_report(tmp_path):
    page = b"<p>dagster-bancada 0.1.0</p>"
    theirs = {"notes.txt": page, "executive.pt.html": b"mine", "thresholds-old.csv": b"1"}
    for name, content in (theirs | {"thresholds.csv": b"mine"}).items():
        (tmp_path / name).write_bytes(content)
    replace_report(tmp_path, [("report.pt.html", page)])
    assert (tmp_path / "thresholds.csv").read_bytes() == b"mine"
    replace_report(tmp_path, [("report.pt.html", page), ("thresholds.csv", b"1")])
    replace_report(tmp_path, [("report.en.html", page)])
    assert {path.name for path in tmp_path.iterdir()} == {*theirs, "report.en.html"}


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        (
            "from dagster_bancada.cli import app; app(['--help'], standalone_mode=False)",
            ["pandas", "matplotlib"],
        ),
        ("import dagster_bancada.core", ["matplotlib"]),
    ],
)
def test_light_entry_points_stay_light(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stderr.split()
    assert not {"dagster", "great_expectations", *unwanted} & set(loaded)
