import sqlite3
from contextlib import closing
from pathlib import Path

import great_expectations as gx
import pytest
from great_expectations.data_context.types.base import ProgressBarsConfig

from dagster_bancada.core import population


@pytest.fixture
def context():
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    return context


@pytest.fixture
def high():
    return population("high")


@pytest.fixture
def batch_of(context):
    asset = context.data_sources.add_pandas("frames").add_dataframe_asset("frame")
    definition = asset.add_batch_definition_whole_dataframe("whole")
    return lambda frame: definition.get_batch({"dataframe": frame})


@pytest.fixture
def sql_source_of(context, tmp_path):
    """A SQLite data source whose table `scored` holds the frame."""

    def source_of(frame):
        path = tmp_path / "scored.db"
        with closing(sqlite3.connect(path)) as connection:
            frame.to_sql("scored", connection, index=False)
        return context.data_sources.add_sqlite("db", connection_string=f"sqlite:///{path}")

    return source_of


@pytest.fixture
def pipelines(monkeypatch):
    """Makes `gx_pipelines` importable, as a user's own module would be."""
    monkeypatch.syspath_prepend(Path(__file__).parent)
