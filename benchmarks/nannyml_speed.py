"""The time of NannyML's monthly ROC AUC on the Handbook's file. Runs in NannyML's environment.

Prints the wall and processor seconds as JSON. Importing and reading the file are not counted.
"""

import json
import os
import sys
import time

import pandas as pd

if __name__ == "__main__":
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"
    import nannyml

    frame = pd.read_parquet(sys.argv[1], columns=["tx_datetime", "tx_fraud", "score_logreg"])
    may = frame["tx_datetime"] < "2018-06-01"
    reference, later = (frame[rows].reset_index(drop=True) for rows in (may, ~may))
    wall, cpu = time.perf_counter(), time.process_time()
    nannyml.PerformanceCalculator(
        metrics=["roc_auc"],
        y_true="tx_fraud",
        y_pred_proba="score_logreg",
        timestamp_column_name="tx_datetime",
        problem_type="classification_binary",
        chunk_period="M",
    ).fit(reference).calculate(later)
    print(json.dumps([time.perf_counter() - wall, time.process_time() - cpu]))
