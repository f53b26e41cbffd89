"""The same cases in every kind of source."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager

import duckdb
import numpy as np
import pandas as pd
import pytest
from receivers import free_port

from dagster_bancada.settings import ModelSettings

ZONE = "America/Sao_Paulo"
COLUMNS = {"score": "score", "outcome": "fraud", "date": "paid_at", "case_id": "id"}


def settings_of(data, **more):
    written = {
        "name": "fraud",
        "data": data,
        "columns": COLUMNS,
        "start": "2025-01",
        "time_zone": ZONE,
        "no_selection_bias_declared_by": "tests",
        "storage": "memory://unused",
    }
    return ModelSettings.model_validate(written | more)


def hourly_cases():
    """One case an hour from January to March, on the clock of São Paulo."""
    paid_at = pd.date_range("2025-01-01", "2025-04-01", freq="h", inclusive="left", unit="us")
    random, rows = np.random.default_rng(0), len(paid_at)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "paid_at": paid_at,
            "score": random.integers(0, 11, rows) / 10,
            "fraud": (random.random(rows) < 0.1).astype(int),
        }
    )


def in_sqlite(path, **tables):
    with closing(sqlite3.connect(path)) as database, database:
        for name, frame in tables.items():
            frame.to_sql(name, database, index=False, if_exists="replace")
    return f"sqlite:///{path}"


def in_duckdb(path, **tables):
    with duckdb.connect(path) as database:
        for name, frame in tables.items():
            database.register("given", frame)
            database.execute(f"create or replace table {name} as select * from given")
    return f"duckdb:///{path}"


@contextmanager
def postgres():
    """Yield the URL of a server on loopback, and its log of statements."""
    if not shutil.which("initdb"):
        pytest.skip("Postgres is not on PATH: source .ci/install-servers")
    with tempfile.TemporaryDirectory() as folder:
        # Postgres refuses to run as root.
        options = {"cwd": folder, "user": "nobody" if os.geteuid() == 0 else None}
        if options["user"]:
            shutil.chown(folder, "nobody")
        port, log = free_port(), f"{folder}/log"
        settings = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off -c log_statement=all"

        def run(*command):
            subprocess.run(command, check=True, capture_output=True, **options)

        run("initdb", "--no-sync", "--auth=trust", "--username=risk", "data")
        run("pg_ctl", "start", "-D", "data", "-l", log, "-o", settings)
        try:
            yield f"postgresql+psycopg2://risk@127.0.0.1:{port}/postgres", log
        finally:
            run("pg_ctl", "stop", "-D", "data", "-m", "immediate")
