from datetime import date, datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from upath import UPath

from dagster_bancada.io.reading import MonthFilter, ReadOptions, limits, read_header, read_table

KINDS = {"s": "score", "d": "date"}
JANUARY = MonthFilter("d", "2025-01", "2025-01")


def write(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        pq.write_table(pa.table(columns), file, row_group_size=1)
    return path


@pytest.fixture(params=["local", "relative", "object store"])
def folder(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    places = {"local": tmp_path, "relative": "./a", "object store": f"memory://{tmp_path.name}"}
    return UPath(places[request.param])


def test_a_partitioned_folder(folder):
    write(folder / "shop=007" / "part-0.parquet", s=pa.array([1], pa.int32()))
    write(folder / "shop=7" / "000000_0", S=[0.5])
    write(folder / "shop=__HIVE_DEFAULT_PARTITION__" / "a.parquet", s=pa.nulls(1, pa.string()))
    write(folder / "shop=x%2Fy" / "a.parquet", s=pa.array([0.25], pa.float32()))
    for litter in ("_SUCCESS", ".part-0.crc", "README.md"):
        (folder / litter).write_text("x")
    parsed = read_table(str(folder), {"s": "score", "shop": "id"})
    assert parsed.frame["s"].fillna(-1).tolist() == [1, 0.5, -1, 0.25]
    assert parsed.frame["shop"].fillna("").tolist() == ["007", "7", "", "x/y"]
    assert "'README.md'" in parsed.notes[1]
    assert read_header(folder) == ["s", "shop"]
    assert len(read_table(folder / "shop=7" / "000000_0", {"s": "score"}).frame) == 1


def test_folders_that_would_be_misread(tmp_path, refusal):
    assert "no Parquet file" in refusal(read_table, tmp_path, KINDS)
    write(tmp_path / "a.parquet", s=[1.0], d=[date(2025, 1, 1)])
    write(tmp_path / "b.parquet", s=[1.0])
    assert "In b.parquet: Column 'd' was not found" in refusal(read_table, tmp_path, KINDS)
    write(tmp_path / "b.parquet", s=["1"], d=[date(2025, 1, 1)])
    assert "do not agree" in refusal(read_table, tmp_path, KINDS)


def test_every_writers_name_for_a_part(tmp_path):
    names = ["part-0-a1.c000", "a.parquet.gzip", "b.snappy.parquet", "c.parquet.zst"]
    for name in [*names, "a.parquet.bak", "b.parquet.crc"]:
        write(tmp_path / name, s=[1.0])
    assert len(read_table(tmp_path, {"s": "score"}).frame) == len(names)


@pytest.mark.parametrize(
    ("writer", "zone", "expected"),
    [
        ("spark", None, "2025-01-31 22:30"),
        ("arrow", "UTC", "2025-01-31 22:30"),
        ("arrow", None, "2025-02-01 01:30"),
        ("impala", None, "2025-02-01 01:30"),
    ],
)
def test_int96_is_an_instant_unless_written_as_a_local_time(tmp_path, writer, zone, expected):
    path = tmp_path / "a.parquet"
    table = pa.table({"d": pa.array([datetime(2025, 2, 1, 1, 30)], pa.timestamp("us", zone))})
    pq.write_table(table, path, flavor="spark", store_schema=writer == "arrow")
    if writer == "impala":
        path.write_bytes(path.read_bytes().replace(b"parquet-cpp", b"impala     "))
    assert pq.read_metadata(path).schema.column(0).physical_type == "INT96"
    months = MonthFilter("d", expected[:7], expected[:7])
    options = ReadOptions(time_zone="America/Sao_Paulo")
    frame = read_table(path, {"d": "date"}, options, months=months).frame
    assert frame["d"].tolist() == [pd.Timestamp(expected)]


def test_a_far_int96_date_does_not_wrap_around(tmp_path, refusal):
    table = pa.table({"d": [datetime(9999, 12, 31)]})
    pq.write_table(table, tmp_path / "a.parquet", flavor="spark", store_schema=False)
    assert "9999-12-31" in refusal(read_table, tmp_path, {"d": "date"})


@pytest.mark.parametrize("zone", [None, "America/Sao_Paulo", "Pacific/Kiritimati"])
@pytest.mark.parametrize(
    "stored",
    [pa.timestamp("ns"), pa.timestamp("ms", "UTC"), pa.timestamp("us", "Asia/Tokyo"), pa.date32()],
)
def test_months_equal_a_cut_of_the_whole(tmp_path, stored, zone):
    moments = [None, *pd.date_range("2024-12-27", "2025-02-05", freq="7h")]
    days = pa.array(moments, pa.timestamp("us")).cast(stored, safe=False)
    path = write(tmp_path / "a.parquet", s=range(len(days)), d=days)
    whole = read_table(path, KINDS, ReadOptions(time_zone=zone)).frame
    expected = whole[whole["d"].isna() | (whole["d"].dt.month == 1)].reset_index(drop=True)
    cut = read_table(path, KINDS, ReadOptions(time_zone=zone), months=JANUARY).frame
    pd.testing.assert_frame_equal(cut, expected)


def test_other_months_are_not_read(tmp_path, refusal, monkeypatch):
    days = [date(2025, 6, 1), date(2025, 1, 5)]
    path = write(tmp_path / "a.parquet", s=[1.0, float("inf")], d=days)
    assert "row 2" in refusal(read_table, path, KINDS, months=JANUARY)
    path = write(tmp_path / "a.parquet", s=[float("inf"), 1.0], d=days)
    monkeypatch.setattr(limits, "MAX_ROWS", 1)
    assert read_table(path, KINDS, months=JANUARY).frame["s"].tolist() == [1]
    assert read_table(path, KINDS, months=MonthFilter("d", "2020-01", "2020-02")).frame.empty
    assert "more rows" in refusal(read_table, path, KINDS)


def test_text_is_settled_from_all_months(tmp_path):
    path = write(
        tmp_path / "a.parquet", v=["1,50", "1.299"], d=[date(2025, 6, 1), date(2025, 1, 5)]
    )
    frame = read_table(path, {"v": "amount", "d": "date"}, months=JANUARY).frame
    assert frame["v"].tolist() == [1299]


def test_a_month_filter_checks_its_months(refusal):
    assert "2018-05" in refusal(MonthFilter, "d", "2025-1", "2025-02")
    assert "after the last" in refusal(MonthFilter, "d", "2025-03", "2025-02")
