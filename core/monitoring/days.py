"""Daily summaries of a model's scores and inputs. They need no labels, and keep no rows."""

import base64
import zlib
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special

from ..columns import Columns
from ..estimators.arrays import Codes, Floats
from ..masking import FEWEST_GROUPS
from ..records import Record
from .calendar import days_of

FEWEST_ROWS = 10
_SMALLEST_SEGMENT = 0.01
_ROWS_FOR_INPUTS = 20_000
_QUANTILES = 16
# So few that thousands of card numbers share each, and enough to tell countries apart.
_CATEGORY_CODES = 4096
_LARGEST = 1e30  # Sums of these still fit in single precision.
_NUMERIC = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")
_SAMPLES = ("numbers", "categories")

Table = NDArray[np.float32]
Tables = dict[tuple[str, str], Table]


class Place(NamedTuple):
    """Part of a day's cases. None stands for any version or segment, and "" for a blank one."""

    version: str | None = None
    column: str | None = None
    value: str | None = None


TOTAL = Place()


class Scale(Record):
    """Puts a version's scores on a roughly normal scale, fixed on its first day."""

    since: date
    scores: tuple[float, ...]
    normal: tuple[float, ...]

    @classmethod
    def of(cls, day: date, scores: Floats) -> Self | None:
        levels = (np.arange(2 * _QUANTILES) + 0.5) / (2 * _QUANTILES)
        if len(scores) < FEWEST_ROWS or np.ptp(scores) == 0:
            return None
        knots = np.unique(np.r_[np.quantile(scores, levels), scores.min(), scores.max()])
        under, up_to = (np.searchsorted(np.sort(scores), knots, side) for side in ("left", "right"))
        normal = special.ndtri((under + up_to + 1) / (2 * len(scores) + 2))
        return cls(since=day, scores=tuple(knots), normal=tuple(normal))

    def __call__(self, scores: Floats) -> Floats:
        low, high = self.scores[0], self.scores[-1]
        beyond = (scores - scores.clip(low, high)) / (high - low)
        tail: Floats = np.arcsinh(beyond.clip(-1000, 1000))
        return np.interp(scores, self.scores, self.normal) + tail


class Mark(Record):
    """A figure that broke. It is normal again once it is back across `limit`."""

    measure: str
    name: str
    place: Place
    sign: int
    usual: float
    limit: float
    value: float


class OpenShift(Record):
    """What the watch must remember of a break in order to close it."""

    key: str
    since: date
    last_news: date
    marks: tuple[Mark, ...]
    places: tuple[Place, ...]
    flag_rate: float | None


class Progress(Record):
    """How far the days have been judged. `broken` spans serve as no baseline."""

    next_day: date
    ran_on: date = date.min
    first_rows: date | None = None
    normal_since: date | None = None
    broken: tuple[tuple[date, date], ...] = ()
    open: tuple[OpenShift, ...] = ()


