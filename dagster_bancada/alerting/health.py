"""Whether the monitor itself is working."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..core.monitoring.early_warnings import current_stall
from ..errors import BancadaError, ProtocolError
from ..pipeline.damage import storage_faults
from ..pipeline.early import young_months
from ..pipeline.freshness import (
    Results,
    compare_with_source,
    stale_months,
    unfinished_months,
    unjudged_months,
)
from ..pipeline.model import Model
from ..text import say
from .outbox import Outbox


@dataclass(frozen=True)
class Health:
    problems: list[str]
    notes: list[str]
    """What could not be looked at, and is not held against the monitor."""
    damaged: bool = False
    """True if one of the problems is a stored file that is unreadable or gone."""


def check_health(model: Model, grace_days: int, *, read_source: bool = True) -> Health:
    """Look at storage, at the months that are due, and at the source's recent months."""
    faults = list(storage_faults(model))
    health = Health(faults, [], damaged=bool(faults))
    try:
        results = model.ledger.latest_results()
        health.problems.extend(_of_months(model, results, grace_days))
        if read_source and _settings_agree(model):
            changed, notes = compare_with_source(model, results)
            health.problems.extend(_naming("Changed at the source since the verdict", changed))
            health.notes.extend(notes)
        health.problems.extend(_of_labels(model))
        health.problems.extend(_of_alerts(Outbox(model)))
    except BancadaError as error:
        health.problems.extend(cause for cause in error.problems if cause not in health.problems)
    return health


def _settings_agree(model: Model) -> bool:
    return not any(_protocol_faults(model))


def _protocol_faults(model: Model) -> Iterator[str]:
    try:
        model.setup(model.settings.start)
    except ProtocolError as error:
        yield str(error)


def _of_months(model: Model, results: Results, grace_days: int) -> Iterator[str]:
    yield from _protocol_faults(model)
    yield from _naming("Due, with no verdict", unjudged_months(model, results, grace_days))
    yield from _naming(
        "Out of date, after later rows or an amendment", stale_months(model, results)
    )
    yield from _naming("Judged, but with no report", unfinished_months(model, results))


def _of_labels(model: Model) -> Iterator[str]:
    stall = current_stall(model.shelves.looks.all())
    if stall and (said := stall.first.stall) and young_months(model):
        yield f"{say('concern.labels_stalled')}. {said.text()}"


def _of_alerts(outbox: Outbox) -> Iterator[str]:
    for entry in outbox.unqueued():
        if entry.channels:
            yield f"{entry.name} is undelivered: nothing has queued it. Is the daemon running?"
    yield from map(str, outbox.pending())


def _naming(what: str, months: list[str]) -> list[str]:
    return [f"{what}: {', '.join(months)}."] if months else []
