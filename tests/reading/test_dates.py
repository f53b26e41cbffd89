from datetime import UTC, date, datetime, timedelta, timezone

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dagster_bancada.io.parsing import Conventions, parse_table

SAO_PAULO = "America/Sao_Paulo"


def dates(values, kind="date", **conventions):
    parsed = parse_table(pd.DataFrame({"d": values}), {"d": kind}, Conventions(**conventions))
    return [None if pd.isna(d) else d.isoformat().removesuffix("T00:00:00") for d in parsed.frame.d]


@pytest.mark.parametrize("day", ["25/12/2025", "25.12.2025", "2025-12-25", "20251225"])
@pytest.mark.parametrize(
    ("time", "clock"),
    [
        ("", ""),
        (" 23:30", "T23:30:00"),
        ("T23:30:05.25", "T23:30:05.250000"),
        (" 23:30:05-03:00", "T23:30:05"),
        ("T00:30:05.123456789Z", "T00:30:05.123456"),
        (" 11:30\u202fPM", "T23:30:00"),
        (" 12:30:00 a.m.", "T00:30:00"),
        (" às 9h05", "T09:05:00"),
        (" 01:02:03 UTC", "T01:02:03"),
    ],
)
def test_a_day_with_or_without_a_time(day, time, clock):
    assert dates([day + time, ""]) == ["2025-12-25" + clock, None]


@pytest.mark.parametrize(
    "written",
    [
        *("12/25/2025", "25/12/25", "12/25/25", "2025/12/25", "25-DEC-25", "25DEC2025", "46016"),
        *("December 25, 2025", "25 de dezembro de 2025", "Thu, 25 Dec 2025", "25/dez./2025"),
        *("20251225.0", "20251225000000", 20251225, 20251225.0, 46016, date(2025, 12, 25)),
        *(1766620800, 1766620800000),
    ],
)
def test_other_ways_to_write_a_day(written):
    assert dates([written]) == ["2025-12-25"]


@pytest.mark.parametrize(
    "written",
    ["2011-03", "03/2011", "Mar-2011", "Mar-11", "março de 2011", 201103, pd.Period("2011-03")],
)
def test_a_month_is_its_first_day(written):
    assert dates([written]) == ["2011-03-01"]


def test_one_row_settles_the_order_of_the_column():
    assert dates(["1/7/2025", "13/07/2025"])[0] == "2025-07-01"
    assert dates(["1/7/2025", "07/13/2025"])[0] == "2025-01-07"


def test_dates_that_read_both_ways_need_the_option(refusal):
    both = [f"{day:02}/07/2025 10:00" for day in range(1, 13)]
    assert "--date-format (in YAML, read.date_format)" in refusal(dates, both)
    assert dates(both, date_format="%d/%m/%Y")[0] == "2025-07-01T10:00:00"
    assert dates(both, date_format="MM/DD/YYYY")[0] == "2025-01-07T10:00:00"


def test_two_digit_years(refusal):
    assert dates(["01/07/25", "31/07/25"]) == ["2025-07-01", "2025-07-31"]
    year_first = ["25/07/01", "25/07/31"]
    assert "--date-format" in refusal(dates, year_first)
    assert dates(year_first, date_format="%y/%m/%d") == ["2025-07-01", "2025-07-31"]


def test_a_declared_format(refusal):
    assert dates([1072025, 25122025], date_format="%d%m%Y") == ["2025-07-01", "2025-12-25"]
    assert dates(["2025-01-07"], date_format="%Y-%d-%m") == ["2025-07-01"]
    assert dates(["2025-01-07"], date_format="%d%m%Y") == ["2025-01-07"]
    assert "'12/25/2025' on row 1" in refusal(dates, ["12/25/2025"], date_format="%d/%m/%Y")


@pytest.mark.parametrize(
    "bad",
    [
        *("31/02/2025", "12/25/2025", "soon", "2025-13-01", "25/12/2025 25:00", "17", "########"),
        *("9999-12-31", "01/01/1900", "25/12/2025 10:00 EST"),
    ],
)
def test_what_is_no_date_is_refused(refusal, bad):
    assert f"{bad!r} on row 3" in refusal(dates, ["25/12/2025", "26/12/2025", bad])


@pytest.mark.parametrize(
    "values",
    [
        ["2025-02-01T01:30Z"],
        pd.to_datetime(["2025-02-01T01:30Z"]),
        pd.Series([datetime(2025, 2, 1, 1, 30, tzinfo=UTC)], dtype=object),
    ],
)
def test_a_zoned_time_follows_the_declared_zone(values):
    assert dates(values, time_zone=SAO_PAULO) == ["2025-01-31T22:30:00"]
    assert dates(values) == ["2025-02-01T01:30:00"]
    assert dates(values, "instant", time_zone=SAO_PAULO) == ["2025-01-31T22:30:00-03:00"]


def test_instants_without_an_offset():
    mixed = ["2025-02-01 10:00", "2025-02-01 10:00+0530"]
    assert dates(mixed, "instant") == ["2025-02-01T10:00:00+00:00", "2025-02-01T04:30:00+00:00"]
    assert dates(mixed, "instant", time_zone=SAO_PAULO)[0] == "2025-02-01T10:00:00-03:00"
    skipped_and_repeated = ["2018-11-04 00:00", "2018-02-17 23:30"]
    assert dates(skipped_and_repeated, "instant", time_zone=SAO_PAULO) == [
        "2018-11-04T01:00:00-02:00",
        "2018-02-17T23:30:00-02:00",
    ]


@given(
    moments=st.lists(st.datetimes(datetime(1970, 1, 2), datetime(2060, 1, 1)), max_size=10),
    layout=st.sampled_from(["%d/%m/%Y %H:%M:%S.%f%z", "%m/%d/%Y %I:%M:%S.%f %p %z"]),
    minutes=st.integers(-720, 840),
)
def test_instants_round_trip(moments, layout, minutes):
    zone = timezone(timedelta(minutes=minutes))
    moments = [moment.replace(tzinfo=zone) for moment in [*moments, datetime(2025, 12, 25)]]
    written = [moment.strftime(layout) for moment in moments]
    assert dates(written, "instant") == [moment.astimezone(UTC).isoformat() for moment in moments]
