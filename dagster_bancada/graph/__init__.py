"""The Dagster definitions of one model: thin assets, jobs, schedules and sensors over `monitor`."""

from .definitions import build_definitions

__all__ = ["build_definitions"]
