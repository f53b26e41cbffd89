"""What a period must be to serve as the reference."""

from collections.abc import Mapping, Sequence

from ..bench import Bench
from ..checks.control import positive_control
from ..inference.shuffles import Rescore
from ..protocol import gate_is_open
from ..records import Finding
from ..validation import entry_gate
from .episodes import Course


def can_serve(
    months: Sequence[str],
    courses: Mapping[str, Course],
    version_of: Mapping[str, str | None],
    version: str | None,
) -> bool:
    """Tell whether a window is full and sound enough to be frozen without anybody choosing it.

    The model version must have been in service from its first month to its last. `version_of`
    leaves out the months that were refused.
    """
    ends = (months[0], months[-1])
    is_full = all(month in version_of and version_of[month] == version for month in ends)
    return (
        is_full
        and all(month in courses for month in months if month in version_of)
        and is_sound(months, courses)
    )


def is_sound(months: Sequence[str], courses: Mapping[str, Course]) -> bool:
    """Tell whether no drift gate fired, and no degradation was open, in any of these months."""
    return all(courses[month].can_be_reference for month in months if month in courses)


def holds_a_fall(months: Sequence[str], courses: Mapping[str, Course]) -> bool:
    """Tell whether a pinned period starts before a lasting fall and ends after it.

    A period that lies wholly after a fall may be pinned: that accepts the lower level.
    """
    last = courses.get(months[-1])
    return bool(last and last.is_open and last.episode and last.episode.since > months[0])


def objections_to_reference(bench: Bench, rescore: Rescore | None) -> tuple[Finding, ...]:
    """Why the sample fails checks 1 to 4, if it does."""
    checks = entry_gate(bench, rescore)
    if gate_is_open(checks):
        checks += positive_control(bench)
    return tuple(f for check in checks if check.status == "failed" for f in check.findings)
