"""Real databases: their zones, locks and types."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy as sa
from receivers import free_port
from warehouse import ZONE, hourly_cases, in_duckdb, in_sqlite, postgres, settings_of

from dagster_bancada.errors import InputError, UnavailableError
from dagster_bancada.pipeline.sources import Source
from dagster_bancada.reading import read_query
from dagster_bancada.settings import ModelSettings

CASES = hourly_cases()
FEBRUARY = CASES[CASES.paid_at.dt.month == 2]
INSTANTS = CASES.paid_at.dt.tz_localize(ZONE)
STORED = CASES.assign(
    zoned=INSTANTS, in_utc=INSTANTS.dt.tz_convert(None), whole_day=CASES.paid_at.dt.date
)
BINDS = [(":start", ":end"), (":start_utc", ":end_utc"), (":start::date", ":end::date")]


def february(settings, **more):
    first, end = date(2025, 2, 1), date(2025, 3, 1)
    return Source(settings).read(settings.columns, first, end, labels="mature", **more)


def assert_no_bind_loses_a_row(url, binds):
    for column in ("paid_at", "zoned", "in_utc", "whole_day"):
        for start, end in binds:
            query = (
                f"select id, score, fraud, {column} as paid_at from cases "
                f"where {column} >= {start} and {column} < {end}"
            )
            # A bare day stays the same day, whatever is declared of times.
            read = {"stored_in_utc": column != "paid_at"}
            found = february(settings_of({"url": url, "query": query}, read=read))
            assert sorted(found.frame.id.astype(int)) == FEBRUARY.id.tolist(), (column, start)
            assert found.caveats == ()


@pytest.fixture(scope="module")
def server():
    with postgres() as (url, log):
        STORED.to_sql("cases", sa.create_engine(url, poolclass=sa.NullPool), index=False)
        yield url, Path(log)


@contextmanager
def held_open(path, read_only):
    """Another process has the DuckDB file open."""
    code = f"import duckdb; d = duckdb.connect({str(path)!r}, {read_only}); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", code], **pipes) as process:
        process.stdout.readline()
        yield
        process.communicate(b"\n")


def test_no_bind_loses_a_row_in_sqlite(tmp_path):
    assert_no_bind_loses_a_row(in_sqlite(tmp_path / "w.db", cases=STORED), BINDS[:2])


def test_no_bind_loses_a_row_in_duckdb(tmp_path):
    assert_no_bind_loses_a_row(in_duckdb(tmp_path / "w.duckdb", cases=STORED), BINDS)


@pytest.mark.slow
@pytest.mark.parametrize("session", ["UTC", "America/Los_Angeles", "Pacific/Kiritimati"])
def test_no_bind_loses_a_row_in_postgres(server, session):
    assert_no_bind_loses_a_row(f"{server[0]}?options=-ctimezone={session}", BINDS)


@pytest.mark.slow
def test_no_fetch_is_larger_than_one_redshift_node_allows(server):
    assert len(read_query(server[0], "select id from cases", {"id": "id"}).frame) == len(CASES)
    sizes = re.findall(r"FETCH FORWARD (\w+)", server[1].read_text())
    assert max(map(int, sizes)) <= 1000


@pytest.mark.slow
def test_postgres_tells_an_outage_from_a_mistake(server):
    url, kinds = server[0], {"id": "id"}
    engine = sa.create_engine(url, poolclass=sa.NullPool)
    with engine.begin() as writer:
        writer.execute(sa.text("lock table cases"))
        with pytest.raises(UnavailableError, match="lock"):
            read_query(f"{url}?options=-clock_timeout=50", "select id from cases", kinds)
    with pytest.raises(UnavailableError):
        read_query(url, "select pg_terminate_backend(pg_backend_pid()) as id", kinds)
    with pytest.raises(UnavailableError):
        read_query(re.sub(r":\d+/", f":{free_port()}/", url), "select 1 as id", kinds)
    for wrong_url, query in (url, "select lock from cases"), (f"{url}_typo", "select 1 as id"):
        with pytest.raises(InputError, match="does not exist"):
            read_query(wrong_url, query, kinds)


def test_duckdb_is_shared_with_readers_and_waits_for_a_writer(tmp_path):
    url = in_duckdb(tmp_path / "w.duckdb", cases=CASES)
    settings = settings_of({"url": url, "query": "select * from cases"})
    with held_open(tmp_path / "w.duckdb", read_only=True):
        assert len(february(settings).frame) == len(FEBRUARY)
    with held_open(tmp_path / "w.duckdb", read_only=False), pytest.raises(UnavailableError):
        february(settings)


def test_a_locked_sqlite_file_is_not_bad_input(tmp_path):
    url = in_sqlite(tmp_path / "w.db", cases=CASES)
    with closing(sqlite3.connect(tmp_path / "w.db")) as writer:
        writer.execute("begin exclusive")
        with pytest.raises(UnavailableError, match="locked"):
            read_query(f"{url}?timeout=0", "select * from cases", {"id": "id"})
    with pytest.raises(InputError, match="no such column"):
        read_query(url, "select lock from cases", {"id": "id"})


def test_a_mistyped_duckdb_path_creates_no_file(tmp_path):
    with pytest.raises(InputError, match="no DuckDB database"):
        read_query(f"duckdb:///{tmp_path}/typo.duckdb", "select 1 as id", {"id": "id"})
    assert list(tmp_path.iterdir()) == []


def test_a_float32_is_read_as_written_and_a_float64_is_left_alone():
    query = "select 0.9::float as a, 0.8999999761581421::double as b union all select null, null"
    frame = read_query("duckdb://", query, {"a": "score", "b": "score"}).frame
    assert frame.iloc[0].tolist() == [0.9, 0.8999999761581421]


def test_inputs_arrive_as_numbers_or_text(tmp_path):
    query = (
        "select *, (id / 4)::decimal(9, 2) as ratio, if(id < 1100, null, id) as late, "
        "'0' || id % 3 as code from cases order by id"
    )
    settings = settings_of({"url": in_duckdb(tmp_path / "w.duckdb", cases=CASES), "query": query})
    frame = february(settings, inputs=["ratio", "late", "code"]).frame
    assert frame.ratio.tolist() == (FEBRUARY.id / 4).tolist()
    assert (frame.late.dtype, frame.late.count()) == (float, (FEBRUARY.id >= 1100).sum())
    assert set(frame.code) == {"00", "01", "02"}


@pytest.mark.parametrize(
    "chosen",
    [
        "date_trunc('month', paid_at) = :start",
        "paid_at >= :start and paid_at < :start + interval 1 month",
        "paid_at::date >= :start_utc",
    ],
)
def test_a_query_may_name_the_start_alone(tmp_path, chosen):
    url = in_duckdb(tmp_path / "w.duckdb", cases=CASES)
    settings = settings_of({"url": url, "query": f"select * from cases where {chosen}"})
    found = february(settings)
    assert (len(found.frame), found.caveats) == (len(FEBRUARY), ())
    days = date(2025, 1, 31), date(2025, 2, 2)
    assert len(Source(settings).read(settings.columns, *days, labels="none").frame) == 48


def test_a_query_that_chooses_rows_by_another_date_gets_a_caveat(tmp_path):
    late = CASES.assign(loaded=CASES.paid_at + pd.Timedelta(days=10))
    query = "select * from cases where loaded >= :start and loaded < :end"
    found = february(settings_of({"url": in_sqlite(tmp_path / "w.db", cases=late), "query": query}))
    assert [caveat.code for caveat in found.caveats] == ["rows_chosen_by_other_date"]


@pytest.mark.parametrize("store", [in_sqlite, in_duckdb])
def test_init_takes_a_url_and_a_table(bancada, tmp_path, store):
    url = store("w.db", cases=CASES.rename(columns={"paid_at": "Paid date"}))
    done = bancada(
        "init", url, "--table", "cases", "-o", "models/m.yaml", "--declare-no-selection-bias", "me"
    )
    assert done.code == 0, done.err
    settings = ModelSettings.from_yaml(tmp_path / "models" / "m.yaml")
    assert (settings.name, settings.start, settings.end) == ("cases", "2025-01", "2025-03")
    assert len(february(settings).frame) == len(FEBRUARY)


def test_init_names_a_missing_table_and_asks_which_date(bancada):
    url = in_sqlite("w.db", cases=CASES.assign(shipped_at=CASES.paid_at))
    assert "no such table" in bancada("init", url, "--table", "cases; drop table cases").err
    assert "--date one of: paid_at, shipped_at" in bancada("init", url, "--table", "cases").err


@pytest.mark.slow
def test_init_writes_no_password(bancada, server, monkeypatch):
    url = server[0].replace("risk@", "risk:hunter2@")
    done = bancada("init", url, "--table", "public.cases", "--date", "zoned", "--time-zone", ZONE)
    written = Path("bancada.yaml").read_text()
    assert "hunter2" not in written + done.out + done.err
    assert all(part in written for part in ("WAREHOUSE_URL", "start: 2025-01", "end: 2025-03"))
