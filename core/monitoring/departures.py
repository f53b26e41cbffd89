"""Which of a day's figures are clearly unlike the days before, where, and by how much."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..estimators.arrays import Codes, Flags, Floats
from .days import FEWEST_ROWS, TOTAL, Days, Mark, Place

WEEK = 7
FEWEST_DAYS = 5
_LIMIT, _CLEAR_CONTRAST = 6.0, 4.5
# The smallest change that counts, and the least noise that real days are taken to have. Shares
# are on the arcsine scale, where 0.3 is from none to 9%, or from 30% to 60%. The level is in
# standard deviations, the unit in digits, and flags are relative to their usual figure.
_RULES = {
    "blank": (0.3, 0.05),
    "stuck": (0.3, 0.05),
    "unit": (0.85, 0.1),
    "flags": (0.3, 0.1),
    "level": (0.3, 0.1),
}
_BLANK_SCORES = (0.2, 0.03)
_SCORE_BAND = 1.5
_FEW_CASES, _FEW_IN_SEGMENT, _MANY_CASES = 0.4, 0.2, 3.0
_ROWS_EXPECTED, _MAIN_SEGMENT = 20, 0.05
_DAYS_OF_ODD_VOLUME = 3
_A_YEAR_AGO = (357, 364, 365, 366, 371)


class Series(NamedTuple):
    """A daily figure. Its `name` is an input or a cut-off, and is empty for the scores."""

    measure: str
    name: str
    place: Place


@dataclass(frozen=True)
class Departure:
    series: Series
    since: int
    sign: int
    strength: float
    usual: float
    value: float
    limit: float

    @property
    def is_of_input(self) -> bool:
        return bool(self.series.name) and self.series.measure != "flags"

    @property
    def is_outright(self) -> bool:
        """No repair looks like blanks, a stuck value or no rows."""
        measure = self.series.measure
        return measure in ("blank", "stuck") or (measure == "cases" and not self.value)

    def mark(self) -> Mark:
        figures = {"usual": self.usual, "limit": self.limit, "value": self.value}
        return Mark.from_dict(self.series._asdict() | figures | {"sign": self.sign})


class History:
    """Some months' summaries as one matrix, with a row a day and a column a series."""

    def __init__(
        self, months: Sequence[Days], segments: Collection[str], inputs: Collection[str]
    ) -> None:
        self.first = months[0].first
        self.length = self.row(months[-1].first) + months[-1].length
        self.columns = {Series("cases", "", TOTAL): 0}
        self.samples: dict[tuple[str, str], Floats] = {}
        blocks = []
        for days in months:
            rows = slice(self.row(days.first), self.row(days.first) + days.length)
            mapped = np.array([place.column in (None, *segments) for place in days.places])
            for measure, name, table in days.tables():
                if name and measure != "flags" and name not in inputs:
                    continue
                if measure in ("numbers", "categories"):
                    blank = np.full((self.length, table.shape[1]), np.nan)
                    self.samples.setdefault((measure, name), blank)[rows] = table
                    continue
                used = np.flatnonzero(mapped & ~np.isnan(table).all(axis=0))
                keys = (Series(measure, name, days.places[n]) for n in used.tolist())
                at = [self.columns.setdefault(key, len(self.columns)) for key in keys]
                blocks.append((rows, at, table[:, used]))
        # The last column stands for any series that was never measured.
        self.values = np.full((self.length, len(self.columns) + 1), np.nan, np.float32)
        for rows, at, table in blocks:
            self.values[rows, at] = table
        self.cases = self.values[:, 0].astype(np.float64)
        for series, column in self.columns.items():
            if series.measure == "cases":  # On a day that was read, an unlisted place had none.
                self.values[np.isnan(self.values[:, column]) & (self.cases >= 0), column] = 0
        self.judged = [series for series in self.columns if _is_judged(series)]
        self.counted = [s.place for s in self.columns if s[0] == "cases" and s.place[0] is None]

    def row(self, day: date) -> int:
        return (day - self.first).days

    def day(self, row: int) -> date:
        return self.first + timedelta(int(row))

    def at(self, series: Sequence[Series]) -> Codes:
        return np.array([self.columns.get(each, -1) for each in series], np.intp)

    def of(self, measure: str, places: Sequence[Place], name: str = "") -> Floats:
        at = self.at([Series(measure, name, place) for place in places])
        return self.values[:, at].astype(np.float64)

    def flag_rate(self, places: Sequence[Place], days: Sequence[int]) -> float | None:
        rate, cases = (self.of(each, places)[days].ravel() for each in ("flag_rate", "cases"))
        return None if np.isnan(mean := _mean(rate, cases)) else float(mean)

    @cached_property
    def volumes(self) -> Floats:
        return self.of("cases", self.counted)

    @cached_property
    def figures(self) -> "_Figures":
        measure = np.array([series.measure for series in self.judged], str)
        rules = [_BLANK_SCORES if s[:2] == ("blank", "") else _RULES[s[0]] for s in self.judged]
        counts = {("blank", ""): "rows", ("level", ""): "scored"}
        rows = [
            Series("rows" if s.measure == "flags" else counts.get(s[:2], "sampled"), "", s.place)
            for s in self.judged
        ]
        deviations = [Series("deviation", "", series.place) for series in self.judged]
        floor, least = np.reshape(rules, (-1, 2)).T
        return _Figures(
            measure, floor, least, self.at(self.judged), self.at(rows), self.at(deviations)
        )


