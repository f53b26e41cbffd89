"""Everything on record about a model's months, from which standings and alerts follow."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property

from ..diagnosis.records import Diagnosis
from .acknowledged import Hold, holds
from .decisions import NO_DECISIONS, Decisions
from .early_warnings import EarlyWarning, current_stall, early_warnings
from .episodes import Course, Episode, follow
from .months import MonthResult, Observation, ScoreShift
from .standing import Standing, standing_of_month
from .young_labels import Look


class History:
    """The latest result of each month, and what was measured beside the results.

    `lookbacks` observe the months that have no final verdict. They let a later month know of an
    earlier fall, in whatever order the months are run. `now` tells which acknowledgements have
    expired.
    """

    def __init__(
        self,
        results: Iterable[MonthResult],
        shifts: Iterable[ScoreShift] = (),
        lookbacks: Iterable[Observation] = (),
        *,
        decisions: Decisions = NO_DECISIONS,
        now: datetime | None = None,
        diagnoses: Mapping[str, Diagnosis] | None = None,
        looks: Iterable[Look] = (),
    ) -> None:
        self.decisions, self.now = decisions, now
        self.results = {each.month: each for each in sorted(results, key=lambda r: r.month)}
        self.diagnoses = diagnoses or {}
        self.looks = sorted(looks, key=lambda look: look.day)
        self.shifts = {shift.month: shift for shift in shifts}
        self.observations = {seen.month: seen for seen in lookbacks}
        for month, result in self.results.items():
            if not (result.provisional and month in self.observations):
                self.observations[month] = result.observation

    @cached_property
    def courses(self) -> dict[str, Course]:
        return follow(self.observations.values(), self.decisions.acknowledgements)

    @cached_property
    def holds(self) -> dict[str, Hold]:
        judged_at = {month: result.recorded_at for month, result in self.results.items()}
        return holds(self.decisions.acknowledgements, self.courses, self.observations, judged_at)

    @property
    def final_months(self) -> list[str]:
        return [month for month, result in self.results.items() if not result.provisional]

    @property
    def open_episode(self) -> Episode | None:
        """The degradation that is open after the latest final verdict."""
        return self.standings[self.final_months[-1]].episode if self.final_months else None

    @property
    def open_hold(self) -> Hold | None:
        """The acknowledgement of the open degradation, as it stands now."""
        hold = self.holds.get(self.final_months[-1]) if self.open_episode else None
        return hold and hold.at(self.now)

    @cached_property
    def early_warnings(self) -> list[EarlyWarning]:
        return early_warnings(self.looks, {m: self.courses[m] for m in self.final_months})

    @cached_property
    def standings(self) -> dict[str, Standing]:
        """The standing of each month that has a result or an early notice, in month order."""
        stall = current_stall(self.looks)
        noticed = {each.month for each in self.early_warnings if each.state == "pending"}
        noticed |= {stall.first.month} if stall else set()
        return {
            month: standing_of_month(
                month,
                self.results.get(month),
                self.courses[month] if month in self.results else None,
                self.shifts.get(month),
                hold=self.holds.get(month),
                diagnosis=self.diagnoses.get(month),
                warnings=self.early_warnings,
                stalled=stall.first if stall else None,
            )
            for month in sorted({*self.results, *self.shifts, *noticed})
        }
