"""How often the monitor would have paged on public data."""

import os
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from dagster_bancada import backtest
from dagster_bancada.core import Columns

PUBLIC_DATA = Path(os.environ.get("BENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
HANDBOOK_COLUMNS = Columns(
    score="score_logreg",
    outcome="tx_fraud",
    amount="tx_amount",
    group="customer_id",
    date="tx_datetime",
)
_LOAN_COLUMNS = Columns(
    score="score_sub_grade", outcome="charged_off", amount="amount", date="issue_date"
)
_PARTS = 12


def measure(scale: float = 1) -> dict[str, Any]:
    if not PUBLIC_DATA.is_dir():
        return {"skipped": "set BENCH_DATA to the folder that holds the public data"}
    loans = pd.read_csv(PUBLIC_DATA / "lendingclub_2007_2011.csv")
    book = pd.read_parquet(PUBLIC_DATA / "handbook_scored.parquet")
    part = book["customer_id"].astype(int) % _PARTS
    twelfths = [book[part == number] for number in range(max(round(_PARTS * scale), 1))]
    return {
        "lending club": _pages([loans], _LOAN_COLUMNS),
        "twelfths of the handbook": _pages(twelfths, HANDBOOK_COLUMNS),
    }


def _pages(frames: list[pd.DataFrame], columns: Columns) -> dict[str, Any]:
    results = [backtest(each, columns, declared_by="benchmark") for each in frames]
    sent = [[alert for alert in result.alerts if not alert.quiet] for result in results]
    return {
        "months": sum(len(result.months) for result in results),
        "alerts": Counter(alert.kind for each in sent for alert in each),
        "alerts_of_each": [len(each) for each in sent],
        "months_with_an_alert": sum(len({alert.month for alert in each}) for each in sent),
    }
