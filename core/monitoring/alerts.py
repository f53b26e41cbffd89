"""Which alerts a model's history raises. They depend on the months, never on the order of runs."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from ..diagnosis.records import Variant
from ..policy import FIRST_METHOD
from ..records import Finding, Record
from .calendar import add_months, month_range
from .early_warnings import current_stall
from .episodes import acceptance, still_open
from .history import History
from .months import MonthResult
from .quiet import Change, Judged, verdict_changes
from .standing import explained

Kind = Literal[
    "degradation",
    "unrecovered",
    "blind",
    "verdict_changed",
    "recovered",
    "early_warning",
    "labels_stalled",
    "segment_blind",
    "cutoff_shift",
    "score_shift",
    "run_failed",
    "ack_expired",
    "level_accepted",
]
OF_DECISIONS = ("ack_expired", "level_accepted")
"""These follow from what a person did, so they are sent even about a month loaded quietly."""
LASTING = ("blind", "score_shift")
"""Under method 2, these are raised only in the first month of those that they last."""
Severity = Literal["info", "warning", "critical"]
_MONTHS_BETWEEN_REMINDERS = 3
_AS_A_FALL_PASSES = {"certified", "temporal_degradation"}


class Alert(Record):
    month: str
    kind: Kind
    severity: Severity
    findings: tuple[Finding, ...]
    quiet: bool = False
    """True if the alert is recorded, but sent to nobody."""
    episode: str | None = None
    """The first month of the degradation that this alert belongs to, or closes."""
    variant: Variant | None = None
    """See `Standing.variant`."""


def derive_alerts(history: History, *, start: str, loud_from: str = "") -> list[Alert]:
    """Return the alerts that a history calls for, in month order.

    Parameters
    ----------
    history : History
        The model's months. A provisional result raises nothing.
    start : str
        The model's first month, whose verdict has no earlier one to wait for.
    loud_from : str
        Alerts about earlier months are recorded, but sent to nobody.
    """
    final = {month: result for month, result in history.results.items() if not result.provisional}
    quiet = {month for month, result in final.items() if result.quiet or month < loud_from}
    verdicts = {month: Judged.of(each.result) for month, each in final.items()}
    changes = dict(verdict_changes(verdicts, history.courses, quiet, start))
    alerts = [
        alert.model_copy(update={"quiet": alert.quiet or month in quiet})
        for month in final
        for alert in (
            *_of_decay(month, history, final),
            *_of_blindness(month, history),
            *_of_verdict(month, history, changes.get(month)),
        )
    ]
    for month, shift in history.shifts.items():
        if shift.shifted:
            alerts.append(
                _alert(month, "score_shift", "warning", shift.findings, quiet=shift.quiet)
            )
    alerts += _of_decisions(history)
    alerts += _of_diagnoses(history, final, quiet)
    alerts += _of_young_labels(history)
    return list(_news(sorted(alerts, key=lambda alert: alert.month), history, loud_from))


def _news(alerts: Iterable[Alert], history: History, loud_from: str) -> Iterator[Alert]:
    """Leave out a lasting alert that the month before has raised, for the same cause."""
    heard: dict[tuple[str, Kind, str], bool] = {}
    for alert in alerts:
        judged, shift = history.results.get(alert.month), history.shifts.get(alert.month)
        method = judged.result if judged else shift
        if alert.kind in LASTING and method and not (judged and judged.month_refused):
            cause, is_loud = alert.findings[0].code, not alert.quiet and alert.month >= loud_from
            was_loud = heard.get((add_months(alert.month, -1), alert.kind, cause))
            heard[alert.month, alert.kind, cause] = is_loud or bool(was_loud)
            is_repeat = was_loud or (was_loud is not None and not is_loud)
            if is_repeat and method.method_version != FIRST_METHOD:
                continue
        yield alert


def _of_young_labels(history: History) -> Iterator[Alert]:
    """A withdrawn warning, like a stall that is over, is raised no more. The outbox says so."""
    for each in history.early_warnings:
        if each.state != "withdrawn":
            look = each.look
            yield _alert(each.month, "early_warning", "warning", look.findings, quiet=look.quiet)
    if (stall := current_stall(history.looks)) and stall.is_news and (said := stall.first.stall):
        yield _alert(stall.first.month, "labels_stalled", "warning", [said], quiet=stall.quiet)


def _alert(
    month: str, kind: Kind, severity: Severity, findings: Iterable[Finding], **more: object
) -> Alert:
    return Alert.from_dict(
        {"month": month, "kind": kind, "severity": severity, "findings": tuple(findings), **more}
    )


def _of_decay(month: str, history: History, final: Mapping[str, MonthResult]) -> Iterator[Alert]:
    course = history.courses[month]
    if course.episode is None:
        return
    since, hold, held = course.episode.since, history.holds.get(month), _is_held(month, history)
    variant = history.standings[month].variant
    findings = (*([hold.finding] if hold else []), *explained(course, history.diagnoses.get(month)))
    findings += tuple(each.outcome for each in history.early_warnings if each.settled_in == month)
    if course.state == "degraded":
        severity: Severity = "critical" if course.again else "warning"
        yield _alert(
            month, "degradation", severity, findings, episode=since, quiet=held, variant=variant
        )
    elif course.state == "unrecovered":
        yield _alert(month, "unrecovered", "info", findings, episode=since, quiet=held)
    # Good news waits for the bad news of the months before it, or it would arrive first.
    elif (before := month_range(max(since, min(final)), add_months(month, -1))) and all(
        each in final for each in before
    ):
        yield _alert(month, "recovered", "info", course.findings, episode=since)


def _is_held(month: str, history: History) -> bool:
    return month in history.holds and history.holds[month].state == "held"


def _of_decisions(history: History) -> Iterator[Alert]:
    for month, course in history.courses.items():
        if course.episode and (taken := course.closed_by):
            said = [acceptance(taken), Finding.of("decision_note", note=taken.note)]
            yield _alert(month, "level_accepted", "info", said, episode=course.episode.since)
    hold, episode = history.open_hold, history.open_episode
    if episode and hold and hold.state == "expired":
        taken = hold.acknowledgement
        said = [hold.finding, Finding.of("decision_note", note=taken.note)]
        yield _alert(taken.month, "ack_expired", "warning", said, episode=episode.since)


def _of_diagnoses(
    history: History, final: Mapping[str, MonthResult], quiet: set[str]
) -> Iterator[Alert]:
    """These last until someone acts, so the same news pages at most once a quarter."""
    paged: dict[str, str] = {}
    for month, standing in history.standings.items():
        early = history.shifts.get(month)
        is_history = month in quiet if month in final else bool(early and early.quiet)
        for concern in standing.concerns:
            if concern.kind == "segment_blind":
                news = [f"{s.column} {s.value}" for s in history.diagnoses[month].blind]
            elif concern.kind == "cutoff_shift":
                news = [concern.findings[0].code]
            else:
                continue
            recent = add_months(month, -_MONTHS_BETWEEN_REMINDERS)
            is_quiet = is_history or all(paged.get(each, "") > recent for each in news)
            paged |= dict.fromkeys([] if is_quiet else news, month)
            yield _alert(month, concern.kind, "warning", concern.findings, quiet=is_quiet)


def _of_blindness(month: str, history: History) -> Iterator[Alert]:
    if blind := history.standings[month].has("blind"):
        yield _alert(month, "blind", "warning", (*blind.findings, *_still_open(month, history)))


def _still_open(month: str, history: History) -> list[Finding]:
    """No alert may be read as the whole story of a month in which a degradation is open."""
    episode = history.standings[month].episode
    return [still_open(episode)] if episode and episode.since < month else []


def _of_verdict(month: str, history: History, news: Change | None) -> Iterator[Alert]:
    if news is None:
        return
    result, before = history.results[month].result, news.before
    change = (
        Finding.of("verdict_was", before=before, verdict=result.verdict)
        if before
        else Finding.of("first_verdict", verdict=result.verdict)
    )
    good = result.verdict == "certified" and not history.courses[month].is_open
    # Check 8 fires and falls silent as a known fall passes through the window.
    is_known = _is_held(month, history) or history.courses[month].sees_accepted_fall
    passing = is_known and not good and {before, result.verdict} == _AS_A_FALL_PASSES
    findings = [change, *result.reasons, *news.remarks, *_still_open(month, history)]
    yield _alert(month, "verdict_changed", "info" if good else "warning", findings, quiet=passing)
