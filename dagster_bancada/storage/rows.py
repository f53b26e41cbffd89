"""Each month's rows, stored once for each content. They are the only customer data in storage."""

import hashlib
import io
import json
import secrets
from collections.abc import Collection
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from ..core.records import plain
from ..errors import DamagedError, StorageError
from .files import Files

_LENGTH = 32
_MASK_KEY = "rows/mask.key"


class Archive:
    """Remembers the rows that it has read or written, since a step needs them several times."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._frames: dict[tuple[str, str], pd.DataFrame] = {}

    @cached_property
    def mask_key(self) -> bytes:
        """The secret that masks segment values. Whoever holds the rows holds it too."""
        while (key := self._files.read(_MASK_KEY)) is None:
            self._files.create(_MASK_KEY, secrets.token_hex().encode())
        return key

    def add(self, month: str, frame: pd.DataFrame) -> str:
        """Store the rows and return their fingerprint. A damaged copy of them is replaced."""
        identity = fingerprint(frame)
        if (month, identity) not in self._frames and not self.is_intact(month, identity):
            self._write(month, identity, frame)
            self._frames[month, identity] = frame
        return identity

    def _write(self, month: str, identity: str, frame: pd.DataFrame) -> None:
        self._files.write(_name(month, identity), frame.to_parquet(index=False))

    def read(self, month: str, identity: str) -> pd.DataFrame:
        if (month, identity) not in self._frames:
            content = self._files.read(_name(month, identity))
            if content is None:
                raise StorageError(
                    f"The archived rows of {month} are gone. Restore them from a backup, or run "
                    "that month again."
                )
            try:
                frame = pd.read_parquet(io.BytesIO(content))
            except (pa.ArrowException, OSError):
                raise DamagedError(self.damage(month, identity)) from None
            self._frames[month, identity] = frame
        return self._frames[month, identity]

    def has(self, month: str, identity: str) -> bool:
        """Tell whether the file is there and not cut short. Only its footer is read."""
        if (month, identity) in self._frames:
            return True
        try:
            with self._files.open(_name(month, identity)) as file:
                parquet.read_metadata(file)
        except (FileNotFoundError, pa.ArrowInvalid):
            return False
        return True

    def is_intact(self, month: str, identity: str) -> bool:
        try:
            return fingerprint(self.read(month, identity)) == identity
        except StorageError:
            return False

    def keep_in_memory(self, months: Collection[str]) -> None:
        self._frames = {key: frame for key, frame in self._frames.items() if key[0] in months}

    def stored(self) -> list[tuple[str, str]]:
        """Return the month and the fingerprint of every file."""
        names = (name for name in self._files.names("rows") if name.endswith(".parquet"))
        return [(name[:7], name[8:].removesuffix(".parquet")) for name in names]

    def names(self) -> list[str]:
        key = [_MASK_KEY] if self._files.exists(_MASK_KEY) else []
        return [*key, *(_name(*rows) for rows in self.stored())]

    def damage(self, month: str, identity: str) -> str:
        return (
            f"{self._files.root / _name(month, identity)} is damaged. Run {month} again or, if the "
            "source has changed since, restore the file from a backup."
        )

    def remove(self, month: str) -> None:
        self._files.remove(f"rows/{month}")  # With any draft that a killed process left.


def _name(month: str, identity: str) -> str:
    return f"rows/{month}/{identity}.parquet"


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(plain(values), sort_keys=True).encode()).hexdigest()[:_LENGTH]


def fingerprint(frame: pd.DataFrame) -> str:
    """Hash the content alone: not the order of the rows, nor a library's version."""
    columns = {name: _comparable(pa.array(frame[name])) for name in sorted(frame)}
    table = pa.table(columns)
    # Numbers first: they settle the order far faster than text does.
    keys = sorted(columns, key=lambda name: not pa.types.is_floating(columns[name].type))
    hashed = hashlib.sha256(json.dumps([list(columns), len(table)]).encode())
    for column in table.sort_by([(name, "ascending") for name in keys]).columns:
        hashed.update(column.is_null().to_numpy().tobytes())
        if pa.types.is_large_string(column.type):
            text = column.fill_null("").combine_chunks()
            lengths = pc.binary_length(text).to_numpy()
            hashed.update(lengths.astype("<i8").tobytes())
            hashed.update(memoryview(text.buffers()[2] or b"")[: lengths.sum()])
        else:
            values = column.fill_null(0).to_numpy() + 0  # Adding zero makes -0.0 into 0.0.
            hashed.update(values.astype(np.dtype(values.dtype).newbyteorder("<")).tobytes())
    return hashed.hexdigest()[:_LENGTH]


def _comparable(values: pa.Array) -> pa.Array:
    if pa.types.is_floating(values.type):
        return values.cast(pa.float64())
    if pa.types.is_timestamp(values.type):
        return values.cast(pa.timestamp("us", values.type.tz), safe=False).cast(pa.int64())
    return values.cast(pa.large_string())
