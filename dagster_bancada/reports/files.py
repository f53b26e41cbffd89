"""The files that make up a report: its pages, and the threshold table."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from ..core.operating.thresholds import threshold_table_of
from ..core.sample import Sample
from .pages import Report

_SPREADSHEET_ROWS = 2**20


def report_files(reports: Sequence[Report], sample: Sample) -> Iterator[tuple[str, bytes]]:
    """`reports` are one dossier's, in each language."""
    if reports[0].dossier.operating and sample.counts.events and sample.counts.non_events:
        table = pa.Table.from_pandas(threshold_table_of(sample), preserve_index=False)
        yield "thresholds.parquet", _parquet(table)
        yield "thresholds.csv", _csv(table)
    for report in reports:
        for name, page in report.pages().items():
            yield name, page.encode()


def _parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    parquet.write_table(table, sink, use_dictionary=False, compression="zstd")
    return bytes(sink.getvalue())


def _csv(table: pa.Table) -> bytes:
    """Ratios keep six decimals, which halves the file. The thresholds themselves stay exact."""
    if len(table) >= _SPREADSHEET_ROWS:
        # A cut-off that catches no further event only adds false alarms to the one before it.
        table = table.filter(np.diff(table["tp"].to_numpy(), prepend=-1) != 0)
    columns = {
        name: pc.round(column, 6) if name != "threshold" and column.type == pa.float64() else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    sink = pa.BufferOutputStream()
    csv.write_csv(pa.table(columns), sink)
    return bytes(sink.getvalue())
