"""NannyML's default ROC AUC alerts. Runs in NannyML's own environment, without this package.

Takes a folder of Parquet histories and the number of reference months. Prints, as JSON, the later
months of each history that alert because they are under the lower threshold.
"""

import json
import os
import sys
import warnings
from pathlib import Path

import pandas as pd


def fallen(history: pd.DataFrame, reference_months: int) -> list[str]:
    import nannyml

    month = history["day"].dt.to_period("M")
    watched = month >= month.min() + reference_months
    reference, later = (history[rows].reset_index(drop=True) for rows in (~watched, watched))
    monthly = nannyml.PerformanceCalculator(
        metrics=["roc_auc"],
        y_true="outcome",
        y_pred_proba="score",
        timestamp_column_name="day",
        problem_type="classification_binary",
        chunk_period="M",
    )
    table = monthly.fit(reference).calculate(later).filter(period="analysis").to_df()
    auroc = table["roc_auc"]
    is_under = auroc["alert"].astype(bool) & (auroc["value"] < auroc["lower_threshold"])
    return [f"{start:%Y-%m}" for start in table["chunk", "start_date"][is_under]]


if __name__ == "__main__":
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"
    warnings.simplefilter("ignore")
    paths, months = Path(sys.argv[1]).glob("*.parquet"), int(sys.argv[2])
    print(json.dumps({path.stem: fallen(pd.read_parquet(path), months) for path in paths}))
