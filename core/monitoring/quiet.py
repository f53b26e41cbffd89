"""Under method 2, which changes are news. The verdicts and the standings are not affected."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ..policy import FIRST_METHOD, Method
from ..records import Finding
from ..results import Result, Verdict
from .calendar import add_months
from .episodes import Course

MONTHS_TO_SETTLE = 3
PLAIN_P = 0.002

# A sound score gets these now and then by chance, and a score near a threshold goes to and fro.
_WAVERING = {
    "unstable",
    "temporal_degradation",
    "no_incremental_gain",
    "underpowered",
    "insufficient_sample",
}


class Judged(NamedTuple):
    verdict: Verdict
    method: Method
    is_plain: bool = False
    """True if the amount bands differ so plainly that no second month need say so."""

    @classmethod
    def of(cls, result: Result) -> "Judged":
        p = result.check("stability").figures.get("p")
        is_plain = result.verdict == "unstable" and p is not None and p < PLAIN_P
        return cls(result.verdict, result.method_version, is_plain)


class Change(NamedTuple):
    before: Verdict | None
    """The verdict that the reader last heard of, or None if this is the first."""
    remarks: tuple[Finding, ...] = ()


def verdict_changes(
    final: Mapping[str, Judged],
    courses: Mapping[str, Course],
    quiet: Collection[str],
    start: str,
) -> Iterator[tuple[str, Change]]:
    """Yield each month whose verdict is news, in order.

    A first verdict that is a refusal counts, or a score that was never good would be silent.
    """
    told: list[Verdict] = []  # The refusals that were sent, and that no good news has closed.
    for month, judged in final.items():
        verdict, previous = judged.verdict, final.get(add_months(month, -1))
        before = previous.verdict if previous else None
        is_old = judged.method == FIRST_METHOD
        if previous and add_months(month, -1) in quiet and month not in quiet:
            # Nobody was told of the months before.
            before, told = (before if is_old and before != verdict else None), []
        if previous is None and month != start:
            change = None  # It waits for the month before.
        elif is_old or before is None:
            change = Change(before) if verdict != (before or "certified") else None
        else:
            change = _news(month, final, courses[month], told)
        if change:
            yield month, change
        if change or is_old or before is None:
            told = [] if verdict == "certified" else [*([] if is_old else told), verdict]


def _news(
    month: str, final: Mapping[str, Judged], course: Course, told: list[Verdict]
) -> Change | None:
    earlier = (final.get(add_months(month, -back)) for back in range(MONTHS_TO_SETTLE + 1))
    verdict, *lately = [judged.verdict for judged in earlier if judged]
    if verdict == "certified":
        if not told or course.is_open:
            return None
        if course.state == "recovered" or _WAVERING.isdisjoint(told):
            return Change(told[-1])
        settled = lately[: MONTHS_TO_SETTLE - 1] == [verdict] * (MONTHS_TO_SETTLE - 1)
        held = Finding.of("verdict_settled", months=MONTHS_TO_SETTLE)
        return Change(told[-1], (held,)) if settled else None
    if verdict not in _WAVERING:
        return Change(lately[0]) if verdict != lately[0] else None
    is_borne_out = verdict in lately or course.state == "degraded" or final[month].is_plain
    if verdict in told or not is_borne_out:
        return None
    return Change(told[-1] if told else "certified", (Finding.of("verdict_wavers"),))
