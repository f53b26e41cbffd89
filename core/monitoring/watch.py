"""The daily watch: did the scoring break yesterday, where, and which input broke with it?"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from ..columns import Columns
from ..estimators.arrays import Codes, Floats
from ..records import Finding, Record
from .calendar import add_months, days_of, month_of, month_range
from .days import FEWEST_ROWS, TOTAL, Days, Mark, OpenShift, Place, Progress
from .departures import FEWEST_DAYS, WEEK, Baseline, Departure, History, Series
from .facts import local_days

_BASELINE_DAYS, _MEMORY = 8 * WEEK, 16 * WEEK
_DAYS_TO_RECOVER, _DAYS_TO_SETTLE, _DAYS_TO_NEW_NORMAL = 3, 2 * WEEK, 4 * WEEK
_DAYS_READ_AGAIN, _MONTHLY_DELAY = 2, 62
_MOST_NAMED = 8
_MOST_TELLING = ("blank", "stuck", "unit", "cases", "level", "flags")


class Shift(Record):
    """One state of a break in the scoring: opened, `worsened`, or resolved.

    A resolved one has `until`. It has `recovered` only if the days are normal again.
    """

    key: str
    since: date
    noticed_on: date
    until: date | None = None
    worsened: bool = False
    recovered: bool = False
    findings: tuple[Finding, ...]


def run_watch(
    read: Callable[[date, date], pd.DataFrame],
    stored: Mapping[str, Days],
    shifts: Sequence[Shift],
    *,
    columns: Columns,
    inputs: Sequence[str],
    time_zone: str,
    cutoff_of: Callable[[pd.DataFrame], Floats | None],
    start: date,
    end: date | None,
    today: date,
) -> tuple[dict[str, Days], list[Shift]]:
    """Summarise and judge the finished days from `start` to before `end` that are still to do.

    Returns the months to store, and the states to append to `shifts`. Each state is dated by the
    first morning on which it could be known, so catching up gives what daily runs would have.
    """
    stop = min(today, end or today)
    progress = _progress(stored) or Progress(next_day=start)
    if progress.next_day >= stop or (stored and (today - stop).days > _MONTHLY_DELAY):
        return {}, []
    month = month_of(progress.next_day)
    wanted = month_range(add_months(month, -13), add_months(month_of(stop), -11))
    wanted += month_range(month_of(progress.next_day - timedelta(_MEMORY + WEEK)), month_of(stop))
    months = {each: stored[each] for each in sorted(set(wanted)) if each in stored}
    first = min(progress.next_day, stop - timedelta(_DAYS_READ_AGAIN))
    if last := _last_rows(months):
        first = min(first, max(last, stop - timedelta(_MEMORY)))
    changed = {}
    for since, until in _reads(max(first, start), stop):
        frame = read(since, until)
        day, cutoff = local_days(frame[columns.date], time_zone), cutoff_of(frame)
        for month in month_range(month_of(since), month_of(until - timedelta(1))):
            days = months.get(month) or Days(month=month)
            earlier = [months[each] for each in sorted(months) if each < month][-1:]
            scales = {name: scale for each in earlier for name, scale in each.scales.items()}
            span = (since - days.first).days, (until - days.first).days
            months[month] = changed[month] = days.but(scales={**days.scales, **scales}).with_rows(
                frame,
                day - (days.first - date(1970, 1, 1)).days,
                cutoff,
                read=range(max(span[0], 0), min(span[1], days.length)),
                columns=columns,
                inputs=inputs,
                today=today,
            )
    if not changed:
        return {}, []
    ordered = [months[each] for each in sorted(months)]
    with np.errstate(all="ignore"):
        watch = _Watch(History(ordered, columns.segments, inputs), ordered, progress)
        states = list(watch.judge(stop, today, end))
    changed[max(changed)] = changed[max(changed)].but(progress=watch.progress)
    told = {(each.key, each.noticed_on, each.until, each.worsened) for each in shifts}
    return changed, [s for s in states if (s.key, s.noticed_on, s.until, s.worsened) not in told]


def outlook(stored: Mapping[str, Days], today: date, end: date | None = None) -> list[Finding]:
    """Say through which day the scores were watched, or why they cannot be."""
    if (progress := _progress(stored)) is None:
        return [Finding.of("watch.never_ran")]
    months = {month: stored[month] for month in sorted(stored)[-4:]}
    if (last := _last_rows(months)) is None:
        return [Finding.of("watch.no_rows")]
    filled = [int((days.cases > 0).sum()) for days in months.values()]
    if max(filled) == 1 and sum(filled) > 1:
        return [Finding.of("watch.dates_by_month")]
    rows = np.concatenate([days.table("rows")[:, 0] for days in months.values()])
    if sum(filled) <= WEEK:
        return [Finding.of("watch.learning")]
    if (rows >= FEWEST_ROWS).sum() < max(FEWEST_DAYS, sum(filled) / 2):
        return [Finding.of("watch.too_few_rows", rows=FEWEST_ROWS)]
    through = min(last, progress.next_day - timedelta(1))
    findings = [Finding.of("watch.through", day=through.isoformat())]
    latest = months[max(months)].by_day["day"].max()
    if (min(today, end or today) - latest).days > 2:
        findings.append(Finding.of("watch.not_running", day=latest.isoformat()))
    elif (latest - last).days > 2:
        findings.append(Finding.of("watch.source_behind", day=last.isoformat()))
    return findings


def _progress(stored: Mapping[str, Days]) -> Progress | None:
    return next(
        filter(None, (stored[each].progress for each in sorted(stored, reverse=True))), None
    )


def _last_rows(months: Mapping[str, Days]) -> date | None:
    for month in sorted(months, reverse=True):
        if len(filled := np.flatnonzero(months[month].cases > 0)):
            return months[month].first + timedelta(int(filled[-1]))
    return None


def _reads(first: date, end: date) -> list[tuple[date, date]]:
    """A long span is read a month at a time, to bound the memory."""
    if (end - first).days <= 31:
        return [(first, end)] if first < end else []
    months = month_range(month_of(first), month_of(end - timedelta(1)))
    return list(pairwise([first, *(days_of(month)[0] for month in months[1:]), end]))


class _Watch:
    """Walks through the days, and opens, worsens and resolves shifts."""

    def __init__(self, history: History, months: Sequence[Days], progress: Progress) -> None:
        self.history, self.progress = history, progress
        self.delays = {
            history.row(days.first) + day - 1: delay
            for days in months
            for day, delay in days.delays.items()
        }
        self.filled = np.flatnonzero(history.cases > 0)
        if progress.first_rows is None and len(self.filled):
            self.progress = progress.but(first_rows=history.day(self.filled[0]))
        self._latest: tuple[object, Baseline] | None = None

    def judge(self, stop: date, today: date, end: date | None) -> Iterator[Shift]:
        history = self.history
        day = history.row(self.progress.next_day)
        while day < history.row(stop):
            baseline = self._baseline(day)
            # A day that looks short may be half loaded, so it is given another morning.
            wait = 0 if baseline.looks_whole(day) else self._patience(day, end)
            if day + 1 + wait > history.row(today):
                break
            ready = history.day(day + 1 + max(wait, self.delays.get(day, 0)))
            morning = min(max(ready, self.progress.ran_on + timedelta(1)), today)
            yield from self._judge_day(day, morning, baseline)
            day += 1
        self.progress = self.progress.but(next_day=history.day(day), ran_on=today)

    def _patience(self, day: int, end: date | None) -> int:
        """Return the mornings to wait for a day's rows, by how late the source tends to be."""
        if len(self.filled) and self.filled[-1] > day:
            return 1
        when = self.history.day(day)
        if end is not None and month_of(when) == month_of(end - timedelta(1)):
            return (date.max - when).days  # The model may have been switched off mid-month.
        delays = [self.delays[each] for each in sorted(self.delays)[-_BASELINE_DAYS:]]
        if sum(delay <= 1 for delay in delays) > max(len(delays) / 2, 2):
            return 1
        if not (self.history.cases[day - when.day + 1 : day + 1] > 0).any():
            return max([_MONTHLY_DELAY, *delays])
        return max(delays) + 2 if any(delays) else 1

    def _baseline(self, day: int) -> Baseline:
        """Take the eight weeks before this one, without the days of any break.

        A break that has lasted two weeks becomes the baseline for whatever breaks next.
        """
        progress, row = self.progress, self.history.row
        first_rows = row(progress.first_rows) if progress.first_rows else day
        first = max(first_rows, row(progress.normal_since or self.history.first))
        end = day - (day - first_rows) % WEEK
        for since in (row(shift.since) for shift in progress.open):
            if day - since < _DAYS_TO_SETTLE:
                end = min(end, since)
            else:
                first = max(first, since + 1)
        key = (first, end, progress.broken)
        if self._latest is None or self._latest[0] != key:
            broken = {n for span in progress.broken for n in range(*map(row, span))}
            days = [n for n in range(max(first, end - _MEMORY, 0), end) if n not in broken]
            self._latest = key, Baseline(self.history, days[-_BASELINE_DAYS:], first_rows)
        return self._latest[1]

    def _judge_day(self, day: int, morning: date, baseline: Baseline) -> Iterator[Shift]:
        progress, row = self.progress, self.history.row
        # Days that a shift has already told of are not pooled with this one.
        told = [row(shift.last_news) + 1 for shift in progress.open]
        told += [row(until) for _, until in progress.broken]
        days = range(max([day - WEEK + 1, 0, *told]), day + 1)
        lately = None
        if progress.open:
            since = max(row(shift.since) for shift in progress.open)
            lately = range(max(min(since + 1, day - 1), day - _DAYS_TO_SETTLE), day)
        found = [*baseline.rates(days, lately), *baseline.volume(days)]
        if found := self._news(found, day):
            yield from self._report(found, day, morning, baseline)
        for shift in self.progress.open if self.history.cases[day] > 0 else ():
            yield from self._resolve(shift, day, morning)

    def _news(self, found: list[Departure], day: int) -> list[Departure]:
        """Leave out a volume that a shift has told of, and what a shift's repair sets off."""
        for shift in self.progress.open if found else ():
            for mark in shift.marks:
                # Fewer cases becoming none is news, and so is another segment's loss.
                found = [
                    each
                    for each in found
                    if (each.series.measure, each.sign) != ("cases", mark.sign)
                    or mark.measure != "cases"
                    or mark.place not in (TOTAL, each.series.place)
                    or (mark.value > 0 and each.value == 0 and mark.place == each.series.place)
                ]
            # Once a break is the baseline, its repair looks like another break.
            if day - self.history.row(shift.since) >= _DAYS_TO_SETTLE and any(
                self._is_mending(mark, found, day) for mark in shift.marks
            ):
                found = [each for each in found if each.is_outright]
        return found

    def _is_mending(self, mark: Mark, found: Sequence[Departure], day: int) -> bool:
        series = Series(mark.measure, mark.name, mark.place)
        turned = any(each.series == series and each.sign != mark.sign for each in found)
        latest = self._excess(mark, range(day - _DAYS_TO_RECOVER, day + 1))
        return turned or bool(len(latest) and latest[-1] <= 0 < latest.max())

    def _report(
        self, found: list[Departure], day: int, morning: date, baseline: Baseline
    ) -> Iterator[Shift]:
        """Open a shift, unless this is more of one that is open."""
        history = self.history
        leads = _leads(found)
        since = leads[0].since
        kinds = {(each.series.measure, each.series.name) for each in leads if each.is_of_input}
        marks = [each.mark() for each in found if _is_mark(each, leads)]
        known = {each.key: {(m.measure, m.name) for m in each.marks} for each in self.progress.open}
        for shift in reversed(self.progress.open):
            # A break's first day is seldom a whole one, so the next two may show more of it.
            just_told = (history.day(day) - shift.last_news).days <= 2
            young = day - history.row(shift.since) < _DAYS_TO_SETTLE
            volume = any(mark.measure == "cases" for mark in (*marks, *shift.marks))
            same = kinds <= known[shift.key] if kinds else leads[0].series[:2] in known[shift.key]
            if same or (not volume and (just_told or (young and not kinds))):
                old = {(mark.measure, mark.name, mark.place): mark for mark in shift.marks}
                new = {(mark.measure, mark.name, mark.place): mark for mark in marks}
                kept = old | new if leads[0].series.measure == "cases" else new | old
                self._replace(shift, shift.but(marks=kept.values(), last_news=history.day(day)))
                if volume or not just_told or not kinds <= known[shift.key]:
                    findings = _Account(baseline, leads, day).findings()
                    began = Finding.of("shift.began_earlier", since=shift.since.isoformat())
                    yield self._state(shift, morning, (*findings, began), worsened=True)
                return
        account = _Account(baseline, leads, day)
        shift = OpenShift(
            key=history.day(day).isoformat(),
            since=history.day(since),
            last_news=history.day(day),
            marks=tuple(marks),
            places=tuple(account.places),
            flag_rate=self._flag_rate_to_regain(account, day),
        )
        self.progress = self.progress.but(open=(*self.progress.open, shift))
        yield self._state(shift, morning, tuple(account.findings()))

    def _flag_rate_to_regain(self, account: "_Account", day: int) -> float | None:
        """No flag is missing if a surge that had become the new normal merely ends."""
        rate = account.usual_flag_rate
        if rate is None or self.progress.normal_since is None:
            return rate
        end = self.history.row(self.progress.normal_since) - 1
        before = range(max(end - _DAYS_TO_NEW_NORMAL, day - _MEMORY, 0), end)
        earlier = self.history.flag_rate(account.places, before)
        return rate if earlier is None else min(rate, earlier)

    def _replace(self, old: OpenShift, *new: OpenShift, **changes: object) -> None:
        others = [shift for shift in self.progress.open if shift.key != old.key]
        self.progress = self.progress.but(open=(*others, *new), **changes)

    @staticmethod
    def _state(
        shift: OpenShift, morning: date, findings: Sequence[Finding], **more: object
    ) -> Shift:
        state = {"key": shift.key, "since": shift.since, "noticed_on": morning}
        return Shift.from_dict(state | {"findings": findings} | more)

    def _excess(self, mark: Mark, days: Sequence[int]) -> Floats:
        """Return how far past its limit a figure was, on those of the days that measured it."""
        values = self.history.of(mark.measure, [mark.place], mark.name)[days, 0]
        excess: Floats = mark.sign * (values[~np.isnan(values)] - mark.limit)
        return excess

    def _resolve(self, shift: OpenShift, day: int, morning: date) -> Iterator[Shift]:
        history = self.history
        since = history.row(shift.since)
        days = self.filled[(self.filled >= max(since, day - _MEMORY)) & (self.filled <= day)]
        until, seen, off = history.day(day + 1), False, []
        for mark in shift.marks:
            # A small segment is not measured every day, so its latest days may be far apart.
            if len(self._excess(mark, days[-WEEK:].tolist())):
                seen, latest = True, self._excess(mark, days.tolist())[-_DAYS_TO_RECOVER:]
                # Three days may fall just inside the limit by chance, so their mean must do better.
                bar = 0 if mark.measure == "cases" else -abs(mark.limit - mark.usual) / 2
                if len(latest) < _DAYS_TO_RECOVER or latest.max() > 0 or latest.mean() > bar:
                    off.append(mark)
        if seen and not off:
            until = history.day(days[-_DAYS_TO_RECOVER])
            broken = [span for span in self.progress.broken if (until - span[1]).days < _MEMORY]
            self._replace(shift, broken=(*broken, (shift.since, until)))
            code = "shift.recovered"
        elif not seen:
            self._replace(shift)
            code = "shift.out_of_sight"
        elif len(days) >= _DAYS_TO_NEW_NORMAL and self._may_become_normal(shift, off, days):
            self._replace(shift, normal_since=shift.since + timedelta(1))
            code = "shift.new_normal"
        else:
            return
        why = Finding.of(code, since=shift.since.isoformat(), until=until.isoformat())
        yield self._state(shift, morning, [why], until=until, recovered=seen and not off)

    def _may_become_normal(self, shift: OpenShift, off: Sequence[Mark], days: Codes) -> bool:
        """Blanks, a stuck value, missing flags and a unit that floods them never do."""
        if any(mark.measure in ("blank", "stuck") for mark in off):
            return False
        if not any(self._excess(mark, days.tolist())[-1] > 0 for mark in off):
            return False  # It may be mending.
        latest = days[-_DAYS_TO_NEW_NORMAL:]
        rate, rows = (self.history.of(each, shift.places)[latest] for each in ("flag_rate", "rows"))
        flags, usual = np.nansum(rate * rows), (shift.flag_rate or 0) * rows[rate >= 0].sum()
        wrong_unit = any(mark.measure == "unit" for mark in off) and flags > 2 * usual > 0
        return not (wrong_unit or flags < min(0.7 * usual, usual - 3 * np.sqrt(usual)))


