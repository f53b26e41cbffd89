"""Hashes that depend on content alone: not on row order, nor on a library's version."""

import hashlib
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..core.records import plain

_LENGTH = 32


def digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(plain(values), sort_keys=True).encode()).hexdigest()[:_LENGTH]


def fingerprint(frame: pd.DataFrame) -> str:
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
