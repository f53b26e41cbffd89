"""Putting a person's decision on record: an acknowledgement, an acceptance or a signature."""

import unicodedata
from datetime import date, datetime, time, timedelta
from typing import Any, get_args
from zoneinfo import ZoneInfo

from ..core.monitoring.calendar import require_month
from ..core.monitoring.course import level_of
from ..core.monitoring.decisions import Acknowledgement, Ruling, Signature
from ..errors import InputError
from .model import Model
from .plan import out_of_date
from .publishing import publish

_LONGEST_NAME, _LONGEST_NOTE = 100, 2000
_SHORTEST_FINGERPRINT = 8
# They reorder what follows them, so that a page would not read as it was written.
_DIRECTIONAL = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def acknowledge(
    model: Model, month: str, *, by: str, note: str, until: str | None = None, accept: bool = False
) -> Acknowledgement:
    """Record who took a month's incidents. With `accept`, its lower level becomes the baseline."""
    declared, timeline = _declaration(model, month, by, note), model.timeline
    month = declared["month"]
    incidents = [each for each in timeline.incidents if month in each.months]
    if not incidents:
        raise InputError(
            f"{month} has no alert to acknowledge. `bancada history` lists those that were raised."
        )
    fall = next((each for each in incidents if each.kind == "degradation" and not each.end), None)
    if until and accept:
        raise InputError("An accepted level has no end. Give either `until` or `accept`.")
    if (until or accept) and not fall:
        raise InputError(
            f"`{'accept' if accept else 'until'}` is about a degradation that is still open, "
            f"and {month} is not part of one. Leave it out."
        )
    parts = _expiry(model, until) if until else {}
    if fall:
        through = max(fall.months)
        if accept:
            _require_known_level(model, month, through)
        level = level_of([timeline.courses[each] for each in fall.months])
        if accept and level.auroc.width is None:
            raise InputError(f"{month} has too few events for its level to serve as the baseline.")
        parts |= {"through": through, "level": level, "accepted": accept}
    kinds = tuple(dict.fromkeys(each.kind for each in incidents))
    taken = Acknowledgement(**declared, **parts, alerts=kinds)
    taken = model.append(taken, model.history.decisions.acknowledgements)
    _show(model)
    return taken


def _expiry(model: Model, until: str) -> dict[str, Any]:
    try:
        day = date.fromisoformat(until)
        end = datetime.combine(day + timedelta(days=1), time(), ZoneInfo(model.settings.time_zone))
    except (ValueError, OverflowError):
        raise InputError("until: write a day as YEAR-MONTH-DAY, such as 2026-09-30.") from None
    if end <= model.now:
        raise InputError(f"until: {day} has passed. Give today or a later day.")
    return {"until": day, "expires_at": end}


def _require_known_level(model: Model, month: str, latest: str) -> None:
    if month != latest:
        raise InputError(
            f"The degradation has gone on since {month}. Read the report of {latest}, "
            "and accept that month's level."
        )
    if model.timeline.final[month].month_refused or month in out_of_date(model):
        raise InputError(
            f"{month} was refused or is out of date, so its level is not known. Mend it and run "
            "it again."
        )


def sign(
    model: Model, month: str, *, by: str, decision: str, note: str, fingerprint: str | None = None
) -> Signature:
    """Bind a decision to the month's latest judgement, which must have `fingerprint` if given."""
    declared = _declaration(model, month, by, note)
    month = declared["month"]
    if decision not in get_args(Ruling):
        raise InputError(f"decision: choose one of {', '.join(get_args(Ruling))}.")
    judged = model.history.judgements.get(month)
    if judged is None:
        raise InputError(f"{month} has no result to sign. `bancada history` lists those stored.")
    if judged.provisional:
        raise InputError(f"{month} is provisional. Sign it once its labels have matured.")
    if month in out_of_date(model):
        raise InputError(f"{month} is out of date. Run it again, then sign it.")
    if fingerprint is not None and len(fingerprint) < _SHORTEST_FINGERPRINT:
        raise InputError(f"fingerprint: give at least {_SHORTEST_FINGERPRINT} of its characters.")
    if not any(
        each and each.startswith((fingerprint or "").lower()) for each in judged.fingerprints
    ):
        raise InputError(
            f"The latest result of {month} is {judged.fingerprint[:12]}, not the one that you "
            "name. Read its report again before you sign."
        )
    signature = Signature.from_dict(
        declared
        | {"decision": decision, "result": judged.number, "fingerprint": judged.fingerprint}
        | {"standing": model.timeline.standings[month].state}
    )
    signature = model.append(signature, model.history.decisions.signatures)
    _show(model)
    return signature


def _show(model: Model) -> None:
    """Write the pages, and again if that overwrote those of a decision made meanwhile."""
    publish(model)
    while (latest := Model(model.settings, model.now)).history.decisions != model.history.decisions:
        publish(model := latest)


def _declaration(model: Model, month: str, by: str, note: str) -> dict[str, Any]:
    """Return the fields that every decision has, checked."""
    return {
        "month": require_month(month),
        "by": _text("by", " ".join(by.split()), _LONGEST_NAME),
        "note": _text("note", "\n".join(note.strip().splitlines()), _LONGEST_NOTE),
        "recorded_at": model.now,
    }


def _text(field: str, text: str, longest: int) -> str:
    if not 0 < len(text) <= longest:
        raise InputError(f"{field}: write from 1 to {longest:,} characters.")
    for character in sorted(set(text) - {"\n", "\t"}):
        is_control = unicodedata.category(character) in ("Cc", "Cs")
        if is_control or unicodedata.bidirectional(character) in _DIRECTIONAL:
            raise InputError(f"{field}: remove the control character U+{ord(character):04X}.")
    return text
