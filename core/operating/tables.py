"""Each part of the operating point, straight from a DataFrame or an Arrow table."""

from collections.abc import Iterable
from typing import Any, Literal

import pandas as pd

from ...errors import InputError
from ...io.parsing import Conventions
from ..bench import Bench
from ..columns import Columns
from ..policy import DEFAULT_SEED, Method, Policy
from ..records import Finding
from ..sample import Sample
from .assumptions import Assumptions, Cutoff, Metric
from .cost import expected_cost_of, weighted_loss_of
from .cutoffs import require_columns
from .point import (
    TOP_SHARES,
    average_precision_of,
    capture_slices,
    card_precision_of,
    has_both_outcomes,
    measure_operating_point,
    ranking_of,
    supports_advice,
    top_caveats,
)
from .records import (
    AveragePrecision,
    BestThreshold,
    CaptureSlice,
    CardPrecision,
    ExpectedCost,
    OperatingPoint,
    WeightedLoss,
)
from .thresholds import Sweep, amount_caveats, choose, threshold_table_of


def operating_point(
    frame: Any,
    columns: Columns,
    assumptions: Assumptions | None = None,
    *,
    policy: Policy | None = None,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> OperatingPoint:
    """Measure where to set the cut-off, and what it is worth.

    Parameters
    ----------
    frame, columns, policy, seed, conventions, method
        As in `validate`.
    assumptions : Assumptions, optional
        The operator's costs, volume, capacity and cut-off.

    Returns
    -------
    OperatingPoint
        Every part that the columns and the assumptions allow. Any other part is None, and a
        finding says why. A sample that fails check 1 or a leakage probe gets no part.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> operating_point(population("high"), columns, Assumptions(cutoff=2)).at_cutoff.flagged
    111
    """
    bench = Bench.of(frame, columns, policy, seed, conventions, method)
    require_columns(assumptions or Assumptions(), bench.sample.columns)
    return measure_operating_point(bench, assumptions)


def capture(
    frame: Any,
    columns: Columns,
    shares: Iterable[float] = TOP_SHARES,
    *,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> tuple[CaptureSlice, ...]:
    """Measure the share of the events, and of the lost amount, among the riskiest cases.

    Parameters
    ----------
    frame, columns, seed, conventions, method
        As in `validate`.
    shares : iterable of float, optional
        The top slices, as shares of all cases. The default is 1%, 5%, 10% and 20%.

    Returns
    -------
    tuple of CaptureSlice
        One for each share. It is empty unless both outcomes occur.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> round(capture(population("high"), columns, [0.1])[0].event_share.estimate, 2)
    0.62
    """
    shares = tuple(shares)
    if not all(0 < share <= 1 for share in shares):
        raise InputError("shares: each must be over 0 and at most 1; the top 5% is 0.05.")
    bench = Bench.of(frame, columns, None, seed, conventions, method)
    if not has_both_outcomes(bench):
        return ()
    return capture_slices(bench, ranking_of(bench, shares), shares)


def average_precision(
    frame: Any,
    columns: Columns,
    *,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> AveragePrecision | None:
    """Measure average precision, and compare it with the prevalence.

    Parameters
    ----------
    frame, columns, seed, conventions, method
        As in `validate`.

    Returns
    -------
    AveragePrecision or None
        None unless both outcomes occur.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> average_precision(population("high"), columns).multiple.is_above(1)
    True
    """
    bench = Bench.of(frame, columns, None, seed, conventions, method)
    if not has_both_outcomes(bench):
        return None
    return average_precision_of(bench, ranking_of(bench))


def threshold_table(
    frame: Any, columns: Columns, *, conventions: Conventions | None = None
) -> pd.DataFrame:
    """Tabulate the confusion matrix and its ratios at every possible cut-off.

    Parameters
    ----------
    frame, columns, conventions
        As in `validate`.

    Returns
    -------
    DataFrame
        A row for flagging nothing, with an infinite threshold, and one for each distinct score.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> len(threshold_table(population("high"), columns))
    4001
    """
    return threshold_table_of(Sample.from_table(frame, columns, conventions))


def best_threshold(
    frame: Any,
    columns: Columns,
    best_by: Metric,
    constraint: str | None = None,
    *,
    conventions: Conventions | None = None,
) -> BestThreshold | None:
    """Find the best threshold by one metric.

    Parameters
    ----------
    frame, columns, conventions
        As in `validate`.
    best_by : str
        A metric of the threshold table, such as "f1".
    constraint : str, optional
        A bound that the threshold must meet, such as "tpr>=0.8".

    Returns
    -------
    BestThreshold or None
        None if no threshold meets the constraint, or unless both outcomes occur.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> best = best_threshold(population("high"), columns, "precision", "tpr>=0.8")
    >>> best.threshold.metrics["tpr"] >= 0.8
    True
    """
    metric = _assume(("best_by",), best_by=best_by, constraint=constraint).best_by
    assert metric is not None
    bench = Bench.of(frame, columns, conventions=conventions)
    return choose(Sweep.of(bench.sample), metric, constraint) if has_both_outcomes(bench) else None


def weighted_loss(
    frame: Any,
    columns: Columns,
    *,
    false_negative_cost: float | Literal["amount"],
    false_positive_cost: float,
    true_positive_cost: float | None = None,
    true_negative_cost: float | None = None,
    cutoff: Cutoff | None = None,
    conventions: Conventions | None = None,
) -> WeightedLoss | None:
    """Find the cut-off with the least loss under a cost matrix.

    Parameters
    ----------
    frame, columns, conventions
        As in `validate`.
    false_negative_cost : float or "amount"
        What a missed event costs: a fixed sum, or its own amount.
    false_positive_cost : float
        What a false alarm costs.
    true_positive_cost, true_negative_cost : float, optional
        What right decisions cost. One that is left out adds nothing.
    cutoff : float or dict, optional
        The cut-off in use, whose loss is given too.

    Returns
    -------
    WeightedLoss or None
        None unless both outcomes occur, or if a miss costs its amount and no event has one.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> costs = {"false_negative_cost": 100, "false_positive_cost": 1}
    >>> weighted_loss(population("high"), columns, **costs).flagging_nothing.total
    8000.0
    """
    matrix = _assume(
        ("false_negative_cost",),
        false_negative_cost=false_negative_cost,
        false_positive_cost=false_positive_cost,
        true_positive_cost=true_positive_cost,
        true_negative_cost=true_negative_cost,
        cutoff=cutoff,
    )
    by_amount = matrix.false_negative_cost == "amount"
    if by_amount:
        _require(columns, "A miss that costs its amount", "amount")
    bench = Bench.of(frame, columns, conventions=conventions)
    sample = bench.sample
    loss = weighted_loss_of(sample, Sweep.of(sample), matrix) if has_both_outcomes(bench) else None
    if loss is None:
        return None
    caveats = [*_advice_caveat(bench), *(amount_caveats(sample) if by_amount else ())]
    return loss.model_copy(update={"findings": (*loss.findings, *caveats)})


def expected_cost(
    frame: Any,
    columns: Columns,
    *,
    review_cost: float,
    review_efficacy: float,
    monthly_volume: int,
    monthly_capacity: int,
    cutoff: Cutoff | None = None,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> ExpectedCost | None:
    """Find the cut-offs that cost least in a month, and what they save.

    Parameters
    ----------
    frame, columns, seed, conventions, method
        As in `validate`.
    review_cost : float
        What one manual review costs.
    review_efficacy : float
        The share of a flagged event's amount that the review saves.
    monthly_volume, monthly_capacity : int
        The cases that are scored in a month, and those that the team can review.
    cutoff : float or dict, optional
        The cut-off in use, whose cost is given too.

    Returns
    -------
    ExpectedCost or None
        None unless both outcomes occur and some event has a positive amount.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> review = {"review_cost": 12, "review_efficacy": 0.8, "monthly_capacity": 25}
    >>> cost = expected_cost(population("high"), columns, monthly_volume=700, **review)
    >>> cost.best_within_capacity.monthly_saving.is_above(0)
    True
    """
    stated = {
        "review_cost": review_cost,
        "review_efficacy": review_efficacy,
        "monthly_volume": monthly_volume,
        "monthly_capacity": monthly_capacity,
    }
    assumed = _assume(tuple(stated), **stated, cutoff=cutoff)
    _require(columns, "Expected cost", "amount")
    bench = Bench.of(frame, columns, None, seed, conventions, method)
    sweep = Sweep.of(bench.sample)
    if not has_both_outcomes(bench) or sweep.caught is None:
        return None
    cost = expected_cost_of(bench, sweep, assumed)
    caveats = [*_advice_caveat(bench), *amount_caveats(bench.sample)]
    return cost.model_copy(update={"findings": (*cost.findings, *caveats)})


def card_precision(
    frame: Any, columns: Columns, daily_cards: int, *, conventions: Conventions | None = None
) -> CardPrecision | None:
    """Measure the share of each day's riskiest groups that had an event that day.

    Parameters
    ----------
    frame, columns, conventions
        As in `validate`.
    daily_cards : int
        The groups that the team can check in a day.

    Returns
    -------
    CardPrecision or None
        The mean over the days, or None if no case has a date.

    Examples
    --------
    >>> from dagster_bancada.core import POPULATION_COLUMNS as columns, population
    >>> card_precision(population("high"), columns, daily_cards=5).days
    180
    """
    cards = _assume(("daily_cards",), daily_cards=daily_cards).daily_cards
    assert cards is not None
    _require(columns, "Card precision", "group", "date")
    return card_precision_of(Sample.from_table(frame, columns, conventions), cards)


def _advice_caveat(bench: Bench) -> list[Finding]:
    refused = [] if supports_advice(bench) else [Finding.of("arithmetic_only")]
    return [*refused, *top_caveats(bench)]


def _assume(required: tuple[str, ...], **given: Any) -> Assumptions:
    assumed = Assumptions.checked(**given)
    if lacking := assumed.lacking(required):
        raise InputError(*(f"{name}: this setting is required; add it" for name in lacking))
    return assumed


def _require(columns: Columns, figure: str, *roles: str) -> None:
    if lacking := [f"{role}=..." for role in roles if role not in columns.roles()]:
        raise InputError(f"{figure} needs more columns. Map them: Columns({', '.join(lacking)}).")
