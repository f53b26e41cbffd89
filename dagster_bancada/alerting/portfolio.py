"""Looking at several models at once. One that is broken stops no other."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..core.monitoring.overview import Glance, score_at_a_glance, worst_first
from ..errors import BancadaError, InputError, ProtocolError, StorageError
from ..pipeline.alerts import alerts_of
from ..pipeline.early import early_outlook
from ..pipeline.history import stored_history
from ..pipeline.model import Model
from ..settings import ModelSettings
from ..settings.yaml_file import settings_files
from .failures import failures
from .health import check_health


def glance_at(model: Model, config: Path, grace_days: int, *, read_source: bool) -> Glance:
    health, score = check_health(model, grace_days, read_source=read_source), {}
    with suppress(StorageError):  # It is among the problems.
        history = stored_history(model)
        score = score_at_a_glance(history, [*alerts_of(model, history), *failures(model)])
        with suppress(ProtocolError):  # So is this.
            score["outlook"] = early_outlook(model, history)
    if (end := model.settings.end) and end < model.last_mature():
        ends = f"Monitoring ends with {end}, by the setting `end`: later months are not watched."
        health.notes.append(ends)
    has_pages = model.ledger.pages.exists("index.html")
    return Glance.from_dict(
        {
            "model": model.settings.name,
            "config": str(config),
            "broken": health.damaged or not score,
            "problems": health.problems,
            "notes": health.notes,
            "reports": model.report_link("index.html") if has_pages else None,
            **score,
        }
    )


def overview(paths: Sequence[Path], grace_days: int, *, read_source: bool) -> list[Glance]:
    """Return a glance at each YAML file, and at each one in a folder, worst first."""
    glances, models = [], {}
    for path in paths:
        files = settings_files(path) if path.is_dir() else [path]
        if not files:
            glances.append(_broken(path.name, path, InputError(f"{path} holds no YAML file.")))
        for file in files:
            try:
                models[file.resolve()] = file, ModelSettings.from_yaml(file)
            except BancadaError as error:
                glances.append(_broken(file.stem, file, error))
    taken = Counter(place for each in models.values() for place in _places(*each))
    for file, settings in models.values():
        try:
            if any(taken[place] > 1 for place in _places(file, settings)):
                raise InputError(f"More than one file has the name {settings.name}. Rename one.")
            glance = glance_at(Model(settings), file, grace_days, read_source=read_source)
        except Exception as error:  # An object store's client raises errors of its own.
            glance = _broken(settings.name, file, error)
        # What is left of a damaged history could pass an old month off as the latest.
        kept = {"model", "config", "broken", "problems"}
        glances.append(Glance(**glance.model_dump(include=kept)) if glance.broken else glance)
    return worst_first(glances)


def _places(file: Path, settings: ModelSettings) -> set[tuple[str, object]]:
    """Two models of one name cannot share a storage root, nor a code location's folder."""
    return {(settings.name, settings.storage), (settings.name, file.resolve().parent)}


def _broken(name: str, config: Path, error: Exception) -> Glance:
    crash = (f"{type(error).__name__}: {error}",)
    problems = error.problems if isinstance(error, BancadaError) else crash
    return Glance(model=name, config=str(config), broken=True, problems=problems)
