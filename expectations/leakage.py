"""Check 2: has the score seen its outcome?"""

from abc import ABC
from typing import Any

from ..core.checks import null_mean as rules
from ..core.inference.shuffles import SHUFFLES
from ..core.policy import MIN_EVENTS_TO_MEASURE, NULL_TOLERANCE
from ..core.records import Finding
from ..core.screening import both_outcomes
from .base import (
    STANDARD,
    Metrics,
    Parameter,
    ResampledExpectation,
    SampleExpectation,
    counts_in,
    rows_with,
)
from .gx_internals import FailureSeverity
from .metrics import NULL, PROBES, SAMPLE
from .rescore import require_import_path


class ExpectNullMeanNearHalf(ResampledExpectation):
    """Expect the AUROC to average 0.50 when the outcomes are shuffled.

    The observed value is that average. This finds a leak only when `rescore` names the scoring
    pipeline, as in "scoring:rescore". A sample that check 1 refuses fails without being measured.

    Examples
    --------
    >>> rule = ExpectNullMeanNearHalf(score="score", outcome="fraud")
    >>> rule.seed
    2026
    """

    rescore: str | None = None

    metric_dependencies = (SAMPLE, NULL)
    success_keys = (*ResampledExpectation.success_keys, "rescore")

    def __init__(self, **arguments: Any) -> None:
        if arguments.get("rescore") is not None:
            require_import_path(arguments["rescore"])
        super().__init__(**arguments)

    def _metric_values(self, metric: str) -> dict[str, Any]:
        own = {"rescore": self.rescore} if metric == NULL else {}
        return super()._metric_values(metric) | own

    def _observe(self, metrics: Metrics) -> float:
        null: rules.Null = metrics[NULL]
        return null.mean

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.null_is_centred(metrics[NULL])

    def _sentence(self) -> str:
        rule = (
            f"Over {SHUFFLES} shuffles of $outcome (seed $seed), the mean AUROC must be "
            f"within {NULL_TOLERANCE} of 0.50, or within its own sampling error."
        )
        if self.rescore:
            return f"{rule} Each shuffle is scored again by $rescore."
        return f"{rule} As $score is fixed, this tests the shuffling, not the scoring pipeline."


class ProbeExpectation(SampleExpectation, ABC):
    """A sign of leakage that shuffling a fixed score cannot show."""

    metric_dependencies = (SAMPLE, PROBES)

    def _obstacle(self, metrics: Metrics) -> str | None:
        if self.scope == "window" and (one_sided := both_outcomes(counts_in(metrics), STANDARD)):
            return f"The sample cannot support this test. {one_sided.text()}"
        return super()._obstacle(metrics)


def _probes(metrics: Metrics) -> rules.Probes:
    probes: rules.Probes = metrics[PROBES]
    return probes


class TimingExpectation(ProbeExpectation, ABC):
    """A probe that compares the time of each score with the time of its outcome."""

    scored_at: str
    outcome_at: str

    def _doubt(self, metrics: Metrics) -> str | None:
        timed = rows_with(metrics, self.scored_at, self.outcome_at)
        return None if timed else "No case has both times."


class ExpectScoredBeforeOutcome(TimingExpectation):
    """Expect every case to have been scored before its outcome was known.

    The observed value is the number of cases that were scored afterwards.

    Examples
    --------
    >>> rule = ExpectScoredBeforeOutcome(
    ...     score="score", outcome="fraud", scored_at="scored", outcome_at="disputed"
    ... )
    >>> rule.expectation_type
    'expect_scored_before_outcome'
    """

    def _observe(self, metrics: Metrics) -> int | None:
        return _probes(metrics).scored_late

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.scored_before_outcome(_probes(metrics), self._policy())

    def _sentence(self) -> str:
        return "No case may have $scored_at later than $outcome_at."


class ExpectPlausibleAuroc(ProbeExpectation):
    """Expect the AUROC to be under `leakage_auroc`, since a nearly perfect score suggests a leak.

    The observed value is the AUROC. The rule applies from ten events on.

    Examples
    --------
    >>> rule = ExpectPlausibleAuroc(score="score", outcome="fraud")
    >>> rule.leakage_auroc
    0.995
    """

    leakage_auroc: float | Parameter = STANDARD.leakage_auroc
    success_keys = (*SampleExpectation.success_keys, "leakage_auroc")
    observed_style = "f3"

    def _observe(self, metrics: Metrics) -> float | None:
        return _probes(metrics).auroc

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.plausible_auroc(_probes(metrics), self._policy())

    def _doubt(self, metrics: Metrics) -> str | None:
        probes = _probes(metrics)
        if probes.events < MIN_EVENTS_TO_MEASURE:
            return f"The rule needs {MIN_EVENTS_TO_MEASURE} events, and found {probes.events}."
        return "There are no non-events." if probes.auroc is None else None

    def _sentence(self) -> str:
        return (
            f"With {MIN_EVENTS_TO_MEASURE} events or more, the AUROC of $score must be under "
            f"{self._shown('leakage_auroc')}: a higher one suggests leakage."
        )


class ExpectNoOverwrittenScore(ProbeExpectation):
    """Warn when many events share a score that no non-event has.

    That happens when a score is overwritten after a fraud is confirmed. The observed value is the
    largest number of events at one such score.

    Examples
    --------
    >>> rule = ExpectNoOverwrittenScore(score="score", outcome="fraud")
    >>> rule.severity.value
    'warning'
    """

    severity: FailureSeverity = FailureSeverity.WARNING

    def _observe(self, metrics: Metrics) -> int:
        return _probes(metrics).events_at_one_score

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.no_overwritten_score(_probes(metrics), self._policy())

    def _doubt(self, metrics: Metrics) -> str | None:
        return "There are fewer than two events." if _probes(metrics).events < 2 else None

    def _sentence(self) -> str:
        return "No value of $score should hold a large share of the events and no non-event."


class ExpectScoringOrderToBeKnown(TimingExpectation):
    """Warn when an outcome has no time of day and falls on the day of its score.

    Nobody can then tell which came first. The observed value is the number of such cases.

    Examples
    --------
    >>> rule = ExpectScoringOrderToBeKnown(
    ...     score="score", outcome="fraud", scored_at="scored", outcome_at="disputed"
    ... )
    >>> rule.severity.value
    'warning'
    """

    severity: FailureSeverity = FailureSeverity.WARNING

    def _observe(self, metrics: Metrics) -> int | None:
        return _probes(metrics).scored_on_outcome_day

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.timing_is_known(_probes(metrics), self._policy())

    def _sentence(self) -> str:
        return "$outcome_at should be precise enough to tell whether $scored_at came first."
