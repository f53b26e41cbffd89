"""Checks 1 and 2 under a policy, as one suite."""

from typing import Any

from great_expectations import ExpectationSuite

from ..core.columns import Columns
from ..core.policy import DEFAULT_SEED, Policy, as_settings, choose_method
from ..errors import InputError
from ..io.parsing import Conventions
from . import entry, leakage, performance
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
    columns: Columns | dict[str, Any],
    policy: Policy | dict[str, Any] | None = None,
    *,
    seed: int = DEFAULT_SEED,
    rescore: str | None = None,
    scope: Scope = "window",
    conventions: Conventions | None = None,
    name: str | None = None,
    min_auroc: float | None = None,
    temporal: bool = False,
) -> ExpectationSuite:
    """Build a suite with every expectation of checks 1 and 2 that the mapped columns allow.

    Those checks ask whether the sample can be trusted, so a random score passes them. Pass
    `min_auroc` or `temporal` to judge the score too.

    Parameters
    ----------
    columns : Columns
        Which column plays each role.
    policy : Policy, optional
        The thresholds. The default is the standard mode.
    seed : int, optional
        The seed of every random draw.
    rescore : str, optional
        The import path of the scoring pipeline, as in "scoring:rescore".
    scope : {"window", "month"}, optional
        A month is one part of a larger sample, so it has no minimum size and no shuffles.
    conventions : Conventions, optional
        How text cells are written, where a column alone cannot tell.
    name : str, optional
        The suite's name. The default is "bancada_" and the scope.
    min_auroc : float, optional
        Adds `ExpectMinimumAuroc` with this minimum.
    temporal : bool, optional
        Adds `ExpectNoTemporalDegradation`, which needs a date column.

    Returns
    -------
    ExpectationSuite

    Examples
    --------
    >>> import great_expectations as gx
    >>> context = gx.get_context(mode="ephemeral")
    >>> suite = build_suite(Columns(score="score", outcome="fraud"), min_auroc=0.7)
    >>> suite.expectations[-1].expectation_type
    'expect_minimum_auroc'
    """
    columns, policy = as_settings(Columns, columns), as_settings(Policy, policy)
    if temporal and columns.date is None:
        raise InputError("temporal: check 8 needs a date column. Map one in `columns`.")
    if scope not in _RULES:
        raise InputError(f"scope: {scope!r} is neither 'window' nor 'month'.")
    settings = {
        **columns.model_dump(exclude_none=True),
        **policy.under(choose_method(None, policy)).model_dump(),
        "seed": seed,
        "rescore": rescore,
        "scope": scope,
        "conventions": conventions,
        "min_auroc": min_auroc,
    }
    kinds = [kind for kind in (*_RULES[scope], *_PROBES) if not _unmapped(kind, columns)]
    if columns.case_id is None:
        kinds.insert(kinds.index(entry.ExpectFewRowsLeftOut), entry.ExpectFewRepeatedRows)
    kinds += [performance.ExpectMinimumAuroc] if min_auroc is not None else []
    kinds += [performance.ExpectNoTemporalDegradation] if temporal else []
    expectations = [
        kind(**{key: value for key, value in settings.items() if key in kind.__fields__})
        for kind in kinds
    ]
    return ExpectationSuite(
        name=name or f"bancada_{scope}",
        expectations=expectations,
        meta={MANIFEST: [expectation.expectation_type for expectation in expectations]},
    )


def left_out(columns: Columns, scope: Scope) -> dict[str, list[str]]:
    """Return each expectation that `build_suite` omits, with the unmapped roles that it needs."""
    kinds = (*_RULES[scope], *_PROBES)
    return {kind.__name__: roles for kind in kinds if (roles := _unmapped(kind, columns))}


def _unmapped(kind: type[SampleExpectation], columns: Columns) -> list[str]:
    required = (role for role, field in kind.__fields__.items() if field.required)
    return [role for role in required if getattr(columns, role) is None]
