"""Finding and freezing each model version's reference period."""

from collections.abc import Sequence

from ..core.bench import Bench
from ..core.monitoring.calendar import add_months, month_range
from ..core.monitoring.months import Reference
from ..core.monitoring.reference import is_full, objections_to_reference
from ..core.records import Finding
from ..core.sample import Sample
from ..storage.fingerprints import digest
from .gates import rescore_of
from .loading import Loader
from .model import Model
from .windows import stacked_rows

# What makes two periods comparable. A new policy or seed leaves a reference frozen.
_COMPARED = {"score", "outcome", "group", "date", "model_version", "higher_is_riskier"}


def settle_reference(loader: Loader, version: str | None, through: str) -> Reference | Finding:
    """The version's reference if it ends by `through`, or why there is none.

    Candidates are tried from the first month on, so the order of runs cannot change the answer.
    """
    model, protocol = loader.model, loader.setup.protocol
    through = min(through, model.last_mature())
    none_yet = Finding.of("no_reference_yet")
    if pinned := protocol.reference:
        if through < pinned.last:
            return none_yet
        months = month_range(pinned.first, pinned.last)
        served = [load.rows for load in loader.loads(months, with_rows=False) if load.usable]
        if not served or served[-1].model_version == version:
            key = _key(loader, version, pinned.model_dump())
            found = _frozen(loader, key) or _try(loader, key, months, version, pinned=True)
            return found or Finding.of("pinned_reference_refused", **pinned.model_dump())

    key = _key(loader, version, None)
    if frozen := _frozen(loader, key):
        return frozen if frozen.last <= through else none_yet
    for first in model.months_through(through):
        last = add_months(first, (protocol.window_months or 1) - 1)
        if last > through:
            break
        months = month_range(first, last)
        usable = [load.rows for load in loader.loads(months, with_rows=False) if load.usable]
        if is_full(months, usable, version) and (found := _try(loader, key, months, version)):
            return found
    return none_yet


def _key(loader: Loader, version: str | None, pinned: object) -> str:
    return digest(loader.columns.model_dump(include=_COMPARED), version, pinned)


def _frozen(loader: Loader, key: str) -> Reference | None:
    """Late labels leave a reference as it is. A corrected reading of its months renews it."""
    history = loader.model.ledger.references(key)
    if not history:
        return None
    frozen = history[-1]
    misread = any(
        (load := loader.loaded(rows.month))
        and load.rows.reading != rows.reading
        and load.rows.content != rows.content
        for rows in frozen.rows
    )
    if not misread:
        return frozen
    months, version = month_range(frozen.first, frozen.last), frozen.model_version
    return (
        _try(loader, key, months, version, pinned=frozen.pinned, number=len(history) + 1) or frozen
    )


def _try(
    loader: Loader,
    key: str,
    months: Sequence[str],
    version: str | None,
    *,
    pinned: bool = False,
    number: int = 1,
) -> Reference | None:
    model = loader.model
    rows = tuple(load.rows for load in loader.loads(months) if load.usable)
    if not rows:
        return None
    protocol = loader.setup.protocol if pinned else model.setup(months[-1]).protocol
    frame = stacked_rows(model.ledger, rows, loader.columns, version)
    bench = Bench(Sample.from_table(frame, loader.columns), protocol.policy, protocol.seed)
    if objections_to_reference(bench, rescore_of(loader.setup.protocol)) or bench.auroc is None:
        return None
    model.record_protocol()
    reference = Reference(
        first=months[0],
        last=months[-1],
        model_version=version,
        pinned=pinned,
        rows=rows,
        cases=bench.counts.cases,
        events=bench.counts.events,
        auroc=bench.auroc,
    )
    return model.ledger.freeze(key, reference, number)


def reference_in_use(model: Model, month: str | None) -> Reference | Finding:
    """That of the version which served `month`, or else the latest month loaded."""
    loaded = (name[:7] for name in model.files.names("loads") if "/gate-" in name)
    month = month or max(loaded, default=None)
    if month is None:
        return Finding.of("no_reference_yet")
    loader = Loader(model, model.setup(month))
    own = loader.loads([month], with_rows=False)[0]
    return settle_reference(loader, own.rows.model_version, month)
