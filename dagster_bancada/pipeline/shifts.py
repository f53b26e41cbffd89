"""The early notice for one month, from its scores alone."""

import pandas as pd

from ..core.columns import Columns
from ..core.diagnosis import period
from ..core.diagnosis.answer import expectation_finding
from ..core.diagnosis.cutoff import watch_flag_rate
from ..core.diagnosis.expected import expected_auroc
from ..core.diagnosis.records import AtCutoff
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import MonthRows, ScoreShift
from ..core.monitoring.shift import Scores, score_shift
from ..core.monitoring.tables import main_version, of_version, scored_volume
from .diagnosis import cutoff_of, reference_cases
from .loading import Loader
from .model import Model
from .references import frozen_reference
from .windows import MonthWindow, stacked_rows

_RECENT_MONTHS = 7


def measure_shift(model: Model, month: str, *, quiet: bool = False) -> ScoreShift:
    loader = Loader(model, model.setup(month))
    columns, scores = loader.columns, loader.rows_of(month, "scores")
    version = main_version(scores, columns)
    baseline, months = baseline_scores(loader, month, version)
    recent = model.months_through(add_months(month, -1))[-_RECENT_MONTHS:]
    volumes = [s.volume for each in recent if (s := loader.stored(each, "scores")) and s.volume]
    shift = score_shift(
        month,
        Scores.of(of_version(scores, columns, version, main=version), columns),
        None if baseline is None else Scores.of(baseline, columns),
        volume=scored_volume(scores, columns),
        reference_volume=_monthly_volume(loader, baseline, months),
        earlier_volumes=volumes,
        max_psi=model.settings.max_psi,
        max_volume_ratio=model.settings.max_volume_ratio,
    )
    own = period.Scores.of(of_version(scores, columns, version, main=version), columns)
    shift = _with_expected_auroc(shift, loader, version, own, baseline).model_copy(
        update={
            "quiet": quiet,
            "cutoff": _flag_rate(loader, month, version, own, baseline),
            "method_version": loader.setup.protocol.method_version,
        }
    )
    model.ledger.shifts.put(shift, month)
    return shift


def baseline_scores(
    loader: Loader, month: str, version: str | None
) -> tuple[pd.DataFrame | None, list[MonthRows]]:
    """Return the scores that a month's are compared with, and the months that they come from.

    They are those of the version's frozen reference. Until it has one, they are those of its first
    months, which need no labels.
    """
    model, archive = loader.model, loader.model.ledger.rows
    frozen = frozen_reference(MonthWindow(model, month), version)
    months = list(frozen.rows) if frozen and frozen.last < month else []
    for each in [] if months else model.months_through(add_months(month, -1)):
        stored, load = loader.stored(each, "scores"), loader.loaded(each)
        if (
            stored
            and stored.volume
            and stored.model_version == version
            and (load is None or load.usable)
            and archive.has(each, stored.fingerprint)
        ):
            months.append(
                MonthRows(month=each, fingerprint=stored.fingerprint, model_version=version)
            )
            if len(months) == loader.setup.protocol.window_months:
                break
    return (stacked_rows(model.ledger, months, loader.columns, version) if months else None), months


def _with_expected_auroc(
    shift: ScoreShift,
    loader: Loader,
    version: str | None,
    own: period.Scores,
    baseline: pd.DataFrame | None,
) -> ScoreShift:
    frozen = frozen_reference(MonthWindow(loader.model, shift.month), version)
    if baseline is None or frozen is None or frozen.last >= shift.month:
        return shift
    roles = loader.columns.model_dump(include={"score", "outcome", "weight", "higher_is_riskier"})
    reference = reference_cases(baseline, Columns(**roles))
    if (expected := expected_auroc(reference, own)) is None:
        return shift
    findings = (*shift.findings, expectation_finding(expected, reference.auroc, None))
    return shift.model_copy(update={"expected_auroc": expected, "findings": findings})


def _flag_rate(
    loader: Loader,
    month: str,
    version: str | None,
    own: period.Scores,
    baseline: pd.DataFrame | None,
) -> AtCutoff | None:
    """Watch the cut-off. A version with no reference yet is held to the one before it."""
    model, columns = loader.model, loader.columns
    cutoff = earlier_cutoff = model.settings.operating.cutoff
    if cutoff is None:
        return None
    frozen = frozen_reference(MonthWindow(model, month), version)
    stored = (loader.stored(each, "scores") for each in model.months_through(add_months(month, -1)))
    others = [s.model_version for s in stored if s and s.volume and s.model_version != version]
    if others and not (frozen and frozen.last < month):
        baseline, earlier_cutoff = (
            baseline_scores(loader, month, others[-1])[0],
            cutoff_of(model, others[-1]),
        )
    if baseline is None:
        return None
    return watch_flag_rate(
        period.Scores.of(baseline, columns),
        own,
        (cutoff if earlier_cutoff is None else earlier_cutoff, cutoff),
        higher_is_riskier=columns.higher_is_riskier,
        max_ratio=model.settings.max_flag_ratio,
    )


def _monthly_volume(
    loader: Loader, baseline: pd.DataFrame | None, months: list[MonthRows]
) -> float | None:
    """A month in which the version changed counts whole, since volume is about all versions."""
    if baseline is None:
        return None
    stored = [loader.stored(rows.month, "scores") for rows in months]
    if volumes := [each.volume for each in stored if each and each.volume]:
        return sum(volumes) / len(volumes)
    return scored_volume(baseline, loader.columns) / len(months)
