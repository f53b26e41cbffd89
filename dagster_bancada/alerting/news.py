"""What the stored results say that the outbox does not say yet."""

from collections.abc import Mapping

from ..core.monitoring.alerts import LASTING, OF_DECISIONS, Alert
from ..core.monitoring.calendar import add_months
from ..core.monitoring.months import MonthResult
from ..pipeline.alerts import current_alerts, delivered_before_upgrade
from ..pipeline.freshness import stale_months
from ..pipeline.history import stored_history
from ..pipeline.model import Model
from ..storage.outbox import Entry, Stories
from .destinations import channels
from .failures import failures

_COMPARES_MONTHS = ("verdict_changed", "recovered")
# The end of these is told by another alert, or was a person's own act.
_ENDS_IN_SILENCE = ("unrecovered", "ack_expired")


def news(model: Model, results: Mapping[str, MonthResult], stories: Stories) -> list[Entry]:
    raised: dict[tuple[str, str], Alert] = {
        (a.month, a.kind): a for a in (*current_alerts(model, results), *failures(model))
    }
    entries = []
    for key in sorted({*stories, *raised}):
        story, alert = stories.get(key, []), raised.get(key)
        told = story[-1] if story and not story[-1].withdrawn else None
        if alert and not (told and _repeats(alert, told)):
            entries.append(_entry(model, alert, len(story) + 1, withdrawn=False))
        elif told and not alert and _is_undone(model, told.alert, results):
            entries.append(_entry(model, told.alert, len(story) + 1, withdrawn=True))
    if any(map(_may_come_of_upgrade, entries)):
        settled = delivered_before_upgrade(model, results)
        entries = [
            e.model_copy(update={"channels": ()})
            if _may_come_of_upgrade(e) and e.alert.month in settled
            else e
            for e in entries
        ]
    if any(entry.alert.kind in _COMPARES_MONTHS for entry in entries):
        # Half-way through a refresh, a new month beside an old one is no change.
        stale = {add_months(m, n) for m in stale_months(model, results) for n in (0, 1)}
        entries = [
            e for e in entries if e.alert.kind not in _COMPARES_MONTHS or e.alert.month not in stale
        ]
    return entries


def _entry(model: Model, alert: Alert, number: int, *, withdrawn: bool) -> Entry:
    quiet = (
        alert.quiet
        or (alert.kind not in OF_DECISIONS and alert.month < (model.settings.alerts_from or ""))
        or (withdrawn and alert.kind in _ENDS_IN_SILENCE)
    )
    return Entry(
        alert=alert,
        number=number,
        withdrawn=withdrawn,
        channels=() if quiet else tuple(each.name for each in channels(model.settings.alerts)),
        raised_at=model.now,
        tells_resolution=True,
    )


def _repeats(alert: Alert, told: Entry) -> bool:
    # A month loaded quietly stays quiet, but a later run of it that fails is news.
    is_news = alert.kind == "run_failed" and told.alert.quiet and not alert.quiet
    is_news |= bool(_ended_acknowledgements(alert) - _ended_acknowledgements(told.alert))
    return alert.severity == told.alert.severity and not is_news


def _ended_acknowledgements(alert: Alert) -> set[int]:
    return {f.values["number"] for f in alert.findings if f.code in ("ack_worsened", "ack_lapsed")}


def _is_undone(model: Model, alert: Alert, results: Mapping[str, MonthResult]) -> bool:
    """A month that can no longer be measured has not been shown to be sound."""
    result = results.get(alert.month)
    if alert.kind in LASTING:  # It may only have become a repeat, once an earlier month was run.
        standing = stored_history(model, results).standings.get(alert.month)
        return not (standing and alert.kind in standing.states())
    return alert.kind != "degradation" or bool(result and any(g.drop for g in result.gates))


def _may_come_of_upgrade(entry: Entry) -> bool:
    return entry.number > 1 and entry.alert.kind not in ("run_failed", *OF_DECISIONS)