def _leads(found: Sequence[Departure]) -> list[Departure]:
    """Keep the clearest departure of each input, and of each of the scores' measures."""
    leads: dict[str, Departure] = {}
    for each in sorted(found, key=lambda d: (_MOST_TELLING.index(d.series.measure), -d.strength)):
        subject = f"input {each.series.name}" if each.is_of_input else each.series.measure
        leads.setdefault(subject, each)
    return sorted(leads.values(), key=lambda each: not each.is_of_input)


def _is_mark(found: Departure, leads: Sequence[Departure]) -> bool:
    """The whole must mend too, so that a repair in one segment does not close a wider break."""
    wide = found.series.place.column is None or found.series.measure == "cases"
    return found in leads or (wide and any(found.series[:2] == each.series[:2] for each in leads))


class _Account:
    """A break in words: since when and where, how many cases and flags, and what broke."""

    def __init__(self, baseline: Baseline, leads: Sequence[Departure], day: int) -> None:
        self.baseline, self.history, self.leads = baseline, baseline.history, leads
        self.lead, self.days = leads[0], range(leads[0].since, day + 1)
        self.places = self._places(self.lead)
        self.cases = float(self.history.of("cases", self.places)[self.days].sum())
        self.flags, self.usual_flags, covered = self._flags()
        self.usual_flag_rate = self.usual_flags / covered if covered else None
        if self.lead.series[:2] == ("blank", ""):  # Cases with no score often have no version.
            if not covered:
                self.usual_flag_rate = self.history.flag_rate(self.places, baseline.days.tolist())
            self.usual_flags = (self.usual_flag_rate or 0) * self.cases

    def _places(self, found: Departure) -> list[Place]:
        if found.series.measure == "cases":
            return [found.series.place]
        return self.baseline.where(found, self.days)

    def _flags(self) -> tuple[float, float, float]:
        """Return the flags, their usual number, and the cases for which that is known."""
        sums = np.zeros(3)
        for series in self.history.judged:
            wider = (series.place, series.place._replace(version=None))
            if series.measure == "flags" and any(place in self.places for place in wider):
                rate = self.history.of("flags", wider[:1], series.name)[self.days, 0]
                cases = self.history.of("cases", wider[:1])[self.days, 0]
                usual = np.full(len(rate), self.baseline.usual_of(series))
                known = ~np.isnan(rate + usual)
                sums += np.array([rate, usual, np.ones(len(rate))])[:, known] @ cases[known]
        return float(sums[0]), float(sums[1]), float(sums[2])

    def findings(self) -> Iterator[Finding]:
        series, since = self.lead.series, self.history.day(self.days[0]).isoformat()
        where = self._where(self.places)
        yield Finding.of(f"shift.{_kind(self.lead)}", since=since, name=series.name, where=where)
        if series.measure == "cases":
            place = self.history.counted.index(series.place)
            usual = np.nansum([self.baseline.expected(day)[place] for day in self.days])
            last = self.history.day(self.days[-1]).isoformat()
            code = "volume" if self.cases else "cases_missing"
            yield Finding.of(f"shift.{code}", cases=self.cases, usual=usual, day=last)
        else:
            yield from self._cost()
        inputs = [self._detail(each) for each in self.leads if each.is_of_input]
        inputs += self._unfamiliar() if series.measure != "cases" else ()
        yield from inputs[:_MOST_NAMED]
        if len(inputs) > _MOST_NAMED:
            yield Finding.of("shift.more_inputs", count=len(inputs) - _MOST_NAMED)
        for each in self.leads:
            if not each.is_of_input and each.series.measure != "cases":
                yield self._detail(each)

    def _cost(self) -> Iterator[Finding]:
        cases, usual = self.cases, self.usual_flags
        if self.lead.series.measure == "blank":
            value, before = self.baseline.levels(self.lead, self.places, self.days)
            cases *= max(value - before, 0)
        share, day = cases / self.history.cases[self.days].sum(), self.history.day(self.days[-1])
        yield Finding.of("shift.cases", cases=cases, share=share, day=day.isoformat())
        if self.usual_flag_rate is not None:
            flags, usual = round(self.flags), round(usual)
            code = "missing" if flags < usual else "extra" if flags > usual else "as_usual"
            yield Finding.of(
                f"shift.flags_{code}", flags=flags, usual=usual, gap=abs(flags - usual)
            )

    def _detail(self, found: Departure) -> Finding:
        places = self._places(found)
        value, usual = self.baseline.levels(found, places, self.days)
        figures = {"value": value, "usual": usual}
        if found.series.measure == "unit":
            figures = {"times": float(f"{10 ** min(abs(value - usual), 30):.1g}")}
        elif found.series.measure == "level":
            change = abs(value - usual) / self.baseline.deviation_of(found.series)
            figures = {"share": min(special.ndtr(change), 0.99)}
        code = f"shift.{_kind(found)}.detail"
        return Finding.of(code, name=found.series.name, where=self._where(places), **figures)

    def _unfamiliar(self) -> Iterator[Finding]:
        """Name the inputs that are full of values which they did not have, and seldom gain any."""
        named, since = {each.series.name for each in self.leads}, self.days[0]
        earlier = self.baseline.days[self.baseline.days < since]
        shares = []
        for (kind, name), sample in self.history.samples.items():
            known = sample[earlier[:-2]]
            if name in named or not len(known := known[~np.isnan(known)]):
                continue
            new = ~np.isin(sample, known) if kind == "categories" else sample > known.max()
            new = (new | (sample < known.min())) & ~np.isnan(sample)
            if (share := new[self.days].mean()) >= max(0.2, 4 * new[earlier[-2:]].mean()):
                shares.append((-share, name, kind))
        for share, name, kind in sorted(shares):
            yield Finding.of(f"shift.new_{kind}", name=name, share=-share)

    def _where(self, places: Sequence[Place]) -> Finding:
        version, column, _ = places[0]
        versions = [s.place for s in self.history.columns if s[0] == "cases" and not s.place.column]
        live = (self.history.of("cases", versions)[self.days].sum(axis=0) > 0).sum() - 1
        if column is not None:
            values = [place.value or Finding.of("shift.no_value") for place in places]
            code = "shift.in_segment_of_version" if version and live > 1 else "shift.in_segment"
            return Finding.of(code, column=column, values=values, version=version)
        if version and live > 1:
            return Finding.of("shift.in_version", versions=[place.version for place in places])
        return Finding.of("shift.overall")


def _kind(found: Departure) -> str:
    measure = found.series.measure
    if measure in ("blank", "stuck"):
        return f"{'input' if found.is_of_input else 'scores'}_{measure}"
    if measure == "cases" and not found.value:
        return "no_rows" if found.series.place == TOTAL else "segment_lost"
    return f"{measure}_{'up' if found.sign > 0 else 'down'}"
