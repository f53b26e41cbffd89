"""Frames of other libraries, narrow floats, times in UTC and a model's inputs."""

from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from dagster_bancada.core import POPULATION_COLUMNS, population, validate
from dagster_bancada.io.parsing import Conventions, parse_table
from dagster_bancada.io.reading import read_header, read_table

IN_UTC = Conventions(stored_in_utc=True, time_zone="America/Sao_Paulo")


def test_every_type_of_polars_is_read():
    frame = pl.DataFrame(
        {
            "score": pl.Series([0.9, None], dtype=pl.Float32),
            "amount": [Decimal("12.30"), None],
            "fraud": pl.Series(["yes", "no"], dtype=pl.Enum(["no", "yes"])),
            "id": [2**60 + 1, None],
            "day": [date(2025, 1, 31), None],
            "channel": pl.Series(["app", None], dtype=pl.Categorical),
            "device": ["phone", None],
        }
    )
    kinds = ["score", "amount", "outcome", "id", "date", "segment", "input"]
    read = read_table(frame, dict(zip(read_header(frame), kinds, strict=True))).frame
    first = [0.9, 12.3, 1.0, str(2**60 + 1), datetime(2025, 1, 31), "app", "phone"]
    assert (read.iloc[0].tolist(), read.iloc[1].isna().sum()) == (first, 6)
    assert read_table(frame, {"channel": "raw"}).frame.channel[0] == "app"


@pytest.mark.parametrize("convert", [pl.from_pandas, duckdb.from_df], ids=["polars", "duckdb"])
def test_any_frame_gets_the_verdict_of_pandas(convert):
    rows = population("fading")
    results = [validate(f, POPULATION_COLUMNS, declared_by="tests") for f in (rows, convert(rows))]
    assert results[0].to_dict() == results[1].to_dict()


@pytest.mark.parametrize("wrong", [pl.LazyFrame({"s": [1]}), pl.Series([1]), [1]], ids=type)
def test_what_is_not_a_frame_is_named(refusal, wrong):
    assert f"is a {type(wrong).__name__}." in refusal(read_table, wrong, {"s": "score"})


@pytest.mark.parametrize("kind", ["score", "amount", "weight", "segment", "input"])
@pytest.mark.parametrize("narrow", [np.float32, np.float16])
def test_a_narrow_float_is_read_as_the_decimal_that_was_written(kind, narrow):
    written = [0.1, 0.9, 12.3, 0.007] * 3
    for table in pd.DataFrame({"x": narrow(written)}), pa.table({"x": narrow(written)}):
        assert parse_table(table, {"x": kind}).frame.x.tolist() == written


def test_a_folder_that_turns_to_float32_keeps_its_scores(tmp_path):
    for name in ("float64", "float32"):
        pd.DataFrame({"s": [0.9]}, dtype=name).to_parquet(tmp_path / f"{name}.parquet")
    assert read_table(tmp_path, {"s": "score"}).frame.s.tolist() == [0.9, 0.9]


def test_float32_scores_at_the_cutoff_are_flagged(public_data):
    kinds = {"day": "date", "score": "score", "y": "outcome"}
    rows = read_table(public_data / "cases" / "float32-scores.parquet", kinds).frame
    september = rows[rows.day.dt.month == 9]
    flagged = september.score >= 0.9
    assert flagged.mean() == pytest.approx(0.0307, abs=5e-5)
    assert flagged[september.y == 1].mean() == pytest.approx(0.276, abs=5e-4)


@pytest.mark.parametrize(
    "cells",
    [
        ["2025-02-01 02:00", "2025-01-31 23:00-03:00", None],
        [datetime(2025, 2, 1, 2), datetime(2025, 2, 1, 2), None],
        pd.to_datetime(["2025-02-01 02:00", "2025-02-01 02:00", None]).tz_localize("UTC"),
    ],
)
def test_times_stored_in_utc_are_converted_once(cells):
    kinds = {"day": "date", "known": "instant"}
    once = parse_table(pd.DataFrame({"day": cells, "known": cells}), kinds, IN_UTC).frame
    assert once.day[:2].tolist() == [datetime(2025, 1, 31, 23)] * 2
    assert once.known[:2].tolist() == [pd.Timestamp("2025-02-01 02:00Z")] * 2
    assert parse_table(once, kinds, IN_UTC).frame.equals(once)


@pytest.mark.parametrize("day", ["2025-02-01", date(2025, 2, 1)])
def test_a_bare_day_is_not_moved(day):
    frame = parse_table(pd.DataFrame({"day": [day]}), {"day": "date"}, IN_UTC).frame
    assert frame.day[0] == datetime(2025, 2, 1)


def test_a_text_files_inputs_are_numbers_where_they_hold_numbers(save):
    kinds = dict.fromkeys(["ratio", "zip", "device"], "input")
    frame = read_table(save("ratio,zip,device\n1.5,01310,app\ninf,20040,\nNA,,web\n"), kinds).frame
    assert frame.ratio.fillna(0).tolist() == [1.5, np.inf, 0]
    assert (frame.zip[0], frame.device.isna().tolist()) == ("01310", [False, True, False])
    frame = read_table(save("a;b\n1.250;x\n2,5;y\n"), {"a": "input"}).frame
    assert frame.a.tolist() == [1250, 2.5]
