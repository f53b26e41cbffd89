"""Whether a month can be judged, given the months before it.

A month that was cut short, or whose outcomes are swapped, passes the entry checks when it is looked
at alone. One that is merely unusual is judged all the same.
"""

import math
from collections.abc import Iterator, Sequence
from statistics import median, median_high, median_low

import numpy as np

from ..bench import Bench
from ..checks.null_mean import measure_probes, null_mean
from ..checks.sample_size import Entry, month_entry
from ..estimators.arrays import Codes, Flags, Floats
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding
from ..results import Check
from ..screening import as_date
from .evidence import Events, alike, z_limit
from .facts import Facts
from .waves import Calm

# A weekday with fewer rows than this can be empty by chance.
_ROWS_OF_AN_OPEN_DAY = 5
_TRICKLE = 0.1
# Public holidays close a business for up to four working days in a row.
_DAYS_LACKING = 5
_FEWER = 0.6
# Real waves of fraud multiply the odds several times, but do not make events the majority.
_HIGH_ODDS, _HIGH_ODDS_OF_A_MAJORITY = 20, 4
_BEYOND_CHANCE = 2.8


def month_gate(bench: Bench) -> list[Check]:
    """Apply checks 1 and 2 to a month alone, which needs no size and no shuffles."""
    checks = [month_entry(bench.counts, bench.policy)]
    if checks[0].status == "passed":
        checks.append(null_mean(None, measure_probes(bench.sample), bench.policy))
    return checks


def refusal(month: str, found: Sequence[Finding]) -> Check:
    """Return check 1 for a month that was refused."""
    findings = (*found, Finding.of("confirm_if_real", month=month))
    figures = Entry(valid=False).to_dict()
    return Check(name="sample_size", status="failed", findings=findings, figures=figures)


def screen(
    month: Calm, earlier: Sequence[Facts], judged: Sequence[Calm], last_year: Facts | None
) -> tuple[list[Finding], list[Finding]]:
    """Return why a month cannot be judged, and the caveats on one that can.

    `earlier` holds the refused months too, so that a lasting change of opening days is learnt.
    """
    refused, caveats = [*_swapped(month, judged)], list[Finding]()
    facts, recent = month.facts, [each for each in earlier if each.cases_by_day and each.cases][-3:]
    if not (recent and facts.cases_by_day):
        return refused, caveats
    usual = _usual_week(recent)
    due, lacking = _lacking(facts, usual)
    if last_year and last_year.cases_by_day:
        # A closure keeps its place in the calendar to within a week.
        then = np.resize(_lacking(last_year, usual)[1], len(lacking))
        if _longest_run(then, due).size >= _DAYS_LACKING - 2:
            lacking &= np.convolve(then, np.ones(15), "same") == 0
    run = facts.days[_longest_run(lacking, due)]
    habit = median_low(_longest_run(*_lacking(each, usual)[::-1]).size for each in recent)
    if len(run) - habit >= _DAYS_LACKING:
        first, last = (str(as_date(day)) for day in run[[0, -1]])
        refused.append(Finding.of("days_lacking", days=len(run), first=first, last=last))
    elif len(run) - habit >= 2 and run[-1] == facts.days[due][-1] and facts.cases:
        last_day = facts.days[np.flatnonzero(facts.rows_by_day)[-1]]
        caveats.append(Finding.of("month_ends_early", last=str(as_date(last_day))))
    return refused, caveats


def is_off_season(facts: Facts, earlier: Sequence[Facts], last_year: Facts | None) -> bool:
    """Tell whether a month has few cases or none, as it had a year before."""
    busy = max((each.cases for each in earlier[-12:]), default=0)
    return last_year is not None and max(facts.cases / 2, last_year.cases) < busy / 4


def _usual_week(earlier: Sequence[Facts]) -> Floats:
    """Return the usual number of cases on each weekday."""
    cases = np.concatenate([each.cases_by_day for each in earlier])
    weekday = np.concatenate([each.days for each in earlier]) % 7
    return np.array([median_low(cases[weekday == day]) for day in range(7)])


