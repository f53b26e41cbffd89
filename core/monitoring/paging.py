"""Who is told: the timeline's alerts, less those already sent.

Good news needs a stated reason and whole evidence. A record that is missing resolves nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from ..records import Record
from .incidents import KINDS, Alert, Incident, Severity
from .timeline import Timeline


class AlertEvent(Record):
    """One change in an alert's state: raised, raised again more gravely, or withdrawn."""

    alert: Alert
    number: int
    withdrawn: bool = False
    is_sent: bool
    opens: str | None = None
    closes: tuple[str, ...] = ()
    """The incidents that it opens and closes, in a service that keeps incidents."""

    @property
    def name(self) -> str:
        state = "correction" if self.withdrawn else self.alert.severity
        return f"{self.alert.key}.{self.number}.{state}"


def news(timeline: Timeline, told: Sequence[AlertEvent]) -> list[AlertEvent]:
    """Return what the timeline says that has not been said yet.

    Parameters
    ----------
    timeline : Timeline
        The model as it stands.
    told : sequence of AlertEvent
        What has been queued so far, oldest first.
    """
    last = {each.alert.key: each for each in told}
    changes = [*_raised(timeline, last), *_withdrawn(timeline, last)]
    events = list(told)
    for alert, withdrawn in changes:
        number = last[alert.key].number + 1 if alert.key in last else 1
        events.append(_event(timeline, events, alert, number, withdrawn))
    return events[len(told) :]


def _raised(timeline: Timeline, last: Mapping[str, AlertEvent]) -> Iterator[tuple[Alert, bool]]:
    rank, still_open = get_args(Severity).index, {each.key for each in timeline.open_incidents}
    for alert in timeline.alerts:
        told = last.get(alert.key)
        if told and not told.withdrawn and told.alert.resolves == alert.resolves:
            is_unheard = told.alert.quiet and not alert.quiet and alert.incident in still_open
            if is_unheard or rank(alert.severity) > rank(told.alert.severity):
                yield alert, False
        elif not (alert.resolves and _rests_on_months(alert)) or timeline.is_settled(alert.month):
            yield alert, False


def _rests_on_months(alert: Alert) -> bool:
    return KINDS[alert.incident_kind].is_revised or alert.incident_kind == "early_warning"


def _withdrawn(timeline: Timeline, last: Mapping[str, AlertEvent]) -> Iterator[tuple[Alert, bool]]:
    raised = {alert.key for alert in timeline.alerts}
    for key, told in last.items():
        if key not in raised and not told.withdrawn and _is_refuted(timeline, told.alert):
            yield told.alert, True


def _is_refuted(timeline: Timeline, alert: Alert) -> bool:
    """Tell whether the alert's month, measured again, now says the opposite."""
    month, kind = alert.month, alert.incident_kind
    if not KINDS[kind].is_revised or month not in timeline.history.loads:
        return False
    covering = [i for i in timeline.incidents if i.kind == kind and month in i.months]
    if alert.resolves:
        return any(each.end is None or each.end.month > month for each in covering)
    if kind in ("score_shift", "cutoff_shift"):
        is_measured = timeline.shifts[month].shifted is not None
    elif kind in ("degradation", "segment_blind"):
        is_measured = month in timeline.courses and bool(timeline.courses[month].comparison)
        course = timeline.courses.get(month)
        # Labels that have gone missing show nothing about the score.
        is_measured &= month in timeline.final and not (
            course and (course.blind or course.fewer_events)
        )
    else:
        is_measured = month in timeline.final
    return is_measured and not covering and timeline.is_settled(month)


def _event(
    timeline: Timeline,
    told: Sequence[AlertEvent],
    alert: Alert,
    number: int,
    withdrawn: bool,
) -> AlertEvent:
    still_open: dict[str, Alert] = {}
    for each in told:
        still_open |= {each.opens: each.alert} if each.opens else {}
        for key in each.closes:
            still_open.pop(key, None)
    incident = _incident_of(timeline, alert)
    own = [
        e for e in told if e.is_sent and incident and _incident_of(timeline, e.alert) is incident
    ]
    judged, load = timeline.judgements.get(alert.month), timeline.history.loads.get(alert.month)
    if alert.kind in ("ack_expired", "level_accepted") and not withdrawn:
        is_sent = not alert.quiet  # A person asked for it, however the month was loaded.
    elif withdrawn:
        was_sent = any(each.is_sent for each in told if each.alert.key == alert.key)
        is_sent = was_sent and not ((record := judged or load) and record.quiet)
    elif alert.resolves:
        is_sent = bool(own) and not alert.quiet
    else:
        is_sent = not alert.quiet and not _is_old_news(alert, incident, own)
    # Late labels can also move an incident's first month, and so its key.
    key = next((each.opens for each in own if each.opens in still_open), alert.incident)
    is_bad = alert.resolves if withdrawn else not alert.resolves and alert.severity != "info"
    # An incident that ended without a message of its own is closed by the next one.
    closes = [
        name
        for name, opener in still_open.items()
        if (its := _incident_of(timeline, opener)) and its.end
        if not _rests_on_months(opener) or timeline.is_settled(its.end.month)
    ]
    if not is_bad and (alert.resolves or (withdrawn and not _lives_on(timeline, told, alert))):
        closes += [name for name in still_open if name == key and name not in closes]
    return AlertEvent(
        alert=alert,
        number=number,
        withdrawn=withdrawn,
        is_sent=is_sent,
        opens=key if is_sent and is_bad else None,
        closes=tuple(name for name in closes if is_sent and not (is_bad and name == key)),
    )


def _is_old_news(alert: Alert, incident: Incident | None, sent: Sequence[AlertEvent]) -> bool:
    """Late labels or a new limit can move an incident's first month, or find one that is over."""
    is_over = incident is not None and incident.end is not None
    if not sent:
        return is_over and alert.incident_kind in ("score_shift", "cutoff_shift")
    if sent[-1].alert.resolves:
        return is_over
    return not (alert.is_news or sent[-1].withdrawn)


def _incident_of(timeline: Timeline, alert: Alert) -> Incident | None:
    """Return the incident that an alert is about, as the timeline has it now."""
    kind = alert.incident_kind
    alike = [each for each in timeline.incidents if each.kind == kind]
    covering = [each for each in alike if KINDS[kind].is_revised and alert.month in each.months]
    named = [each for each in alike if each.key == alert.incident]
    return next(reversed(named or covering), None)


def _lives_on(timeline: Timeline, told: Sequence[AlertEvent], alert: Alert) -> bool:
    """An incident outlives the correction of one of its months."""
    siblings = (each.alert for each in told if each.alert.incident == alert.incident)
    return any((its := _incident_of(timeline, each)) and not its.end for each in siblings)
