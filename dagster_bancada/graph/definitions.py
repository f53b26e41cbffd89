"""Everything that Dagster needs for one model."""

import warnings

import dagster as dg

from ..settings import ModelSettings
from .alert_asset import alert_asset
from .check_assets import check_assets
from .decision_jobs import decision_jobs
from .diagnosis_asset import diagnosis_asset
from .early_asset import early_warning_asset
from .jobs import asset_jobs, schedules
from .layout import Layout
from .load_assets import load_assets
from .report_assets import report_assets
from .sensors import sensors
from .source_assets import source_assets
from .watch_assets import reference_asset, score_shift_asset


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
        assets = [
            *load_assets(layout),
            reference_asset(layout),
            *check_assets(layout),
            diagnosis_asset(layout),
            *report_assets(layout),
            score_shift_asset(layout),
            early_warning_asset(layout),
            alert_asset(layout),
        ]
    jobs = asset_jobs(layout, {key for asset in assets for key in asset.keys}, executor)
    return dg.Definitions(
        assets=[*source_assets(layout), *assets],
        jobs=[
            jobs.monthly,
            jobs.load,
            jobs.score_shift,
            jobs.early_warning,
            *decision_jobs(layout),
        ],
        schedules=schedules(layout, jobs),
        sensors=sensors(layout, jobs),
    )
