"""Checks 1 and 2 under a policy, as one suite."""

from great_expectations import ExpectationSuite

from ..core.columns import Columns
from ..core.policy import DEFAULT_SEED, Policy
from ..errors import InputError
from ..io.parsing import Conventions
from . import entry, leakage
from .base import SampleExpectation, Scope
from .strict import MANIFEST

_RULES: dict[Scope, tuple[type[SampleExpectation], ...]] = {
    "window": (
        entry.ExpectEnoughCases,
        entry.ExpectEnoughEvents,
        entry.ExpectEnoughGroupsWithEvents,
        entry.ExpectBothOutcomes,
        entry.ExpectScoreToVary,
        entry.ExpectUniqueCaseIds,
        entry.ExpectFewRowsLeftOut,
        leakage.ExpectNullMeanNearHalf,
    ),
    "month": (
        entry.ExpectSomeRows,
        entry.ExpectScoreToVary,
        entry.ExpectUniqueCaseIds,
        entry.ExpectFewRowsLeftOut,
    ),
}
_PROBES: tuple[type[SampleExpectation], ...] = (
    leakage.ExpectScoredBeforeOutcome,
    leakage.ExpectPlausibleAuroc,
    leakage.ExpectNoOverwrittenScore,
    leakage.ExpectScoringOrderToBeKnown,
)


def build_suite(
    columns: Columns,
    policy: Policy | None = None,
    *,
    seed: int = DEFAULT_SEED,
    rescore: str | None = None,
    scope: Scope = "window",
    conventions: Conventions | None = None,
    name: str | None = None,
) -> ExpectationSuite:
    """Every expectation that the mapped columns allow.

    The scope "month" is for one part of a larger sample: it has no minimum size and no shuffles.
    """
    if scope not in _RULES:
        raise InputError(f"scope: {scope!r} is neither 'window' nor 'month'.")
    settings = {
        **columns.model_dump(exclude_none=True),
        **(policy or Policy()).model_dump(),
        "seed": seed,
        "rescore": rescore,
        "scope": scope,
        "conventions": conventions,
    }
    expectations = [
        kind(**{key: value for key, value in settings.items() if key in kind.__fields__})
        for kind in (*_RULES[scope], *_PROBES)
        if all(key in settings for key, field in kind.__fields__.items() if field.required)
    ]
    return ExpectationSuite(
        name=name or f"bancada_{scope}",
        expectations=expectations,
        meta={MANIFEST: [expectation.expectation_type for expectation in expectations]},
    )
