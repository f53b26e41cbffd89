"""The tables that validators ask for first: by score band, and the flag rates by segment."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd

from .estimators.arrays import Codes, Flags, Floats, share_of
from .groups import groups_of_rows
from .operating.uncertainty import Share
from .records import Interval, Measured, Record
from .sample import Sample

_BANDS = 10
_MOST_VALUES = 12
_QUARTILES = (0.25, 0.5, 0.75)


class ScoreBand(Record):
    """One band of the score. Counts are of real cases, so they follow the weights."""

    lowest: Measured
    highest: Measured
    """The scores found in the band, in the score's own units."""
    cases: float
    events: float
    rate: Measured
    lift: Measured
    """The band's event rate over the whole sample's."""
    cumulative_capture: Measured
    """The share of all events that is in this band or a riskier one."""
    share: float
    """The share of the scored rows, including those with no outcome."""
    baseline_share: float | None = None
    psi: float | None = None


class SegmentRates(Record):
    """How often one segment is flagged. A ratio is to all the other rows."""

    column: str
    kind: Literal["value", "band", "other", "blank"]
    value: str | None = None
    over: float | None = None
    up_to: float | None = None
    """A band holds the numbers over `over` and up to `up_to`. None is an open end."""
    cases: float
    flag_rate: Interval
    flag_ratio: Interval | None
    good_flag_rate: Interval | None
    """The share of the known non-events that is flagged."""
    good_flag_ratio: Interval | None


class ScoreTables(Record):
    """`bands` runs from the riskiest down. `segments` is empty without a cut-off."""

    bands: tuple[ScoreBand, ...]
    psi: float | None
    """The population stability index against the baseline: the sum of the bands' parts."""
    segments: tuple[SegmentRates, ...]


def score_tables(
    sample: Sample, *, baseline: Sample | None = None, cutoff: Floats | float | None = None
) -> ScoreTables:
    """Tabulate a sample by score band and by segment.

    Parameters
    ----------
    sample : Sample
        The cases.
    baseline : Sample, optional
        The bands are its deciles, and the PSI is measured against it. By default they are the
        sample's own.
    cutoff : float or numpy.ndarray, optional
        The score from which cases are flagged, or one for each row of the sample's table. A row
        whose cut-off is NaN is left out of the flag rates.

    Returns
    -------
    ScoreTables
    """
    bands = _score_bands(sample, baseline)
    parts = [band.psi for band in bands if band.psi is not None]
    return ScoreTables(
        bands=bands,
        psi=sum(parts) if parts else None,
        segments=() if cutoff is None else tuple(_segment_rates(sample, cutoff)),
    )


def _direction(sample: Sample) -> int:
    return 1 if sample.columns.higher_is_riskier else -1


def _rows(sample: Sample) -> tuple[Floats, Floats, Flags]:
    """Each row's risk and weight, and whether it is a scored case."""
    frame, columns = sample.parsed, sample.columns
    risk = frame[columns.score].to_numpy() * _direction(sample)
    weight = frame[columns.weight].to_numpy() if columns.weight else np.ones(len(frame))
    return risk, weight, ~np.isnan(risk) & (weight > 0)


def _scored(sample: Sample) -> tuple[Floats, Floats]:
    risk, weight, scored = _rows(sample)
    return risk[scored], weight[scored]


def _deciles(risk: Floats, weight: Floats) -> Floats:
    """The top of each band but the last. A score that overfills a band takes up only one."""
    order = np.argsort(risk)
    risk = risk[order]
    starts = np.flatnonzero(np.r_[True, risk[1:] != risk[:-1]])
    levels, held = risk[starts], np.add.reduceat(weight[order], starts)
    if len(levels) <= _BANDS:
        return levels[:-1]
    heaviest = np.r_[0, np.cumsum(np.sort(held)[:-_BANDS:-1])]
    one_band = ((held.sum() - heaviest) / (_BANDS - np.arange(_BANDS))).min()
    running = np.cumsum(np.minimum(held, one_band))
    tops = np.searchsorted(running, np.arange(1, _BANDS) * one_band * (1 - 1e-9))
    return np.unique(levels[np.minimum(tops, len(levels) - 2)])


