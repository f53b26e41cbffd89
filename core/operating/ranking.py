"""Capture and average precision, with their intervals."""

from itertools import zip_longest

from ..bench import Bench
from ..estimators.cases import effective_number
from ..inference.estimate import Ranked
from .cards import in_top
from .records import AveragePrecision, CaptureSlice
from .sweep import lost_amounts

TOP_SHARES = (0.01, 0.05, 0.10, 0.20)
MIN_EVENTS_IN_SLICE = 15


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
