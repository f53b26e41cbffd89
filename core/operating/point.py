"""The whole operating point of one sample."""

from typing import Any

from ...text import as_flags
from ..bench import Bench
from ..caveats import declined_caveats
from ..checks.null_mean import measure_probes, null_mean
from ..checks.sample_size import sample_size
from ..records import Finding
from .assumptions import FOR_EXPECTED_COST, Assumptions
from .cards import card_precision_of
from .cost import expected_cost_of
from .loss import weighted_loss_of
from .metrics import Metric
from .ranking import (
    MIN_EVENTS_IN_SLICE,
    TOP_SHARES,
    average_precision_of,
    capture_slices,
    ranking_of,
)
from .records import BestThreshold, CardPrecision, ExpectedCost, OperatingPoint, WeightedLoss
from .sweep import Sweep, amount_caveats
from .thresholds import choose, curves_of, threshold_at

_USUAL_METRICS: tuple[Metric, ...] = ("f1", "g_mean", "balanced_error_rate")


def has_both_outcomes(bench: Bench) -> bool:
    """Tell whether the sample holds both events and non-events."""
    return bool(bench.counts.events and bench.counts.non_events)


def supports_advice(bench: Bench) -> bool:
    """Tell whether the sample passes check 1 and the leakage probes."""
    if sample_size(bench.counts, bench.policy).status != "passed":
        return False
    return null_mean(None, measure_probes(bench.sample), bench.policy).status == "passed"


def measure_operating_point(
    bench: Bench, assumptions: Assumptions | None = None, *, gate_is_open: bool = True
) -> OperatingPoint:
    """Do what `operating_point` does, on a prepared bench.

    `gate_is_open` is False when the caller saw an entry check fail, as only it can with `rescore`.
    """
    assumed, counts = assumptions or Assumptions(), bench.counts
    known: dict[str, Any] = {
        "method_version": bench.method,
        "assumptions": assumed,
        "higher_is_riskier": bench.sample.columns.higher_is_riskier,
        "cases": counts.cases,
        "events": counts.events,
    }
    if not has_both_outcomes(bench):
        why = Finding.of("operating_needs_both_outcomes", cases=counts.cases, events=counts.events)
        return OperatingPoint(**known, findings=(why,))
    if counts.distinct_scores == 1:
        return OperatingPoint(**known, findings=(Finding.of("operating_needs_a_ranking"),))
    if not (gate_is_open and supports_advice(bench)):
        return OperatingPoint(**known, findings=(Finding.of("operating_needs_entry_checks"),))

    ranked = ranking_of(bench, TOP_SHARES)
    capture = capture_slices(bench, ranked, TOP_SHARES)
    sweep = Sweep.of(bench.sample)
    findings = [*declined_caveats(counts), *amount_caveats(bench.sample)]
    if thin := [part.share for part in capture if part.interval_only]:
        findings.append(Finding.of("thin_slices", shares=thin, minimum=MIN_EVENTS_IN_SLICE))
    at_cutoff = None if assumed.cutoff is None else threshold_at(sweep, assumed.cutoff)
    if at_cutoff and at_cutoff.flagged in (0, sweep.confusion.cases):
        code = "cutoff_flags_everything" if at_cutoff.flagged else "cutoff_flags_nothing"
        low, high = sorted(sweep.cutoffs[[1, -1]])
        findings.append(Finding.of(code, cutoff=assumed.cutoff, low=low, high=high))
    return OperatingPoint(
        **known,
        capture=capture,
        average_precision=average_precision_of(bench, ranked),
        best_thresholds=_best_thresholds(sweep, assumed, findings),
        at_cutoff=at_cutoff,
        cost=_cost(bench, sweep, assumed, findings),
        weighted_loss=_weighted_loss(sweep, assumed, findings),
        card_precision=_card_precision(bench, assumed, findings),
        curves=curves_of(sweep),
        findings=tuple(findings),
    )


def _best_thresholds(
    sweep: Sweep, assumed: Assumptions, findings: list[Finding]
) -> tuple[BestThreshold, ...]:
    own = [(assumed.best_by, assumed.constraint)] if assumed.best_by else []
    wanted = dict.fromkeys([*own, *((metric, None) for metric in _USUAL_METRICS)])
    chosen = [choose(sweep, metric, constraint) for metric, constraint in wanted]
    if chosen[0] is None:
        findings.append(Finding.of("constraint_unmet", constraint=assumed.constraint))
    return tuple(best for best in chosen if best)


def _cost(
    bench: Bench, sweep: Sweep, assumed: Assumptions, findings: list[Finding]
) -> ExpectedCost | None:
    if lacking := assumed.lacking(FOR_EXPECTED_COST):
        flags = as_flags(lacking)
        findings.append(Finding.of("cost_needs_assumptions", settings=lacking, flags=flags))
    if bench.sample.amount is None:
        findings.append(Finding.of("cost_needs_amount"))
    return None if lacking or sweep.caught is None else expected_cost_of(bench, sweep, assumed)


def _weighted_loss(
    sweep: Sweep, assumed: Assumptions, findings: list[Finding]
) -> WeightedLoss | None:
    if assumed.false_negative_cost is None:
        findings.append(Finding.of("loss_needs_matrix"))
        return None
    loss = weighted_loss_of(sweep, assumed)
    if loss is None:
        findings.append(Finding.of("loss_needs_amount"))
    return loss


def _card_precision(
    bench: Bench, assumed: Assumptions, findings: list[Finding]
) -> CardPrecision | None:
    columns = bench.sample.columns
    if not (assumed.daily_cards and columns.group and bench.counts.first_day):
        met = {
            "daily_cards": assumed.daily_cards,
            "group": columns.group,
            "date": bench.counts.first_day,
        }
        flags = as_flags(name for name, given in met.items() if not given)
        findings.append(Finding.of("card_precision_needs", flags=flags))
        return None
    cards = card_precision_of(bench.sample, assumed.daily_cards)
    if cards and cards.short_days:
        findings.append(Finding.of("short_days", days=cards.short_days, cards=cards.daily_cards))
    if columns.weight:
        findings.append(Finding.of("card_precision_is_approximate"))
    return cards
