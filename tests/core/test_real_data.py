"""Figures that scikit-learn gives on the public data."""

import pandas as pd
import pytest

from dagster_bancada.core import Columns, validate


def bands_of(result):
    return [band["auroc"]["estimate"] for band in result.check("stability").figures["bands"]]


def test_lending_club(public_data):
    loans = pd.read_csv(public_data / "lendingclub_2007_2011.csv")
    result = validate(
        loans,
        Columns(score="score_sub_grade", outcome="charged_off", amount="amount", date="issue_date"),
        declared_by="tests",
    )
    assert (result.verdict, result.cases, result.events) == ("certified", 42_535, 6_431)
    assert result.auroc.estimate == pytest.approx(0.661961, abs=1e-6)
    assert bands_of(result) == pytest.approx([0.650, 0.668, 0.666, 0.652], abs=0.001)
    assert result.temporal.drop.estimate == pytest.approx(-0.022, abs=0.002)


def test_the_handbooks_may_is_unstable(public_data):
    before_june = [("tx_datetime", "<", pd.Timestamp("2018-06-01"))]
    may = pd.read_parquet(public_data / "handbook_scored.parquet", filters=before_june)
    columns = Columns(
        score="score_logreg",
        outcome="tx_fraud",
        amount="tx_amount",
        group="customer_id",
        date="tx_datetime",
    )
    result = validate(may, columns, declared_by="tests")
    assert result.verdict == "unstable"
    assert result.auroc.estimate == pytest.approx(0.894470, abs=1e-6)
    assert result.check("stability").value == pytest.approx(0.105, abs=0.002)
