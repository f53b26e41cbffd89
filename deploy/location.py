"""The code location: one graph for each YAML file in the folder that BANCADA_MODELS names."""

import os
import sys
from pathlib import Path

import dagster as dg

from dagster_bancada import ModelSettings, build_definitions
from dagster_bancada.errors import InputError


def load_models(folder: Path) -> list[ModelSettings]:
    """One wrong file fails the whole location: a model left out would look like a quiet one."""
    files = sorted([*folder.glob("*.yaml"), *folder.glob("*.yml")])
    if not files:
        raise InputError(f"{folder} holds no YAML file. Set BANCADA_MODELS to the models' folder.")
    models: dict[str, ModelSettings] = {}
    for file in files:
        try:
            model = ModelSettings.from_yaml(file)
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from None
        if model.name in models:
            raise InputError(f"{file.name}: another file has the name {model.name}. Rename one.")
        models[model.name] = model
    return list(models.values())


def choose_executor(name: str) -> dg.ExecutorDefinition:
    if name == "in_process":
        return dg.in_process_executor
    if name != "celery":
        raise InputError(f"BANCADA_EXECUTOR is {name!r}. Set it to in_process or celery.")
    from dagster_celery import celery_executor

    # Celery's workers read the same two variables by themselves.
    redis = {"broker": {"env": "CELERY_BROKER_URL"}, "backend": {"env": "CELERY_RESULT_BACKEND"}}
    executor: dg.ExecutorDefinition = celery_executor.configured(redis, name="celery")
    return executor


@dg.definitions
def defs() -> dg.Definitions:
    folder = Path(os.environ.get("BANCADA_MODELS") or Path(__file__).with_name("models"))
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # Where a `rescore` module may lie.
    # Set on the location, so that it also runs assets materialized outside the models' jobs.
    executor = choose_executor(os.environ.get("BANCADA_EXECUTOR") or "in_process")
    graphs = map(build_definitions, load_models(folder))
    return dg.Definitions.merge(*graphs, dg.Definitions(executor=executor))
