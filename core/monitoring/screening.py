"""Whether a month's export resembles those before it: its days, its volume and its event rate.

A month that was cut short, or whose outcomes are swapped or mostly missing, passes the entry checks
when it is looked at alone. Only the earlier months show that something is wrong with it.
"""

import math
from collections.abc import Iterator, Sequence
from datetime import timedelta
from statistics import median, median_high, median_low

import numpy as np
import pandas as pd

from ..bench import Bench
from ..checks.null_mean import measure_probes, null_mean
from ..checks.sample_size import Entry, month_entry
from ..columns import Columns
from ..records import Finding, Record
from ..results import Check
from .calendar import bounds
from .tables import weights

MONTHS_REMEMBERED = 12

# A weekday with fewer rows than this can be empty by chance.
_ROWS_OF_AN_OPEN_DAY = 5
_TRICKLE = 0.1
# Public holidays close a business for up to four working days in a month.
_DAYS_LACKING = 5
_VOLUME_RATIO = 1.5
_SWINGS = 4
_LOW_RATE = 0.6
# Real waves of fraud multiply the odds several times, but do not make events the majority.
_HIGH_ODDS, _HIGH_ODDS_OF_A_MAJORITY = 20, 4
_BEYOND_CHANCE = 3.3
# A few chargebacks are reversed, and leave the list of outcomes.
_OUTCOMES_WITHDRAWN = 0.05


class Profile(Record):
    """What one month's export holds, over all model versions."""

    month: str
    rows_by_day: tuple[int, ...]
    volume: float
    event_rate: float | None
    events: int
    burst: float
    """The size of the burst that an event belongs to, on average. It widens the chance margin."""

    @classmethod
    def of(cls, month: str, frame: pd.DataFrame, columns: Columns) -> "Profile":
        first, end = bounds(month)
        dated = frame[frame[columns.date].notna()]
        days = dated[columns.date].dt.day.to_numpy(np.int64)
        outcome, weight = dated[columns.outcome], weights(dated, columns)
        known = weight[outcome.notna()].sum()
        events = dated[outcome == 1]
        sizes = events[columns.group].value_counts().to_numpy() if columns.group else np.empty(0)
        return cls(
            month=month,
            rows_by_day=np.bincount(days - 1, minlength=(end - first).days).tolist(),
            volume=weight.sum(),
            event_rate=weight[outcome == 1].sum() / known if known else None,
            events=len(events),
            burst=1 + float(sizes @ (sizes - 1)) / max(len(events), 1),
        )

    @property
    def cases_per_row(self) -> float:
        return self.volume / sum(self.rows_by_day) if self.volume else 1.0

    def weekdays(self) -> list[int]:
        first = bounds(self.month)[0].weekday()
        return [(first + day) % 7 for day in range(len(self.rows_by_day))]


def month_gate(bench: Bench) -> list[Check]:
    """Apply checks 1 and 2 to a month alone, which needs no size and no shuffles."""
    checks = [month_entry(bench.counts, bench.policy)]
    if checks[0].status == "passed":
        checks.append(null_mean(None, measure_probes(bench.sample), bench.policy))
    return checks


def refusal(month: str, found: Sequence[Finding]) -> Check:
    """Return check 1 for a month against which `objections` found something."""
    findings = (*found, Finding.of("confirm_if_real", month=month))
    figures = Entry(valid=False).to_dict()
    return Check(name="sample_size", status="failed", findings=findings, figures=figures)


def has_lost_rows(part: str, before: int, now: int) -> bool:
    """Tell whether a month's `scores` or `outcomes` have fewer rows than an honest export would."""
    return now < before * (1 - _OUTCOMES_WITHDRAWN if part == "outcomes" else 1)


def objections(profile: Profile, earlier: Sequence[Profile], *, mature: bool) -> list[Finding]:
    """Return the ways in which a month is unlike the `earlier` months that were accepted.

    The event rate is judged only when the month's labels are `mature`.
    """
    if not earlier:
        return []
    found = [*_days(profile, earlier)] or [*_volume(profile, earlier)]
    return [*found, *(_event_rate(profile, earlier) if mature else ())]


