"""Checks 1, 2 and 8, and a minimum AUROC, as Great Expectations.

Import this package before you load a saved suite, or GX drops these expectations from it.
"""

from .entry import (
    ExpectBothOutcomes,
    ExpectEnoughCases,
    ExpectEnoughEvents,
    ExpectEnoughGroupsWithEvents,
    ExpectFewRepeatedRows,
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
from .performance import ExpectMinimumAuroc, ExpectNoTemporalDegradation
from .rescore import load_rescore
from .strict import GateError, require_complete, validate_strictly
from .suite import build_suite

__all__ = [
    "ExpectBothOutcomes",
    "ExpectEnoughCases",
    "ExpectEnoughEvents",
    "ExpectEnoughGroupsWithEvents",
    "ExpectFewRepeatedRows",
    "ExpectFewRowsLeftOut",
    "ExpectMinimumAuroc",
    "ExpectNoOverwrittenScore",
    "ExpectNoTemporalDegradation",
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
