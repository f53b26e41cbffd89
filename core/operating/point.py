"""The whole operating point of one sample."""

from datetime import timedelta
from itertools import zip_longest
from typing import Any

import numpy as np
from scipy import special

from ...text import as_flags
from ..bench import Bench
from ..caveats import declined_caveats
from ..checks.null_mean import measure_probes, null_mean
from ..checks.sample_size import sample_size
from ..estimators.arrays import Floats
from ..estimators.cases import effective_number
from ..inference.estimate import Ranked
from ..records import Finding
from ..sample import Sample
from .assumptions import FOR_EXPECTED_COST, Assumptions, Metric
from .cost import expected_cost_of, weighted_loss_of
from .cutoffs import cutoff_caveats, cutoff_of_rows, cutoffs_in
from .records import (
    AveragePrecision,
    BestThreshold,
    CaptureSlice,
    CardPrecision,
    ExpectedCost,
    OperatingPoint,
    Threshold,
    WeightedLoss,
)
from .thresholds import (
    Sweep,
    amount_caveats,
    as_risk,
    choose,
    curves_of,
    cutoff_of_cases,
    lost_amounts,
    threshold_in,
)

_USUAL_METRICS: tuple[Metric, ...] = ("f1", "g_mean", "balanced_error_rate")
TOP_SHARES = (0.01, 0.05, 0.10, 0.20)
MIN_EVENTS_IN_SLICE = 15
# A top slice is hollow if the band under it has this many times its events, far beyond chance.
_TIMES_THE_TOP, _HOLLOW_LEVEL = 3, 1e-4
_SLICES_TRIED = np.geomspace(0.0002, 0.25, 40)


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
        "assumptions": _of_its_days(assumed, bench),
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
    findings = [*top_caveats(bench), *amount_caveats(bench.sample)]
    if thin := [part.share for part in capture if part.interval_only]:
        findings.append(Finding.of("thin_slices", shares=thin, minimum=MIN_EVENTS_IN_SLICE))
    at_cutoff, at_decline_cutoff = _in_use(bench, assumed, findings)
    return OperatingPoint(
        **known,
        capture=capture,
        average_precision=average_precision_of(bench, ranked),
        best_thresholds=_best_thresholds(sweep, assumed, findings),
        at_cutoff=at_cutoff,
        at_decline_cutoff=at_decline_cutoff,
        cost=_cost(bench, sweep, assumed, findings),
        weighted_loss=_weighted_loss(bench, sweep, assumed, findings),
        card_precision=_card_precision(bench, assumed, findings),
        curves=curves_of(sweep),
        findings=tuple(findings),
    )


def _of_its_days(assumed: Assumptions, bench: Bench) -> Assumptions:
    """A cut-off that is planned for later is no part of this sample's record."""
    first, last = bench.counts.first_day, bench.counts.last_day
    if first is None or last is None:
        return assumed
    return assumed.model_copy(update=cutoffs_in(assumed, first, last + timedelta(days=1)))


def _in_use(
    bench: Bench, assumed: Assumptions, findings: list[Finding]
) -> tuple[Threshold | None, Threshold | None]:
    """What production flags, and what it declines, with each case under its own cut-offs."""
    sample, own = bench.sample, cutoff_of_cases(assumed, bench.sample)
    if own is None:
        findings += [Finding.of("no_cutoff_then")] if assumed.has_cutoff else []
        return None, None
    flags = threshold_in(Sweep.in_use(sample, own), 1)
    findings += [*cutoff_caveats(own), *_unknown_outcomes(bench, assumed, flags)]
    if flags.flagged_share in (0, 1):
        code = "cutoff_flags_everything" if flags.flagged else "cutoff_flags_nothing"
        low, high = sorted(as_risk(sample, score) for score in sample.score[[0, -1]])
        findings.append(Finding.of(code, cutoff=flags.cutoff, low=low, high=high))
    declining = cutoff_of_cases(assumed.model_copy(update={"cutoff": None}), sample)
    if declining is None:
        return flags, None
    declines = threshold_in(Sweep.in_use(sample, declining), 1)
    findings.append(
        Finding.of(
            "declines",
            cutoff=declines.cutoff,
            share=declines.flagged_share,
            recall=declines.metrics["tpr"],
            good=declines.metrics["fpr"],
        )
    )
    return flags, declines


def _unknown_outcomes(bench: Bench, assumed: Assumptions, flags: Threshold) -> list[Finding]:
    """The recall among known outcomes lacks every event that was flagged and declined."""
    declined, frame, columns = bench.counts.declined, bench.sample.frame, bench.sample.columns
    if declined is None or declined.controlled:
        return []
    blank = frame[frame[columns.outcome].isna()]
    cutoff = cutoff_of_rows(assumed, blank, columns)
    if cutoff is None:
        return []
    flagged = (blank[columns.score] - cutoff) * as_risk(bench.sample, 1) >= 0
    unknown = (flagged * (blank[columns.weight] if columns.weight else 1)).sum()
    if not unknown:
        return []
    recalls = {"low": flags.metrics["tpr"], "high": 1 - flags.fn / (flags.tp + flags.fn + unknown)}
    return [Finding.of("recall_is_understated", cases=unknown, **recalls)]


def top_caveats(bench: Bench) -> list[Finding]:
    """Say so if the top scores lack their outcomes, or seem to have wrong ones."""
    hollow = bench.shared(hollow_top)
    return [*([hollow] if hollow else []), *declined_caveats(bench.counts)]


