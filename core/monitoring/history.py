"""Everything on record about a model's months, from which standings and alerts follow."""

from collections.abc import Iterable
from functools import cached_property

from .episodes import Course, follow
from .months import MonthResult, Observation, ScoreShift
from .standing import Standing, standing_of_month


class History:
    """The latest result of each month, and what was measured beside the results.

    `lookbacks` observe the months that have no final verdict. They let a later month know of an
    earlier fall, in whatever order the months are run.
    """

    def __init__(
        self,
        results: Iterable[MonthResult],
        shifts: Iterable[ScoreShift] = (),
        lookbacks: Iterable[Observation] = (),
    ) -> None:
        self.results = {each.month: each for each in sorted(results, key=lambda r: r.month)}
        self.shifts = {shift.month: shift for shift in shifts}
        self.observations = {seen.month: seen for seen in lookbacks}
        for month, result in self.results.items():
            if not (result.provisional and month in self.observations):
                self.observations[month] = result.observation

    @cached_property
    def courses(self) -> dict[str, Course]:
        return follow(self.observations.values())

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """The standing of each month that has a result or an early notice, in month order."""
        return {
            month: standing_of_month(
                month,
                self.results.get(month),
                self.courses[month] if month in self.results else None,
                self.shifts.get(month),
            )
            for month in sorted({*self.results, *self.shifts})
        }
