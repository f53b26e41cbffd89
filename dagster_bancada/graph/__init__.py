"""The Dagster definitions of one model: thin assets, jobs and sensors over `pipeline`."""

import warnings

import dagster as dg

from ..settings import ModelSettings
from .decision_jobs import decision_jobs
from .jobs import asset_jobs, schedules
from .layout import Layout
from .month_assets import month_assets
from .sensors import model_sensors
from .source_assets import source_assets
from .standing_assets import early_warning_asset, standing_assets, watch_asset

__all__ = ["build_definitions"]


def build_definitions(
    settings: ModelSettings, *, executor: dg.ExecutorDefinition | None = None
) -> dg.Definitions:
    """Return a model's assets, checks, jobs, schedules and sensors, all under its name.

    Parameters
    ----------
    settings : ModelSettings
        The model to watch.
    executor : ExecutorDefinition, optional
        The executor of the model's jobs. Without it, they use that of the code location.

    Returns
    -------
    Definitions
        Merge it with your own definitions, or with those of other models.

    Examples
    --------
    >>> settings = ModelSettings(
    ...     name="card_fraud",
    ...     data="scored.parquet",
    ...     columns={"score": "score", "outcome": "is_fraud", "date": "day"},
    ...     start="2026-01",
    ...     no_selection_bias_declared_by="Model risk",
    ...     storage="bancada-data",
    ... )
    >>> build_definitions(settings).resolve_job_def("card_fraud_monthly").name
    'card_fraud_monthly'
    """
    layout = Layout(settings)
    with warnings.catch_warnings():
        # pyproject.toml bounds Dagster's version for these features, so users need not hear of it.
        warnings.simplefilter("ignore", dg.PreviewWarning)
        warnings.simplefilter("ignore", dg.BetaWarning)
        months = month_assets(layout)
        others = [watch_asset(layout), early_warning_asset(layout), standing_assets(layout)]
    jobs = asset_jobs(layout, months.keys, executor)
    return dg.Definitions(
        assets=[*source_assets(layout), months, *others],
        jobs=[*jobs.values(), *decision_jobs(layout)],
        schedules=schedules(layout, jobs),
        sensors=model_sensors(layout, jobs),
    )
