"""The Dagster instance behind `bancada run` and `bancada ui`."""

import os
from pathlib import Path

import dagster as dg
from dagster._core.instance.ref import InstanceRef

from ..settings import ModelSettings
from ..storage.files import Files
from .event_log import PooledEventLog

_EMBEDDED = b"""\
telemetry: {enabled: false}
nux: {enabled: false}
concurrency: {runs: {max_concurrent_runs: 2}}
compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
"""


def _own_home() -> Path | None:
    home = os.environ.get("DAGSTER_HOME")
    return Path(home) if home and (Path(home) / "dagster.yaml").is_file() else None


def open_instance(settings: ModelSettings, config: Path) -> dg.DagsterInstance:
    home = dagster_home(settings, config)
    pooled = {
        "module": PooledEventLog.__module__,
        "class": PooledEventLog.__name__,
        "config": {"base_dir": str(home.absolute() / "history" / "runs")},
    }
    overrides = None if _own_home() else {"event_log_storage": pooled}
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(home), overrides=overrides))


def dagster_home(settings: ModelSettings, config: Path) -> Path:
    """The user's own instance if DAGSTER_HOME holds one, or else an embedded one on SQLite."""
    if own := _own_home():
        return own
    storage = Files(settings.storage)
    home = (Path(storage.root.path) if storage.is_local else config.absolute().parent) / ".dagster"
    Files(str(home)).create("dagster.yaml", _EMBEDDED)
    return home
