"""The eight checks in order, and the one function that turns them into a verdict."""

from collections.abc import Callable, Iterable, Sequence

from .bench import Bench
from .caveats import check_caveats, data_caveats, estimate_caveats
from .checks.control import positive_control
from .checks.gain import incremental_gain
from .checks.permutation import permutation_p
from .checks.stability import stability
from .checks.temporal import temporal
from .columns import Columns
from .methods import Method
from .policy import Policy
from .records import Finding, Interval
from .results import Check, CheckName, Counts, FalsificationTest, Result, Temporal, Verdict

# Checks are read in this order, and the first failure gives its verdict.
VERDICT_OF: dict[CheckName, Verdict] = {
    "sample_size": "insufficient_sample",
    "null_mean": "leakage",
    "control_correctness": "method_defect",
    "control_power": "underpowered",
    "permutation_p": "no_signal",
    "incremental_gain": "no_incremental_gain",
    "stability": "unstable",
    "temporal": "temporal_degradation",
}
GATE: tuple[CheckName, ...] = ("sample_size", "null_mean")

# Past the gate: the checks that one measurement yields, and the function that makes it.
STAGES: dict[tuple[CheckName, ...], Callable[[Bench], Sequence[Check]]] = {
    ("control_correctness", "control_power"): positive_control,
    ("permutation_p",): lambda bench: [permutation_p(bench)],
    ("incremental_gain",): lambda bench: [incremental_gain(bench)],
    ("stability",): lambda bench: [stability(bench)],
    ("temporal",): lambda bench: [temporal(bench)],
}
_NEEDS: dict[CheckName, str] = {"stability": "amount", "temporal": "date"}


def gate_is_open(checks: Iterable[Check]) -> bool:
    return set(GATE) <= {check.name for check in checks if check.status == "passed"}


def run_stage(names: tuple[CheckName, ...], bench: Bench) -> Sequence[Check]:
    skipped = [not_run(name, bench.sample.columns) for name in names]
    return skipped if skipped[0].status == "not_applicable" else STAGES[names](bench)


def not_run(name: CheckName, columns: Columns) -> Check:
    if name in _NEEDS and _NEEDS[name] not in columns.roles():
        finding = Finding.of(f"no_{_NEEDS[name]}_column")
        return Check(name=name, status="not_applicable", findings=(finding,))
    return Check(name=name, status="not_reached")


def read_in_order(measured: Iterable[Check], columns: Columns) -> tuple[Verdict, tuple[Check, ...]]:
    """Checks after the first failure keep their figures, and are marked as not interpreted."""
    by_name = {check.name: check for check in measured}
    verdict: Verdict = "certified"
    checks = []
    for name, refusal in VERDICT_OF.items():
        check = by_name.get(name) or not_run(name, columns)
        if verdict == "certified" and check.status == "not_reached":
            raise RuntimeError(f"check {name} did not run, and no earlier check failed")
        if verdict != "certified" and check.status != "not_applicable":
            check = check.model_copy(update={"status": "not_reached"})
        elif check.status == "failed":
            verdict = refusal if check.figures.get("valid", True) else "invalid_sample"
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
    falsification: Iterable[FalsificationTest] = (),
    caveats: Iterable[Finding] = (),
) -> Result:
    verdict, checks = read_in_order(measured, columns)
    periods = checks[-1].figures.get("periods")
    return Result(
        method_version=method,
        verdict=verdict,
        cases=counts.cases,
        events=counts.events,
        groups=counts.groups,
        auroc=auroc,
        checks=checks,
        temporal=Temporal.from_dict(periods) if periods else None,
        falsification=tuple(falsification),
        caveats=(
            *caveats,
            *check_caveats(checks),
            *estimate_caveats(auroc, counts, columns, policy),
            *data_caveats(counts, policy),
        ),
        missing=next((check.missing for check in checks if check.status == "failed"), None),
        counts=counts,
        no_selection_bias_declared_by=declared_by,
        policy=policy,
        seed=seed,
        columns=columns,
    )
