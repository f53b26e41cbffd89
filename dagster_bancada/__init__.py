"""Monthly re-validation of a fraud score, for Dagster and Great Expectations."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .component import BancadaComponent
    from .graph import build_definitions
    from .pipeline.backtesting import backtest
    from .pipeline.history_table import read_history
    from .pipeline.lookups import missed_frauds
    from .settings import ModelSettings

# Loaded on first use, so that `dagster_bancada.core` and `bancada --help` start without Dagster.
_HOME_OF = {
    "BancadaComponent": ".component",
    "ModelSettings": ".settings",
    "backtest": ".pipeline.backtesting",
    "build_definitions": ".graph",
    "missed_frauds": ".pipeline.lookups",
    "read_history": ".pipeline.history_table",
}

__all__ = [
    "BancadaComponent",
    "ModelSettings",
    "backtest",
    "build_definitions",
    "missed_frauds",
    "read_history",
]


def __getattr__(name: str) -> Any:
    if name not in _HOME_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOME_OF[name], __name__), name)
