"""One process reads data on S3 again after other processes have changed it."""

import uuid
from datetime import date

import boto3
import pandas as pd
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from dagster_bancada.errors import InputError
from dagster_bancada.pipeline.sources import Source
from dagster_bancada.settings import ModelSettings


@pytest.fixture
def prefix(s3):
    return uuid.uuid4().hex


def put(key, *scores):
    """Write through boto3, so that s3fs does not learn of the change."""
    rows = pd.DataFrame({"score": scores, "paid_at": "2025-01-05"})
    content = rows.to_csv(index=False).encode() if key.endswith(".csv") else rows.to_parquet()
    boto3.client("s3").put_object(Bucket="results", Key=key, Body=content)


def scores(key):
    settings = ModelSettings(
        name="fraud",
        data=f"s3://results/{key}",
        columns={"score": "score", "outcome": "fraud", "date": "paid_at"},
        start="2025-01",
        no_selection_bias_declared_by="tests",
        storage="memory://unused",
    )
    days = date(2025, 1, 1), date(2025, 2, 1)
    return sorted(Source(settings).read(settings.columns, *days, labels="none").frame["score"])


@pytest.mark.parametrize("suffix", ["parquet", "csv"])
def test_a_folder_whose_files_are_added_replaced_and_removed(prefix, suffix):
    first, second = (f"{prefix}/shop={shop}/part.{suffix}" for shop in "ab")
    put(first, 1)
    assert scores(prefix) == [1]
    put(second, 2)
    assert scores(prefix) == [1, 2]
    put(second, 3, 4)
    assert (scores(prefix), scores(second)) == ([1, 3, 4], [3, 4])
    boto3.client("s3").delete_object(Bucket="results", Key=first)
    put(second, 5, 6)
    assert (scores(prefix), scores(second)) == ([5, 6], [5, 6])


def test_a_delta_table_and_its_partition(prefix, monkeypatch):
    monkeypatch.setenv("AWS_ALLOW_HTTP", "true")
    url = f"s3://results/{prefix}/cases"
    rows = pa.table({"score": [1, 2], "shop": ["a", "b"], "paid_at": [date(2025, 1, 5)] * 2})
    write_deltalake(url, rows, partition_by=["shop"])
    assert scores(f"{prefix}/cases") == [1, 2]
    DeltaTable(url).update({"score": "5"}, predicate="shop = 'a'")
    assert scores(f"{prefix}/cases") == [2, 5]
    for key in (prefix, f"{prefix}/cases/shop=a"):
        with pytest.raises(InputError, match="Delta"):
            scores(key)
