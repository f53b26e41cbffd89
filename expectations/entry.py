"""Check 1: can this sample support a conclusion?"""

from abc import ABC

from ..core.checks import sample_size as rules
from ..core.policy import MIN_GROUPS_WITH_EVENTS
from ..core.records import Finding
from ..core.results import Counts
from ..text import write
from .base import STANDARD, Metrics, SampleExpectation, counts_in


class EntryExpectation(SampleExpectation, ABC):
    """A rule of check 1."""


class SizeExpectation(EntryExpectation, ABC):
    """A minimum, which an empty batch fails by its own count."""

    def _obstacle(self, counts: Counts) -> None:
        return None


class ExpectSomeRows(SizeExpectation):
    """Expect at least one row: the only size that one month alone needs. Observes the rows."""

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).rows

    def _object(self, metrics: Metrics) -> Finding | None:
        return None if counts_in(metrics).rows else Finding.of("no_rows")

    def _sentence(self) -> str:
        return "There must be at least one row."


class ExpectEnoughCases(SizeExpectation):
    """Expect `min_cases` rows with both a score and an outcome. Observes their number."""

    min_cases: int = STANDARD.min_cases
    success_keys = (*SampleExpectation.success_keys, "min_cases")

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).cases

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.enough_cases(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return f"At least {self.min_cases:,} rows must have both $score and $outcome."


class ExpectEnoughEvents(SizeExpectation):
    """Expect `min_events` events among the cases. Observes their number."""

    min_events: int = STANDARD.min_events
    success_keys = (*SampleExpectation.success_keys, "min_events")

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).events

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.enough_events(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return f"At least {self.min_events:,} cases must be events in $outcome."


class ExpectEnoughGroupsWithEvents(SizeExpectation):
    """Expect events in enough groups to resample. Observes the groups that hold events."""

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).groups_with_events

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.enough_groups(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        groups = "groups of $group" if self.group else "groups (here, single rows)"
        return f"At least {MIN_GROUPS_WITH_EVENTS} {groups} must hold events."


class ExpectBothOutcomes(EntryExpectation):
    """Expect events and non-events. Observes how many of the two outcomes occur."""

    def _observe(self, metrics: Metrics) -> int:
        counts = counts_in(metrics)
        return bool(counts.events) + bool(counts.non_events)

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.both_outcomes(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return "$outcome must hold both outcomes: events and non-events."


class ExpectScoreToVary(EntryExpectation):
    """Expect the cases not to share one score. Observes the distinct scores."""

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).distinct_scores

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.score_varies(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return "$score must take more than one value."


class ExpectFewRowsLeftOut(EntryExpectation):
    """Expect at most `max_left_out` of the rows, and of the events, to be unusable.

    Observes the share of rows with no score or no outcome.
    """

    max_left_out: float = STANDARD.max_left_out
    success_keys = (*SampleExpectation.success_keys, "max_left_out")
    observed_style = "pct"

    def _obstacle(self, counts: Counts) -> str | None:
        return None if counts.rows else super()._obstacle(counts)

    def _observe(self, metrics: Metrics) -> float:
        counts = counts_in(metrics)
        return counts.left_out / counts.rows

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.few_left_out(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        limit = write(100 * self.max_left_out, "number", "en")
        return f"At most {limit}% of the rows, and of the events, may lack $score or $outcome."


class ExpectUniqueCaseIds(EntryExpectation):
    """Expect no case id to repeat. Observes the rows that repeat another's id."""

    case_id: str

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).repeated_ids

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.unique_ids(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return "No row may repeat another's $case_id."
