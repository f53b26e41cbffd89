"""Dagster's SQLite event log with its connections kept open, for `bancada run`.

A month writes about 130 events. Dagster opens the database, compiles the statement and syncs the
disk anew for each, which takes longer than the validation. The files are the same either way.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from dagster._core.storage.event_log import SqliteEventLogStorage
from sqlalchemy import Connection, Engine, create_engine, event

_INDEX = "index"


class PooledEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> Self:
        return cls(inst_data=inst_data, **config_value)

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
        self._initdb(engine)
        self._engines[shard] = engine

    def dispose(self) -> None:
        while self._engines:
            self._engines.popitem()[1].dispose()
        super().dispose()
