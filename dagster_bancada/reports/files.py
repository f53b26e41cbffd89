"""The files that make up a report: its pages, and the threshold table."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from ..core.operating import OperatingPoint
from ..core.operating.thresholds import threshold_table_of
from ..core.sample import Sample
from .pages import Report
from .wording import Words

MOST_THRESHOLDS = 1000
_SPREADSHEET_ROWS = 2**20


def report_files(reports: Sequence[Report], sample: Sample | None) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the content of each file of a report.

    Parameters
    ----------
    reports : sequence of Report
        The reports of one dossier, one for each language.
    sample : Sample or None
        The cases that the dossier is about. The threshold table is computed from them, unless
        they were refused.
    """
    dossier = reports[0].dossier
    if sample and dossier.operating and not dossier.is_refused:
        most = None if dossier.full_threshold_table else MOST_THRESHOLDS
        frame = threshold_table_of(sample, most=most, keep=_named_cutoffs(dossier.operating))
        table = pa.Table.from_pandas(frame, preserve_index=False)
        yield "thresholds.parquet", _parquet(table)
        sheet = _for_a_spreadsheet(table)
        yield "thresholds.csv", _csv(sheet)
        if any(report.language == "pt" for report in reports):
            yield "thresholds.pt.csv", _portuguese_csv(sheet.to_pandas())
    for report in reports:
        for name, page in report.pages().items():
            yield name, page.encode()


def _named_cutoffs(point: OperatingPoint) -> list[float]:
    """Return the cut-offs that the pages round, so that the table can give them exactly."""
    named = [point.cutoff, *(best.threshold.cutoff for best in point.best_thresholds)]
    if point.cost:
        named += [point.cost.best.cutoff, point.cost.best_within_capacity.cutoff]
    if point.weighted_loss:
        named.append(point.weighted_loss.best.cutoff)
    return [cutoff for cutoff in named if cutoff is not None]


def _parquet(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    parquet.write_table(table, sink, use_dictionary=False, compression="zstd")
    return bytes(sink.getvalue())


def _for_a_spreadsheet(table: pa.Table) -> pa.Table:
    """Round the ratios to six decimals, which halves the file. The thresholds stay exact."""
    if len(table) >= _SPREADSHEET_ROWS:
        # A cut-off that catches no further event only adds false alarms to the one before it.
        table = table.filter(np.diff(table["tp"].to_numpy(), prepend=-1) != 0)
    columns = {
        name: pc.round(column, 6) if name != "threshold" and column.type == pa.float64() else column
        for name, column in zip(table.column_names, table.columns, strict=True)
    }
    return pa.table(columns)


def _csv(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    csv.write_csv(table, sink)
    return bytes(sink.getvalue())


def _portuguese_csv(table: pd.DataFrame) -> bytes:
    """Write the table as a Brazilian spreadsheet reads it: semicolons and decimal commas."""
    words = Words("pt")
    codes = {"threshold": "cutoff"} | {name: f"count.{name}" for name in ("tp", "fp", "tn", "fn")}
    headers = [words(codes.get(name, f"metric.{name}")) for name in table.columns]
    finite = table.replace([np.inf, -np.inf], np.nan)
    text: str = finite.to_csv(
        sep=";", decimal=",", index=False, header=headers, na_rep=words("flag_nothing")
    )
    return text.encode("utf-8-sig")  # Without the mark, Excel garbles the accents.
