"""Whether each monitor works, and where its score stands. A broken one stops no other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.monitoring.overview import Glance, score_at_a_glance, worst_first
from ..errors import BancadaError, InputError, StorageError, UnavailableError
from ..pipeline.loading import differs_at_source
from ..pipeline.model import Model
from ..pipeline.plan import out_of_date, to_recheck, unjudged
from ..pipeline.watching import outlook, young_months
from ..settings import ModelSettings
from ..settings.yaml_file import settings_files
from ..text import say
from .outbox import Outbox


def glance_at(model: Model, config: Path, grace_days: int = 2, *, read_source: bool) -> Glance:
    """Look at storage, at the months that are due and, if asked, at the source's recent months."""
    named = {"model": model.settings.name, "config": str(config)}
    problems, notes, score, faults = list[str](), list[str](), {}, list[str]()
    try:
        score = score_at_a_glance(model.timeline) | {"outlook": outlook(model)}
        problems += _of_the_months(model, grace_days)
        if read_source and not model.protocol_fault:
            changed, notes = changed_at_source(model)
            problems += _naming("Changed at the source since the verdict", changed)
        problems += _of_the_alerts(model)
    except StorageError as error:
        faults += error.problems
    faults = list(dict.fromkeys([*faults, *storage_faults(model)]))
    if (end := model.settings.end) and end < model.last_mature():
        notes.append(
            f"Monitoring ends with {end}, by the setting `end`: later months are not watched."
        )
    has_pages = model.ledger.pages.exists("index.html")
    return Glance.from_dict(
        named
        | {"broken": bool(faults), "problems": [*faults, *problems], "notes": notes}
        | {"currency": model.settings.operating.currency}
        | {"reports": model.report_link("index.html") if has_pages else None}
        # What is left of a damaged history could pass an old month off as the latest.
        | ({} if faults and (not score or model.history.damaged) else score)
    )


def storage_faults(model: Model) -> Iterator[str]:
    archive = model.ledger.rows
    yield from model.ledger.faults()
    yield from (archive.damage(*rows) for rows in archive.stored() if not archive.has(*rows))


def changed_at_source(model: Model) -> tuple[list[str], list[str]]:
    """Return the recent months whose rows have changed, and why others were not compared."""
    changed, causes = [], dict[str, list[str]]()
    for _, month in to_recheck(model):
        try:
            changed += [month] if month and differs_at_source(model, month) else []
        except (InputError, UnavailableError) as error:
            causes.setdefault(str(error), []).append(str(month))
    notes = (f"Not compared with the source: {', '.join(causes[each])}. {each}" for each in causes)
    return changed, list(notes)


def _of_the_months(model: Model, grace_days: int) -> Iterator[str]:
    yield from filter(None, [model.protocol_fault])
    yield from _naming("Due, with no verdict", unjudged(model, grace_days))
    yield from _naming("Out of date, after later rows or an amendment", out_of_date(model))
    unwritten = model.ledger.pages.unwritten(model.timeline.judgements.values())
    yield from _naming("Judged, but with no report", unwritten)
    for each in model.timeline.open_incidents:
        if each.kind == "run_failed" or (each.kind == "labels_stalled" and young_months(model)):
            said = " ".join(finding.text() for finding in each.latest.findings)
            yield f"{each.since}: {say(f'incident.{each.kind}')}. {said}"


def _of_the_alerts(model: Model) -> Iterator[str]:
    outbox = Outbox(model)
    for message in outbox.unqueued():
        if message.channels:
            yield f"{message.name} is undelivered: nothing has queued it. Is the daemon running?"
    yield from map(str, outbox.pending())


def _naming(what: str, months: Sequence[str]) -> list[str]:
    return [f"{what}: {', '.join(months)}."] if months else []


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
        glances.append(glance)
    return worst_first(glances)


def _places(file: Path, settings: ModelSettings) -> set[tuple[str, object]]:
    """Two models of one name cannot share a storage root, nor a code location's folder."""
    return {(settings.name, settings.storage), (settings.name, file.resolve().parent)}


def _broken(name: str, config: Path, error: Exception) -> Glance:
    crash = (f"{type(error).__name__}: {error}",)
    problems = error.problems if isinstance(error, BancadaError) else crash
    return Glance(model=name, config=str(config), broken=True, problems=problems)
