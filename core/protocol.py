"""The eight checks in order, and the one function that turns them into a verdict."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from .bench import Bench
from .caveats import check_caveats, data_caveats, declined_caveats, estimate_caveats
from .checks.control import Controls, control_correctness, control_power
from .checks.gain import Gain, incremental_gain
from .checks.null_mean import Leakage, leakage
from .checks.permutation import Signal, permutation_p
from .checks.sample_size import Entry, sample_size
from .checks.stability import Bands, stability
from .checks.temporal import Periods, temporal
from .columns import Columns
from .policy import LATEST_REVISION, Method, Policy, Revision
from .records import Finding, Interval, Record
from .results import Check, CheckName, Counts, FalsificationTest, Result, Verdict

Nature = Literal[
    "deterministic", "nearly_deterministic", "interval", "hypothesis_test", "threshold_and_test"
]
F = TypeVar("F", bound=Record)

ENTRY_STEP = "validation_sample"


@dataclass(frozen=True)
class Declaration(Generic[F]):
    """One check. The protocol, the asset checks, the pages and the manual's table read this."""

    name: CheckName
    passes_if: str
    verdict: Verdict
    """The verdict if this is the first check to fail."""
    nature: Nature
    measure: Callable[[Bench], Check]
    figures: type[F]
    step: str
    """The step, and Dagster asset, that runs it. Checks that share a measurement share a step."""
    needs: str | None = None
    """The role of a column without which the check does not apply."""

    def figures_of(self, check: Check) -> F | None:
        """Return a check's figures as their record, or None if it measured none."""
        return self.figures.from_dict(check.figures) if check.figures else None

    def applies_to(self, columns: Columns) -> bool:
        return self.needs is None or self.needs in columns.roles()

    def not_run(self, columns: Columns) -> Check:
        """Return the check as it stands when it was not measured."""
        if self.applies_to(columns):
            return Check(name=self.name, status="not_reached")
        finding = Finding.of(f"no_{self.needs}_column")
        return Check(name=self.name, status="not_applicable", findings=(finding,))


def _entry(bench: Bench) -> Check:
    return sample_size(bench.counts, bench.policy)


# fmt: off
SAMPLE_SIZE = Declaration(
    "sample_size", "the sample is valid, with enough cases, events and groups",
    "insufficient_sample", "deterministic", _entry, Entry, ENTRY_STEP)
NULL_MEAN = Declaration(
    "null_mean", "shuffled labels give an AUROC of 0.50, and no leakage probe fires",
    "leakage", "nearly_deterministic", leakage, Leakage, ENTRY_STEP)
CORRECTNESS = Declaration(
    "control_correctness", "the bench recovers a planted signal of known strength",
    "method_defect", "interval", control_correctness, Controls, "positive_control")
POWER = Declaration(
    "control_power", "the planted signal's interval is narrow enough",
    "underpowered", "deterministic", control_power, Record, "positive_control")
SIGNAL = Declaration(
    "permutation_p", "the score separates events better than chance",
    "no_signal", "hypothesis_test", permutation_p, Signal, "signal")
GAIN = Declaration(
    "incremental_gain", "the score adds to the amount and the customer's frequency",
    "no_incremental_gain", "hypothesis_test", incremental_gain, Gain, "incremental_gain")
STABILITY = Declaration(
    "stability", "the AUROC holds across amount bands",
    "unstable", "threshold_and_test", stability, Bands, "stability", needs="amount")
TEMPORAL = Declaration(
    "temporal", "the AUROC has not fallen within the window",
    "temporal_degradation", "interval", temporal, Periods, "temporal_drift", needs="date")

_IN_ORDER: tuple[Declaration[Any], ...] = (
    SAMPLE_SIZE, NULL_MEAN, CORRECTNESS, POWER, SIGNAL, GAIN, STABILITY, TEMPORAL)
# fmt: on
CHECKS: dict[CheckName, Declaration[Any]] = {check.name: check for check in _IN_ORDER}
"""The checks are read in this order, and the first failure gives its verdict."""
VERDICT_OF: dict[CheckName, Verdict] = {name: check.verdict for name, check in CHECKS.items()}
STEPS: dict[str, tuple[CheckName, ...]] = {
    check.step: tuple(each.name for each in _IN_ORDER if each.step == check.step)
    for check in _IN_ORDER
}
"""The checks that each step runs."""
GATE = STEPS[ENTRY_STEP]
"""The checks that must pass before any other is measured."""
STAGES = tuple(names for names in STEPS.values() if names != GATE)


def gate_is_open(checks: Iterable[Check]) -> bool:
    """Tell whether checks 1 and 2 are among these, and passed."""
    return set(GATE) <= {check.name for check in checks if check.status == "passed"}


def run_stage(names: Iterable[CheckName], bench: Bench) -> Sequence[Check]:
    """Measure some checks. One whose column is not mapped comes back as not applicable."""
    columns = bench.sample.columns
    return [
        check.measure(bench) if check.applies_to(columns) else check.not_run(columns)
        for check in (CHECKS[name] for name in names)
    ]


def not_run(name: CheckName, columns: Columns) -> Check:
    """Return a check as it stands when it was not measured."""
    return CHECKS[name].not_run(columns)


def read_in_order(measured: Iterable[Check], columns: Columns) -> tuple[Verdict, tuple[Check, ...]]:
    """Return the verdict and every check. Those after the first failure are `not_reached`."""
    by_name = {check.name: check for check in measured}
    verdict: Verdict = "certified"
    checks = []
    for name, declared in CHECKS.items():
        check = by_name.get(name) or declared.not_run(columns)
        if verdict == "certified" and check.status == "not_reached":
            raise RuntimeError(f"check {name} did not run, and no earlier check failed")
        if verdict != "certified" and check.status != "not_applicable":
            check = check.model_copy(update={"status": "not_reached"})
        elif check.status == "failed":
            entry = SAMPLE_SIZE.figures_of(check) if declared is SAMPLE_SIZE else None
            verdict = "invalid_sample" if entry and not entry.valid else declared.verdict
        checks.append(check)
    return verdict, tuple(checks)


def conclude(
    measured: Iterable[Check],
    *,
    counts: Counts,
    auroc: Interval | None,
    columns: Columns,
    policy: Policy,
    seed: int,
    method: Method,
    declared_by: str,
    revision: Revision = LATEST_REVISION,
    ks: Interval | None = None,
    falsification: Iterable[FalsificationTest] = (),
    caveats: Iterable[Finding] = (),
) -> Result:
    """Turn the measured checks into a result, with its verdict and caveats."""
    verdict, checks = read_in_order(measured, columns)
    decay = TEMPORAL.figures_of(next(check for check in checks if check.name == TEMPORAL.name))
    return Result(
        method_version=method,
        revision=revision,
        verdict=verdict,
        cases=counts.cases,
        events=counts.events,
        groups=counts.groups,
        auroc=auroc,
        ks=ks,
        checks=checks,
        temporal=decay.periods if decay else None,
        falsification=tuple(falsification),
        caveats=(
            *caveats,
            *declined_caveats(counts),
            *check_caveats(checks),
            *estimate_caveats(auroc, counts, columns, policy),
            *data_caveats(counts, policy),
        ),
        missing=next((check.missing for check in checks if check.status == "failed"), None),
        counts=counts,
        no_selection_bias_declared_by=declared_by,
        policy=policy.under(method),
        seed=seed,
        columns=columns,
    )
