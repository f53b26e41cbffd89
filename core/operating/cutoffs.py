"""The cut-off of each day and model version, and the changes that made it so."""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ..columns import Columns
from ..estimators.arrays import Floats
from ..records import Finding, Record
from ..screening import as_date, day_numbers
from .assumptions import CUTOFFS, Assumptions, Cutoff, is_dated, is_day

OTHER_VERSIONS = "*"
_ALWAYS = date.min

Steps = dict[date, float | None]
"""The value that applies from each day on, in order. None is no cut-off."""
Schedule = dict[str, Steps]
"""By model version. One that has no value of its own takes that of `OTHER_VERSIONS`."""


class CutoffChange(Record):
    """The cut-off settings as they were written, recorded each time that they change."""

    recorded_at: datetime
    applies_from: date | None
    """The first day of a value that has no date. None replaces all that came before."""
    cutoff: Cutoff | None
    decline_cutoff: Cutoff | None = None
    unjudged_from: date | None = None
    """The first day of a dated value, or of a new version's. By default, `applies_from`."""


def next_change(
    changes: Sequence[CutoffChange],
    assumptions: Assumptions,
    *,
    now: datetime,
    today: date,
    judged_through: date | None,
) -> CutoffChange | None:
    """Return the record to append, or None if the settings are those last recorded."""
    stated = {name: getattr(assumptions, name) for name in CUTOFFS}
    if stated == {name: getattr(changes[-1], name) if changes else None for name in CUTOFFS}:
        return None
    if judged_through is None or not changes:
        return CutoffChange(recorded_at=now, applies_from=None, **stated)
    unjudged = judged_through + timedelta(days=1)
    return CutoffChange(
        recorded_at=now, applies_from=max(today, unjudged), unjudged_from=unjudged, **stated
    )


def in_force(changes: Sequence[CutoffChange], assumptions: Assumptions) -> Assumptions:
    """Return the assumptions with the cut-offs that the recorded changes add up to."""
    merged = {}
    for name in CUTOFFS if changes else ():
        schedule: Schedule = {}
        for change in changes:
            schedule = _amended(schedule, _schedule(getattr(change, name)), change)
        merged[name] = _setting(schedule)
    return assumptions.model_copy(update=merged)


def _amended(old: Schedule, new: Schedule, change: CutoffChange) -> Schedule:
    if change.applies_from is None:
        return new
    starts = (change.applies_from, change.unjudged_from or change.applies_from)

    def value(version: str, day: date) -> float | None:
        since, stated = _step(new, version, day)
        earlier = (*old.get(version, {}).values(), *old.get(OTHER_VERSIONS, {}).values())
        is_first = all(each is None for each in earlier)  # So there is no past to restate.
        # A version that is named for the first time has had its own scale since it arrived.
        is_new = version not in (*old, OTHER_VERSIONS)
        is_new &= stated != _step(old, version, starts[0])[1]
        if since and (is_first or day >= starts[since != _ALWAYS or is_new]):
            return stated
        return _step(old, version, day)[1]

    days = sorted({*starts, *_days(old), *_days(new)})
    return {version: {day: value(version, day) for day in days} for version in old | new}


def cutoffs_in(
    assumptions: Assumptions, first: date, end: date, versions: Collection[str] = ()
) -> dict[str, Any]:
    """Return both settings as they stood from `first` until the day before `end`.

    Give the `versions` that scored those days, and no other version's cut-off is included.
    """
    found = {}
    for name in CUTOFFS:
        whole = _schedule(getattr(assumptions, name))
        days = [day for day in sorted(_days(whole)) if first < day < end]
        part = {
            version: {_ALWAYS: _step(whole, version, first)[1]}
            | {day: _step(whole, version, day)[1] for day in days}
            for version in sorted(versions or whole)
        }
        if versions and all(steps == part[min(versions)] for steps in part.values()):
            part = {OTHER_VERSIONS: part[min(versions)]}
        found[name] = _setting(part, first)
    return found


def change_days(assumptions: Assumptions) -> list[tuple[date, Finding]]:
    """List each day on which a cut-off changed, in order, with the change in words."""
    found = []
    for name in CUTOFFS:
        schedule = _schedule(getattr(assumptions, name))
        moves = {
            version: [(day, was, now) for (_, was), (day, now) in pairwise(steps.items())]
            for version, steps in schedule.items()
        }
        for version, own in moves.items():
            named = version != OTHER_VERSIONS
            which = Finding.of(f"{name}_of_version" if named else f"the_{name}", version=version)
            for day, was, now in own:
                if was != now and not (named and (day, was, now) in moves.get(OTHER_VERSIONS, ())):
                    code = "removed" if now is None else "set" if was is None else "changed"
                    told = Finding.of(f"cutoff_{code}", which=which, day=str(day), was=was, now=now)
                    found.append((day, told))
    return sorted(found, key=lambda pair: pair[0])