class Days(Record):
    """One month's daily summaries.

    Each table has a row a day, and is named by a measure and by its input or cut-off, if any. Its
    columns are the `places`, except in an input's sample of `numbers` or coded `categories`.
    `delays` gives, by day of the month, the mornings for which its rows were seen to be late.
    """

    month: str
    places: tuple[Place, ...] = (TOTAL,)
    packed: Mapping[str, str] = {}
    scales: Mapping[str, Scale] = {}
    delays: Mapping[int, int] = {}
    progress: Progress | None = None

    @property
    def first(self) -> date:
        return days_of(self.month)[0]

    @property
    def length(self) -> int:
        return (days_of(self.month)[1] - self.first).days

    @cached_property
    def _unpacked(self) -> dict[str, bytes]:
        return {key: zlib.decompress(base64.b64decode(text)) for key, text in self.packed.items()}

    def tables(self) -> Iterator[tuple[str, str, Table]]:
        for key in self.packed:
            measure, _, name = key.partition(":")
            yield measure, name, self.table(measure, name)

    def table(self, measure: str, name: str = "") -> Table:
        """Return a table, which is NaN wherever nothing was measured."""
        if (data := self._unpacked.get(f"{measure}:{name}")) is None:
            width = _QUANTILES if measure in _SAMPLES else len(self.places)
            return np.full((self.length, width), np.nan, np.float32)
        return np.frombuffer(data, "<f4").reshape(self.length, -1)

    @property
    def cases(self) -> Table:
        return self.table("cases")[:, 0]

    @property
    def by_day(self) -> pd.DataFrame:
        """The day, cases, flag_rate and blank_share (of the scores) of each day that was read."""
        measures = {"cases": "cases", "flag_rate": "flag_rate", "blank_share": "blank"}
        table = pd.DataFrame({name: self.table(of)[:, 0] for name, of in measures.items()})
        table.insert(0, "day", [self.first + timedelta(n) for n in range(self.length)])
        return table[table["cases"].notna()].reset_index(drop=True)

    def with_rows(
        self,
        frame: pd.DataFrame,
        day: Floats,
        cutoff: Floats | None,
        *,
        read: range,
        columns: Columns,
        inputs: Sequence[str],
        today: date,
    ) -> "Days":
        """Summarise the days that were `read`. Those, and each row's `day`, count from the 1st.

        A day that had rows keeps them if the source has none now.
        """
        weight = _numbers(frame[columns.weight]) if columns.weight else np.ones(len(frame))
        rows = np.flatnonzero((day >= read.start) & (day < read.stop) & (weight > 0))
        rows = rows[np.argsort(day[rows].astype(np.int8), kind="stable")]
        summary = _Summary(self, frame, rows, day[rows].astype(np.intp), weight[rows], columns)
        with np.errstate(all="ignore"):
            tables = summary.of_scores(cutoff) | summary.of_inputs(inputs)
        before, filled = self.cases, tables["cases", ""][:, 0] > 0
        fresh = filled | (np.isin(np.arange(self.length), read) & ~(before > 0))
        for table in tables.values():
            table[~fresh] = np.nan
        for measure, name, old in self.tables() if not np.isnan(before[~fresh]).all() else ():
            width = _QUANTILES if measure in _SAMPLES else len(summary.places)
            blank = np.full((self.length, width), np.nan, np.float32)
            tables.setdefault((measure, name), blank)[~fresh, : old.shape[1]] = old[~fresh]
        late = (today - self.first).days - 1 - np.arange(self.length)
        arrived = np.flatnonzero(filled & ((before == 0) | (late == 0))).tolist()
        return Days(
            month=self.month,
            places=tuple(summary.places),
            packed={f"{measure}:{name}": _pack(each) for (measure, name), each in tables.items()},
            scales=summary.scales,
            delays={n + 1: int(late[n]) for n in arrived} | dict(self.delays),
        )


def _pack(table: Table) -> str:
    # One bit pattern for every NaN compresses better.
    data = np.where(np.isfinite(table), table, np.nan).astype("<f4").tobytes()
    return base64.b64encode(zlib.compress(data, 4)).decode()