def _is_judged(series: Series) -> bool:
    """Scores are compared within a version, since the next may be on another scale."""
    if series.measure in ("level", "flags"):
        return series.place.version is not None
    return series.measure in _RULES and (series.measure == "stuck" or None in series.place)


class _Figures(NamedTuple):
    """For each judged series: its rule, and the columns of its value, rows and deviation."""

    measure: np.typing.NDArray[np.str_]
    floor: Floats
    least_noise: Floats
    value: Codes
    rows: Codes
    deviation: Codes


def _mean(values: Floats, weights: Floats | float = 1.0) -> Floats:
    """Average over the first axis, leaving out what is unknown."""
    known = ~np.isnan(values * weights)
    mean: Floats = np.where(known, values * weights, 0).sum(0) / np.where(known, weights, 0).sum(0)
    return mean


class Baseline:
    """What is usual, from some days of a history, and how later days depart from it."""

    def __init__(self, history: History, days: Sequence[int], first_rows: int) -> None:
        self.history, self.days, self.first_rows = history, np.array(days, np.intp), first_rows
        self.figures = figures = history.figures
        self.is_share = ~np.isin(figures.measure, ("level", "unit"))
        self.is_flags, self.is_stuck = figures.measure == "flags", figures.measure == "stuck"
        self.only_rises = self.is_share & ~self.is_flags
        values, rows = self._read(self.days if len(days) else np.array([0]))
        count = (~np.isnan(values)).sum(axis=0) * bool(len(days))
        # The tenths at either end are trimmed: weekends widen the spread, and holidays do not.
        trim, ranked, each = (count + 2) // 10, np.sort(values, axis=0), np.arange(len(count))
        low, high = ranked[trim, each], ranked[np.maximum(count - 1 - trim, 0), each]
        self.usual = np.where(count >= FEWEST_DAYS, _mean(values.clip(low, high)), np.nan)
        self.usual_rows = _mean(rows)
        self.deviation = self._deviation(days)
        self.spread = (self._scaled(high) - self._scaled(low)) / 2.56 * (1 + 2 / count)
        relative = np.where(self.is_flags, self._scaled(np.minimum(self.usual, 1 - self.usual)), 1)
        self.floor, self.least_noise = figures.floor * relative, figures.least_noise * relative

    def _read(self, days: Codes | slice) -> tuple[Floats, Floats]:
        table = self.history.values[days].astype(np.float64)
        rows = table[:, self.figures.rows]
        return np.where(rows >= FEWEST_ROWS, table[:, self.figures.value], np.nan), rows

    def _deviation(self, days: Sequence[int]) -> Floats:
        """Return the scores' standard deviation for each level, and 1 for other figures."""
        deviation = _mean(self.history.values[days][:, self.figures.deviation].astype(np.float64))
        return np.where(self.figures.measure == "level", np.maximum(deviation, 0.05), 1)

    def _scaled(self, values: Floats, rows: Floats | float = np.inf) -> Floats:
        """Anscombe's transform gives a share the same noise at any size."""
        angle = np.arcsin(np.sqrt((values + 0.375 / rows) / (1 + 0.75 / rows)))
        return np.where(self.is_share, angle, values / self.deviation)

    def _noise(self, rows: Floats) -> Floats:
        by_chance = np.where(self.is_share, 0.5, 1) / np.sqrt(rows)
        by_day = self.spread * np.sqrt(np.maximum(self.usual_rows / rows, 1))
        noise: Floats = np.maximum(np.maximum(by_chance, by_day), self.least_noise)
        return noise

    def _z(self, values: Floats, rows: Floats, usual: Floats) -> Floats:
        """Return each change over its noise: 0 if it is too small to matter, NaN if unknown."""
        change = self._scaled(values) - self._scaled(usual)
        # An attack adds flags to a sound model, so a rise must be larger than a fall.
        times = np.where(self.is_flags & (change > 0), 2.5, 1)
        matters = np.abs(change) >= self.floor * times
        matters &= ~self.only_rises | (change > 0)
        # An input with few values is stuck only if nothing else is left.
        matters &= ~self.is_stuck | (usual < 0.1) | (values >= 0.98)
        noise = np.maximum(self._noise(rows), self.least_noise * times)
        z: Floats = (self._scaled(values, rows) - self._scaled(usual, rows)) / noise * matters
        return z

    def rates(self, days: range, lately: range | None) -> list[Departure]:
        """Find the figures that are off on the last of `days`, alone or with those before it.

        While a break is open, they must be as far from its days, `lately`.
        """
        values, rows = (each[::-1] for each in self._read(slice(days.start, days.stop)))
        z = self._z(values, rows, self.usual)
        sign = np.sign(np.nan_to_num(z[0]))
        if not sign.any():
            return []
        if lately is not None:
            recent = _mean(self._read(slice(lately.start, lately.stop))[0])
            wider = np.fmax(self._deviation(lately) / self.deviation, 1)
            again = self._z(values, rows, recent) / np.sqrt(1 + 1 / len(lately)) / wider
            z = sign * np.minimum(sign * z, sign * again)
        unbroken = np.logical_and.accumulate(~(z * sign <= 0))
        pooled = np.nancumsum(z * sign, axis=0) / np.sqrt((~np.isnan(z)).cumsum(axis=0))
        clear = unbroken & (pooled >= _LIMIT) & ~np.isnan(z[0])
        if not clear.any():
            return []
        gap = np.abs(self._scaled(values[0]) - self._scaled(self.usual))
        margin = np.minimum(gap / 2, np.maximum(2.5 * self._noise(rows[0]), self.floor / 2))
        limit = self._scaled(self.usual) + sign * margin
        limit = np.where(self.is_share, np.sin(limit) ** 2, limit * self.deviation)
        found = []
        for n in np.flatnonzero(clear.any(axis=0)).tolist():
            back = int(clear[:, n].argmax())
            figures = map(float, (pooled[back, n], self.usual[n], values[0, n], limit[n]))
            found.append(Departure(self.history.judged[n], days[-1 - back], int(sign[n]), *figures))
        return [each for each in found if not self._is_mix(each, days[-1])]

    @cached_property
    def _numbers(self) -> dict[Series, int]:
        return {series: n for n, series in enumerate(self.history.judged)}

    @cached_property
    def _places(self) -> dict[tuple[str, str], list[Place]]:
        places: dict[tuple[str, str], list[Place]] = {}
        for series in self.history.judged:
            places.setdefault(series[:2], []).append(series.place)
        return places

    def usual_of(self, series: Series) -> float:
        return float(self.usual[self._numbers[series]]) if series in self._numbers else np.nan

    def deviation_of(self, series: Series) -> float:
        return float(self.deviation[self._numbers[series]])

    def _changes(self, series: Series, places: Sequence[Place], days: range) -> Floats:
        """Return the places' mean values over some days, their usual ones, and their cases."""
        span = self.history.values[days.start : days.stop].astype(np.float64)
        keys = [series._replace(place=place) for place in places]
        cases = span[:, self.history.at([Series("cases", "", place) for place in places])]
        values = _mean(span[:, self.history.at(keys)], cases)
        return np.array([values, [self.usual_of(key) for key in keys], cases.sum(axis=0)])

    def levels(self, found: Departure, places: Sequence[Place], days: range) -> tuple[float, float]:
        """Return a figure's value in some places, and its usual one."""
        values, usual, cases = self._changes(found.series, places, days)
        usual[np.isnan(usual)] = found.usual
        value = float(_mean(values, cases))
        return (
            (found.value, found.usual) if np.isnan(value) else (value, float(_mean(usual, cases)))
        )

    def _divisions(self, series: Series) -> tuple[Place, list[list[Place]]]:
        """Return the whole that a series is part of, and the ways to divide that."""
        by_version = series.measure in ("level", "flags") or series[:2] == ("stuck", "")
        whole = Place(series.place.version) if by_version else TOTAL
        divisions: dict[str | None, list[Place]] = {}
        for place in self._places[series[:2]]:
            if place != whole and (
                place.version == whole.version or (place.version and not place.column)
            ):
                divisions.setdefault(place.column, []).append(place)
        # A segment that is the input itself, or a band of the score, moves with any break.
        left_out = {series.name, *self._score_bands, *([None] if by_version else [])}
        return whole, [parts for column, parts in divisions.items() if column not in left_out]

    @cached_property
    def _score_bands(self) -> set[str]:
        levels: dict[tuple[str | None, str], list[float]] = {}
        for place in self._places.get(("level", ""), ()):
            if place.column and not np.isnan(usual := self.usual_of(Series("level", "", place))):
                levels.setdefault((place.version, place.column), []).append(usual)
        return {column for (_, column), each in levels.items() if np.ptp(each) > _SCORE_BAND}

    def _is_mix(self, found: Departure, day: int) -> bool:
        """Tell whether a figure moved only because the mix of segments did."""
        whole, divisions = self._divisions(found.series)
        today = range(day, day + 1)
        value, usual, _ = self._changes(found.series, [whole], today)[:, 0]
        for parts in divisions:
            if parts[0].column not in (None, found.series.place.column):
                values, usuals, cases = self._changes(found.series, parts, today)
                mix = value - usual - _mean(values - usuals, cases)
                if found.series.measure != "stuck" and mix / (found.value - found.usual) > 0.5:
                    return True
        return False

    def where(self, found: Departure, days: range) -> list[Place]:
        """Return the segments or versions that hold a departure, or else the whole.

        Some are named only if the others clearly did not move with them.
        """
        whole, divisions = self._divisions(found.series)
        number, best, chosen = self._numbers[found.series], _CLEAR_CONTRAST, [whole]
        for parts in divisions:
            values, usual, cases = self._changes(found.series, parts, days)
            rows = np.nansum(self.history.of("sampled", parts)[days], axis=0)
            rows /= 3 if self.is_stuck[number] else 1  # Pairs of rows are the noisier.
            usual[np.isnan(usual)] = self.usual_of(found.series._replace(place=whole))
            if self.is_share[number]:  # Scaled so that one row's noise is 1, as for the others.
                values, usual = 2 * np.arcsin(np.sqrt([values, usual]))
            change = found.sign * (values - usual) / self.deviation[number]
            if np.isnan(change).all():
                continue
            hit = change >= change[np.nanargmax(change * np.sqrt(rows))] / 2
            rest = ~hit & ~np.isnan(change)
            inside, outside = (_mean(change[side], cases[side]) for side in (hit, rest))
            contrast = (inside - outside) / np.sqrt(1 / rows[hit].sum() + 1 / rows[rest].sum())
            if outside < inside / 4 and contrast > best:
                best, chosen = contrast, list(compress(parts, hit))
        return chosen

    @cached_property
    def _volumes(self) -> tuple[Floats, float, Flags]:
        """Each place's low volume by weekday, a high total, and the places that close some days."""
        history = self.history
        volumes = history.volumes[self.days]
        low = np.full((WEEK, len(history.counted)), np.nan)
        open_days = volumes[volumes[:, 0] > 0]
        if len(open_days) < FEWEST_DAYS:
            return low, np.inf, np.ones(len(history.counted), np.bool_)
        for weekday in range(WEEK):
            if len(alike := volumes[self.days % WEEK == weekday]):
                low[weekday] = np.sort(alike, axis=0)[(len(alike) - 1) // 4]
        rows_a_case = history.of("rows", [TOTAL])[self.days, 0] / volumes[:, 0]
        closes = (low == 0).any(axis=0)
        low[~(low * _mean(rows_a_case) >= _ROWS_EXPECTED)] = np.nan
        low[low < _MAIN_SEGMENT * low[:, :1]] = np.nan
        return low, float(np.sort(open_days[:, 0])[-1 - len(open_days) // 10]), closes

    def expected(self, day: int) -> Floats:
        """Return each place's volume on a slow day of this weekday, or NaN if it may have none."""
        low: Floats = self._volumes[0][day % WEEK]
        return low

    def looks_whole(self, day: int) -> bool:
        """Tell whether a day seems fully loaded."""
        volumes, low = self.history.volumes[day], self.expected(day)
        short = volumes[0] < 0.8 * low[0] or (volumes < _FEW_CASES * low).any()
        return bool(volumes[0] > 0 and not short)

    def volume(self, days: range) -> Iterator[Departure]:
        """Find the places whose volume has been off for longer than a holiday explains."""
        history, (_, high, closes) = self.history, self._volumes
        now = history.volumes[days[-1]]
        if now[0] > _MANY_CASES * high:
            latest = days[-_DAYS_OF_ODD_VOLUME:]
            if (history.cases[latest] > _MANY_CASES * high).sum() == _DAYS_OF_ODD_VOLUME:
                yield Departure(Series("cases", "", TOTAL), latest[0], 1, 0, high, now[0], 2 * high)
        for n in np.flatnonzero(now < _FEW_CASES * self.expected(days[-1])).tolist():
            needed = _DAYS_OF_ODD_VOLUME if closes[n] or now[n] else 2 if n else 1
            due = [day for day in days if self.expected(day)[n] > 0][-needed:]
            if len(due) == needed and all(self._is_short(day, n) for day in due):
                series, usual = Series("cases", "", history.counted[n]), self.expected(due[-1])[n]
                yield Departure(series, due[0], -1, 0, usual, now[n], usual / 2)
                if not n:
                    return

    def _is_short(self, day: int, n: int) -> bool:
        """What was as quiet a year ago is a season. A segment may be as slow as the whole."""
        volumes, low = self.history.volumes, self.expected(day)
        bar = _FEW_IN_SEGMENT * min(volumes[day, 0] / low[0], 1) if n else _FEW_CASES
        before = volumes[[day - ago for ago in _A_YEAR_AGO if day - ago >= max(self.first_rows, 0)]]
        existed = (volumes[: max(day - _A_YEAR_AGO[0], 0), n] > 0).any() or not n
        seasonal = existed and (before[:, n] <= 2 * volumes[day, n]).any()
        # A segment with a handful of rows is not listed, which must not pass for its loss.
        rows = self.history.of("rows", [TOTAL])[day, 0] * low[n] / low[0]
        is_small = n > 0 and not rows >= 3 * FEWEST_ROWS
        return bool(volumes[day, n] < bar * low[n] and not seasonal and not is_small)
