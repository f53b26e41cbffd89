import inspect
import json
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.metrics import roc_auc_score

from dagster_bancada import ModelSettings
from dagster_bancada.cli.init import init as init_command
from dagster_bancada.cli.validate import validate
from dagster_bancada.core import population
from dagster_bancada.errors import InputError
from dagster_bancada.reading import ReadOptions, read_table

DAYS = pd.date_range("2024-01-01", "2024-06-30").strftime("%Y-%m-%d")
SCORING_JOB = (
    "updated_at chargeback_date transaction_date customer_type customer_id prediction prob_0 "
    "prob_1 predicted_label y_true amount"
)


@pytest.fixture
def init(bancada):
    """Run the command on a file with these column names, each of which holds the days."""

    def call(names, *flags, days=DAYS):
        pd.DataFrame(dict.fromkeys(names.split(), days)).to_csv("cases.csv", index=False)
        return bancada("init", "cases.csv", "--declare-no-selection-bias", "tests", *flags)

    return call


def written():
    return yaml.safe_load(Path("bancada.yaml").read_text("utf-8"))


def test_look_alike_columns_are_listed_and_not_chosen(init):
    done = init(SCORING_JOB)
    assert written()["columns"] == {
        "score": ["prediction", "prob_0", "prob_1", "predicted_label"],
        "outcome": "y_true",
        "amount": "amount",
        "date": ["updated_at", "chargeback_date", "transaction_date"],
        "group": ["customer_type", "customer_id"],
    }
    assert "Several columns fit group: customer_type, customer_id" in done.out
    assert "--score, --date, --group" in done.out


def test_one_undecided_role_keeps_the_yaml_from_loading(init):
    init(SCORING_JOB, "--score", "prob_1", "--date", "transaction_date")
    with pytest.raises(InputError, match=r"^columns\.group: .* keep one name"):
        ModelSettings.from_yaml("bancada.yaml")


def test_flags_settle_the_roles(init):
    init(SCORING_JOB, "--score", "PROB_1", "--date", "transaction_date", "--group", "customer_id")
    settings = ModelSettings.from_yaml("bancada.yaml")
    roles = ["prob_1", "y_true", "amount", "customer_id", "transaction_date"]
    assert list(settings.columns.roles().values()) == roles
    assert (settings.start, settings.end) == ("2024-01", "2024-06")


def test_a_flag_that_names_no_column_writes_nothing(init):
    done = init(SCORING_JOB, "--score", "prob1")
    assert (done.code, Path("bancada.yaml").exists()) == (2, False)
    assert "Did you mean 'prob_1'" in done.err


def test_a_prediction_is_never_the_outcome(init):
    init("score predicted_label cb day", "--score", "score")
    assert written()["columns"]["outcome"] is None


def test_a_column_that_one_role_settles_on_leaves_the_others(init):
    init("fraud_score is_fraud card_amount card_id day")
    assert written()["columns"] == {
        "score": "fraud_score",
        "outcome": "is_fraud",
        "amount": "card_amount",
        "date": "day",
        "group": "card_id",
    }


@pytest.mark.parametrize("command", [init_command, validate])
def test_every_reading_option_is_a_flag(command):
    assert set(ReadOptions.model_fields) <= set(inspect.signature(command).parameters)


def test_reading_flags_serve_init_and_are_written_for_the_months(bancada):
    rows = ["-9999^^23742", "700^não pago^23772", "650^^23773"]
    Path("cases.csv").write_text("\n".join(["score^dispute^day", *rows]), "cp850")
    flags = (
        "--missing-score -9999 --blank-is-non-event --date-origin 1960-01-01 --delimiter ^ "
        "--encoding cp850 --time-zone America/Sao_Paulo --lower-is-riskier --non-event-label no "
        "--declare-no-selection-bias tests"
    )
    assert bancada("init", "cases.csv", *flags.split(), "--event-label", "não pago").code == 0
    settings = ModelSettings.from_yaml("bancada.yaml")
    assert (settings.start, settings.end) == ("2025-01", "2025-02")
    assert (settings.time_zone, settings.columns.higher_is_riskier) == ("America/Sao_Paulo", False)
    frame = read_table(settings.data, settings.columns.kinds(), settings.read).frame
    assert frame["score"].fillna(-1).tolist() == [-1, 700, 650]
    assert frame["dispute"].tolist() == [0, 1, 0]


def test_no_reading_flag_writes_no_reading_option(init):
    init("score fraud day")
    assert "read" not in written()


@pytest.mark.parametrize("stray", ["1970-01-01", "2099-12-31", "2021-03-05"])
def test_a_stray_date_moves_neither_start_nor_end(init, stray):
    done = init("score fraud day", days=[stray, *DAYS])
    assert (written()["start"], written()["end"]) == ("2024-01", "2024-06")
    assert stray in done.err


@pytest.mark.slow
def test_a_month_is_judged_as_the_flags_declared(bancada):
    cases = population("high")[["score", "outcome"]]
    coded = cases.index % 100 == 0
    cases.assign(
        score=cases.score.mask(coded, -9999),
        outcome=cases.outcome.map({1: "fraudulent"}),
        day=23742 + cases.index % 31,
    ).to_csv("cases.csv", index=False)
    flags = "--missing-score -9999 --blank-is-non-event --date-origin 1960-01-01"
    bancada("init", "cases.csv", *flags.split(), "--declare-no-selection-bias", "tests")
    (month,) = json.loads(bancada("run", "bancada.yaml", "--json").out)
    assert (month["month"], month["cases"]) == ("2025-01", (~coded).sum())
    expected = roc_auc_score(cases.outcome[~coded], cases.score[~coded])
    assert month["auroc"]["estimate"] == pytest.approx(expected)
