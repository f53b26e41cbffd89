"""Noticing a worker that died in mid-step, of which Celery on Redis would never tell the run.

A step renews a lease in Redis while it runs. A step whose lease has lapsed is failed in Celery's
result backend. Its run then fails as if the step had crashed, and Dagster retries it.
"""

import os
import threading
from contextlib import suppress

from celery import Celery
from celery.exceptions import WorkerLostError
from redis import Redis, RedisError

SECONDS = int(os.environ.get("BANCADA_LEASE_SECONDS") or 120)
_LEASES = "bancada:leases"


def hold(task: str, released: threading.Event) -> None:
    """Renew the lease of `task` until `released` is set."""
    with _redis() as redis:
        while not released.is_set():
            with suppress(RedisError):  # The next renewal may yet come in time.
                redis.zadd(_LEASES, {task: _now(redis) + SECONDS})
            released.wait(SECONDS / 8)


def fail_lost_steps() -> list[str]:
    """Fail each unfinished step whose lease has lapsed, and return their Celery ids."""
    lost = []
    with _redis() as redis, Celery(set_as_current=False) as app:
        for task in redis.zrangebyscore(_LEASES, 0, _now(redis)):
            if not app.AsyncResult(task).ready():
                error = WorkerLostError(f"The worker gave no sign of life for {SECONDS} seconds.")
                app.backend.mark_as_failure(task, error)
                lost.append(task)
            redis.zrem(_LEASES, task)
    return lost


def _redis() -> Redis:
    url = os.environ["CELERY_RESULT_BACKEND"]
    return Redis.from_url(url, decode_responses=True, socket_timeout=10)


def _now(redis: Redis) -> int:
    """Redis's clock, since the workers' own may differ."""
    return redis.time()[0]
