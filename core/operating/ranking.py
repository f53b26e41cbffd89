"""Capture and average precision, with their intervals."""

from weakref import WeakKeyDictionary

from ..bench import Bench
from .records import AveragePrecision, CaptureSlice
from .sweep import lost_amounts
from .weighted import Ranked, WeightedRanking

TOP_SHARES = (0.01, 0.05, 0.10, 0.20)
MIN_EVENTS_IN_SLICE = 15

# Spares the prevalence test a second pass when the operating point has already run.
_last_ranking: WeakKeyDictionary[Bench, Ranked] = WeakKeyDictionary()


def replicate_ranking(bench: Bench, shares: tuple[float, ...] = ()) -> Ranked:
    if not shares and bench in _last_ranking:
        return _last_ranking[bench]
    sample = bench.sample
    lost = lost_amounts(sample) if shares else None
    statistic = WeightedRanking(
        sample.score, sample.event, sample.group, bench.counts.groups, shares, lost
    )
    ranked = _last_ranking[bench] = Ranked.of(bench.bootstrap.replicate(statistic)[0])
    return ranked


def capture_slices(
    bench: Bench, ranked: Ranked, shares: tuple[float, ...]
) -> tuple[CaptureSlice, ...]:
    slices = []
    for share, events, amount in zip(
        shares, ranked.event_capture, ranked.amount_capture, strict=True
    ):
        event_share = bench.supported(bench.bootstrap.interval(events))
        assert event_share is not None, "callers ensure that there are events"
        captured = event_share.estimate * bench.counts.events
        slices.append(
            CaptureSlice(
                share=share,
                cases=share * bench.counts.cases,
                events=captured,
                event_share=event_share,
                amount_share=bench.supported(bench.bootstrap.interval(amount)),
                interval_only=round(captured, 6) < MIN_EVENTS_IN_SLICE,
            )
        )
    return tuple(slices)


def average_precision_of(bench: Bench, ranked: Ranked) -> AveragePrecision:
    precision = bench.supported(bench.bootstrap.interval(ranked.average_precision))
    multiple = bench.supported(
        bench.bootstrap.interval(ranked.average_precision / ranked.prevalence)
    )
    assert precision is not None, "callers ensure that there are events"
    assert multiple is not None
    return AveragePrecision(
        average_precision=precision, prevalence=ranked.prevalence[0], multiple=multiple
    )
