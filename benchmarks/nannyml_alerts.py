"""NannyML's default ROC AUC alert. Runs in NannyML's own environment, without this package.

Takes a folder of Parquet series and the first month after the reference, and prints, as JSON,
whether each later month of each series alerts.
"""

import json
import os
import sys
from pathlib import Path

import pandas as pd


def alerts(series: pd.DataFrame, first_watched: str) -> list[bool]:
    import nannyml

    calculator = nannyml.PerformanceCalculator(
        metrics=["roc_auc"],
        y_true="outcome",
        y_pred_proba="score",
        timestamp_column_name="day",
        problem_type="classification_binary",
        chunk_period="M",
    )
    watched = series["day"] >= first_watched
    calculator.fit(series[~watched].reset_index(drop=True))
    result = calculator.calculate(series[watched].reset_index(drop=True))
    return [bool(alert) for alert in result.filter(period="analysis").to_df()["roc_auc", "alert"]]


if __name__ == "__main__":
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"
    folder, first_watched = sys.argv[1:]
    paths = Path(folder).glob("*.parquet")
    print(json.dumps({path.stem: alerts(pd.read_parquet(path), first_watched) for path in paths}))
