"""How far an acknowledgement reaches. It keeps a degradation quiet until it worsens or expires."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal

from ..records import Finding, Interval, Record
from .decisions import Acknowledgement, SeenDegradation
from .episodes import Course, is_under, own_auroc
from .months import Observation

Courses = Mapping[str, Course]
Observations = Mapping[str, Observation]


class Hold(Record):
    """The acknowledgement that bears on one month of a degradation."""

    acknowledgement: Acknowledgement
    state: Literal["held", "worsened", "expired"]
    finding: Finding

    def at(self, moment: datetime | None) -> "Hold":
        taken = self.acknowledgement
        if self.state != "held" or not taken.has_expired(moment):
            return self
        lapsed = Finding.of("ack_lapsed", by=taken.by, until=str(taken.until), number=taken.number)
        return Hold(acknowledgement=taken, state="expired", finding=lapsed)


def months_of_episode(month: str, courses: Courses) -> list[str]:
    """Return the months of the degradation that is open in this one, in order."""
    own = courses.get(month)
    if own is None or not own.is_open:
        return []
    return [m for m, course in courses.items() if course.is_open and course.episode == own.episode]


def as_seen(months: Sequence[str], observations: Observations) -> SeenDegradation:
    levels = [level for month in months if (level := _level(observations[month]))]
    return SeenDegradation(through=months[-1], auroc=levels[-1] if levels else None)


def months_to_accept(months: Sequence[str], observations: Observations, most: int) -> list[str]:
    """Return the latest months of a degradation that share one level and one model version.

    The month in which the fall was first seen may have begun before it, so it serves only alone.
    """
    last = observations[months[-1]]
    chosen, level = [last.month], own_auroc(last)
    for month in reversed(months[1:-1][-most:]):
        seen, own = observations[month], own_auroc(observations[month])
        differs = (own and level) and (
            is_under(own, level, seen.max_drop) or is_under(level, own, seen.max_drop)
        )
        if len(chosen) == most or differs or seen.model_version != last.model_version:
            break
        chosen.insert(0, month)
    return chosen


def holds(
    acknowledgements: Sequence[Acknowledgement],
    courses: Courses,
    observations: Observations,
    judged_at: Mapping[str, datetime],
) -> dict[str, Hold]:
    """Return the hold on each acknowledged month. A later acknowledgement takes over."""
    found: dict[str, Hold] = {}
    for taken in acknowledgements:
        if taken.degradation is None or taken.accepted:
            continue
        seen, worse = taken.degradation, None
        for month in months_of_episode(taken.month, courses):
            if month >= seen.through:
                worse = worse or _worsening(taken, seen.auroc, observations[month])
            if worse:
                found[month] = Hold(acknowledgement=taken, state="worsened", finding=worse)
            elif month >= taken.month:
                hold = Hold(acknowledgement=taken, state="held", finding=_told(taken))
                found[month] = hold.at(judged_at.get(month)) if month > seen.through else hold
    return found


def _told(taken: Acknowledgement) -> Finding:
    if taken.until:
        return Finding.of("acknowledged_until", by=taken.by, until=str(taken.until))
    return Finding.of("acknowledged", by=taken.by)


def _level(seen: Observation) -> Interval | None:
    """A month too thin to measure alone is known by the later end of its window."""
    later = seen.within.later.auroc if seen.within and seen.within.drop else None
    return own_auroc(seen) or later


def _worsening(taken: Acknowledgement, level: Interval | None, seen: Observation) -> Finding | None:
    now = None if seen.provisional else _level(seen)
    if not (level and now and is_under(now, level, seen.max_drop)):
        return None
    return Finding.of(
        "ack_worsened",
        by=taken.by,
        level=level.estimate,
        auroc=now.estimate,
        month=seen.month,
        number=taken.number,
    )