def caveats(profile: Profile, earlier: Sequence[Profile]) -> list[Finding]:
    """Name the last day of a month that ends early, by too few days for it to be refused."""
    last = max((day for day, rows in enumerate(profile.rows_by_day) if rows), default=0)
    usual = _usual_day(earlier)
    missed = sum(day > last for day in _lacking(profile, usual))
    if not earlier or missed - median(len(_lacking(each, usual)) for each in earlier) < 2:
        return []
    return [Finding.of("month_ends_early", last=_day(profile, last))]


def volume_departs(volume: float, earlier: Sequence[float], ratio: float, rows: float) -> bool:
    """Tell whether a volume is off the recent months' by `ratio`, and by more than they swing.

    `rows` is the size of a usual month in rows, which sets how far chance alone moves it.
    """
    usual = median(earlier[-3:])
    steps = np.diff(np.log(earlier[-7:]))
    swing = math.sqrt(max(float(np.mean(steps**2)) if len(steps) else 0, 2 / max(rows, 1)))
    return abs(math.log(volume / usual)) > max(math.log(ratio), _SWINGS * swing)


def _day(profile: Profile, index: int) -> str:
    return (bounds(profile.month)[0] + timedelta(days=index)).date().isoformat()


def _usual_day(earlier: Sequence[Profile]) -> dict[int, float]:
    """Return the usual number of cases on each weekday."""
    seen: dict[int, list[float]] = {}
    for profile in earlier[-3:]:
        for weekday, rows in zip(profile.weekdays(), profile.rows_by_day, strict=True):
            seen.setdefault(weekday, []).append(rows * profile.cases_per_row)
    return {weekday: median_low(cases) for weekday, cases in seen.items()}


def _lacking(profile: Profile, usual: dict[int, float]) -> list[int]:
    """Return the days on which the business is usually open, and that have almost no rows."""
    expected = [usual.get(weekday, 0) / profile.cases_per_row for weekday in profile.weekdays()]
    return [
        day
        for day, rows in enumerate(profile.rows_by_day)
        if expected[day] >= _ROWS_OF_AN_OPEN_DAY and rows < _TRICKLE * expected[day]
    ]


def _days(profile: Profile, earlier: Sequence[Profile]) -> Iterator[Finding]:
    usual = _usual_day(earlier)
    lacking = _lacking(profile, usual)
    if len(lacking) - median_low(len(_lacking(each, usual)) for each in earlier) >= _DAYS_LACKING:
        first, last = _day(profile, lacking[0]), _day(profile, lacking[-1])
        yield Finding.of("days_lacking", days=len(lacking), first=first, last=last)


def _volume(profile: Profile, earlier: Sequence[Profile]) -> Iterator[Finding]:
    volumes = [each.volume for each in earlier]
    usual = median(volumes[-3:])
    rows = sum(earlier[-1].rows_by_day)
    if profile.volume < usual and volume_departs(profile.volume, volumes, _VOLUME_RATIO, rows):
        yield Finding.of("volume_lacking", volume=profile.volume, usual=usual)


def _event_rate(profile: Profile, earlier: Sequence[Profile]) -> Iterator[Finding]:
    rate = profile.event_rate
    rates = [each.event_rate for each in earlier if each.event_rate is not None]
    seen = sum(each.events for each in earlier)
    if rate is None or not seen:
        return
    low, high = median_low(rates), median_high(rates)
    odds = _HIGH_ODDS_OF_A_MAJORITY if rate > 0.5 else _HIGH_ODDS
    if rate < _LOW_RATE * low:
        code, usual = "event_rate_fell", low
    elif high and rate * (1 - high) > odds * high * (1 - rate):
        code, usual = "event_rate_jumped", high
    else:
        return
    # The events, counted as rows, that this month would hold at the usual rate.
    expected = usual * profile.volume * seen / _weight_of_events(earlier)
    burst = sum(each.burst * each.events for each in earlier) / seen
    # A square root makes the variance of a count the same at every level.
    roots = np.sqrt(np.array(rates) / usual)
    swing = 1.48 * float(np.median(np.abs(roots - np.median(roots)))) if len(rates) > 2 else 0
    error = max(math.sqrt(burst / 4 * (1 / expected + 1 / seen)), swing)
    if abs(math.sqrt(rate / usual) - 1) > _BEYOND_CHANCE * error:
        yield Finding.of(code, rate=rate, usual=usual, events=profile.events)


def _weight_of_events(profiles: Sequence[Profile]) -> float:
    return sum((each.event_rate or 0) * each.volume for each in profiles)