def _score_bands(sample: Sample, baseline: Sample | None) -> tuple[ScoreBand, ...]:
    risk, weight = now = _scored(sample)
    if not len(risk):
        return ()
    before = _scored(baseline) if baseline and _rows(baseline)[2].any() else None
    edges = _deciles(*(before or now))

    def totals(risk: Floats, weight: Floats) -> Floats:
        by_band = np.bincount(np.searchsorted(edges, risk), weight, len(edges) + 1)
        return by_band[::-1].astype(np.float64)

    cases = totals(sample.score, sample.cases.weights)
    events = totals(sample.score, sample.cases.weights * sample.event)
    rate, held = share_of(events, cases), totals(risk, weight)
    band = len(edges) - np.searchsorted(edges, risk)
    ends = pd.Series(risk * _direction(sample) + 0.0).groupby(band).agg(["min", "max"])
    ends = ends.reindex(range(len(held)))
    figures = {
        "lowest": ends["min"].to_numpy(),
        "highest": ends["max"].to_numpy(),
        "cases": cases,
        "events": events,
        "rate": rate,
        "lift": share_of(rate, share_of(events.sum(), cases.sum())),
        "cumulative_capture": share_of(np.cumsum(events), events.sum()),
        "share": held / held.sum(),
    }
    if before:
        usual = totals(*before)
        # Half a row stands in for none, which keeps the PSI finite.
        seen = np.where(held > 0, held, weight.min() / 2) / held.sum()
        expected = figures["baseline_share"] = usual / usual.sum()
        figures["psi"] = (seen - expected) * np.log(seen / expected)
    return tuple(
        ScoreBand(**{name: values[at] for name, values in figures.items()})
        for at in range(len(held))
    )


def _segment_rates(sample: Sample, cutoff: Floats | float) -> Iterator[SegmentRates]:
    columns, (risk, weight, scored) = sample.columns, _rows(sample)
    rows = np.flatnonzero(scored & ~np.isnan(cutoff))
    if not columns.segments or not len(rows):
        return
    flagged, weight = (risk >= np.multiply(cutoff, _direction(sample)))[rows], weight[rows]
    group = groups_of_rows(sample.parsed, columns)[rows]
    good = sample.parsed[columns.outcome].to_numpy()[rows] == 0

    def share(among: Flags) -> Interval | None:
        at = np.flatnonzero(among)
        found = Share.of(flagged[at], weight[at], group[at])
        return found.interval() if found else None

    for name in dict.fromkeys(columns.segments):
        code, labels = _segments(sample.frame[name].take(rows), weight)
        for number, label in enumerate(labels):
            if (rate := share(inside := code == number)) is None:
                continue
            good_rate = share(inside & good)
            yield SegmentRates(
                column=name,
                **label,
                cases=weight[inside].sum(),
                flag_rate=rate,
                flag_ratio=_ratio(rate, share(~inside)),
                good_flag_rate=good_rate,
                good_flag_ratio=_ratio(good_rate, share(~inside & good)),
            )


def _segments(cells: pd.Series, weight: Floats) -> tuple[Codes, list[dict[str, Any]]]:
    """Many numbers are divided at their quartiles. Of many other values, the largest are kept."""
    code, values = pd.factorize(cells, sort=True)
    are_numbers = pd.api.types.is_float_dtype(values)
    held = np.bincount(code + 1, weight, len(values) + 1)[1:]
    labels: list[dict[str, Any]]
    if are_numbers and np.count_nonzero(np.isfinite(values)) > _MOST_VALUES:
        numbers = np.asarray(values)
        quartiles = np.quantile(numbers, _QUARTILES, weights=held, method="inverted_cdf")
        edges = np.unique(quartiles[np.isfinite(quartiles)])
        ends = pairwise([None, *edges, None])
        labels = [{"kind": "band", "over": over, "up_to": up_to} for over, up_to in ends]
        segment = np.searchsorted(edges, numbers)
    else:
        largest = np.argsort(-held, kind="stable")[:_MOST_VALUES]
        names = (f"{value:.15g}" if are_numbers else str(value) for value in values[largest])
        labels = [*({"kind": "value", "value": name} for name in names), {"kind": "other"}]
        segment = np.full(len(values), len(largest))
        segment[largest] = np.arange(len(largest))
    return np.append(segment, len(labels))[code], [*labels, {"kind": "blank"}]


def _ratio(part: Interval | None, rest: Interval | None) -> Interval | None:
    """Divide two independent shares, by Donner and Zou's rule for the ends of a ratio."""
    if part is None or rest is None or not rest.estimate:
        return None
    a, b = part.estimate, rest.estimate

    def end(of_a: float | None, of_b: float | None, sign: int) -> float:
        """A root of (a - rb)^2 = (a - of_a)^2 + r^2 (b - of_b)^2, in the ratio r."""
        assert of_a is not None, "a share has both ends"
        assert of_b is not None, "a share has both ends"
        constant, square = of_a * (2 * a - of_a), of_b * (2 * b - of_b)
        half = a * b + math.sqrt(max((a * b) ** 2 - constant * square, 0))
        return half / square if sign > 0 else constant and constant / half

    return Interval(
        estimate=a / b, low=end(part.low, rest.high, -1), high=end(part.high, rest.low, 1)
    )
