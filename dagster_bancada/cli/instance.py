"""The Dagster instance behind `bancada run` and `bancada ui`."""

import os
from pathlib import Path

from ..settings import ModelSettings
from ..storage.files import Files

_EMBEDDED = b"""\
telemetry: {enabled: false}
nux: {enabled: false}
concurrency: {runs: {max_concurrent_runs: 2}}
compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
"""


def dagster_home(settings: ModelSettings, config: Path) -> Path:
    """The user's own instance if DAGSTER_HOME holds one, or else an embedded one on SQLite."""
    own = os.environ.get("DAGSTER_HOME")
    if own and (Path(own) / "dagster.yaml").is_file():
        return Path(own)
    storage = Files(settings.storage)
    home = (Path(storage.root.path) if storage.is_local else config.absolute().parent) / ".dagster"
    Files(str(home)).create("dagster.yaml", _EMBEDDED)
    return home
