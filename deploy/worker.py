"""The Celery application of a worker: Dagster's own, with a lease on each running step."""

import threading

import leases
from celery.signals import task_postrun, task_prerun
from dagster_celery.app import app

# Each step has a new process, which reads the models' files again. It inherits these imports.
import dagster_bancada.expectations
import dagster_bancada.graph  # noqa: F401

__all__ = ["app"]

_released: dict[str, threading.Event] = {}


@task_prerun.connect
def take_lease(task_id: str, **_: object) -> None:
    released = _released[task_id] = threading.Event()
    threading.Thread(target=leases.hold, args=(task_id, released), daemon=True).start()


@task_postrun.connect
def release_lease(task_id: str, **_: object) -> None:
    _released.pop(task_id).set()
