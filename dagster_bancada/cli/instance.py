"""The Dagster instance behind `bancada run` and `bancada ui`."""

import os
from pathlib import Path

import dagster as dg

from ..settings import ModelSettings
from ..storage.files import Files

_EMBEDDED = b"""\
telemetry: {enabled: false}
nux: {enabled: false}
concurrency: {runs: {max_concurrent_runs: 2}}
compute_logs: {module: dagster.core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
"""


def _own_home() -> Path | None:
    home = os.environ.get("DAGSTER_HOME")
    return Path(home) if home and (Path(home) / "dagster.yaml").is_file() else None


def open_instance(settings: ModelSettings, config: Path) -> dg.DagsterInstance:
    """Given a folder, `local_temp` opens the instance that lies there, and leaves it in place."""
    return dg.DagsterInstance.local_temp(str(dagster_home(settings, config)))


def dagster_home(settings: ModelSettings, config: Path) -> Path:
    """The user's own instance if DAGSTER_HOME holds one, or else an embedded one on SQLite."""
    if own := _own_home():
        return own
    storage = Files(settings.storage)
    home = (Path(storage.root.path) if storage.is_local else config.absolute().parent) / ".dagster"
    Files(str(home)).create("dagster.yaml", _EMBEDDED)
    return home
