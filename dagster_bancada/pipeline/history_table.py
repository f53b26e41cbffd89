"""A model's history as a table, with one row a month."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..core.monitoring.alerts import Alert
from ..core.monitoring.history import History
from ..core.monitoring.months import MonthResult
from ..core.operating import OperatingPoint
from ..core.records import Interval
from ..reports.periods import own_auroc, window_auroc
from ..settings import ModelSettings
from .alerts import alerts_of
from .history import stored_history
from .loading import Loader
from .model import Model

Row = dict[str, Any]


def _with_ends(*names: str) -> list[str]:
    return [f"{name}{end}" for name in names for end in ("", "_low", "_high")]


_AT_CUTOFF = ("flag_rate", "recall", "precision", "amount_caught")
# Every table has them all, so that the tables of several models stack.
_TYPE_OF = {
    name: kind
    for kind, names in (
        ("string", ["model", "month", "model_version", "standing", "concerns", "verdict"]),
        ("string", ["degradation_since", "alerts"]),
        ("boolean", ["provisional"]),
        ("Int64", ["cases", "events", "window_cases", "window_events"]),
        ("float64", [*_with_ends("auroc", "window_auroc"), "reference_auroc"]),
        ("float64", ["psi", "volume_ratio", "cutoff", *_with_ends(*_AT_CUTOFF)]),
        ("float64", ["window_flag_rate", "window_recall", "window_precision"]),
        ("string", ["acknowledged_by", "acknowledged_until", "acknowledgement_note"]),
        ("string", ["decision", "signed_by", "signature_note", "fingerprint"]),
        ("Int64", ["result", "round"]),
        ("datetime64[us, UTC]", ["recorded_at"]),
    )
    for name in names
}


def read_history(settings: ModelSettings | str | os.PathLike[str]) -> pd.DataFrame:
    """Return a model's history, with one row for each month that has a verdict or an early notice.

    Parameters
    ----------
    settings : ModelSettings or path
        The model, or its YAML file. Only its storage is read.

    Returns
    -------
    DataFrame
        The months in order, each with its latest result. A figure that was not measured is blank.
        `docs/portfolio.md` describes the columns.
    """
    if not isinstance(settings, ModelSettings):
        settings = ModelSettings.from_yaml(settings)
    return history_table(Model(settings))


def history_table(model: Model) -> pd.DataFrame:
    history = stored_history(model)
    alerts = alerts_of(model, history)
    rows = [_row(model, history, alerts, month) for month in history.standings]
    return pd.DataFrame(rows, columns=[*_TYPE_OF]).astype(_TYPE_OF)


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    So does text after a semicolon or a tab, where a spreadsheet in some locales starts a cell.
    """
    text = {
        name: table[name].str.replace(r"(^|[;\t\r\n])(?=[\s\"]*[=+@-])", r"\1'", regex=True)
        for name in table.select_dtypes("string")
    }
    written: str = table.assign(**text).to_csv(index=False, lineterminator="\n")
    return written


def _row(model: Model, history: History, alerts: Sequence[Alert], month: str) -> Row:
    standing, shift = history.standings[month], history.shifts.get(month)
    row: Row = {
        "model": model.settings.name,
        "month": month,
        "standing": standing.state,
        "concerns": _joined(standing.states() if standing.concerns else []),
        "verdict": standing.verdict,
        "degradation_since": standing.episode and standing.episode.since,
        "alerts": _joined([alert.kind for alert in alerts if alert.month == month]),
    }
    if shift:
        scores = Loader(model, model.setup(month)).stored(month, "scores")
        row |= {"psi": shift.psi, "volume_ratio": shift.volume_ratio}
        row |= {"model_version": scores and scores.model_version}
    if judged := history.results.get(month):
        row |= _of_result(model, judged)
    return row | _at_cutoff(history, month) | _of_decisions(history, month)


def _of_result(model: Model, judged: MonthResult) -> Row:
    point = model.ledger.annex(judged, "operating_point", OperatingPoint)
    cut = point.at_cutoff if point and window_auroc(judged) else None
    return {
        "model_version": judged.model_version,
        "provisional": judged.provisional,
        "cases": judged.alone.cases,
        "events": judged.alone.events,
        "window_cases": judged.result.cases,
        "window_events": judged.result.events,
        **_figure("auroc", own_auroc(judged)),
        **_figure("window_auroc", window_auroc(judged)),
        "reference_auroc": judged.reference and judged.reference.auroc.estimate,
        "cutoff": point.assumptions.cutoff if point else judged.cutoff,
        "window_flag_rate": cut and cut.flagged_share,
        "window_recall": cut and cut.metrics.get("tpr"),
        "window_precision": cut.metrics.get("precision") if cut and cut.flagged else None,
        "fingerprint": model.ledger.fingerprint(judged),
        "result": judged.number,
        "round": judged.round,
        "recorded_at": judged.recorded_at,
    }


def _at_cutoff(history: History, month: str) -> Row:
    """Before there is a reference, a diagnosis is about the window's ends, and not the month."""
    diagnosis, shift = history.diagnoses.get(month), history.shifts.get(month)
    measured = diagnosis.cutoff if diagnosis and diagnosis.against == "reference" else None
    measured = measured or (shift.cutoff if shift else None)
    row: Row = {"cutoff": measured.cutoff} if measured else {}
    for name in _AT_CUTOFF if measured else ():
        change = getattr(measured, name)
        row |= _figure(name, change and change.later)
    return row


def _of_decisions(history: History, month: str) -> Row:
    decisions, hold = history.decisions, history.holds.get(month)
    taken = decisions.acknowledgements_of(month)
    taken = taken or ([hold.acknowledgement] if hold and hold.state == "held" else [])
    ruling = decisions.ruling(month)
    signed = [each for each in decisions.current_signatures(month) if each.decision == ruling]
    row: Row = {
        "decision": ruling or ("superseded" if decisions.signatures_of(month) else None),
        "signed_by": _joined([each.by for each in signed]),
        "signature_note": _joined([each.note for each in signed]),
    }
    for last in taken[-1:]:
        row |= {"acknowledged_by": last.by, "acknowledgement_note": last.note}
        row |= {"acknowledged_until": last.until and str(last.until)}
    return row


def _figure(name: str, figure: Interval | None) -> Row:
    values = (figure.estimate, figure.low, figure.high) if figure else (None,) * 3
    return dict(zip(_with_ends(name), values, strict=True))


def _joined(texts: Sequence[str]) -> str | None:
    return " | ".join(texts) or None
