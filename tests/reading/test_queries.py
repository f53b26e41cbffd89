import sqlite3
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from dagster_bancada.io.reading import read_query

KINDS = {"id": "id", "day": "date"}
MONTH = "select * from cases where day >= :start and day < :end"


@pytest.fixture
def url(tmp_path):
    times = ("", " 00:00", " 00:00:00", "T00:00:00", " 00:00:00.000000")
    rows = [(2**53 + 1, f"2018-{month}-01{time}") for month in ("05", "06") for time in times]
    rows += [(None, "2018-05-31T23:59:59"), (1, "2018-04-30 23:59:59")]
    with closing(sqlite3.connect(tmp_path / "cases.db")) as database, database:
        database.execute("create table cases (ID integer, day text)")
        database.executemany("insert into cases values (?, ?)", rows)
    return f"sqlite:///{tmp_path / 'cases.db'}"


@pytest.mark.parametrize("zone", [None, ZoneInfo("America/Sao_Paulo")])
def test_a_month_holds_its_first_midnight_and_not_the_next(url, zone):
    bounds = {"start": datetime(2018, 5, 1, tzinfo=zone), "end": datetime(2018, 6, 1, tzinfo=zone)}
    frame = read_query(url, MONTH, KINDS, parameters=bounds).frame
    assert frame["day"].dt.month.tolist() == [5] * 6
    assert frame["id"].fillna("").tolist() == ["9007199254740993"] * 5 + [""]


def test_only_named_parameters_are_bound_and_stay_values(url, refusal):
    query = "select * from cases where day = :start"
    parameters = {"start": "' or ''='", "end": object()}
    assert read_query(url, query, KINDS, parameters=parameters).frame.shape == (0, 2)
    assert ":start" in refusal(read_query, url, query, KINDS)


def test_a_bit_outcome_and_a_joins_repeated_column(url, refusal):
    query = "select x'01' y, 7 id, 7 id union all select x'00', 8, 8 union all select null, 9, 9"
    frame = read_query(url, query, {"y": "outcome", "id": "id"}).frame
    assert frame["y"].fillna(-1).tolist() == [1, 0, -1]
    assert frame["id"].tolist() == ["7", "8", "9"]
    assert "appears 2 times" in refusal(read_query, url, "select 1 id, 2 id", {"id": "id"})


def test_nothing_is_committed(url, refusal):
    refusal(read_query, url, "delete from cases", KINDS)
    assert len(read_query(url, "select * from cases", KINDS).frame) == 12


def test_failures_name_their_cause(url, refusal, tmp_path):
    assert "no such table" in refusal(read_query, url, "select * from absent", KINDS)
    assert "'day' was not found" in refusal(read_query, url, "select id from cases", KINDS)
    assert "no SQLite database" in refusal(read_query, f"{url}.old", "select 1", KINDS)
    assert not (tmp_path / "cases.db.old").exists()


@pytest.mark.parametrize(
    "url",
    [
        "nosuchdb://me:hunter2@localhost/db",
        "sqlite://me:hunter2@localhost/:memory:",
        "sqlite://me:x@hunter2@localhost/:memory:",
        "sqlite://me:x@localhost/:memory:?password=hunter2",
        "me:hunter2@localhost",
    ],
)
def test_a_password_is_never_shown(refusal, url):
    assert "hunter2" not in refusal(read_query, url, "select 1", KINDS)
