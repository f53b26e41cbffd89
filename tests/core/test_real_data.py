"""Figures that scikit-learn gives on the public data."""

import pandas as pd
import pytest

from dagster_bancada.core import Columns, validate
from dagster_bancada.core.operating import Assumptions, operating_point

HANDBOOK = Columns(
    score="score_logreg",
    outcome="tx_fraud",
    amount="tx_amount",
    group="customer_id",
    date="tx_datetime",
)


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
    result = validate(may, HANDBOOK, declared_by="tests")
    assert result.verdict == "unstable"
    assert result.auroc.estimate == pytest.approx(0.894470, abs=1e-6)
    assert result.check("stability").value == pytest.approx(0.105, abs=0.002)


@pytest.mark.slow
def test_the_handbook_thinned_gives_the_figures_of_the_whole(public_data):
    whole = pd.read_parquet(public_data / "handbook_scored.parquet")
    kept = whole[(whole.tx_fraud == 1) | (whole.transaction_id % 20 == 0)]
    kept = kept.assign(weight=20 - 19 * kept.tx_fraud)
    weighted = HANDBOOK.model_copy(update={"weight": "weight"})
    assumed = Assumptions(
        review_cost=5, review_efficacy=0.8, monthly_volume=290_000, monthly_capacity=3000
    )

    def figures(frame, columns):
        point = operating_point(frame, columns, assumed)
        auroc = validate(frame, columns, declared_by="tests").auroc
        saving = point.cost.best_within_capacity.monthly_saving
        return auroc, saving, *(top.event_share for top in point.capture)

    for ours, true in zip(figures(kept, weighted), figures(whole, HANDBOOK), strict=True):
        assert ours.low < true.estimate < ours.high
    unweighted = operating_point(kept, HANDBOOK, assumed).cost
    assert "volume_differs_from_sample" in [finding.code for finding in unweighted.findings]


@pytest.mark.slow
def test_the_handbook_with_its_top_declined_is_bounded(public_data):
    whole = pd.read_parquet(public_data / "handbook_scored.parquet")
    approved = whole.score_logreg < whole.score_logreg.quantile(0.995)
    frame = whole.assign(tx_fraud=whole.tx_fraud.where(approved))
    result = validate(frame, HANDBOOK, declared_by="tests")
    found = result.counts.declined
    assert (found.top_share, found.blank_share) == pytest.approx((0.005, 1), rel=1e-3)
    assert found.lowest_auroc < result.auroc.high < 0.895184 < found.highest_auroc
