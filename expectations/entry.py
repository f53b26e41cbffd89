"""Check 1: can this sample support a conclusion?"""

from abc import ABC

from ..core import screening
from ..core.checks import sample_size as rules
from ..core.policy import MIN_GROUPS_WITH_EVENTS
from ..core.records import Finding
from .base import (
    STANDARD,
    Metrics,
    Parameter,
    SampleExpectation,
    counts_in,
    is_parameter,
    rows_with,
)


class EntryExpectation(SampleExpectation, ABC):
    """A rule of check 1."""


class SizeExpectation(EntryExpectation, ABC):
    """A minimum, which an empty batch fails by its own count."""

    def _obstacle(self, metrics: Metrics) -> None:
        return None


class ExpectSomeRows(SizeExpectation):
    """Expect at least one row, which is the only size that a single month needs.

    The observed value is the number of rows.

    Examples
    --------
    >>> rule = ExpectSomeRows(score="score", outcome="fraud")
    >>> rule.expectation_type
    'expect_some_rows'
    """

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).rows

    def _object(self, metrics: Metrics) -> Finding | None:
        return None if counts_in(metrics).rows else Finding.of("no_rows")

    def _sentence(self) -> str:
        return "There must be at least one row."


class ExpectEnoughCases(SizeExpectation):
    """Expect at least `min_cases` rows to have both a score and an outcome.

    The observed value is the number of such rows, or with weights their effective number.

    Examples
    --------
    >>> rule = ExpectEnoughCases(score="score", outcome="fraud", min_cases=1000)
    >>> rule.min_cases
    1000
    """

    min_cases: int | Parameter = STANDARD.min_cases
    success_keys = (*SampleExpectation.success_keys, "min_cases")

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).effective.cases

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.enough_cases(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return f"At least {self._shown('min_cases')} rows must have both $score and $outcome."


class ExpectEnoughEvents(SizeExpectation):
    """Expect at least `min_events` of the cases to be events.

    The observed value is the number of events, or with weights their effective number.

    Examples
    --------
    >>> rule = ExpectEnoughEvents(score="score", outcome="fraud", min_events=40)
    >>> rule.min_events
    40
    """

    min_events: int | Parameter = STANDARD.min_events
    success_keys = (*SampleExpectation.success_keys, "min_events")

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).effective.events

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.enough_events(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return f"At least {self._shown('min_events')} cases must be events in $outcome."


class ExpectEnoughGroupsWithEvents(SizeExpectation):
    """Expect events in at least ten groups, so that an interval over groups is sound.

    The observed value is the number of groups that hold events.

    Examples
    --------
    >>> rule = ExpectEnoughGroupsWithEvents(score="score", outcome="fraud", group="card")
    >>> rule.expectation_type
    'expect_enough_groups_with_events'
    """

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).effective.groups_with_events

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.enough_groups(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        groups = "groups of $group" if self.group else "groups (here, single rows)"
        return f"At least {MIN_GROUPS_WITH_EVENTS} {groups} must hold events."


class ExpectBothOutcomes(EntryExpectation):
    """Expect both events and non-events.

    The observed value is how many of the two outcomes occur.

    Examples
    --------
    >>> rule = ExpectBothOutcomes(score="score", outcome="fraud")
    >>> rule.expectation_type
    'expect_both_outcomes'
    """

    def _observe(self, metrics: Metrics) -> int:
        counts = counts_in(metrics)
        return bool(counts.events) + bool(counts.non_events)

    def _object(self, metrics: Metrics) -> Finding | None:
        return screening.both_outcomes(counts_in(metrics), self._policy())

    def _doubt(self, metrics: Metrics) -> str | None:
        return None if counts_in(metrics).cases else "There are no cases."

    def _sentence(self) -> str:
        return "$outcome must hold both outcomes: events and non-events."


class ExpectScoreToVary(EntryExpectation):
    """Expect the score to take more than one value.

    The observed value is the number of distinct scores.

    Examples
    --------
    >>> rule = ExpectScoreToVary(score="score", outcome="fraud")
    >>> rule.expectation_type
    'expect_score_to_vary'
    """

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).distinct_scores

    def _object(self, metrics: Metrics) -> Finding | None:
        return screening.score_varies(counts_in(metrics), self._policy())

    def _doubt(self, metrics: Metrics) -> str | None:
        return "There are fewer than two cases." if counts_in(metrics).cases < 2 else None

    def _sentence(self) -> str:
        return "$score must take more than one value."


class ExpectFewRowsLeftOut(EntryExpectation):
    """Expect at most a share `max_left_out` of the rows, and of the events, to be unusable.

    The observed value is the share of rows that lack a score or an outcome.

    Examples
    --------
    >>> rule = ExpectFewRowsLeftOut(score="score", outcome="fraud", max_left_out=0.01)
    >>> rule.max_left_out
    0.01
    """

    max_left_out: float | Parameter = STANDARD.max_left_out
    success_keys = (*SampleExpectation.success_keys, "max_left_out")
    observed_style = "pct"

    def _obstacle(self, metrics: Metrics) -> str | None:
        return None if counts_in(metrics).rows else super()._obstacle(metrics)

    def _observe(self, metrics: Metrics) -> float:
        return counts_in(metrics).left_out_share

    def _object(self, metrics: Metrics) -> Finding | None:
        return screening.few_left_out(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        limit = self._shown("max_left_out", factor=100)
        share = f"a share {limit}" if is_parameter(self.max_left_out) else f"{limit}%"
        return f"At most {share} of the rows, and of the events, may lack $score or $outcome."


class ExpectFewRepeatedRows(EntryExpectation):
    """Expect few rows to repeat another in every column. This serves where there is no case id.

    The observed value is the number of repeats that chance does not explain.

    Examples
    --------
    >>> ExpectFewRepeatedRows(score="score", outcome="fraud").expectation_type
    'expect_few_repeated_rows'
    """

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).repeated_rows

    def _object(self, metrics: Metrics) -> Finding | None:
        return screening.few_repeated_rows(counts_in(metrics), self._policy())

    def _sentence(self) -> str:
        return (
            f"At most {screening.MAX_REPEATED:.0%} of the rows, and of the events, may repeat "
            "another in every column, beyond what chance explains."
        )


class ExpectUniqueCaseIds(EntryExpectation):
    """Expect no value of the `case_id` column to repeat.

    The observed value is the number of rows that repeat another row's id.

    Examples
    --------
    >>> rule = ExpectUniqueCaseIds(score="score", outcome="fraud", case_id="id")
    >>> rule.expectation_type
    'expect_unique_case_ids'
    """

    case_id: str

    def _observe(self, metrics: Metrics) -> int:
        return counts_in(metrics).repeated_ids

    def _object(self, metrics: Metrics) -> Finding | None:
        counts, policy = counts_in(metrics), self._policy()
        # When every id is blank, only the rows themselves can show a copy.
        return screening.unique_ids(counts, policy) or screening.few_repeated_rows(counts, policy)

    def _doubt(self, metrics: Metrics) -> str | None:
        return None if rows_with(metrics, self.case_id) else "No case has an id."

    def _sentence(self) -> str:
        return "No row may repeat another's $case_id."