def cutoff_of_rows(
    assumptions: Assumptions, frame: pd.DataFrame, columns: Columns, *, on: date | None = None
) -> Floats | None:
    """Return the score from which each row was flagged, with NaN where there was no cut-off.

    A row is judged on its own day, unless `on` names another. None if no row has a cut-off.
    """
    review, decline = (by_row(getattr(assumptions, name), frame, columns, on) for name in CUTOFFS)
    cutoff: Floats = (np.fmin if columns.higher_is_riskier else np.fmax)(review, decline)
    return None if np.isnan(cutoff).all() else cutoff


def by_row(
    setting: Cutoff | None, frame: pd.DataFrame, columns: Columns, on: date | None = None
) -> Floats:
    """Return one setting's value for each row, or NaN. Old rows may lack a version column."""
    if not isinstance(setting, dict):
        return np.full(len(frame), setting, np.float64)
    schedule = _schedule(setting)
    starts = sorted(_days(schedule) | {_ALWAYS})
    step = np.full(len(frame), sum(start <= (on or _ALWAYS) for start in starts) - 1)
    if on is None and len(starts) > 1 and columns.date in frame:
        days = np.nan_to_num(day_numbers(frame[columns.date]), nan=-np.inf)
        step = np.searchsorted([(start - as_date(0)).days for start in starts[1:]], days, "right")
    code, versions = np.full(len(frame), -1), []
    if columns.model_version in frame:
        code, versions = pd.factorize(frame[columns.model_version])
    values = [
        [_step(schedule, version, start)[1] for start in starts]
        for version in (*versions, OTHER_VERSIONS)  # A blank version has the code -1.
    ]
    return np.asarray(np.array(values, np.float64)[code, step])


def latest_cutoff(cutoff: Floats, day: Floats | None) -> float:
    """Return the value that most rows had on the last day that had any."""
    among = ~np.isnan(cutoff)
    if day is not None and (dated := among & ~np.isnan(day)).any():
        among = dated & (day == day[dated].max())
    values, rows = np.unique(cutoff[among], return_counts=True)
    return float(values[rows.argmax()])


def cutoff_caveats(cutoff: Floats) -> list[Finding]:
    """Say so if some cases had different cut-offs, or none."""
    values, caveats = np.sort(pd.unique(cutoff[~np.isnan(cutoff)])), []
    if len(values) > 1:
        caveats.append(Finding.of("several_cutoffs", cutoffs=values))
    if lacking := np.count_nonzero(np.isnan(cutoff)):
        caveats.append(Finding.of("cases_without_cutoff", rows=lacking))
    return caveats


def require_columns(assumptions: Assumptions, columns: Columns) -> None:
    """Raise if the cut-offs need a column that is not mapped, or decline before they review."""
    review, decline = (_schedule(getattr(assumptions, name)) for name in CUTOFFS)
    if set(review | decline) - {OTHER_VERSIONS} and not columns.model_version:
        raise InputError("A cut-off for each version needs model_version among the columns.")
    if (_days(review) | _days(decline)) - {_ALWAYS} and not columns.date:
        raise InputError("A cut-off with dates needs date among the columns.")
    direction = 1 if columns.higher_is_riskier else -1
    for version in review | decline:
        for day in _days(review) | _days(decline):
            low, high = (_step(each, version, day)[1] for each in (review, decline))
            if low is not None and high is not None and (high - low) * direction < 0:
                raise InputError(
                    f"decline_cutoff: {high:g} is a less risky score than the cutoff of {low:g}. "
                    "Cases are reviewed from cutoff and declined from decline_cutoff; swap them."
                )


def _schedule(setting: Cutoff | None) -> Schedule:
    by_version = isinstance(setting, dict) and not is_dated(setting)
    stated: Any = setting if by_version else {OTHER_VERSIONS: setting}
    return {
        version: {date.fromisoformat(day): value for day, value in sorted(own.items())}
        if isinstance(own, dict)
        else {_ALWAYS: own}
        for version, own in stated.items()
    }


def _setting(schedule: Schedule, first: date = _ALWAYS) -> Any:
    """Write a schedule in its shortest form, which starts on `first`."""
    written: dict[str, Any] = {}
    for version, steps in schedule.items():
        kept = _changes_among(steps.items())
        undated = list(kept) == [_ALWAYS] and not is_day(version)
        dated = {str(max(day, first)): value for day, value in kept.items()}
        written[version] = kept[_ALWAYS] if undated else dated
    others = written.pop(OTHER_VERSIONS, None)
    own = {version: value for version, value in written.items() if value != others}
    return own | ({} if others is None else {OTHER_VERSIONS: others}) if own else others


def _changes_among(steps: Iterable[tuple[date, float | None]]) -> Steps:
    first, *rest = steps
    return dict([first, *(step for was, step in pairwise([first, *rest]) if step[1] != was[1])])


def _step(schedule: Schedule, version: str, day: date) -> tuple[date | None, float | None]:
    """Return the value of a day, and since when it is stated. Both are None if it is not."""
    for steps in (schedule.get(version, {}), schedule.get(OTHER_VERSIONS, {})):
        if since := max((start for start in steps if start <= day), default=None):
            return since, steps[since]
    return None, None


def _days(schedule: Schedule) -> set[date]:
    return {day for steps in schedule.values() for day in steps}
