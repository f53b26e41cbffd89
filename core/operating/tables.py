"""Each part of the operating point, straight from a DataFrame or an Arrow table."""

from collections.abc import Iterable
from typing import Any, Literal

import pandas as pd
from pydantic import ValidationError

from ...errors import InputError
from ...io.parsing import Conventions
from ..bench import Bench
from ..caveats import declined_caveats
from ..columns import Columns
from ..methods import Method, choose_method
from ..policy import DEFAULT_SEED, Policy
from ..records import Finding
from ..sample import Sample
from .assumptions import Assumptions
from .cards import card_precision_of
from .cost import expected_cost_of
from .loss import weighted_loss_of
from .metrics import Metric
from .point import has_both_outcomes, measure_operating_point, supports_advice
from .ranking import TOP_SHARES, average_precision_of, capture_slices, ranking_of
from .records import (
    AveragePrecision,
    BestThreshold,
    CaptureSlice,
    CardPrecision,
    ExpectedCost,
    OperatingPoint,
    WeightedLoss,
)
from .sweep import Sweep, amount_caveats
from .thresholds import choose, threshold_table_of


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
    """Every part that the columns and assumptions allow, and a finding for each of the others."""
    return measure_operating_point(
        _bench(frame, columns, conventions, seed, method, policy), assumptions
    )


def capture(
    frame: Any,
    columns: Columns,
    shares: Iterable[float] = TOP_SHARES,
    *,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> tuple[CaptureSlice, ...]:
    """The events and the lost amount in each top share. Empty unless both outcomes occur."""
    shares = tuple(shares)
    if not all(0 < share <= 1 for share in shares):
        raise InputError("shares: each must be over 0 and at most 1; the top 5% is 0.05.")
    bench = _bench(frame, columns, conventions, seed, method)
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
    """Average precision beside the prevalence. None unless both outcomes occur."""
    bench = _bench(frame, columns, conventions, seed, method)
    if not has_both_outcomes(bench):
        return None
    return average_precision_of(bench, ranking_of(bench))


def threshold_table(
    frame: Any, columns: Columns, *, conventions: Conventions | None = None
) -> pd.DataFrame:
    """The confusion matrix and its ratios, for flagging nothing and from each distinct score."""
    return threshold_table_of(Sample.from_table(frame, columns, conventions))


def best_threshold(
    frame: Any,
    columns: Columns,
    best_by: Metric,
    constraint: str | None = None,
    *,
    conventions: Conventions | None = None,
) -> BestThreshold | None:
    """The best threshold by a metric, under a constraint such as `"tpr>=0.8"`.

    None if no threshold meets the constraint, or unless both outcomes occur.
    """
    metric = _assume(("best_by",), best_by=best_by, constraint=constraint).best_by
    assert metric is not None
    bench = _bench(frame, columns, conventions)
    return choose(Sweep.of(bench.sample), metric, constraint) if has_both_outcomes(bench) else None


def weighted_loss(
    frame: Any,
    columns: Columns,
    *,
    false_negative_cost: float | Literal["amount"],
    false_positive_cost: float,
    true_positive_cost: float | None = None,
    true_negative_cost: float | None = None,
    cutoff: float | None = None,
    conventions: Conventions | None = None,
) -> WeightedLoss | None:
    """The loss under a cost matrix. None unless both outcomes, and any amount needed, occur."""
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
    bench = _bench(frame, columns, conventions)
    loss = weighted_loss_of(Sweep.of(bench.sample), matrix) if has_both_outcomes(bench) else None
    if loss is None:
        return None
    caveats = [*_advice_caveat(bench), *(amount_caveats(bench.sample) if by_amount else ())]
    return loss.model_copy(update={"findings": (*loss.findings, *caveats)})


def expected_cost(
    frame: Any,
    columns: Columns,
    *,
    review_cost: float,
    review_efficacy: float,
    monthly_volume: int,
    monthly_capacity: int,
    cutoff: float | None = None,
    seed: int = DEFAULT_SEED,
    conventions: Conventions | None = None,
    method: Method | None = None,
) -> ExpectedCost | None:
    """The best cut-offs and their monthly saving. None unless both outcomes and a loss occur."""
    stated = {
        "review_cost": review_cost,
        "review_efficacy": review_efficacy,
        "monthly_volume": monthly_volume,
        "monthly_capacity": monthly_capacity,
    }
    assumed = _assume(tuple(stated), **stated, cutoff=cutoff)
    _require(columns, "Expected cost", "amount")
    bench = _bench(frame, columns, conventions, seed, method)
    sweep = Sweep.of(bench.sample)
    if not has_both_outcomes(bench) or sweep.caught is None:
        return None
    cost = expected_cost_of(bench, sweep, assumed)
    caveats = [*_advice_caveat(bench), *amount_caveats(bench.sample)]
    return cost.model_copy(update={"findings": (*cost.findings, *caveats)})


def card_precision(
    frame: Any, columns: Columns, daily_cards: int, *, conventions: Conventions | None = None
) -> CardPrecision | None:
    """The mean share of each day's top groups that had an event. None if no case has a date."""
    cards = _assume(("daily_cards",), daily_cards=daily_cards).daily_cards
    assert cards is not None
    _require(columns, "Card precision", "group", "date")
    return card_precision_of(Sample.from_table(frame, columns, conventions), cards)


def _advice_caveat(bench: Bench) -> list[Finding]:
    refused = [] if supports_advice(bench) else [Finding.of("arithmetic_only")]
    return [*refused, *declined_caveats(bench.counts)]


def _bench(
    frame: Any,
    columns: Columns,
    conventions: Conventions | None,
    seed: int = DEFAULT_SEED,
    method: Method | None = None,
    policy: Policy | None = None,
) -> Bench:
    policy = policy or Policy()
    method = choose_method(method, policy)
    return Bench(Sample.from_table(frame, columns, conventions), policy, seed, method)


def _assume(required: tuple[str, ...], **given: Any) -> Assumptions:
    try:
        assumed = Assumptions(**given)
    except ValidationError as error:
        raise InputError.from_validation(error) from None
    if lacking := assumed.lacking(required):
        raise InputError(*(f"{name}: this setting is required; add it" for name in lacking))
    return assumed


def _require(columns: Columns, figure: str, *roles: str) -> None:
    if lacking := [f"{role}=..." for role in roles if role not in columns.roles()]:
        raise InputError(f"{figure} needs more columns. Map them: Columns({', '.join(lacking)}).")
