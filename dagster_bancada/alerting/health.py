"""Whether the monitor itself is working, judged from storage alone."""

from ..errors import InputError
from ..pipeline.freshness import stale_months, unjudged_months
from ..pipeline.model import Model
from .outbox import Outbox


def problems(model: Model, grace_days: int) -> list[str]:
    results, outbox, found = model.ledger.standing(), Outbox(model), []
    try:
        model.setup(model.settings.start)
    except InputError as error:
        found.append(str(error))
    if unjudged := unjudged_months(model, results, grace_days):
        found.append(f"Due, with no verdict: {', '.join(unjudged)}.")
    if stale := stale_months(model, results):
        found.append(f"Out of date, after later rows or an amendment: {', '.join(stale)}.")
    found += [
        f"{entry.name} is undelivered: nothing has queued it. Is the daemon running?"
        for entry in outbox.unqueued()
        if entry.channels
    ]
    return found + [str(pending) for pending in outbox.pending()]
