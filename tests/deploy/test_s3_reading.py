"""One process reads data on S3 again after other processes have changed it."""

import uuid

import boto3
import pandas as pd
import pyarrow as pa
import pytest
from deltalake import DeltaTable, write_deltalake

from dagster_bancada.errors import InputError
from dagster_bancada.io.reading import ReadOptions
from dagster_bancada.pipeline.feeds import FileFeed


@pytest.fixture
def prefix(s3):
    return uuid.uuid4().hex


def put(key, *scores):
    """Write through boto3, so that s3fs does not learn of the change."""
    rows = pd.DataFrame({"score": scores})
    content = rows.to_csv(index=False).encode() if key.endswith(".csv") else rows.to_parquet()
    boto3.client("s3").put_object(Bucket="results", Key=key, Body=content)


def scores(key):
    feed = FileFeed(f"s3://results/{key}", ReadOptions())
    assert feed.has("score")
    return sorted(feed.read({"score": "score"}, "2025-01").frame["score"])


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
    write_deltalake(url, pa.table({"score": [1, 2], "shop": ["a", "b"]}), partition_by=["shop"])
    assert scores(f"{prefix}/cases") == [1, 2]
    DeltaTable(url).update({"score": "5"}, predicate="shop = 'a'")
    assert scores(f"{prefix}/cases") == [2, 5]
    for key in (prefix, f"{prefix}/cases/shop=a"):
        with pytest.raises(InputError, match="Delta"):
            scores(key)
