"""Check 2: has the score seen its outcome?"""

from abc import ABC
from typing import Any

from great_expectations.expectations.metadata_types import FailureSeverity

from ..core.checks import probes as rules
from ..core.checks.null_mean import Null, null_is_centred
from ..core.checks.sample_size import both_outcomes, sample_size
from ..core.inference.shuffles import SHUFFLES
from ..core.policy import DEFAULT_SEED, MIN_EVENTS_TO_MEASURE, NULL_TOLERANCE
from ..core.records import Finding
from ..core.results import Counts
from ..errors import InputError
from .base import STANDARD, Metrics, SampleExpectation
from .metrics import NULL, PROBES, SAMPLE
from .rescore import require_import_path


class ExpectNullMeanNearHalf(SampleExpectation):
    """Expect shuffled labels to average an AUROC of 0.50. Observes that mean.

    Only with `rescore`, an import path such as "scoring:rescore", can this see a leak.
    It fails unmeasured on a sample that check 1 refuses under the three thresholds given here.
    """

    rescore: str | None = None
    seed: int = DEFAULT_SEED
    min_cases: int = STANDARD.min_cases
    min_events: int = STANDARD.min_events
    max_left_out: float = STANDARD.max_left_out

    metric_dependencies = (SAMPLE, NULL)
    success_keys = (
        *SampleExpectation.success_keys,
        *("rescore", "seed", "min_cases", "min_events", "max_left_out"),
    )
    observed_style = "f3"

    def __init__(self, **arguments: Any) -> None:
        if arguments.get("rescore") is not None:
            require_import_path(arguments["rescore"])
        super().__init__(**arguments)
        if self.seed < 0:
            raise InputError(f"seed: {self.seed} is not a whole number of 0 or more.")

    def _metric_values(self, metric: str) -> dict[str, Any]:
        own = {"entry": self._thresholds(), "seed": self.seed, "rescore": self.rescore}
        return super()._metric_values(metric) | (own if metric == NULL else {})

    def _obstacle(self, counts: Counts) -> str | None:
        entry = sample_size(counts, self._policy())
        if entry.status == "passed":
            return None
        return f"The sample cannot support this test. {entry.findings[0].text()}"

    def _observe(self, metrics: Metrics) -> float:
        null: Null = metrics[NULL]
        return null.mean

    def _object(self, metrics: Metrics) -> Finding | None:
        return null_is_centred(metrics[NULL])

    def _sentence(self) -> str:
        rule = (
            f"Over {SHUFFLES} shuffles of $outcome (seed {self.seed}), the mean AUROC must be "
            f"within {NULL_TOLERANCE} of 0.50, or within its own sampling error."
        )
        if self.rescore:
            return f"{rule} Each shuffle is scored again by $rescore."
        return f"{rule} As $score is fixed, this tests the bench, not the scoring pipeline."


class ProbeExpectation(SampleExpectation, ABC):
    """A sign of leakage that shuffling a fixed score cannot show."""

    metric_dependencies = (SAMPLE, PROBES)

    def _obstacle(self, counts: Counts) -> str | None:
        if self.scope == "window" and (one_sided := both_outcomes(counts, STANDARD)):
            return f"The sample cannot support this test. {one_sided.text()}"
        return super()._obstacle(counts)


def _probes(metrics: Metrics) -> rules.Probes:
    probes: rules.Probes = metrics[PROBES]
    return probes


class ExpectScoredBeforeOutcome(ProbeExpectation):
    """Expect no case to be scored after its outcome was known. Observes the late cases."""

    scored_at: str
    outcome_at: str

    def _observe(self, metrics: Metrics) -> int | None:
        return _probes(metrics).scored_late

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.scored_before_outcome(_probes(metrics), self._policy())

    def _sentence(self) -> str:
        return "No case may have $scored_at later than $outcome_at."


class ExpectPlausibleAuroc(ProbeExpectation):
    """Expect an AUROC under `leakage_auroc`. Observes the AUROC."""

    leakage_auroc: float = STANDARD.leakage_auroc
    success_keys = (*SampleExpectation.success_keys, "leakage_auroc")
    observed_style = "f3"

    def _observe(self, metrics: Metrics) -> float | None:
        return _probes(metrics).auroc

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.plausible_auroc(_probes(metrics), self._policy())

    def _sentence(self) -> str:
        return (
            f"With {MIN_EVENTS_TO_MEASURE} events or more, the AUROC of $score must be under "
            f"{self.leakage_auroc}: a higher one suggests leakage."
        )


class ExpectNoOverwrittenScore(ProbeExpectation):
    """Warn when many events, and no non-event, share one score. Observes those events."""

    severity: FailureSeverity = FailureSeverity.WARNING

    def _observe(self, metrics: Metrics) -> int:
        return _probes(metrics).events_at_one_score

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.no_overwritten_score(_probes(metrics), self._policy())

    def _sentence(self) -> str:
        return "No value of $score should hold a large share of the events and no non-event."


class ExpectScoringOrderToBeKnown(ProbeExpectation):
    """Warn when an outcome is dated only to the day of its score. Observes those cases."""

    scored_at: str
    outcome_at: str
    severity: FailureSeverity = FailureSeverity.WARNING

    def _observe(self, metrics: Metrics) -> int | None:
        return _probes(metrics).scored_on_outcome_day

    def _object(self, metrics: Metrics) -> Finding | None:
        return rules.timing_is_known(_probes(metrics), self._policy())

    def _sentence(self) -> str:
        return "$outcome_at should be precise enough to tell whether $scored_at came first."
