"""The seven tests in order, what each needs, and how a run compares with its plan."""

from collections.abc import Callable, Iterable
from typing import get_args

from ..bench import Bench
from ..columns import Columns
from ..records import Finding
from ..results import FalsificationName, FalsificationTest
from .ablation import ablation
from .across_sources import across_sources
from .challenger import challenger
from .lead_time import lead_time
from .list_composition import list_composition
from .prevalence import prevalence
from .within_source import within_source

NAMES: tuple[FalsificationName, ...] = get_args(FalsificationName)

_BY_COLUMNS_ALONE: dict[FalsificationName, Callable[[Bench], FalsificationTest]] = {
    "within_source": within_source,
    "across_sources": across_sources,
    "ablation": ablation,
    "list_composition": list_composition,
    "prevalence": prevalence,
    "challenger": challenger,
}


def run_battery(
    bench: Bench, *, cutoff: float | None, gate_is_open: bool
) -> tuple[FalsificationTest, ...]:
    """All seven, in order. One that cannot run says why."""
    unmet = _unmet_needs(bench.sample.columns, cutoff)

    def run(name: FalsificationName) -> FalsificationTest:
        if name in unmet or not gate_is_open:
            why = unmet.get(name) or Finding.of("battery_is_gated")
            return FalsificationTest(name=name, status="not_run", findings=(why,))
        if name == "lead_time" and cutoff is not None:
            return lead_time(bench, cutoff)
        return _BY_COLUMNS_ALONE[name](bench)

    return tuple(map(run, NAMES))


def planned_tests(columns: Columns, cutoff: float | None) -> tuple[FalsificationName, ...]:
    """The tests whose needs are mapped."""
    unmet = _unmet_needs(columns, cutoff)
    return tuple(name for name in NAMES if name not in unmet)


def against_plan(
    tests: Iterable[FalsificationTest], planned: Iterable[FalsificationName]
) -> tuple[FalsificationTest, ...]:
    """Label as post hoc what ran unplanned, and as a deviation what was planned and did not run."""
    plan = set(planned)

    def label(test: FalsificationTest) -> FalsificationTest:
        ran, meant = test.status != "not_run", test.name in plan
        labels = {"post_hoc": ran and not meant, "deviation": meant and not ran}
        return test.model_copy(update=labels)

    return tuple(map(label, tests))


def _unmet_needs(columns: Columns, cutoff: float | None) -> dict[FalsificationName, Finding]:
    unmet: dict[FalsificationName, Finding] = {}
    history = [f"--{role}" for role in ("group", "date") if role not in columns.roles()]
    if not columns.source:
        unmet["within_source"] = unmet["across_sources"] = Finding.of("needs_source")
    if not columns.ablated_score:
        unmet["ablation"] = Finding.of("needs_ablated_score")
    if history and not columns.similarity:
        unmet["list_composition"] = Finding.of("needs_history_or_similarity", flags=history)
    if not columns.challenger_scores:
        unmet["challenger"] = Finding.of("needs_challenger")
    if flags := history + ["--cutoff"] * (cutoff is None):
        unmet["lead_time"] = Finding.of("needs_history_and_cutoff", flags=flags)
    return unmet
