"""The seven tests in order, with the two that are short, and how a run compares with its plan."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ...text import as_flags
from ..bench import Bench
from ..columns import Columns
from ..operating.assumptions import Assumptions, Cutoff
from ..operating.point import average_precision_of, hollow_top, ranking_of
from ..operating.records import AveragePrecision
from ..policy import FIRST_METHOD
from ..records import Finding, Interval, Record
from ..results import FalsificationName, FalsificationTest
from .across_sources import AcrossSources, across_sources
from .challenger import Challengers, challenger
from .evidence import (
    Reading,
    blank_caveat,
    no_separation,
    other_score,
    read_share,
    share_kept,
    spelled,
    too_thin,
)
from .lead_time import LeadTime, lead_time
from .list_composition import ListComposition, list_composition
from .within_source import WithinSource, within_source

_WORTHWHILE_MULTIPLE = 2
F = TypeVar("F", bound=Record)


class Ablation(Record):
    """The figures of the ablation test."""

    auroc: Interval | None = None
    ablated_auroc: Interval | None = None
    kept: Interval | None = None


def ablation(bench: Bench, assumed: Assumptions) -> FalsificationTest:
    """Fail if the score keeps too much of its separation with its intended signal masked."""
    column, limit = bench.sample.columns.ablated_score, bench.policy.max_ablated_share
    assert column is not None, "the battery runs this test only with an ablated score"
    score = other_score(bench, column)
    known = ~np.isnan(score)
    caveats = blank_caveat(column, known)
    if thin := too_thin(bench, known, "test_is_thin"):
        return thin.report("ablation", Ablation(), *caveats)

    own, masked = bench.auroc_of(among=known), bench.auroc_of(score, known)
    auroc, ablated = own.measured(), masked.measured()
    reading = no_separation(bench, auroc)
    kept = None if reading else share_kept(masked, own)
    values = {"auroc": auroc.estimate, "ablated": ablated.estimate}
    if kept and kept.estimate < -limit and ablated.is_below(0.5):
        # Read the other way up it would be a shortcut, so it must not pass for a clean ablation.
        finding = Finding.of("other_score_inverted", column=column, auroc=ablated.estimate)
        reading = Reading("inconclusive", finding)
    elif kept:
        reading = read_share(bench, "ablation", kept, limit, wanted_high=False, **values)
    assert reading is not None
    figures = Ablation(auroc=auroc, ablated_auroc=ablated, kept=kept)
    return reading.report("ablation", figures, *caveats)


def prevalence(bench: Bench, assumed: Assumptions) -> FalsificationTest:
    """Fail if the interval of average precision reaches the prevalence, or the top is hollow."""
    found = average_precision_of(bench, ranking_of(bench))
    values = spelled(found.multiple, "multiple") | {
        "precision": found.average_precision.estimate,
        "prevalence": found.prevalence,
    }
    if found.multiple.is_above(1):
        reading = Reading("held", Finding.of("prevalence_held", **values))
    elif _is_only_imprecise(bench, found.multiple):
        reading = Reading("inconclusive", Finding.of("prevalence_unsure", **values))
    else:
        reading = Reading("failed", Finding.of("prevalence_failed", **values))
    if bench.revision > 1 and (hollow := bench.shared(hollow_top)):
        return Reading("failed", hollow).report("prevalence", found, reading.finding)
    return reading.report("prevalence", found)


def _is_only_imprecise(bench: Bench, multiple: Interval) -> bool:
    """One burst at the very top can widen method 2's interval until it reaches 1."""
    ranks = bench.auroc is not None and bench.auroc.is_above(0.5)
    return bench.method != FIRST_METHOD and ranks and not multiple.is_below(_WORTHWHILE_MULTIPLE)


@dataclass(frozen=True)
class Declaration(Generic[F]):
    """One falsification test. Both functions are also given production's cut-offs."""

    name: FalsificationName
    measure: Callable[[Bench, Assumptions], FalsificationTest]
    figures: type[F]
    lacks: Callable[[Columns, Assumptions], Finding | None]
    """What the user must still supply for the test to run."""

    def figures_of(self, test: FalsificationTest) -> F | None:
        """Return a test's figures as their record, or None if it did not run."""
        return self.figures.from_dict(test.figures) if test.figures else None


def _needs(role: str, code: str) -> Callable[[Columns, Assumptions], Finding | None]:
    return lambda columns, assumed: None if getattr(columns, role) else Finding.of(code)


def _needs_history_or_similarity(columns: Columns, assumed: Assumptions) -> Finding | None:
    if (lacking := _history_lacking(columns)) and not columns.similarity:
        return Finding.of("needs_history_or_similarity", flags=as_flags(lacking))
    return None


def _needs_history_and_cutoff(columns: Columns, assumed: Assumptions) -> Finding | None:
    if lacking := _history_lacking(columns) + ["cutoff"] * (not assumed.has_cutoff):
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
    Declaration("prevalence", prevalence, AveragePrecision, lambda columns, assumed: None),
    Declaration(
        "challenger", challenger, Challengers, _needs("challenger_scores", "needs_challenger")
    ),
    Declaration("lead_time", lead_time, LeadTime, _needs_history_and_cutoff),
)
TESTS: dict[FalsificationName, Declaration[Any]] = {test.name: test for test in _IN_ORDER}
NAMES = tuple(TESTS)


def run_battery(
    bench: Bench, *, cutoff: Assumptions | Cutoff | None, gate_is_open: bool
) -> tuple[FalsificationTest, ...]:
    """Run the tests in order, if the sample passed checks 1 and 2. One that cannot run says why."""
    assumed = _assumed(cutoff)

    def run(test: Declaration[Any]) -> FalsificationTest:
        why = test.lacks(bench.sample.columns, assumed)
        if why is None and gate_is_open:
            return test.measure(bench, assumed)
        findings = (why or Finding.of("battery_is_gated"),)
        return FalsificationTest(name=test.name, status="not_run", findings=findings)

    return tuple(map(run, _IN_ORDER))


def planned_tests(
    columns: Columns, cutoff: Assumptions | Cutoff | None
) -> tuple[FalsificationName, ...]:
    """Name the tests that some columns and a cut-off allow.

    Examples
    --------
    >>> planned_tests(Columns(score="score", outcome="fraud", source="channel"), None)
    ('within_source', 'across_sources', 'prevalence')
    """
    assumed = _assumed(cutoff)
    return tuple(test.name for test in _IN_ORDER if test.lacks(columns, assumed) is None)


def _assumed(cutoff: Assumptions | Cutoff | None) -> Assumptions:
    return cutoff if isinstance(cutoff, Assumptions) else Assumptions.checked(cutoff=cutoff)


def against_plan(
    tests: Iterable[FalsificationTest], planned: Iterable[FalsificationName]
) -> tuple[FalsificationTest, ...]:
    """Label a test that ran unplanned `post_hoc`, and a planned one that did not a `deviation`."""
    plan = set(planned)

    def label(test: FalsificationTest) -> FalsificationTest:
        ran, meant = test.status != "not_run", test.name in plan
        labels = {"post_hoc": ran and not meant, "deviation": meant and not ran}
        return test.model_copy(update=labels)

    return tuple(map(label, tests))
