"""A model's timeline as plain data: a table with one row a month, and each month's JSON."""

import os
from collections.abc import Sequence
from typing import Any

import pandas as pd

from ..core.monitoring.answer import Comparison
from ..core.monitoring.history import Judgement
from ..core.monitoring.timeline import Timeline
from ..core.records import Interval
from ..core.results import Period, Status, Temporal
from ..settings import ModelSettings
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
    """Return a model's history, with one row for each month of which anything is known.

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
    return history_table(Model.of(settings))


def history_table(model: Model) -> pd.DataFrame:
    rows = [
        {"model": model.settings.name} | _row(model.timeline, m) for m in model.timeline.standings
    ]
    return pd.DataFrame(rows, columns=[*_TYPE_OF]).astype(_TYPE_OF)


def month_summary(timeline: Timeline, month: str) -> Row:
    """Return a month as `bancada run --json` gives it."""
    judged, shift = timeline.judgements[month], timeline.shifts.get(month)
    course = timeline.courses.get(month)
    found = judged.comparison or (course.comparison if course else None)
    return judged.result.to_dict() | {
        "month": month,
        "standing": timeline.standings[month].to_dict(),
        "alerts": [alert.kind for alert in timeline.alerts if alert.month == month],
        "provisional": judged.provisional,
        "round": judged.round,
        "model_version": judged.model_version,
        "reference_gate": found and _as_periods(found).to_dict(),
        "diagnosis": judged.diagnosis and judged.diagnosis.to_dict(),
        "advice": judged.advice and judged.advice.to_dict(),
        "score_shift": shift and shift.to_dict(),
    }


def _as_periods(found: Comparison) -> Temporal:
    earlier, later = (
        Period(cases=round(side.cases), events=round(side.events), auroc=side.auroc)
        for side in (found.before, found.now)
    )
    status: Status = "failed" if found.fired else "passed"
    return Temporal(fired=found.fired, status=status, drop=found.drop, earlier=earlier, later=later)


def as_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    So does text after a semicolon or a tab, where a spreadsheet in some locales starts a cell.
    """
    text = {
        name: table[name]
        .astype("string")
        .str.replace(r"(^|[;\t\r\n])(?=[\s\"]*[=+@-])", r"\1'", regex=True)
        for name in table.select_dtypes(["string", "object", "category"])
    }
    written: str = table.assign(**text).to_csv(index=False, lineterminator="\n")
    return written


def _row(timeline: Timeline, month: str) -> Row:
    standing, shift = timeline.standings[month], timeline.shifts.get(month)
    load, course = timeline.history.loads.get(month), timeline.courses.get(month)
    row: Row = {
        "month": month,
        "model_version": load and load.rows.model_version,
        "standing": standing.state,
        "concerns": _joined(standing.states() if standing.concerns else []),
        "verdict": standing.verdict,
        "degradation_since": standing.episode and standing.episode.since,
        "alerts": _joined([alert.kind for alert in timeline.alerts if alert.month == month]),
        "psi": shift and shift.psi,
        "volume_ratio": shift and shift.volume_ratio,
        "flag_rate": shift and shift.flag_rate,
    }
    if course and course.comparison and (level := course.comparison.before.auroc):
        row["reference_auroc"] = level.estimate
    if load and load.is_labelled and not timeline.is_refused(month):
        row |= {name: getattr(timeline.judged_figures(month), name) for name in _AT_CUTOFF}
    if judged := timeline.judgements.get(month):
        row |= _of_judgement(judged)
    return row | _of_decisions(timeline, month)


def _of_judgement(judged: Judgement) -> Row:
    """A figure of a sample that failed checks 1 and 2 is withheld."""
    point, result, is_measured = judged.operating, judged.result, judged.result.temporal is not None
    cut = point.at_cutoff if point and is_measured else None
    row: Row = {
        "provisional": judged.provisional,
        "cases": judged.alone.cases,
        "events": judged.alone.events,
        "window_cases": result.cases,
        "window_events": result.events,
        **_figure("auroc", judged.alone.auroc if is_measured else None),
        **_figure("window_auroc", result.auroc if is_measured else None),
        "cutoff": point and point.cutoff,
        "window_flag_rate": cut and cut.flagged_share,
        "window_recall": cut and cut.metrics.get("tpr"),
        "window_precision": cut.metrics.get("precision") if cut and cut.flagged else None,
        "fingerprint": judged.fingerprint,
        "result": judged.number,
        "round": judged.round,
        "recorded_at": judged.recorded_at,
    }
    # The diagnosis has the intervals, where it is about this month alone.
    found, compared = judged.diagnosis, judged.comparison
    is_pooled = compared is not None and compared.fired and len(compared.recent) > 1
    if found and found.cutoff and found.against == "reference" and not is_pooled:
        for name in _AT_CUTOFF:
            row |= _figure(name, change.later) if (change := getattr(found.cutoff, name)) else {}
    return row


def _of_decisions(timeline: Timeline, month: str) -> Row:
    lasting = [each.taken for each in timeline.incidents if each.taken and month in each.months]
    taken = timeline.history.decisions.acknowledgements_of(month)
    taken = taken or [each for each in lasting if each.month <= month]
    ruling = timeline.standings[month].ruling
    signed = [each for each in timeline.current_signatures(month) if each.decision == ruling]
    row: Row = {
        "decision": ruling or ("superseded" if timeline.signatures(month) else None),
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