class _Summary:
    """Sums by day and place, each as one product with a sparse matrix of the rows' weights."""

    def __init__(
        self,
        days: Days,
        frame: pd.DataFrame,
        rows: Codes,
        day: Codes,
        weight: Floats,
        columns: Columns,
    ) -> None:
        self.frame, self.rows, self.day, self.weight = frame, rows, day, weight
        self.first, self.length, self.columns = days.first, days.length, columns
        self.places = {place: number for number, place in enumerate(days.places)}
        self.scales = dict(days.scales)
        self.starts = np.searchsorted(day, np.arange(self.length + 1))
        self.version, self.versions = self._labels(columns.model_version)
        total = np.zeros(len(rows), np.intp)
        self.by_segment, self.by_both = [total], []
        self.by_version = self._placed(self.version, [Place(each) for each in self.versions])
        for column in columns.segments:
            code, values = self._labels(column)
            self.by_segment.append(self._placed(code, [Place(None, column, v) for v in values]))
            both = [Place(version, column, v) for version in self.versions for v in values]
            self.by_both.append(self._placed(self.version * len(values) + code, both))

    def _labels(self, column: str | None) -> tuple[Codes, list[str]]:
        """Number a column's values. Those that are rare on every day share the last number."""
        if column is None or column not in self.frame:
            return np.zeros(len(self.rows), np.intp), [""]
        code, values = pd.factorize(self.frame[column])
        code = code[self.rows] + 1
        crowd = np.ones(len(code), np.bool_)
        if values.dtype.kind in "fi" and self.columns.group in self.frame:
            # Numbers arrive unmasked, and one that few groups hold may be a customer's own.
            groups = self.frame[self.columns.group].take(self.rows).groupby([code, self.day])
            crowd = groups.transform("nunique").to_numpy() >= FEWEST_GROUPS
        counts = np.bincount(code * self.length + self.day, crowd, (len(values) + 1) * self.length)
        common = self._is_common(counts.reshape(-1, self.length)).any(axis=1)
        names = [_label(values[n - 1]) if n else "" for n in np.flatnonzero(common)]
        number = np.where(np.take(common, code) & crowd, np.cumsum(common)[code] - 1, len(names))
        return number, [*names, "\0"]

    def _is_common(self, counts: Codes | Floats) -> NDArray[np.bool_]:
        return counts >= np.maximum(FEWEST_ROWS, _SMALLEST_SEGMENT * np.diff(self.starts))

    def _placed(self, code: Codes, places: Sequence[Place]) -> Codes:
        """Return each row's place, or -1 on a day when that is too small to watch."""
        key = code * self.length + self.day
        counts = np.bincount(key, minlength=len(places) * self.length).reshape(-1, self.length)
        number = np.where(self._is_common(counts), 0, -1)
        for at in np.flatnonzero(number.max(axis=1) == 0).tolist():
            known = "\0" not in places[at]
            found = self.places.setdefault(places[at], len(self.places)) if known else -1
            number[at, number[at] == 0] = found
        return number.take(key)

    def _matrix(self, divisions: Sequence[Codes], rows: Codes | slice) -> sparse.csc_array:
        """A row that has no place goes to a spare line, which `_table` drops."""
        place = np.column_stack([each[rows] for each in divisions])
        spare = self.length * len(self.places)
        line = np.where(place < 0, spare, self.day[rows, None] * len(self.places) + place)
        weight = np.repeat(self.weight[rows], len(divisions))
        starts = np.arange(len(place) + 1) * len(divisions)
        return sparse.csc_array((weight, line.ravel(), starts), (spare + 1, len(place)))

    def _table(self, sums: Floats) -> Table:
        return sums[:-1].reshape(self.length, -1).astype(np.float32)

    def of_scores(self, cutoff: Floats | None) -> Tables:
        sign = 1 if self.columns.higher_is_riskier else -1
        risk = sign * _numbers(self.frame[self.columns.score])[self.rows]
        level = self._levels(risk)
        known, level = ~np.isnan(level), np.nan_to_num(level)
        matrix = self._matrix([*self.by_segment, self.by_version, *self.by_both], slice(None))
        cases, scored = matrix @ np.ones(len(risk)), matrix @ known
        mean = matrix @ level / scored
        sums = {
            ("cases", ""): cases,
            ("rows", ""): cases**2 / (matrix @ self.weight),
            ("scored", ""): scored**2 / (matrix @ (self.weight * known)),
            ("blank", ""): matrix @ np.isnan(risk) / cases,
            ("level", ""): mean,
            ("deviation", ""): np.sqrt(np.maximum(matrix @ level**2 / scored - mean**2, 0)),
        }
        if cutoff is not None and not np.isnan(cutoff := cutoff[self.rows]).all():
            flagged = risk >= sign * cutoff
            sums["flag_rate", ""] = matrix @ flagged / cases
            # Each cut-off has a history of its own, so that changing it is no break.
            for each in pd.unique(cutoff[~np.isnan(cutoff)]):
                under = cutoff == each
                sums["flags", repr(float(each))] = matrix @ (flagged & under) / (matrix @ under)
        return {key: self._table(each) for key, each in sums.items()}

    def _levels(self, risk: Floats) -> Floats:
        level = np.full(len(risk), np.nan)
        for number, version in enumerate(self.versions):
            own = (self.version == number) & (self.by_version >= 0) & ~np.isnan(risk)
            for day in np.unique(self.day[own]).tolist() if version not in self.scales else ():
                if scale := Scale.of(self.first + timedelta(day), risk[own & (self.day == day)]):
                    self.scales[version] = scale
                    break
            if scale := self.scales.get(version):
                own &= self.day >= (scale.since - self.first).days
                level[own] = scale(risk[own])
        return level

    def of_inputs(self, inputs: Sequence[str]) -> Tables:
        """Summarise a random sample of each day. The score too is searched for a stuck value."""
        random = np.random.default_rng(0)
        lots = random.random(int(np.diff(self.starts).max()))
        drawn = [
            start + np.argsort(lots[:count])[:_ROWS_FOR_INPUTS]
            for start, count in zip(self.starts, np.diff(self.starts), strict=False)
        ]
        sample = np.concatenate(drawn)
        rows, day, weight = self.rows[sample], self.day[sample], self.weight[sample]
        plain = self._matrix([*self.by_segment, self.by_version], sample)
        cases, pairs = plain @ np.ones(len(rows)), _Pairs(plain)
        score = _numbers(self.frame[self.columns.score])[rows]
        by_version = self._matrix([self.by_version, *self.by_both], sample)
        both = self._matrix([*self.by_segment, self.by_version, *self.by_both], sample)
        sums = {
            ("sampled", ""): (both @ np.ones(len(rows))) ** 2 / (both @ weight),
            ("stuck", ""): _Pairs(by_version).alike(score),
        }
        tables: Tables = {}
        for name in (name for name in inputs if name in self.frame):
            values, categorical = _values(self.frame[name].take(rows))
            sums["blank", name] = (plain @ np.isnan(values) / cases).round(2)
            sums["stuck", name] = pairs.alike(values)
            if categorical:
                codes = self._sample(values % _CATEGORY_CODES, day, weight)
                tables["categories", name] = codes.astype(np.float32)
                continue
            tables["numbers", name] = _rounded(self._sample(values, day, weight))
            sized = np.abs(values) > 0
            digits = plain @ np.log10(np.where(sized, np.abs(values), 1)) / (plain @ sized)
            enough = pairs.count(sized) >= FEWEST_ROWS
            sums["unit", name] = np.where(enough, digits.round(1), np.nan)
        return tables | {key: self._table(each) for key, each in sums.items()}

    def _sample(self, values: Floats, day: Codes, weight: Floats) -> Floats:
        """Take quantiles on a grid that slides each day, so that a month's fill in the gaps."""
        order = np.argsort(values)
        order = order[~np.isnan(values[order])]
        order = order[np.argsort(day[order].astype(np.int8), kind="stable")]
        starts = np.searchsorted(day[order], np.arange(self.length + 1))
        sample = np.full((self.length, _QUANTILES), np.nan)
        for n in np.flatnonzero(np.diff(starts) >= FEWEST_ROWS):
            own = order[starts[n] : starts[n + 1]]
            running = weight[own].cumsum()
            levels = (np.arange(_QUANTILES) + (0.5 + 0.618 * n) % 1) / _QUANTILES
            sample[n] = values[own[running.searchsorted(levels * running[-1])]]
        return sample


