"""The models that the platform runs, and their twins for `bancada run` on one machine."""

import numpy as np
import pandas as pd
import sqlalchemy
import yaml

from dagster_bancada.core.synthetic.months import simulate_months

from .image import DEPLOY

# The example's score decays in October.
BACKFILLED = {
    "example": ["2025-09", "2025-10", "2025-11"],
    "warehouse": ["2025-01", "2025-02", "2025-03", "2025-04"],
}
LEAKY_MONTH = "2025-03"
_ZONE = "America/Sao_Paulo"
_QUERIES = {
    "warehouse": "SELECT * FROM warehouse WHERE day >= :start AND day < :end",
    "interrupted": "SELECT * FROM interrupted WHERE day >= :start_utc AND day < :end_utc",
    "broken": "SELECT * FROM no_such_table",
}
# Stands still in the window's gate for as long as a file exists, and says in which process.
_HOLD = """\
import os, pathlib, time

def rescore(frame, labels):
    hold = pathlib.Path(__file__).with_name("hold")
    if hold.exists():
        hold.with_name(f"held-{os.getpid()}").touch()
    while hold.exists():
        time.sleep(0.1)
    return frame["score"]
"""


def _simulated(aurocs, seed):
    """At all hours in São Paulo, so that some of a month's rows lie in the next month in UTC."""
    random = np.random.default_rng(seed)
    rows = simulate_months(aurocs, random)
    seconds = pd.to_timedelta(random.integers(24 * 3600, size=len(rows)), "s")
    return rows.assign(day=(rows["day"] + seconds).dt.tz_localize(_ZONE))


def tables():
    warehouse, interrupted = _simulated([0.88] * 4, 1), _simulated([0.5] * 3, 2)
    leaky = warehouse["day"].dt.strftime("%Y-%m") == LEAKY_MONTH
    warehouse.loc[leaky, "score"] = warehouse["outcome"].astype(float)
    interrupted.loc[interrupted["day"].dt.month == 3, "score"] = 0.0
    return {"warehouse": warehouse, "interrupted": interrupted}


def fill_database(url):
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        for name, rows in tables().items():
            rows.to_sql(name, connection, index=False, dtype={"day": sqlalchemy.TIMESTAMP(True)})


def write_models(platform, embedded, embedded_alerts):
    """The twins read Parquet and write to a folder, so they share neither source nor storage."""
    example = yaml.safe_load((DEPLOY / "models" / "example.yaml").read_text())
    models = {"example": example} | {
        name: example
        | {"name": name, "time_zone": _ZONE, "data": {"url": "WAREHOUSE_URL", "query": query}}
        for name, query in _QUERIES.items()
    }
    models["warehouse"] |= {"end": "2025-04"}
    models["interrupted"] |= {"end": "2025-03", "rescore": "holding:rescore"}
    for name, rows in tables().items():
        rows.to_parquet(embedded / f"{name}.parquet")
    for name, model in models.items():
        data = str(platform / example["data"]) if name == "example" else f"{name}.parquet"
        twin = model | {"data": data, "storage": f"results-{name}", "alerts": embedded_alerts}
        (embedded / f"{name}.yaml").write_text(yaml.safe_dump(twin))
        (platform / f"{name}.yaml").write_text(yaml.safe_dump(model | {"alerts": "RISK_ALERTS"}))
    mistyped = models["warehouse"] | {
        "name": "mistyped",
        "windw_months": 3,
        "alerts": "RISK_ALERTS",
    }
    (platform / "mistyped.yaml").write_text(yaml.safe_dump(mistyped))
    for folder in (platform, embedded):
        (folder / "holding.py").write_text(_HOLD)
