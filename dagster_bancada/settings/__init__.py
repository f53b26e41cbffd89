"""What a user says about a model."""

from .model import ModelSettings
from .secrets import names_variable, reveal
from .sources import SqlQuery, TwoTables, UpstreamAsset

__all__ = ["ModelSettings", "SqlQuery", "TwoTables", "UpstreamAsset", "names_variable", "reveal"]
