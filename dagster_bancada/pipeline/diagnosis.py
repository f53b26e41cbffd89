"""A month's diagnosis against its reference, kept beside its verdict."""

import pandas as pd

from ..core.columns import Columns
from ..core.diagnosis import Diagnosis
from ..core.diagnosis.compare import diagnose, diagnose_sample
from ..core.diagnosis.period import PeriodCases
from ..core.diagnosis.widening import with_columns_of
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import MonthResult, MonthRows, Reference
from ..core.monitoring.tables import of_version, stack_window
from ..core.records import Finding
from ..core.sample import Sample
from .judging import current_result
from .model import Model
from .windows import MonthWindow

_ROLES = {"score", "outcome", "amount", "group", "date", "weight", "source", "segments"}
_ROLES |= {"higher_is_riskier", "score_is_probability"}


def record_diagnosis(window: MonthWindow) -> Diagnosis:
    """Diagnose the month. Until there is a reference, check 8's two periods stand in."""
    result, assumptions = current_result(window), window.model.settings.operating
    if result.reference is None:
        diagnosis = diagnose_sample(window.bench, result.result, assumptions)
    else:
        diagnosis = _against_reference(window, result, result.reference)
        if result.result.temporal and result.result.temporal.fired and not diagnosis.findings:
            halves = diagnose_sample(window.bench, result.result, assumptions)
            told = (Finding.of("of_the_window"), *halves.findings)
            diagnosis = diagnosis.but(within_window=halves, findings=told)
    window.model.ledger.put_annex(result, "diagnosis", diagnosis)
    return diagnosis


def _against_reference(window: MonthWindow, result: MonthResult, reference: Reference) -> Diagnosis:
    settings, columns = window.model.settings, diagnosed_columns(window.setup.columns)
    frozen = stack_window([_widened(window, reference, rows) for rows in reference.rows], columns)
    own = Sample.from_table(window.frame([window.own.rows]), columns)
    same_scale = reference.model_version == result.model_version
    return diagnose(
        reference_cases(frozen, columns),
        PeriodCases(own, groups_before=_groups_before(window), whole_months=1),
        result.protocol.policy,
        settings.operating,
        same_scale=same_scale,
        earlier_cutoff=None if same_scale else cutoff_of(window.model, reference.model_version),
        max_flag_ratio=settings.max_flag_ratio,
    )


def diagnosed_columns(columns: Columns) -> Columns:
    return Columns(**columns.model_dump(include=_ROLES))


def reference_cases(frozen: pd.DataFrame, columns: Columns) -> PeriodCases:
    """Take a reference's rows. A column that they predate is blank."""
    return PeriodCases(Sample.from_table(frozen.reindex(columns=[*columns.kinds()]), columns))


def cutoff_of(model: Model, version: str | None) -> float | None:
    """Return the cut-off that was set when a model version's last month was first judged."""
    results = model.ledger.latest_results()
    months = [month for month, result in results.items() if result.model_version == version]
    # A later run of that month may carry the next version's cut-off.
    return model.ledger.results_of(months[-1])[0].cutoff if months else None


def _widened(window: MonthWindow, reference: Reference, rows: MonthRows) -> pd.DataFrame:
    """Read a frozen month. Columns mapped since then come from the month's latest load."""
    archive, columns = window.model.ledger.rows, window.setup.columns
    frame = archive.read(rows.month, rows.fingerprint)
    if set(diagnosed_columns(columns).kinds()) - set(frame):
        load = window.screen.get(rows.month)
        if load and archive.has(rows.month, load.rows.fingerprint):
            newer = archive.read(rows.month, load.rows.fingerprint)
            frame = with_columns_of(frame, newer, columns)
    return of_version(frame, columns, reference.model_version, main=rows.model_version)


def _groups_before(window: MonthWindow) -> pd.Series | None:
    group, month = window.setup.columns.group, add_months(window.month, -1)
    before = next((rows for rows in window.window.rows if rows.month == month), None)
    if group is None or before is None:
        return None
    return window.model.ledger.rows.read(month, before.fingerprint)[group]
