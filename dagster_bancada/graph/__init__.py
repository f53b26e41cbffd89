"""The Dagster definitions of one model: thin assets, jobs and sensors over `pipeline`."""

from .definitions import build_definitions

__all__ = ["build_definitions"]
