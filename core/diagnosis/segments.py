"""Dividing two periods' cases into the same few segments, one column at a time.

Segments are chosen from values and counts, never from scores, so choosing them biases no test.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...io.parsing.cells import plain_array, tidy
from ...io.parsing.words import NULL_MARKERS
from ..estimators.arrays import Codes, Flags, Floats
from ..masking import FEWEST_GROUPS
from ..records import shortened
from .period import UNKNOWN, PeriodCases
from .records import Label

# A column with this few values keeps them all. In any other, a value needs events to stand alone.
_FEW_VALUES, _MOST_VALUES, _FEWEST_EVENTS = 12, 30, 5
# Among many numbers, one stands alone if it holds this share of the events, as a code might.
_HEAVY_NUMBER = 0.05
_QUARTILES = (0.25, 0.5, 0.75)
_ENOUGH_FOR_QUARTILES = 50_000
# Down the ranking, a column that follows the score changes this much less often than by chance.
_FOLLOWS_SCORE, _ENOUGH_FOR_RUNS = 0.2, 2500


@dataclass(frozen=True, eq=False)
class Partition:
    """One column's segments, and the segment of each case in either period."""

    labels: tuple[Label, ...]
    codes: tuple[Codes, Codes]

    @classmethod
    def of_used(cls, labels: Sequence[Label], codes: Sequence[Codes]) -> "Partition":
        """Leave out the segments that hold no case."""
        used = np.add(*(np.bincount(each, minlength=len(labels)) for each in codes)) > 0
        number = np.cumsum(used) - 1
        kept = tuple(label for label, keep in zip(labels, used, strict=True) if keep)
        return cls(kept, (number[codes[0]], number[codes[1]]))

    def take(self, among: Sequence[Flags]) -> "Partition":
        return Partition(self.labels, (self.codes[0][among[0]], self.codes[1][among[1]]))

    @property
    def column(self) -> str:
        return self.labels[0].column

    @property
    def pooled(self) -> Flags:
        """Which segments gather unlike values, and so may hold other cases in each period."""
        return np.array([each.kind in ("rare", "never_seen", "no_history") for each in self.labels])

    def follows_score(self, periods: tuple[PeriodCases, PeriodCases]) -> bool:
        """Tell whether the segments are bands of the score itself, as a grade or a decision is.

        Any decay moves events into the lower bands, which must not pass for a change of mix.
        """
        cases, codes = max(zip(periods, self.codes, strict=True), key=lambda pair: len(pair[1]))
        at = np.concatenate([s[:: len(s) // _ENOUGH_FOR_RUNS + 1] for s in cases.sides.values()])
        at = at[~self.pooled[codes[at]]]
        # Equal scores lie in the order of other columns, so they are shuffled.
        code = codes[at[np.lexsort((np.random.default_rng(0).random(len(at)), cases.risk[at]))]]
        by_chance = len(code) - (np.bincount(code) ** 2).sum() / max(len(code), 1)
        return bool(np.count_nonzero(np.diff(code)) < _FOLLOWS_SCORE * by_chance)


def partitions(earlier: PeriodCases, later: PeriodCases) -> Iterator[Partition]:
    """Yield a partition by each segment column, source, amount, live version and new groups."""
    periods, columns = (earlier, later), later.period.columns
    found, version = [], columns.model_version if len(later.period.versions[1]) > 1 else None
    for name in dict.fromkeys((*columns.segments, columns.source, columns.amount, version)):
        if name and not _unrecorded(name, periods):
            found.append(_by_column(name, periods))
    has_history = all((cases.period.history != UNKNOWN).any() for cases in periods)
    if columns.group and columns.group not in columns.segments and has_history:
        found.append(_by_history(columns.group, periods))
    return (partition for partition in found if len(partition.labels) > 1)


def _unrecorded(name: str, periods: Sequence[PeriodCases]) -> bool:
    """Tell whether a period has no value at all in the column, as when it was added later."""
    frames = (cases.period.frame for cases in periods)
    return any(name not in frame or frame[name].isna().all() for frame in frames)


def _by_column(name: str, periods: tuple[PeriodCases, PeriodCases]) -> Partition:
    cells = [cases.period.frame[name] for cases in periods]
    if all(map(_holds_numbers, cells)):
        numbers = [
            each.to_numpy(np.float64, na_value=np.nan)[period.rows]
            for each, period in zip(cells, periods, strict=True)
        ]
        known = pd.unique(np.concatenate([_thinned(each) for each in numbers]))
        if len(known) > _FEW_VALUES:
            return _by_band(name, numbers, periods)
    return _by_value(name, cells, periods)


def _holds_numbers(cells: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells))


def _thinned(values: Floats) -> Floats:
    return values[:: len(values) // _ENOUGH_FOR_QUARTILES + 1]


def _by_value(
    name: str, cells: Sequence[pd.Series], periods: tuple[PeriodCases, PeriodCases]
) -> Partition:
    factorized = [pd.factorize(each) for each in cells]
    # Compared as text, since one month's export may hold numbers where another's holds words.
    texts = [_as_text(distinct) for _, distinct in factorized]
    merged, values = pd.factorize(pd.arrays.ArrowStringArray(pa.concat_arrays(texts)), sort=True)
    blank = len(values)
    merged[merged < 0] = blank
    codes = [
        np.append(known, blank)[own[period.rows]]
        for known, (own, _), period in zip(
            np.split(merged, [len(texts[0])]), factorized, periods, strict=True
        )
    ]
    seen = np.bincount(codes[0], minlength=blank + 1)[:blank] > 0
    alone = np.arange(blank)
    if blank > _FEW_VALUES:
        alone = _busiest([own[p.event] for own, p in zip(codes, periods, strict=True)], blank)
    names = [_printable(values[number]) for number in alone]
    labels = [Label(column=name, value=shortened(each, names)) for each in names]
    labels += [
        Label(column=name, value="rare values", kind="rare"),
        Label(column=name, value="values never seen before", kind="never_seen"),
        Label(column=name, value=None, kind="blank"),
    ]
    segment = np.append(np.where(seen, len(alone), len(alone) + 1), len(alone) + 2)
    segment[alone] = np.arange(len(alone))
    return Partition.of_used(labels, [segment[own] for own in codes])


def _as_text(distinct: pd.Index) -> pa.Array:
    text = tidy(plain_array(pd.Series(distinct, dtype="string[pyarrow]"), "id"), NULL_MARKERS)
    # One blank is enough for a data frame to hold a column of whole numbers as 123.0.
    return pc.replace_substring_regex(pc.utf8_normalize(text, "NFC"), r"^(-?\d+)\.0$", r"\1")


def _busiest(events: Sequence[Codes], values: int) -> Codes:
    """Return the values with the largest share of either period's events, in their own order."""
    earlier, later = (np.bincount(each, minlength=values + 1)[:values] for each in events)
    # The earlier period's events are counted at the later one's scale.
    busy = np.maximum(later, earlier * min(len(events[1]) / len(events[0]), 1))
    top = np.argsort(-busy, kind="stable")[:_MOST_VALUES]
    return np.sort(top[busy[top] >= _FEWEST_EVENTS])


def _printable(value: str) -> str:
    return "".join(char if char.isprintable() else " " for char in value)


def _by_band(
    name: str, numbers: Sequence[Floats], periods: tuple[PeriodCases, PeriodCases]
) -> Partition:
    """Divide at the earlier period's quartiles. Equal numbers stay together."""
    values, times = np.unique(numbers[1][periods[1].event], return_counts=True)
    heavy = times >= max(_FEWEST_EVENTS, _HEAVY_NUMBER * times.sum())
    busy = values[heavy & np.isfinite(values)]
    # A number that few groups have may be a customer's own.
    alone = [n for n in busy if len(set(periods[1].group[numbers[1] == n])) >= FEWEST_GROUPS]
    sample, weight = _thinned(numbers[0]), _thinned(periods[0].weight)
    banded = np.isfinite(sample)
    edges = np.empty(0)
    if banded.any():
        quartiles = np.quantile(
            sample[banded], _QUARTILES, weights=weight[banded], method="inverted_cdf"
        )
        edges = np.unique(quartiles)
    labels = [_band(name, *ends) for ends in pairwise([None, *edges.tolist(), None])]
    labels += [Label(column=name, value=_written(number)) for number in alone]
    labels.append(Label(column=name, value=None, kind="blank"))

    def codes(own: Floats) -> Codes:
        code = np.zeros(len(own), np.intp)
        for edge in edges:
            code += own > edge
        for place, number in enumerate(alone, start=len(edges) + 1):
            code[own == number] = place
        code[np.isnan(own)] = len(labels) - 1
        return code

    return Partition.of_used(labels, [codes(own) for own in numbers])


def _band(name: str, over: float | None, up_to: float | None) -> Label:
    ends = {"over": over, "up to": up_to}
    words = [f"{word} {_written(end)}" for word, end in ends.items() if end is not None]
    value = ", ".join(words) or "other numbers"
    return Label(column=name, value=value, kind="band", over=over, up_to=up_to)


def _written(number: float) -> str:
    return f"{number:.15g}"


def _by_history(name: str, periods: tuple[PeriodCases, PeriodCases]) -> Partition:
    labels = [
        Label(column=name, value="returning", kind="returning"),
        Label(column=name, value="new", kind="new"),
        Label(column=name, value="history unknown", kind="no_history"),
    ]
    return Partition.of_used(labels, [cases.period.history[cases.rows] for cases in periods])
