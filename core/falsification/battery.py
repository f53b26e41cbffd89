"""The seven tests in order, what each needs, and how a run compares with its plan."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from ...text import as_flags
from ..bench import Bench
from ..columns import Columns
from ..operating.records import AveragePrecision
from ..records import Finding, Record
from ..results import FalsificationName, FalsificationTest
from .ablation import Ablation, ablation
from .across_sources import AcrossSources, across_sources
from .challenger import Challengers, challenger
from .lead_time import LeadTime, lead_time
from .list_composition import ListComposition, list_composition
from .prevalence import prevalence
from .within_source import WithinSource, within_source

F = TypeVar("F", bound=Record)


@dataclass(frozen=True)
class Declaration(Generic[F]):
    """One falsification test. Both functions are also given the production cut-off, if any."""

    name: FalsificationName
    measure: Callable[[Bench, float | None], FalsificationTest]
    figures: type[F]
    lacks: Callable[[Columns, float | None], Finding | None]
    """What the user must still supply for the test to run."""

    def figures_of(self, test: FalsificationTest) -> F | None:
        """Return a test's figures as their record, or None if it did not run."""
        return self.figures.from_dict(test.figures) if test.figures else None


def _needs(role: str, code: str) -> Callable[[Columns, float | None], Finding | None]:
    return lambda columns, cutoff: None if getattr(columns, role) else Finding.of(code)


def _needs_history_or_similarity(columns: Columns, cutoff: float | None) -> Finding | None:
    if (lacking := _history_lacking(columns)) and not columns.similarity:
        return Finding.of("needs_history_or_similarity", flags=as_flags(lacking))
    return None


def _needs_history_and_cutoff(columns: Columns, cutoff: float | None) -> Finding | None:
    if lacking := _history_lacking(columns) + ["cutoff"] * (cutoff is None):
        return Finding.of("needs_history_and_cutoff", flags=as_flags(lacking))
    return None


def _history_lacking(columns: Columns) -> list[str]:
    return [role for role in ("group", "date") if role not in columns.roles()]


_IN_ORDER: tuple[Declaration[Any], ...] = (
    Declaration("within_source", within_source, WithinSource, _needs("source", "needs_source")),
    Declaration("across_sources", across_sources, AcrossSources, _needs("source", "needs_source")),
    Declaration("ablation", ablation, Ablation, _needs("ablated_score", "needs_ablated_score")),
    Declaration(
        "list_composition", list_composition, ListComposition, _needs_history_or_similarity
    ),
    Declaration("prevalence", prevalence, AveragePrecision, lambda columns, cutoff: None),
    Declaration(
        "challenger", challenger, Challengers, _needs("challenger_scores", "needs_challenger")
    ),
    Declaration("lead_time", lead_time, LeadTime, _needs_history_and_cutoff),
)
TESTS: dict[FalsificationName, Declaration[Any]] = {test.name: test for test in _IN_ORDER}
NAMES = tuple(TESTS)


def run_battery(
    bench: Bench, *, cutoff: float | None, gate_is_open: bool
) -> tuple[FalsificationTest, ...]:
    """Run the falsification tests in order. One that cannot run says why.

    Parameters
    ----------
    bench : Bench
        The sample, with its policy, seed and method.
    cutoff : float or None
        The score from which production flags cases.
    gate_is_open : bool
        Whether the sample passed checks 1 and 2. If it did not, no test runs.

    Returns
    -------
    tuple of FalsificationTest

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS, population
    >>> from dagster_bancada.core.sample import Sample
    >>> bench = Bench(Sample.from_table(population("high"), POPULATION_COLUMNS), method=2)
    >>> tests = run_battery(bench, cutoff=None, gate_is_open=True)
    >>> [test.name for test in tests if test.status == "held"]
    ['list_composition', 'prevalence']
    """

    def run(test: Declaration[Any]) -> FalsificationTest:
        why = test.lacks(bench.sample.columns, cutoff)
        if why is None and gate_is_open:
            return test.measure(bench, cutoff)
        findings = (why or Finding.of("battery_is_gated"),)
        return FalsificationTest(name=test.name, status="not_run", findings=findings)

    return tuple(map(run, _IN_ORDER))


def planned_tests(columns: Columns, cutoff: float | None) -> tuple[FalsificationName, ...]:
    """Name the tests that some columns and a cut-off allow.

    Parameters
    ----------
    columns : Columns
        Which column plays each role.
    cutoff : float or None
        The score from which production flags cases.

    Returns
    -------
    tuple of str

    Examples
    --------
    >>> planned_tests(Columns(score="score", outcome="fraud", source="channel"), None)
    ('within_source', 'across_sources', 'prevalence')
    """
    return tuple(test.name for test in _IN_ORDER if test.lacks(columns, cutoff) is None)


def against_plan(
    tests: Iterable[FalsificationTest], planned: Iterable[FalsificationName]
) -> tuple[FalsificationTest, ...]:
    """Label the tests that departed from a plan which was recorded beforehand.

    Parameters
    ----------
    tests : iterable of FalsificationTest
        The tests of one result.
    planned : iterable of str
        The names of the tests that were planned.

    Returns
    -------
    tuple of FalsificationTest
        A test that ran unplanned is `post_hoc`. A planned one that did not run is a `deviation`.

    Examples
    --------
    >>> against_plan([FalsificationTest(name="ablation", status="held")], [])[0].post_hoc
    True
    """
    plan = set(planned)

    def label(test: FalsificationTest) -> FalsificationTest:
        ran, meant = test.status != "not_run", test.name in plan
        labels = {"post_hoc": ran and not meant, "deviation": meant and not ran}
        return test.model_copy(update=labels)

    return tuple(map(label, tests))
