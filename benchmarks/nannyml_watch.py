"""NannyML's default univariate drift and missing values, by day. Runs in its own environment.

Takes a folder with `reference.parquet` and other Parquet tables of `day` and the inputs. Prints,
as JSON, the days and inputs that alert, for each calculator and each other table.
"""

import json
import os
import sys
import warnings
from pathlib import Path

import pandas as pd


def alerts(folder: Path) -> dict[str, dict[str, list[tuple[str, str]]]]:
    import nannyml

    tables = {path.stem: pd.read_parquet(path) for path in folder.glob("*.parquet")}
    reference = tables.pop("reference")
    inputs = [name for name in reference if name != "day"]
    common = {"column_names": inputs, "timestamp_column_name": "day", "chunk_period": "D"}
    calculators = {
        "drift": nannyml.UnivariateDriftCalculator,
        "missing values": nannyml.MissingValuesCalculator,
    }
    found: dict[str, dict[str, list[tuple[str, str]]]] = {kind: {} for kind in calculators}
    for kind, calculator in calculators.items():
        fitted = calculator(**common).fit(reference)
        # A calculator returns all that it has calculated, so each table's days are the last.
        for name, rows in tables.items():
            table = fitted.calculate(rows).data.tail(rows["day"].dt.date.nunique())
            days = table[next(key for key in table if key[-1] == "start_date")]
            flags = [key for key in table if key[-1] == "alert"]
            found[kind][name] = [
                (f"{day:%Y-%m-%d}", key[0]) for key in flags for day in days[table[key].eq(True)]
            ]
    return found


if __name__ == "__main__":
    os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"
    warnings.simplefilter("ignore")
    print(json.dumps(alerts(Path(sys.argv[1]))))
