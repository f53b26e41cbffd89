"""Recording who took an alert, and what they decided."""

from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from ..core.monitoring.acknowledged import as_seen, months_of_episode, months_to_accept
from ..core.monitoring.decisions import AcceptedLevel, Acknowledgement
from ..core.monitoring.history import History
from ..errors import InputError
from ..pipeline.alerts import alerts_of
from ..pipeline.decisions import declaration, record
from ..pipeline.freshness import stale_months
from ..pipeline.history import stored_history
from ..pipeline.model import Model
from ..pipeline.references import freeze_accepted
from ..pipeline.windows import MonthWindow
from .failures import failures


def acknowledge(
    model: Model, month: str, *, by: str, note: str, until: str | None = None, accept: bool = False
) -> Acknowledgement:
    """Record who took a month's alerts. With `accept`, its lower level becomes the reference."""
    declared, history = declaration(model, month, by, note), stored_history(model)
    month = declared["month"]
    raised = [a.kind for a in (*alerts_of(model, history), *failures(model)) if a.month == month]
    final = history.final_months
    episode = [each for each in months_of_episode(month, history.courses) if each in final]
    is_open = month in episode and episode[-1] == final[-1] and history.open_episode is not None
    if not raised and not is_open:
        raise InputError(
            f"{month} has no alert to acknowledge. `bancada history` lists those that were raised."
        )
    if until and accept:
        raise InputError("An accepted level has no end. Give either `until` or `accept`.")
    if (until or accept) and not is_open:
        raise InputError(
            f"`{'accept' if accept else 'until'}` is about a degradation that is still open, "
            f"and {month} is not part of one. Leave it out."
        )
    taken = Acknowledgement(
        **declared,
        **(_expiry(model, until) if until else {}),
        alerts=tuple(raised),
        degradation=as_seen(episode, history.observations) if is_open else None,
        accepted=_accepted_level(model, history, month, episode) if accept else None,
    )
    return record(model, taken)


def _expiry(model: Model, until: str) -> dict[str, Any]:
    try:
        day = date.fromisoformat(until)
        end = datetime.combine(day + timedelta(days=1), time(), ZoneInfo(model.settings.time_zone))
    except (ValueError, OverflowError):
        raise InputError("until: write a day as YEAR-MONTH-DAY, such as 2026-09-30.") from None
    if end <= model.now:
        raise InputError(f"until: {day} has passed. Give today or a later day.")
    return {"until": day, "expires_at": end}


def _accepted_level(
    model: Model, history: History, month: str, episode: list[str]
) -> AcceptedLevel:
    """Freeze the reference first, so that no level is accepted that could not serve as one."""
    if month != episode[-1]:
        raise InputError(
            f"The degradation has gone on since {month}. Read the report of {episode[-1]}, "
            "and accept that month's level."
        )
    result = history.results[month]
    if result.month_refused or stale_months(model, {month: result}):
        raise InputError(
            f"{month} was refused or is out of date, so its level is not known. Mend it and run "
            "it again."
        )
    span = months_to_accept(episode, history.observations, result.protocol.window_months or 1)
    frozen = freeze_accepted(MonthWindow(model, month), span[0], result.model_version)
    return AcceptedLevel(
        first=frozen.first, last=frozen.last, model_version=frozen.model_version, auroc=frozen.auroc
    )
