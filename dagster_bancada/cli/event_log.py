"""Dagster's SQLite event log with its connections kept open, for `bancada run`.

A month writes about 130 events. Dagster opens the database, compiles the statement and syncs the
disk anew for each, which takes longer than the validation. It also inspects the schema for most of
them, and builds it for each run. The files are the same either way.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.sqlite import create_db_conn_string
from sqlalchemy import Connection, Engine, NullPool, create_engine, event

from ..storage.files import Files

_INDEX = "index"


class PooledEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, Engine] = {}
        self._tables: set[str] = set()
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

    def has_table(self, table_name: str) -> bool:
        if table_name not in self._tables and super().has_table(table_name):
            self._tables.add(table_name)
        return table_name in self._tables

    @contextmanager
    def _connect(self, shard: str) -> Iterator[Connection]:
        with self._db_lock:
            if shard not in self._engines:
                self._open(shard)
            with self._engines[shard].begin() as connection:
                yield connection

    def _open(self, shard: str) -> None:
        # Each run has a database of its own, so only the latest stays open.
        for finished in set(self._engines) - {_INDEX}:
            self._engines.pop(finished).dispose()
        engine = create_engine(self.conn_string_for_shard(shard), connect_args={"timeout": 30})
        # With Dagster's write-ahead log, a power cut can then lose events but not corrupt them.
        event.listen(engine, "connect", lambda db, _: db.execute("PRAGMA synchronous=NORMAL"))
        file = Path(self.path_for_shard(shard))
        if file.exists() or not Files(str(file.parent)).create(file.name, self._blank_shard):
            self._initdb(engine)
        self._engines[shard] = engine

    @cached_property
    def _blank_shard(self) -> bytes:
        with TemporaryDirectory() as scratch:
            self._initdb(create_engine(create_db_conn_string(scratch, "blank"), poolclass=NullPool))
            return Path(scratch, "blank.db").read_bytes()

    def dispose(self) -> None:
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()