class _Pairs:
    """Neighbours among each day's and place's shuffled rows."""

    def __init__(self, matrix: sparse.csc_array) -> None:
        self._lines = lines = matrix.tocsr()
        self._rows = lines.indices.astype(np.intp)
        last = np.zeros(lines.nnz, np.bool_)
        last[lines.indptr[1:][np.diff(lines.indptr) > 0] - 1] = True
        weight = np.where(last, 0, lines.data * np.roll(lines.data, -1))
        self._weighted, self._counted = (
            sparse.csr_array(
                (data, np.arange(lines.nnz), lines.indptr), (lines.shape[0], lines.nnz)
            )
            for data in (weight, np.ones(lines.nnz))
        )

    def count(self, chosen: NDArray[np.bool_]) -> Floats:
        counts: Floats = self._counted @ chosen[self._rows]
        return counts

    def alike(self, values: Floats) -> Floats:
        """Return the chance that two cases hold the same value, which is 1 for a stuck input."""
        own = values[self._rows]
        gap = own - np.roll(own, -1)
        known = ~np.isnan(gap)
        share = (self._weighted @ (gap == 0)) / (self._weighted @ known)
        return np.where(self._counted @ known >= FEWEST_ROWS, share.round(2), np.nan)


def _label(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _numbers(cells: pd.Series) -> Floats:
    numbers = cells.to_numpy(np.float64, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers.clip(-_LARGEST, _LARGEST), np.nan)


def _values(cells: pd.Series) -> tuple[Floats, bool]:
    """Return an input as numbers, and whether those are hashes of categories."""
    if (kind := pd.api.types.infer_dtype(cells)) in _NUMERIC:
        return _numbers(cells), False
    code, names = pd.factorize(cells.map(str) if kind.startswith("mixed") else cells)
    texts = (str(name).strip().encode(errors="replace") for name in names.tolist())
    hashes = np.array([*(zlib.crc32(text) if text else np.nan for text in texts), np.nan])
    return np.where(cells.isna(), np.nan, hashes[code]), True


def _rounded(numbers: Floats) -> Table:
    """Keep about four digits, which is too few for a number that is really someone's id."""
    fraction, exponent = np.frexp(numbers)
    rounded: Floats = np.ldexp((fraction * 2**12).round() / 2**12, exponent)
    return rounded.astype(np.float32)


class InputDrift(NamedTuple):
    """How far an input's values in a month are from the baseline's."""

    name: str
    psi: float | None
    blank_share: float
    usual_blank_share: float | None


def input_drift(days: Days, baseline: Sequence[Days]) -> list[InputDrift]:
    """Compare each input with the baseline's months, and list the largest PSI first."""
    drifts = []
    for measure, name, _ in days.tables():
        if measure == "blank" and name and (blank := _blank_share([days], name)) is not None:
            psi = _psi(days, baseline, name)
            drifts.append(InputDrift(name, psi, blank, _blank_share(baseline, name)))
    return sorted(drifts, key=lambda drift: (-(drift.psi or 0), drift.name))


def _blank_share(months: Sequence[Days], name: str) -> float | None:
    if not months:
        return None
    blank = np.concatenate([days.table("blank", name)[:, 0] for days in months], dtype=np.float64)
    cases = np.concatenate([days.cases for days in months], dtype=np.float64)
    known = np.isfinite(blank) & (cases > 0)
    return float(np.average(blank[known], weights=cases[known])) if known.any() else None


def _psi(days: Days, baseline: Sequence[Days], name: str) -> float | None:
    """Numbers are binned at the baseline's deciles. Categories under 2% share a bin."""
    kind = "categories" if np.isnan(days.table("numbers", name)).all() else "numbers"
    months = [*baseline, days]
    values = np.concatenate([each.table(kind, name) for each in months])
    cases = np.concatenate([each.cases * (1 - each.table("blank", name)[:, 0]) for each in months])
    is_later = np.arange(len(cases)) >= len(cases) - days.length
    used = ~np.isnan(values[:, 0]) & (cases > 0)
    sides = [used & ~is_later, used & is_later]
    if not all(side.any() for side in sides):
        return None
    which = np.unique(values[used].ravel(), return_inverse=True)[1]
    weights = (np.repeat((cases * side)[used], _QUANTILES) for side in sides)
    shares = np.column_stack([np.bincount(which, each / each.sum()) for each in weights])
    if kind == "numbers":
        deciles = ((shares[:, 0].cumsum() - shares[:, 0] / 2) * 10).astype(np.intp).clip(max=9)
        heavy = shares[:, 0] >= 0.1
        bins = deciles + (2 * heavy.cumsum() - heavy)
    else:
        bins = np.where(shares.max(axis=1) >= 0.02, np.arange(len(shares)) + 1, 0)
    expected, seen = (np.bincount(bins, side) + 0.001 for side in shares.T)
    return float(((seen - expected) * np.log(seen / expected)).sum())
