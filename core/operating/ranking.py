"""Capture and average precision, with their intervals."""

from ..arrays import Floats
from ..bench import Bench
from .records import AveragePrecision, CaptureSlice
from .sweep import lost_amounts
from .weighted import Ranked, WeightedRanking

TOP_SHARES = (0.01, 0.05, 0.10, 0.20)
MIN_EVENTS_IN_SLICE = 15


def replicate_ranking(
    bench: Bench, shares: tuple[float, ...] = (), score: Floats | None = None
) -> Ranked:
    """Of the sample's own score by default."""
    sample = bench.sample
    statistic = WeightedRanking(
        sample.score if score is None else score,
        sample.event,
        sample.group,
        bench.counts.groups,
        shares,
        lost_amounts(sample) if shares else None,
    )
    return Ranked.of(bench.bootstrap.replicate(statistic)[0])


def capture_slices(
    bench: Bench, ranked: Ranked, shares: tuple[float, ...]
) -> tuple[CaptureSlice, ...]:
    slices = []
    for share, events, amount in zip(
        shares, ranked.event_capture, ranked.amount_capture, strict=True
    ):
        event_share = bench.bootstrap.interval(events)
        assert event_share is not None, "callers ensure that there are events"
        captured = event_share.estimate * bench.counts.events
        slices.append(
            CaptureSlice(
                share=share,
                cases=share * bench.counts.cases,
                events=captured,
                event_share=event_share,
                amount_share=bench.bootstrap.interval(amount),
                interval_only=round(captured, 6) < MIN_EVENTS_IN_SLICE,
            )
        )
    return tuple(slices)


def average_precision_of(bench: Bench, ranked: Ranked) -> AveragePrecision:
    precision = bench.bootstrap.interval(ranked.average_precision)
    multiple = bench.bootstrap.interval(ranked.average_precision / ranked.prevalence)
    assert precision is not None, "callers ensure that there are events"
    assert multiple is not None
    return AveragePrecision(
        average_precision=precision, prevalence=ranked.prevalence[0], multiple=multiple
    )
