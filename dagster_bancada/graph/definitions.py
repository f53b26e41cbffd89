"""Everything that Dagster needs for one model."""

import warnings

import dagster as dg

from ..settings import ModelSettings
from .check_assets import check_assets
from .jobs import asset_jobs, schedules
from .layout import Layout
from .load_assets import load_assets
from .report_assets import report_assets
from .sensors import sensors
from .watch_assets import reference_asset, score_shift_asset


def build_definitions(
    settings: ModelSettings, *, executor: dg.ExecutorDefinition | None = None
) -> dg.Definitions:
    """A model's assets, checks, jobs, schedules and sensors, all under its name.

    Merge the result with your own definitions, or with other models'. `executor` applies to the
    model's jobs; without it they use that of the code location.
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
            *report_assets(layout),
            score_shift_asset(layout),
        ]
    jobs = asset_jobs(layout, {key for asset in assets for key in asset.keys}, executor)
    return dg.Definitions(
        assets=assets,
        jobs=[jobs.monthly, jobs.load, jobs.score_shift],
        schedules=schedules(layout, jobs),
        sensors=sensors(layout, jobs),
    )
