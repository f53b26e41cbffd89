"""Loading the months that a step needs and that no run has loaded yet.

Nothing else loads another month than its own. Each function returns what it loaded, so that the
caller can record it in Dagster's lineage.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ..core.monitoring.calendar import add_months, month_range
from ..core.monitoring.screening import MONTHS_REMEMBERED, Profile
from ..errors import InputError
from .feeds import Part
from .handover import Load
from .loading import Loader
from .model import Model
from .references import frozen_reference
from .waiting import WaitingError
from .windows import MonthWindow, months_of_window


class Loaded(NamedTuple):
    """The parts of a month that were read, and its load if they were also joined and gated."""

    month: str
    parts: tuple[Part, ...]
    load: Load | None = None


def for_join(model: Model, month: str) -> Iterator[Loaded]:
    """Load the month's scores and outcomes, if their assets have not."""
    loader = Loader(model, model.setup(month))
    for part in loader.parts:
        if not loader.has_part(month, part):
            loader.load_part(month, part)
            yield Loaded(month, (part,))


def for_window(model: Model, month: str) -> Iterator[Loaded]:
    """Load the month's window, and the earlier months that its reference and its course need."""
    setup = model.setup(month)
    loader, earlier = Loader(model, setup), model.months_through(add_months(month, -1))
    yield from _required(loader, [month])
    own = loader.loaded(month)
    if own is None or not own.usable:
        return
    frozen = frozen_reference(MonthWindow(model, month), own.rows.model_version)
    window, pin = months_of_window(model, month), setup.protocol.reference
    pinned = month_range(pin.first, pin.last) if pin and pin.last < month else []
    # An upstream asset's months come only if they are waited for, and the reference lies in these.
    first = [] if loader.reads_alone else earlier[: 2 * (setup.protocol.window_months or 1)]
    unloaded = [each for each in (*pinned, *first) if not (frozen or loader.loaded(each))]
    yield from _required(loader, sorted({*window, *unloaded}))

    results = model.ledger.latest_results()
    unjudged = [each for each in earlier if each not in results or results[each].provisional]
    wanted = earlier[-MONTHS_REMEMBERED:] if frozen else earlier
    with_rows = [rows.month for rows in frozen.rows] if frozen else earlier
    yield from _optional(loader, sorted({*wanted, *with_rows}), with_rows)
    for each in unjudged:
        yield from _optional(Loader(model, model.setup(each)), months_of_window(model, each), ())
    for each in (*wanted, month):
        _add_profile(loader, each)


def for_shift(model: Model, month: str) -> Iterator[Loaded]:
    """Load the scores of the month, and of the earlier months that they are compared with."""
    loader, archive = Loader(model, model.setup(month)), model.ledger.rows
    own = loader.stored(month, "scores")
    if own is None or not archive.has(month, own.fingerprint):
        loader.load_part(month, "scores")
        yield Loaded(month, ("scores",))
    for each in model.months_through(month):
        stored = loader.stored(each, "scores")
        if stored is None and loader.can_read("scores"):
            # The shift says when it had no earlier scores to compare with.
            with suppress(InputError):
                loader.load_part(each, "scores")
                yield Loaded(each, ("scores",))
        elif stored and stored.volume is None and archive.has(each, stored.fingerprint):
            stored = loader.with_volume(stored, loader.rows_of(each, "scores"))
            loader.put_stored(each, "scores", stored)


def _required(loader: Loader, months: Iterable[str]) -> Iterator[Loaded]:
    awaited = []
    for month in months:
        load = loader.loaded(month)
        if load and loader.has_rows(month):
            # A window should not mix two readings, but rows that the source has lost must do.
            if load.rows.reading != loader.reading and loader.reads_alone:
                with suppress(InputError):
                    yield _load(loader, month)
        elif loader.reads_alone:
            yield _load(loader, month)
        else:
            awaited.append(month)
    if awaited:
        raise WaitingError(*awaited)


def _optional(loader: Loader, months: Iterable[str], with_rows: Iterable[str]) -> Iterator[Loaded]:
    for month in months if loader.reads_alone else ():
        if not (loader.has_rows(month) if month in with_rows else loader.loaded(month)):
            # One bad old month must not stop every later one. The result names it as unread.
            with suppress(InputError):
                yield _load(loader, month)


def _load(loader: Loader, month: str) -> Loaded:
    for part in loader.parts:
        loader.load_part(month, part)
    return Loaded(month, loader.parts, loader.join_and_gate(month)[0])


def _add_profile(loader: Loader, month: str) -> None:
    """The first release kept no profile of a month, so it is made from the archived rows."""
    load = loader.loaded(month)
    if load and load.profile is None and loader.has_rows(month):
        frame = loader.model.ledger.rows.read(month, load.rows.fingerprint)
        profile = Profile.of(month, frame, loader.columns)
        loader.put_load(load.model_copy(update={"profile": profile}))
