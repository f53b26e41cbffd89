"""From weekly looks to warnings: one for each episode, which mature months confirm or withdraw."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from ..records import Finding
from .calendar import month_of
from .episodes import Course
from .young_labels import DAYS_BETWEEN_EXPORTS, Look


@dataclass(frozen=True)
class EarlyWarning:
    """The looks that warned of one fall, and what the mature months have made of it."""

    look: Look
    """The first of them, which is the one that is sent."""
    state: Literal["pending", "confirmed", "withdrawn"]
    settled_in: str | None = None

    @property
    def month(self) -> str:
        return _last_month(self.look)

    @property
    def outcome(self) -> Finding:
        return Finding.of(f"early_warning_{self.state}", day=str(self.look.day))


def early_warnings(looks: Iterable[Look], courses: Mapping[str, Course]) -> list[EarlyWarning]:
    """Return the warnings of some looks, given the course of each month with a final verdict."""
    runs: list[list[Look]] = []
    for each in sorted((look for look in looks if look.warns), key=lambda look: look.day):
        # Until the months warned of have their verdicts, a further warning is the same one.
        if runs and (each.already_open or each.judged_through < _last_month(runs[-1][-1])):
            runs[-1].append(each)
        else:
            runs.append([each])
    return [_settle(run, courses) for run in runs if not run[0].already_open]


def _settle(run: Sequence[Look], courses: Mapping[str, Course]) -> EarlyWarning:
    first = run[0]
    # A later look that knew of a degradation is about that one, and must not undo a withdrawal.
    last = _last_month([look for look in run if not look.already_open][-1])
    for month, course in sorted(courses.items()):
        if month >= month_of(first.first_day or first.day) and course.is_open:
            return EarlyWarning(first, "confirmed", month)
        if month >= last and course.sight:
            return EarlyWarning(first, "withdrawn", month)
    return EarlyWarning(first, "pending")


def _last_month(look: Look) -> str:
    return month_of(look.last_day or look.day)


class Stall(NamedTuple):
    first: Look
    is_news: bool
    """A feed that is refreshed once a month stalls every month. That is news only the first time,
    or when a stall outlasts the month."""
    quiet: bool


def current_stall(looks: Iterable[Look]) -> Stall | None:
    """Return the stall of the labels that is going on at the latest look."""
    runs = list(_runs(sorted(looks, key=lambda look: look.day)))
    if not runs or not runs[-1][0].stall:
        return None
    first, last = runs[-1][0], runs[-1][-1]
    is_fresh = len(runs) < 3 or (first.day - runs[-3][-1].day).days > DAYS_BETWEEN_EXPORTS
    is_long = (last.day - first.day).days > DAYS_BETWEEN_EXPORTS
    return Stall(first, is_fresh or is_long, all(look.quiet for look in runs[-1]))


def _runs(looks: Sequence[Look]) -> Iterator[list[Look]]:
    telling = (look for look in looks if look.stall or look.warns is not None)
    return (list(run) for _, run in groupby(telling, key=lambda look: look.stall is None))
