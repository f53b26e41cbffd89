"""A month's diagnosis against its reference, kept beside its verdict."""

from collections.abc import Sequence

import pandas as pd

from ..core.columns import Columns
from ..core.diagnosis import Diagnosis
from ..core.diagnosis.compare import diagnose, diagnose_sample
from ..core.diagnosis.period import PeriodCases
from ..core.diagnosis.widening import with_columns_of
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import MonthResult, MonthRows
from ..core.monitoring.tables import of_version, stack_window
from ..core.records import Finding
from ..core.sample import Sample
from .drift import Past
from .judging import current_result
from .model import Model
from .windows import MonthWindow

_ROLES = {"score", "outcome", "amount", "group", "date", "weight", "source", "segments"}
_ROLES |= {"higher_is_riskier", "score_is_probability"}


def record_diagnosis(window: MonthWindow) -> Diagnosis:
    """Diagnose the month against its reference.

    Until there is one, the healthy months stand in during a degradation, and check 8's two periods
    at other times.
    """
    result, assumptions = current_result(window), window.model.settings.operating
    if reference := result.reference:
        diagnosis = _against(window, result, reference.rows, reference.model_version)
    elif healthy := _months_before_the_fall(window, result):
        diagnosis = _against(window, result, healthy, healthy[-1].model_version)
        note = Finding.of("healthy_months_stand_in", first=healthy[0].month, last=healthy[-1].month)
        diagnosis = diagnosis.but(notes=(note, *diagnosis.notes))
    else:
        diagnosis = diagnose_sample(window.bench, result.result, assumptions)
    temporal = result.result.temporal
    if diagnosis.against == "reference" and temporal and temporal.fired and not diagnosis.findings:
        halves = diagnose_sample(window.bench, result.result, assumptions)
        told = (Finding.of("of_the_window"), *halves.findings)
        diagnosis = diagnosis.but(within_window=halves, findings=told)
    window.model.ledger.put_annex(result, "diagnosis", diagnosis)
    return diagnosis


def _months_before_the_fall(window: MonthWindow, result: MonthResult) -> list[MonthRows]:
    """Return one model version's healthy months, if a degradation is open and their rows remain."""
    course = Past(window).course_of(result) if result.observation.window_auroc else None
    if course is None or not course.is_open:
        return []
    archive, healthy = window.model.ledger.rows, window.screen.usable(course.healthy)
    kept = [rows for rows in healthy if archive.has(rows.month, rows.fingerprint)]
    return [rows for rows in kept if rows.model_version == kept[-1].model_version]


def _against(
    window: MonthWindow, result: MonthResult, months: Sequence[MonthRows], version: str | None
) -> Diagnosis:
    settings, columns = window.model.settings, diagnosed_columns(window.setup.columns)
    earlier = stack_window([_widened(window, rows, version) for rows in months], columns)
    own = Sample.from_table(window.frame([window.own.rows]), columns)
    same_scale = version == result.model_version
    return diagnose(
        reference_cases(earlier, columns),
        PeriodCases(own, groups_before=_groups_before(window), whole_months=1),
        result.protocol.policy,
        settings.operating,
        same_scale=same_scale,
        earlier_cutoff=None if same_scale else cutoff_of(window.model, version),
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


def _widened(window: MonthWindow, rows: MonthRows, version: str | None) -> pd.DataFrame:
    """Read an archived month. Columns mapped since then come from the month's latest load."""
    archive, columns = window.model.ledger.rows, window.setup.columns
    frame = archive.read(rows.month, rows.fingerprint)
    if set(diagnosed_columns(columns).kinds()) - set(frame):
        load = window.screen.get(rows.month)
        if load and archive.has(rows.month, load.rows.fingerprint):
            newer = archive.read(rows.month, load.rows.fingerprint)
            frame = with_columns_of(frame, newer, columns)
    return of_version(frame, columns, version, main=rows.model_version)


def _groups_before(window: MonthWindow) -> pd.Series | None:
    group, month = window.setup.columns.group, add_months(window.month, -1)
    before = next((rows for rows in window.window.rows if rows.month == month), None)
    if group is None or before is None:
        return None
    return window.model.ledger.rows.read(month, before.fingerprint)[group]
