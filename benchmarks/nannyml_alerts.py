"""NannyML's default ROC AUC alerts. Runs in NannyML's own environment, without this package.

Takes a folder of Parquet series, the first month after the reference, and `realized` or
`estimated`. Prints, as JSON, the last day of each later period that alerts, for each series.
"""

import json
import os
import sys
import warnings
from pathlib import Path

import pandas as pd

_COMMON = {
    "metrics": ["roc_auc"],
    "y_true": "outcome",
    "y_pred_proba": "score",
    "timestamp_column_name": "day",
    "problem_type": "classification_binary",
}


def alerts(series: pd.DataFrame, first_watched: str, kind: str) -> list[str]:
    import nannyml

    watched = series["day"] >= first_watched
    reference, later = (series[rows].reset_index(drop=True) for rows in (~watched, watched))
    if kind == "realized":
        monthly = nannyml.PerformanceCalculator(**_COMMON, chunk_period="M")
        result = monthly.fit(reference).calculate(later)
    else:
        weekly = nannyml.CBPE(**_COMMON, chunk_period="W")
        result = weekly.fit(reference).estimate(later.drop(columns="outcome"))
    table = result.filter(period="analysis").to_df()
    ends = table["chunk", "end_date"][table["roc_auc", "alert"].astype(bool)]
    return [f"{end:%Y-%m-%d}" for end in ends]


if __name__ == "__main__":
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"
    warnings.simplefilter("ignore")
    folder, *how = sys.argv[1:]
    paths = Path(folder).glob("*.parquet")
    print(json.dumps({path.stem: alerts(pd.read_parquet(path), *how) for path in paths}))
