"""The command's event log writes the files that Dagster's own would."""

import sqlite3
from contextlib import closing

import dagster as dg
import pytest
from dagster._core.storage.event_log import SqliteEventLogStorage

from dagster_bancada.cli.event_log import PooledEventLog


def store(kind, folder, *entries):
    log = kind(str(folder))
    for run, message in entries:
        log.store_event(dg.EventLogEntry(None, 20, message, run, timestamp=1.0))
    log.dispose()


def contents(file):
    with closing(sqlite3.connect(file)) as database:
        return database.execute("PRAGMA journal_mode").fetchall(), sorted(database.iterdump())


@pytest.mark.parametrize("earlier", [SqliteEventLogStorage, PooledEventLog])
def test_runs_are_stored_as_dagster_stores_them(tmp_path, earlier):
    entries = [("first", "a"), ("second", "b"), ("first", "c"), ("third", "d")]
    store(SqliteEventLogStorage, tmp_path / "stock", ("second", "earlier"), *entries)
    store(earlier, tmp_path / "ours", ("second", "earlier"))
    store(PooledEventLog, tmp_path / "ours", *entries)
    for name in ("first.db", "second.db", "third.db"):
        assert contents(tmp_path / "ours" / name) == contents(tmp_path / "stock" / name)


def test_a_table_that_is_added_later_is_seen(tmp_path):
    log = PooledEventLog(str(tmp_path))
    assert log.has_table("event_logs")
    assert not log.has_table("added")
    with log.index_connection() as connection:
        connection.exec_driver_sql("CREATE TABLE added (id)")
    assert log.has_table("added")
    log.dispose()