def _lacking(facts: Facts, usual: Floats) -> tuple[Flags, Flags]:
    """Return the days on which the business is usually open, and those with almost no rows."""
    rows = np.array(facts.rows_by_day)
    expected = usual[facts.days % 7] * (rows.sum() / facts.cases if facts.cases else 1)
    # A month that is quiet throughout is whole.
    expected = np.minimum(expected, rows.max() or np.inf)
    due = expected >= _ROWS_OF_AN_OPEN_DAY
    return due, due & (rows < _TRICKLE * expected)


def _longest_run(lacking: Flags, due: Flags) -> Codes:
    """Return the longest run of lacking days, which a usual closing day does not break."""
    days = np.flatnonzero(lacking)
    run = np.cumsum(due & ~lacking)[days]
    return np.compress(run == np.bincount(run, minlength=1).argmax(), days)


def _swapped(month: Calm, judged: Sequence[Calm]) -> Iterator[Finding]:
    earlier = [(each.events.total, _non_events(each)) for each in judged if _non_events(each)]
    events, others = month.events.total, _non_events(month)
    if not (earlier and month.events.is_enough and sum(m.events.count for m in judged) >= 3):
        return
    odds = max(median_high(e / n for e, n in earlier), 1 / sum(n for _, n in earlier))
    have_gone = others < median(n for _, n in earlier[-3:]) / 2
    limit = _HIGH_ODDS_OF_A_MAJORITY if events > others else _HIGH_ODDS if have_gone else math.inf
    if events / limit > odds * others:
        rate, usual = events / (events + others), odds / (1 + odds)
        yield Finding.of("event_rate_jumped", rate=rate, usual=usual, events=round(events))


def _non_events(month: Calm) -> float:
    return sum(tally.non_events for tally in month.facts.tallies)


def shortfall(recent: Sequence[Calm], earlier: Sequence[Calm]) -> tuple[float, float]:
    """Return the recent events as a share of the usual, and the error of its square root.

    The share is that of their number or, if it is larger, of their rate: a peak dilutes the rate,
    and a quiet season lowers the number. Events that declining hides count on neither side.
    """
    now, then = alike(*(Events.joined([m.events for m in side]) for side in (recent, earlier)))
    counts = np.bincount(then.month, then.weight, len(earlier)) / [m.share for m in earlier]
    usual, cases = float(np.median(counts)), median(m.facts.cases for m in earlier)
    traffic = min(sum(m.facts.cases for m in recent) / len(recent) / cases, 1) if cases else 0
    due = usual * traffic * sum(m.share for m in recent)
    if not (due and then.total):
        return 1, 0
    # A square root makes the variance of a count the same at every level.
    chance = then.clump * (1 / due + 1 / then.total) / 4
    swing = np.median(np.abs(np.sqrt(counts / usual) - 1)) * 1.48 if len(earlier) > 2 else 0
    return now.total / due, math.sqrt(max(chance, swing**2 / len(recent)))


def _is_fewer(recent: Sequence[Calm], usual: Sequence[Calm]) -> bool:
    if sum(each.events.count for each in usual) < MIN_EVENTS_TO_MEASURE:
        return False
    share, error = shortfall(recent, usual)
    return share < _FEWER and 1 - math.sqrt(share) > z_limit(_BEYOND_CHANCE, len(usual)) * error


def fewer_events(month: Calm, usual: Sequence[Calm], last_year: Facts | None) -> list[Finding]:
    """Say that a month has far fewer events than the `usual` ones, unless it had a year before."""
    if last_year and last_year.cases and usual:
        then = Calm(last_year)
        if shortfall([then], usual)[0] < _FEWER < shortfall([month], [then])[0]:
            return []
    # What one month leaves in doubt, two may show.
    sides = ([month], usual), ([*usual[-1:], month], usual[:-1])
    if not any(_is_fewer(*each) for each in sides) or shortfall([month], usual)[0] > _FEWER:
        return []
    events = median(each.monthly_events for each in usual)
    return [Finding.of("events_fewer", month=month.month, events=month.events.total, usual=events)]
