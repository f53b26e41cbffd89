"""The code location: one graph for each YAML file in the folder that BANCADA_MODELS names."""

import os
import sys
from pathlib import Path

import dagster as dg

from dagster_bancada.errors import InputError
from dagster_bancada.graph.folder import folder_definitions

HERE = Path(__file__).absolute().parent


def execution(name: str) -> dg.Definitions:
    """The executor is the location's, so that it also runs assets outside the models' jobs."""
    if name == "in_process":
        return dg.Definitions(executor=dg.in_process_executor)
    if name != "celery":
        raise InputError(f"BANCADA_EXECUTOR is {name!r}. Set it to in_process or celery.")
    from dagster_celery import celery_executor
    from leases import fail_lost_steps

    @dg.sensor(default_status=dg.DefaultSensorStatus.RUNNING, minimum_interval_seconds=30)
    def lost_workers() -> dg.SkipReason:
        """Fails the steps of workers that have died, so that their runs are retried."""
        return dg.SkipReason(f"Steps lost with their worker: {len(fail_lost_steps())}.")

    # Celery's workers read the same two variables by themselves.
    redis = {"broker": {"env": "CELERY_BROKER_URL"}, "backend": {"env": "CELERY_RESULT_BACKEND"}}
    executor = celery_executor.configured(redis, name="celery")
    return dg.Definitions(executor=executor, sensors=[lost_workers])


@dg.definitions
def defs() -> dg.Definitions:
    folder = Path(os.environ.get("BANCADA_MODELS") or HERE / "models")
    # A `rescore` module may lie beside the models.
    sys.path += [path for path in map(str, (HERE, folder)) if path not in sys.path]
    executor = os.environ.get("BANCADA_EXECUTOR") or "in_process"
    return dg.Definitions.merge(folder_definitions(folder), execution(executor))
