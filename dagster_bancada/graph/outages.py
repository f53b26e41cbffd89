"""A sensor's tick that pages when its own work cannot be done. The cursor holds the outage."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

import dagster as dg

from ..alerting.destinations import Destination
from ..alerting.outage import Audience, Outage
from ..errors import BancadaError
from ..pipeline import model

# Dagster gives a sensor a minute, and an object store that is down can hang for longer.
SECONDS_TO_WORK = 50.0
Finish = Callable[[], dg.SkipReason]


def watched_tick(
    context: dg.SensorEvaluationContext,
    audience: Audience,
    work: Callable[[], Finish],
) -> dg.SkipReason:
    """Do `work`, which returns the tick's last step. Only a fault of `work` itself is an outage.

    Dagster keeps no cursor from a tick that raises. So a tick that changes the outage ends well,
    and the ticks after it turn the sensor red.
    """
    now = model.now()
    outage = Outage.model_validate_json(context.cursor) if context.cursor else None
    owed = outage.owed(audience, now) if outage else []
    if outage and owed and outage.is_over:
        return _tell(context, audience, outage, owed)
    try:
        # A page needs the other half of the tick.
        finish = _in_time(work, SECONDS_TO_WORK / 2 if owed else SECONDS_TO_WORK)
    except Exception as error:
        if outage and owed:
            return _tell(context, audience, outage, owed)
        if outage and not outage.is_over:
            raise
        # A crash's own message may quote rows or secrets, so only Dagster's log gets it.
        known = isinstance(error, BancadaError | TimeoutError)
        cause = str(error) if known else type(error).__name__
        return _keep(context, Outage(since=now, cause=cause), f"The monitor cannot work: {cause}")
    if outage and not outage.is_over:
        ended = outage.model_copy(update={"is_over": True, "failed": {}})
        return _keep(context, ended, "The monitor works again.")
    return finish()


def _tell(
    context: dg.SensorEvaluationContext, audience: Audience, outage: Outage, owed: list[Destination]
) -> dg.SkipReason:
    notice, now = outage.notice(audience), model.now()
    with ThreadPoolExecutor(len(owed)) as pool:
        problems = list(pool.map(lambda destination: destination.send(notice), owed))
    for destination, problem in zip(owed, problems, strict=True):
        outage = outage.after(destination, problem, now)
    return _keep(context, outage, notice.title)


def _keep(context: dg.SensorEvaluationContext, outage: Outage, reason: str) -> dg.SkipReason:
    context.update_cursor(outage.model_dump_json())
    return dg.SkipReason(reason)


def _in_time(work: Callable[[], Finish], seconds: float) -> Finish:
    outcome: Future[Finish] = Future()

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
