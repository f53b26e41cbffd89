"""Checks 1 and 2 as Great Expectations. Import this before loading a saved suite."""

from .entry import (
    ExpectBothOutcomes,
    ExpectEnoughCases,
    ExpectEnoughEvents,
    ExpectEnoughGroupsWithEvents,
    ExpectFewRowsLeftOut,
    ExpectScoreToVary,
    ExpectSomeRows,
    ExpectUniqueCaseIds,
)
from .gate import ExpectationOutcome, GateOutcome, run_gate
from .leakage import (
    ExpectNoOverwrittenScore,
    ExpectNullMeanNearHalf,
    ExpectPlausibleAuroc,
    ExpectScoredBeforeOutcome,
    ExpectScoringOrderToBeKnown,
)
from .rescore import load_rescore
from .strict import GateError, require_complete, validate_strictly
from .suite import build_suite

__all__ = [
    "ExpectBothOutcomes",
    "ExpectEnoughCases",
    "ExpectEnoughEvents",
    "ExpectEnoughGroupsWithEvents",
    "ExpectFewRowsLeftOut",
    "ExpectNoOverwrittenScore",
    "ExpectNullMeanNearHalf",
    "ExpectPlausibleAuroc",
    "ExpectScoreToVary",
    "ExpectScoredBeforeOutcome",
    "ExpectScoringOrderToBeKnown",
    "ExpectSomeRows",
    "ExpectUniqueCaseIds",
    "ExpectationOutcome",
    "GateError",
    "GateOutcome",
    "build_suite",
    "load_rescore",
    "require_complete",
    "run_gate",
    "validate_strictly",
]
