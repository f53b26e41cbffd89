"""The Celery application of a worker: Dagster's own, with a lease on each running step."""

import gc
import importlib
import threading

import leases
from celery.signals import task_postrun, task_prerun
from dagster_celery.app import app

__all__ = ["app"]

# Each step has a new process, which reads the models' files again. It inherits these imports,
# and does not search them for garbage.
for module in (
    "dagster_bancada.expectations",
    "dagster_bancada.graph",
    "dagster_postgres",
    "matplotlib.figure",
    "s3fs",
):
    importlib.import_module(module)
gc.freeze()

_released: dict[str, threading.Event] = {}


@task_prerun.connect
def take_lease(task_id: str, **_: object) -> None:
    released = _released[task_id] = threading.Event()
    threading.Thread(target=leases.hold, args=(task_id, released), daemon=True).start()


@task_postrun.connect
def release_lease(task_id: str, **_: object) -> None:
    _released.pop(task_id).set()