def hollow_top(bench: Bench) -> Finding | None:
    """Look for top scores that hold far fewer events than as many cases just under them.

    Stopped frauds get no chargeback, so an export that calls them good has this shape.
    """
    cases, sweep = bench.cases, Sweep.of(bench.sample)
    flagged, tp, last = sweep.confusion.flagged, sweep.confusion.tp, len(sweep.cutoffs) - 1
    tops = np.unique(np.searchsorted(flagged, _SLICES_TRIED * flagged[-1]))
    tops = tops[tops < last]
    bands = np.minimum(np.searchsorted(flagged, 2 * flagged[tops]), last)
    rates = tp[tops] / flagged[tops], (tp[bands] - tp[tops]) / (flagged[bands] - flagged[tops])
    suspect = rates[1] > _TIMES_THE_TOP * np.maximum(rates[0], tp[-1] / flagged[-1])
    events, edges = cases.take(cases.event), sweep.cutoffs * as_risk(bench.sample, 1)
    found = []
    for at in np.flatnonzero(suspect).tolist():
        top, band = tops[at], bands[at]
        # Each defrauded group is one draw of which slice its events fall in.
        draws = events.groups_with_events(events.score >= edges[band])
        inside, even = draws * tp[top] / tp[band], flagged[top] / flagged[band]
        found.append((special.betainc(draws - inside, inside + 1, 1 - even), at))
    chance, at = min(found, default=(1, 0))
    if chance > _HOLLOW_LEVEL:
        return None
    return Finding.of(
        "hollow_top",
        cutoff=sweep.cutoffs[tops[at]],
        share=flagged[tops[at]] / flagged[-1],
        top=rates[0][at],
        band=rates[1][at],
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
    bench: Bench, sweep: Sweep, assumed: Assumptions, findings: list[Finding]
) -> WeightedLoss | None:
    if assumed.false_negative_cost is None:
        findings.append(Finding.of("loss_needs_matrix"))
        return None
    loss = weighted_loss_of(bench.sample, sweep, assumed)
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


def ranking_of(bench: Bench, shares: tuple[float, ...] = ()) -> Ranked:
    """Estimate the ranking figures of a sample that has both outcomes."""
    lost = lost_amounts(bench.sample) if shares else None
    return bench.estimator.ranking(bench.cases, shares, lost)


def capture_slices(
    bench: Bench, ranked: Ranked, shares: tuple[float, ...]
) -> tuple[CaptureSlice, ...]:
    """Describe each top share for which `ranked` was made."""
    slices, counts = [], bench.counts
    for share, events, amount in zip_longest(shares, ranked.event_capture, ranked.amount_capture):
        captured = events.value * counts.real_events
        evidence = round(captured, 6) if counts.weighted is None else _evidence_in(bench, share)
        slices.append(
            CaptureSlice(
                share=share,
                cases=share * counts.real_cases,
                events=captured,
                event_share=bench.supported(events.measured()),
                amount_share=bench.supported(amount.interval()) if amount else None,
                interval_only=evidence < MIN_EVENTS_IN_SLICE,
            )
        )
    return tuple(slices)


def _evidence_in(bench: Bench, share: float) -> float:
    """The effective number of events in a top slice."""
    cases = bench.cases
    inside = in_top(cases.score[::-1], cases.weights[::-1], share * cases.total())[::-1]
    return round(effective_number(cases.weights[cases.event], inside[cases.event]), 6)


def average_precision_of(bench: Bench, ranked: Ranked) -> AveragePrecision:
    """Put average precision beside the prevalence, with their paired ratio."""
    multiple = (ranked.average_precision / ranked.prevalence).as_multiple()
    return AveragePrecision(
        average_precision=bench.supported(ranked.average_precision.measured()),
        prevalence=ranked.prevalence.value,
        multiple=bench.supported(multiple.measured()),
    )


def card_precision_of(sample: Sample, daily_cards: int) -> CardPrecision | None:
    """Measure card precision, or return None if no case has a date.

    Groups tied at the edge of the top k are checked pro rata. One with an event is then caught
    in that proportion, so no order of rows or ids decides the result.

    With weights, a group's day stands for as many as its events do, or else its riskiest row.
    """
    assert sample.day is not None, "callers ensure a date"
    dated = np.flatnonzero(~np.isnan(sample.day))[::-1]
    if not len(dated):
        return None
    dated = dated[np.argsort(sample.day[dated], kind="stable")]
    days = np.split(dated, np.flatnonzero(np.diff(sample.day[dated])) + 1)
    at_large = np.ones(sample.counts.groups)
    weight = sample.cases.weights
    stands_for = np.zeros(sample.counts.groups)
    found, short_days = 0.0, 0
    for rows in days:
        # Rows run from the riskiest down, so a group's first row has its highest score.
        first = rows[np.sort(np.unique(sample.group[rows], return_index=True)[1])]
        groups = sample.group[first]
        events = rows[sample.event[rows]]
        stands_for[groups] = weight[first]
        stands_for[sample.group[events]] = weight[events]
        waiting = at_large[groups] * stands_for[groups]
        short_days += int(waiting.sum() < daily_cards)
        hit = np.isin(groups, sample.group[events])
        caught = hit * in_top(sample.score[first], waiting, daily_cards)
        at_large[groups] -= at_large[groups] * caught
        found += float(waiting @ caught)
    return CardPrecision(
        daily_cards=daily_cards,
        precision=found / (daily_cards * len(days)),
        days=len(days),
        short_days=short_days,
    )


def in_top(descending: Floats, weight: Floats, places: float) -> Floats:
    """Return how much of each case lies in the top `places`. Ties at the edge count pro rata."""
    running = np.cumsum(weight)
    if running[-1] <= places:
        return np.ones(len(weight))
    edge = descending[np.searchsorted(running, places)]
    above, tied = descending > edge, descending == edge
    share: Floats = above + tied * min((places - weight[above].sum()) / weight[tied].sum(), 1)
    return share
