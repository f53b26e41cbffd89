"""Finding and freezing each model version's reference period."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ..core.monitoring.calendar import add_months, month_range
from ..core.monitoring.episodes import Course
from ..core.monitoring.months import Reference
from ..core.monitoring.reference import can_serve, holds_a_fall, is_sound, objections_to_reference
from ..core.monitoring.rounds import MonthSpan
from ..core.records import Finding
from ..errors import InputError
from ..storage.rows import digest
from .gates import bench_of, rescore_of
from .handover import Unfit
from .model import Model
from .windows import MonthWindow, stacked_rows

Courses = Callable[[str], Mapping[str, Course]]
"""Gives the course of each month up to the one named."""

# What makes two periods comparable. A new policy, seed or other role leaves a reference frozen.
_COMPARED = {"score", "outcome", "group", "date", "model_version", "higher_is_riskier"}
_NONE_YET = Finding.of("no_reference_yet")


def settle_reference(window: MonthWindow, through: str, courses: Courses) -> Reference | Finding:
    """Return the reference that holds for the window's model version, or why there is none.

    It must end by `through`, and is frozen now if it is due. A version that has none of its own is
    held to that of the version before it.
    """
    through = min(through, window.model.last_mature())
    for version in _versions(window):
        found = _of_version(window, version, through, courses)
        if found != _NONE_YET:
            return found
    return _NONE_YET


def frozen_reference(window: MonthWindow, version: str | None) -> Reference | None:
    """Return the version's own reference as it was last frozen. Nothing is computed or stored."""
    pin, ledger = next(_accepted(window, version), _pin(window)), window.model.ledger
    pinned = ledger.references(_key(window, version, pin)) if pin else []
    return next(reversed(pinned or ledger.references(_key(window, version, None))), None)


def freeze_accepted(window: MonthWindow, first: str, version: str | None) -> Reference:
    """Freeze the months from `first` to the window's own, whose level a person is accepting."""
    span = MonthSpan(first=first, last=window.month)
    key, months = _key(window, version, span), month_range(first, window.month)
    if frozen := _freeze(window, key, months, version, pinned=True):
        return frozen
    unfit = window.model.shelves.unfit.get(window.month, key)
    why = " ".join(each.text() for each in unfit.objections) if unfit else "Its rows are gone."
    raise InputError(
        f"The period from {first} to {window.month} cannot be the reference. {why} "
        "Acknowledge the degradation for now, and accept its level after another month."
    )


def reference_in_use(model: Model, courses: Mapping[str, Course]) -> Reference | None:
    """Return the frozen reference that holds for the latest month loaded."""
    for month in reversed(model.shelves.loads.months()):
        window = MonthWindow(model, month)
        for version in _versions(window):
            frozen = frozen_reference(window, version)
            if frozen and (frozen.pinned or is_sound(_months(frozen), courses)):
                return frozen
        if window.screen.get(month):
            break
    return None


def _versions(window: MonthWindow) -> list[str | None]:
    """Return the model version of the window's month, and then the earlier ones, latest first."""
    loads = (window.screen.get(each) for each in window.model.months_through(window.month))
    served = [
        load.rows for load in loads if load and (load.usable or load.rows.month == window.month)
    ]
    return list(dict.fromkeys(rows.model_version for rows in reversed(served)))


def _pin(window: MonthWindow) -> MonthSpan | None:
    return window.setup.protocol.reference


def _accepted(window: MonthWindow, version: str | None) -> Iterator[MonthSpan]:
    """Yield the version's accepted periods, latest first. A pin set since overrules them."""
    pin, model = _pin(window), window.model
    pinned_at = [each.recorded_at for each in model.versions if each.protocol.reference == pin]
    for decision in reversed(model.acknowledgements):
        level = decision.accepted
        if pin and decision.recorded_at < min(pinned_at):
            return
        if level and level.model_version == version and level.last < window.month:
            yield MonthSpan(first=level.first, last=level.last)


def _of_version(
    window: MonthWindow, version: str | None, through: str, courses: Courses
) -> Reference | Finding:
    # An acceptance lapses if corrected labels show that there was no fall to accept.
    standing = (
        span
        for span in _accepted(window, version)
        if (course := courses(span.last).get(span.last)) and course.closed_by
    )
    if pin := next(standing, _pin(window)):
        if through < pin.last:
            return _NONE_YET
        months, key = month_range(pin.first, pin.last), _key(window, version, pin)
        served = window.screen.usable(months)
        if not served or served[-1].model_version == version:
            if holds_a_fall(months, courses(pin.last)):
                return Finding.of("pinned_reference_holds_a_fall", **pin.model_dump())
            found = _frozen(window, key) or _freeze(window, key, months, version, pinned=True)
            return found or Finding.of("pinned_reference_refused", **pin.model_dump())

    key = _key(window, version, None)
    if frozen := _frozen(window, key):
        if frozen.last > through:
            return _NONE_YET
        if is_sound(_months(frozen), courses(frozen.last)):
            return frozen
    # Candidates are tried from the first month on, so the order of runs cannot change the answer.
    for first in window.model.months_through(through):
        last = add_months(first, (window.setup.protocol.window_months or 1) - 1)
        if last > through:
            break
        months = month_range(first, last)
        version_of = {rows.month: rows.model_version for rows in window.screen.usable(months)}
        if can_serve(months, courses(last), version_of, version) and (
            found := _freeze(window, key, months, version)
        ):
            return found
    return _NONE_YET


def _months(reference: Reference) -> list[str]:
    return month_range(reference.first, reference.last)


def _key(window: MonthWindow, version: str | None, pin: MonthSpan | None) -> str:
    columns = window.setup.columns
    compared = columns.model_dump(include=_COMPARED | ({"weight"} if columns.weight else set()))
    return digest(compared, version, pin and pin.model_dump())


def _frozen(window: MonthWindow, key: str) -> Reference | None:
    """Late labels leave a reference as it is. A corrected reading of its months renews it."""
    frozen = next(reversed(window.model.ledger.references(key)), None)
    if frozen and any(
        (load := window.screen.get(rows.month))
        and load.rows.reading != rows.reading
        and load.rows.content != rows.content
        for rows in frozen.rows
    ):
        again = _freeze(window, key, _months(frozen), frozen.model_version, pinned=frozen.pinned)
        return again or frozen
    return frozen


def _freeze(
    window: MonthWindow,
    key: str,
    months: Sequence[str],
    version: str | None,
    *,
    pinned: bool = False,
) -> Reference | None:
    model, columns, rows = window.model, window.setup.columns, window.screen.usable(months)
    protocol = window.setup.protocol if pinned else model.setup(months[-1]).protocol
    number = len(model.ledger.references(key)) + 1
    stamp, unfit = digest(rows, protocol), model.shelves.unfit.get(months[-1], key)
    if not rows or (unfit and unfit.stamp == stamp):
        return None
    if not all(model.ledger.rows.has(each.month, each.fingerprint) for each in rows):
        return None
    bench = bench_of(stacked_rows(model.ledger, rows, columns, version), columns, protocol)
    objections = objections_to_reference(bench, rescore_of(window.setup.protocol))
    if objections or bench.auroc is None:
        model.shelves.unfit.put(Unfit(stamp=stamp, objections=objections), months[-1], key)
        return None
    model.record_protocol()
    reference = Reference(
        first=months[0],
        last=months[-1],
        model_version=version,
        pinned=pinned,
        rows=rows,
        cases=bench.counts.cases,
        events=bench.counts.events,
        auroc=bench.auroc,
    )
    return model.ledger.freeze(key, reference, number)
