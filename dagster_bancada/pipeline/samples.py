"""Archived rows as the samples that are judged. Judging and verifying build them in one way."""

from collections.abc import Sequence

import pandas as pd

from ..core.bench import Bench
from ..core.columns import Columns
from ..core.inference.shuffles import Rescore
from ..core.monitoring.history import MonthRows
from ..core.monitoring.rounds import Protocol
from ..core.monitoring.tables import of_version, stack_window
from ..core.policy import LATEST_REVISION, Revision
from ..core.results import Period
from ..core.sample import Sample
from ..io.parsing import parse_table
from ..storage.ledger import Ledger


def widened(frame: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Return the mapped columns. One that the rows lack, or predate, is blank."""
    kinds = columns.kinds()
    if absent := {name: kind for name, kind in kinds.items() if name not in frame}:
        no_rows = pd.DataFrame({name: pd.Series([], dtype="string") for name in absent})
        frame = frame.join(parse_table(no_rows, absent).frame.reindex(frame.index))
    return frame if list(frame) == list(kinds) else frame[list(kinds)]


def archived(ledger: Ledger, rows: MonthRows, columns: Columns) -> pd.DataFrame:
    return widened(ledger.rows.read(rows.month, rows.fingerprint), columns)


def judged_rows(ledger: Ledger, rows: MonthRows, columns: Columns) -> pd.DataFrame:
    """Return a month's rows of all model versions, without the days of an attack."""
    frame, days = archived(ledger, rows, columns), [day.day for day in rows.wave_days]
    return frame[~frame[columns.date].dt.day.isin(days)] if days else frame


def bench_of(
    ledger: Ledger,
    months: Sequence[MonthRows],
    columns: Columns,
    protocol: Protocol,
    revision: Revision = LATEST_REVISION,
) -> Bench:
    """Return some months' cases of the model version that the last of them mostly used."""
    version = months[-1].model_version
    own = [
        of_version(judged_rows(ledger, rows, columns), columns, version, main=rows.model_version)
        for rows in months
    ]
    sample = Sample.from_table(stack_window(own, columns), columns, key=ledger.rows.mask_key)
    return Bench(sample, protocol.policy, protocol.seed, protocol.method_version, revision)


def period_of(bench: Bench) -> Period:
    return Period(cases=bench.counts.cases, events=bench.counts.events, auroc=bench.auroc)


def rescore_of(protocol: Protocol) -> Rescore | None:
    if protocol.rescore is None:
        return None
    from ..expectations import load_rescore

    return load_rescore(protocol.rescore)
