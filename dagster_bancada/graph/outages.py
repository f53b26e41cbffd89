"""A sensor's tick that pages when its own work cannot be done. The cursor holds the outage."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple, TypeVar

import dagster as dg
from pydantic import ValidationError

from ..alerting.destinations import Destination
from ..alerting.outage import Audience, Outage
from ..core.records import Record
from ..errors import BancadaError
from ..pipeline import model as clock
from ..pipeline.model import Model
from ..storage.rows import digest

R = TypeVar("R", bound=Record)

# Dagster gives a sensor a minute, and an object store that is down can hang for longer.
SECONDS_TO_WORK = 50.0
# A writer that is killed between a record and its revision is caught up with after this long.
_HOURS_BETWEEN_FULL_READS = 6


class Cursor(Record):
    outage: Outage | None = None
    idle_at: str | None = None
    """The state of storage and of Dagster in which the last tick found nothing left to do."""


class Tick(NamedTuple):
    said: str
    idle_at: str | None = None
    failure: Exception | None = None
    """Turns the tick red, and is no outage."""


def read_cursor(kind: type[R], cursor: str | None) -> R:
    """A cursor that cannot be read, as after an upgrade or an edit in the UI, starts afresh."""
    try:
        return kind.model_validate_json(cursor or "{}")
    except ValidationError:
        return kind()


def state_of(model: Model, *more: object) -> str:
    """Return a hash that changes when a sensor may have work. It reads one small file."""
    period = model.now.hour // _HOURS_BETWEEN_FULL_READS
    settings = model.settings.model_dump(mode="json")
    return digest(model.ledger.revision(), str(model.today), period, settings, *more)


def watched_tick(
    context: dg.SensorEvaluationContext, audience: Audience, work: Callable[[str | None], Tick]
) -> dg.SkipReason:
    """Do `work`, which is given the last tick's `idle_at`. Only what it raises is an outage.

    Dagster keeps no cursor from a tick that raises. So a tick that changes the outage ends well,
    and the ticks after it turn the sensor red.
    """
    now, cursor = clock.now(), read_cursor(Cursor, context.cursor)
    outage = cursor.outage
    owed = outage.owed(audience, now) if outage else []
    if outage and owed and outage.is_over:
        return _tell(context, audience, outage, owed)
    try:
        # A page needs the other half of the tick.
        seconds = SECONDS_TO_WORK / 2 if owed else SECONDS_TO_WORK
        tick = _in_time(lambda: work(cursor.idle_at), seconds)
    except Exception as error:
        if outage and owed:
            return _tell(context, audience, outage, owed)
        if outage and not outage.is_over:
            raise
        # A crash's own message may quote rows or secrets, so only Dagster's log gets it.
        known = isinstance(error, BancadaError | OSError)
        cause = str(error) if known else type(error).__name__
        return _keep(context, Outage(since=now, cause=cause), f"The monitor cannot work: {cause}")
    if outage and not outage.is_over:
        return _keep(context, outage.but(is_over=True, failed={}), "The monitor works again.")
    if tick.failure:
        raise tick.failure
    return _keep(context, outage, tick.said, tick.idle_at)


def _tell(
    context: dg.SensorEvaluationContext, audience: Audience, outage: Outage, owed: list[Destination]
) -> dg.SkipReason:
    notice, now = outage.notice(audience), clock.now()
    with ThreadPoolExecutor(len(owed)) as pool:
        problems = list(pool.map(lambda destination: destination.send(notice), owed))
    for destination, problem in zip(owed, problems, strict=True):
        outage = outage.after(destination, problem, now)
    return _keep(context, outage, notice.title)


def _keep(
    context: dg.SensorEvaluationContext,
    outage: Outage | None,
    reason: str,
    idle_at: str | None = None,
) -> dg.SkipReason:
    context.update_cursor(Cursor(outage=outage, idle_at=idle_at).model_dump_json())
    return dg.SkipReason(reason)


def _in_time(work: Callable[[], Tick], seconds: float) -> Tick:
    outcome: Future[Tick] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    # Not a pool's thread, which the process would wait for when it is told to stop.
    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise TimeoutError(f"Storage did not answer in {seconds:.0f} seconds.")
    return outcome.result()
