"""The guards against a faulty export stay quiet on real businesses."""

import numpy as np
import pandas as pd
import pytest

from dagster_bancada.core import Columns
from dagster_bancada.core.monitoring.screening import MONTHS_REMEMBERED, Profile, objections
from dagster_bancada.core.synthetic.months import SIMULATED_COLUMNS, simulate_months


def refused(frame, columns=SIMULATED_COLUMNS):
    accepted, found = [], {}
    for month, rows in frame.groupby(frame[columns.date].dt.to_period("M")):
        profile = Profile.of(str(month), rows, columns)
        if against := objections(profile, accepted[-MONTHS_REMEMBERED:], mature=True):
            found[str(month)] = [each.code for each in against]
        else:
            accepted.append(profile)
    return found


def year(seed, **shape):
    return simulate_months([0.85] * 12, np.random.default_rng(seed), **shape)


def test_the_handbooks_months(public_data):
    frame = pd.read_parquet(public_data / "handbook_scored.parquet")
    columns = Columns(score="score_rf", outcome="tx_fraud", group="customer_id", date="tx_datetime")
    assert refused(frame, columns) == {}
    assert refused(frame[frame.customer_id % 12 == 0], columns) == {}


def test_lending_clubs_growth_and_dates_of_month_precision(public_data):
    loans = pd.read_csv(public_data / "lendingclub_2007_2011.csv", parse_dates=["issue_date"])
    columns = Columns(score="score_sub_grade", outcome="charged_off", date="issue_date")
    assert refused(loans, columns) == {}


def test_a_business_that_closes_at_weekends_and_over_christmas():
    frame = year(0)
    frame = frame[
        (frame.day.dt.day_of_week < 5) & ~frame.day.isin(pd.date_range("2025-12-24", periods=3))
    ]
    assert refused(frame) == {}
    assert refused(frame[frame.day < "2025-12-11"]) == {"2025-12": ["days_lacking"]}


@pytest.mark.parametrize("bursts", [False, True])
def test_steady_months_are_rarely_refused(bursts):
    assert sum(len(refused(year(seed, bursts=bursts))) for seed in range(15)) <= 1


def test_a_wave_of_fraud_is_no_fault():
    calm, wave = year(1), year(2, event_rate=0.08, bursts=True)
    frame = pd.concat([calm[calm.day.dt.month != 7], wave[wave.day.dt.month == 7]])
    assert refused(frame) == {}


def test_weights_keep_a_thinned_month_like_a_whole_one():
    frame = year(3, rows=20_000)
    thinned = (frame.day >= "2025-07") & (frame.outcome == 0)
    frame = frame.assign(weight=np.where(thinned, 10.0, 1.0))[~thinned | (frame.index % 10 == 0)]
    assert refused(frame, SIMULATED_COLUMNS.model_copy(update={"weight": "weight"})) == {}
    assert "2025-07" in refused(frame)
