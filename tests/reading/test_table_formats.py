"""Delta tables are read through their log. No table's files are ever read one by one."""

import sys
from datetime import date

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

from dagster_bancada.io.reading import MonthFilter, ReadOptions, limits, read_header, read_table

KINDS = {"id": "id", "fraud": "outcome", "shop": "id", "day": "date"}
JANUARY = MonthFilter("day", "2025-01", "2025-01")


@pytest.fixture
def delta(tmp_path):
    days = [date(2025, 1, 5), date(2025, 1, 6), date(2025, 6, 1)]
    rows = pa.table({"id": [1, 2, 3], "Fraud": [0, 0, 0], "shop": ["007", "7", "7"], "day": days})
    write_deltalake(tmp_path / "lake" / "cases", rows, partition_by=["shop"])
    return tmp_path / "lake" / "cases"


def test_a_merged_label_replaces_its_row(delta):
    january = MonthFilter("day", "2025-01", "2025-01")
    assert read_table(delta, KINDS, months=january).frame["fraud"].tolist() == [0, 0]
    late = DeltaTable(delta).merge(pa.table({"id": [2]}), "t.id = s.id", "s", "t")
    late.when_matched_update({"`Fraud`": "1"}).execute()
    frame = read_table(delta, KINDS, months=january).frame.sort_values("id")
    assert frame.iloc[:, :3].to_numpy().tolist() == [["1", 0, "007"], ["2", 1, "7"]]
    DeltaTable(delta).delete("id = 1")
    assert sorted(read_table(delta, KINDS).frame["id"]) == ["2", "3"]
    assert set(read_header(delta)) == {"id", "Fraud", "shop", "day"}


@pytest.mark.parametrize("stored", [pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.date32()])
def test_a_month_equals_a_cut_of_the_whole(tmp_path, stored, monkeypatch, refusal):
    moments = [None, *pd.date_range("2024-12-01", "2025-03-01", freq="7h")]
    days = pa.array(moments, pa.timestamp("us")).cast(stored, safe=False)
    write_deltalake(tmp_path, pa.table({"Case day": days}))
    kinds, options = {"case day": "date"}, ReadOptions(time_zone="Pacific/Kiritimati")
    whole = read_table(tmp_path, kinds, options).frame["case day"]
    monkeypatch.setattr(limits, "MAX_ROWS", len(whole) // 2)
    months = MonthFilter("case day", "2025-01", "2025-01")
    cut = read_table(tmp_path, kinds, options, months=months).frame["case day"]
    assert sorted(cut.dropna()) == sorted(whole[whole.dt.month == 1])
    assert cut.isna().sum() == 1
    assert "more rows" in refusal(read_table, tmp_path, kinds)


def test_a_delta_table_is_refused_from_above_and_from_inside(delta, refusal, monkeypatch):
    (delta.parent.parent / "link").symlink_to(delta / "shop=7")
    monkeypatch.chdir(delta / "shop=7")
    file = next(delta.glob("shop=7/*.parquet"))
    for path in (delta.parent, delta / "shop=7", file, ".", delta.parent.parent / "link"):
        assert f"{delta} is a table in the Delta format" in refusal(read_table, path, KINDS)


def test_a_delta_table_that_cannot_be_read(delta, refusal, monkeypatch):
    assert "'score' was not found" in refusal(read_table, delta, {"score": "score"})
    next(delta.glob("shop=7/*.parquet")).unlink()
    assert "cannot be read" in refusal(read_table, delta, KINDS, months=JANUARY)
    next(delta.glob("_delta_log/*.json")).write_text("{")
    assert "cannot be read" in refusal(read_table, delta, KINDS)
    monkeypatch.setitem(sys.modules, "deltalake.exceptions", None)
    assert "dagster-bancada[delta]" in refusal(read_table, delta, KINDS)


@pytest.mark.parametrize("level", ["", "cases", "cases/data", "cases/data/shop=7"])
@pytest.mark.parametrize(
    ("format_", "marker"),
    [
        ("Iceberg", "metadata/00001-5f2f8166-244c-4eae-ac36-384ecdec81fc.metadata.json"),
        ("Iceberg", "metadata/v2.gz.metadata.json"),
        ("Hudi", ".hoodie/hoodie.properties"),
    ],
)
def test_other_tables_are_refused_at_every_level(tmp_path, refusal, format_, marker, level):
    table = tmp_path / "cases"
    for file in (table / marker, table / "data/shop=7/a.parquet"):
        file.parent.mkdir(parents=True)
        pq.write_table(pa.table({"id": [1]}), file)
    message = refusal(read_table, tmp_path / level, {"id": "id"})
    assert f"{table} is a table in the {format_} format" in message


def test_a_folder_beside_a_table_is_read(delta):
    (delta.parent / "metadata").mkdir()
    (delta.parent / "metadata" / "survey.metadata.json").write_text("{}")
    pq.write_to_dataset(pa.table({"id": [1]}), delta.parent / "export")
    assert len(read_table(delta.parent / "export", {"id": "id"}).frame) == 1
