"""From the source to a month's archived rows and its facts. Rows are never replaced by fewer."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from ..core.columns import Columns, with_decisions
from ..core.masking import masked
from ..core.monitoring.calendar import add_months, days_of
from ..core.monitoring.facts import Facts
from ..core.monitoring.history import Load, MonthRows, Size
from ..core.monitoring.tables import main_version, of_version
from ..core.operating.cutoffs import cutoff_of_rows, cutoffs_in
from ..core.records import Finding
from ..errors import InputError
from ..storage.ledger import derives_from_rows
from ..storage.rows import digest, fingerprint
from .gates import gate_month
from .model import Model
from .samples import archived, widened
from .sources import Extract

# A baseline of twelve months, and the six that may be pooled against it.
_MONTHS_COMPARED = 18


class LostRowsError(InputError):
    """The source holds fewer rows for a month than those that were archived."""


def load_month(
    model: Model,
    month: str,
    *,
    labelled: bool = True,
    quiet: bool = False,
    accept_lost_rows: bool = False,
) -> Load:
    """Read a month, and append its load unless nothing has changed.

    A month that a rolling export no longer holds keeps the rows that it has.
    """
    before, columns = _last_load(model, month), model.setup(month).columns
    extract = read_month(model, month, columns, labelled=labelled)
    size = size_of(month, extract, columns)
    if before is None or accept_lost_rows or not before.would_lose(size):
        return _append(model, month, extract, labelled=labelled, quiet=quiet)
    is_enough = before.is_mature or (month > model.last_mature() and not labelled)
    if not (is_enough and before.has_rolled_off(size)):
        raise LostRowsError(_lost(month, before.size, size))
    return _from_archive(model, before)


def read_month(model: Model, month: str, columns: Columns, *, labelled: bool = True) -> Extract:
    extract = model.source.read(
        columns,
        *days_of(month),
        labels="mature" if labelled else "none",
        known_by=model.now if model.is_replay else None,
    )
    frame = with_decisions(widened(extract.frame, columns), columns)
    return Extract(frame, extract.outcome_rows, extract.notes, extract.caveats)


def size_of(month: str, extract: Extract, columns: Columns) -> Size:
    return Size.of(month, extract.frame, columns, extract.outcome_rows)


def differs_at_source(model: Model, month: str) -> bool:
    """Tell whether a month's rows have changed, other than by rolling off. Nothing is stored."""
    before, columns = model.history.loads.get(month), model.setup(month).columns
    extract = read_month(model, month, columns)
    if before and before.has_rolled_off(size_of(month, extract, columns)):
        return False
    judged = extract.frame[list(model.setup(month).protocol.columns.kinds())]
    return before is None or before.rows.content != fingerprint(judged)


def is_stranded(model: Model, month: str) -> bool:
    """Tell whether an amendment names a score, outcome or date that the month can no longer get."""
    load = model.history.loads.get(month)
    is_tried = load is not None and load.settings == _settings(model, month)
    return bool(load and is_tried and _roles(load.columns) != _roles(model.setup(month).columns))


def catch_up(model: Model, month: str, *, labelled: bool = True) -> Iterator[Load]:
    """Load the earlier months that a month is compared with, and yield each one that was read.

    One bad month must not stop the next. A verdict names those that could not be read.
    """
    window = model.setup(month).protocol.window_of(month) if labelled else []
    for each in model.months_through(add_months(month, -1)):
        load, is_mature = model.history.loads.get(each), each <= model.last_mature()
        is_compared = each >= add_months(month, -_MONTHS_COMPARED)
        if (
            load is None
            or (labelled and is_mature and not load.is_mature)
            or (labelled and is_compared and load.settings != _settings(model, each))
            or (each in window and not (load.is_labelled and _is_whole(model, load.rows)))
        ):
            with suppress(InputError):
                try:
                    yield load_month(model, each, labelled=is_mature or each in window, quiet=True)
                except LostRowsError:
                    if load and load.is_mature:
                        _from_archive(model, load)
        model.ledger.rows.keep_in_memory(window)


def is_current(model: Model, month: str) -> bool:
    """Tell whether a month's rows are archived, mature, and read under today's settings."""
    load = model.history.loads.get(month)
    is_kept = load is not None and load.is_mature and _is_whole(model, load.rows)
    return bool(load and is_kept and load.settings == _settings(model, month))


def facts_of(model: Model, month: str, frame: pd.DataFrame, columns: Columns) -> Facts:
    return Facts.of(
        month,
        masked(frame, columns, model.ledger.rows.mask_key),
        columns,
        time_zone=model.settings.time_zone,
        cutoff=cutoff_of_rows(model.assumptions, frame, columns),
    )


def _lost(month: str, had: Size, has: Size) -> str:
    counts = {
        "scored rows": (has.rows, had.rows),
        "outcomes": (has.outcome_rows or 0, had.outcome_rows or 0),
        "events": (has.events, had.events),
    }
    part = next((name for name, (now, then) in counts.items() if now < then), "scored rows")
    return (
        f"The source has {counts[part][0]:,} {part} for {month}, where it had {counts[part][1]:,}. "
        "What was archived stands, and takes no later label. Restore the rows or, if they were "
        f"removed on purpose, run that month with --from {month} --accept-lost-rows (in Dagster, "
        "the tag bancada/accept_lost_rows=true)."
    )


def _last_load(model: Model, month: str) -> Load | None:
    """A damaged load must not lift the guard, so the one before it, or the verdict, stands in."""
    if load := model.history.loads.get(month):
        return load
    if earlier := model.ledger.readable(Load, month) if month in model.history.damaged else []:
        return earlier[-1]
    judged = model.history.judgements.get(month)
    if judged and not judged.provisional and _is_whole(model, rows := judged.window.rows[-1]):
        frame = archived(model.ledger, rows, model.setup(month).columns)
        return _append(model, month, Extract(frame, None, (), ()), labelled=True, quiet=True)
    return None


def _is_whole(model: Model, rows: MonthRows) -> bool:
    return model.history.has_rows(rows) and model.ledger.rows.has(rows.month, rows.fingerprint)


def _from_archive(model: Model, before: Load) -> Load:
    """Bring a month's facts up to date with the settings, on the rows that were archived."""
    month, columns = before.month, model.setup(before.month).columns
    is_current = before is model.history.loads.get(month)
    if is_current and (
        before.settings == _settings(model, month) or not _is_whole(model, before.rows)
    ):
        return before
    load = before.model_copy(update={"settings": _settings(model, month), "recorded_at": model.now})
    if _is_whole(model, before.rows) and _roles(columns) == _roles(before.columns):
        facts = facts_of(model, month, archived(model.ledger, before.rows, columns), columns)
        load = load.model_copy(update={"facts": facts})
    return model.append(load, model.history.loads, month)


def _roles(columns: Columns) -> tuple[str | None, ...]:
    return columns.score, columns.outcome, columns.date


def _append(model: Model, month: str, extract: Extract, *, labelled: bool, quiet: bool) -> Load:
    setup, frame, before = model.setup(month), extract.frame, model.history.loads.get(month)
    columns, judged = setup.columns, list(setup.protocol.columns.kinds())
    model.record_cutoffs()
    identity = model.ledger.rows.add(month, frame)
    model.history.archived.add((month, identity))
    model.move_to(model.now)
    # A month stays mature, or a longer wait for labels would take its course away.
    is_mature = labelled and (month <= model.last_mature() or bool(before and before.is_mature))
    settings = _settings(model, month)
    read_as = (identity, settings, labelled, is_mature)
    if before and read_as == (
        before.rows.fingerprint,
        before.settings,
        before.is_labelled,
        before.is_mature,
    ):
        return before
    version, caveats = main_version(frame, columns), extract.caveats
    own = of_version(frame, columns, version, main=version)
    if labelled and (others := len(frame) - len(own)):
        events = frame[columns.outcome].sum() - own[columns.outcome].sum()
        caveats += (Finding.of("other_versions_compared", rows=others, events=int(events)),)
    checks, counts = gate_month(model, month, own) if labelled else ((), None)
    content = fingerprint(frame[judged]) if labelled and len(judged) < frame.shape[1] else identity
    load = Load(
        rows=MonthRows(month=month, fingerprint=identity, content=content, model_version=version),
        columns=columns,
        settings=settings,
        size=size_of(month, extract, columns),
        is_labelled=labelled,
        is_mature=is_mature,
        checks=checks,
        counts=counts,
        caveats=caveats,
        facts=facts_of(model, month, frame, columns),
        recorded_at=model.now,
        quiet=quiet or bool(before and before.quiet and before.rows.content == content),
    )
    model.history.damaged.discard(month)
    return model.append(load, model.history.loads, month)


def _settings(model: Model, month: str) -> str:
    """Without defaults, so that a setting added in a later release changes no hash."""
    setup = model.setup(month)
    parts = (setup.columns, setup.protocol.policy)
    chosen = (part.model_dump(mode="json", exclude_defaults=True) for part in parts)
    return digest(*chosen, model.source.reading, cutoffs_in(model.assumptions, *days_of(month)))


def oldest_kept(model: Model) -> str:
    """Return the first month whose rows the retention keeps. The next window keeps its own."""
    settings, judged = model.settings, model.history.judgements
    if settings.retention_months is None or not judged:
        return ""
    ended = add_months(f"{model.today:%Y-%m}", -settings.retention_months)
    return min(ended, add_months(max(judged), 1 - settings.window_months))


def remove_old_rows(model: Model) -> list[str]:
    """Remove the rows past the retention, and return their months. Facts and verdicts stay.

    A window's length of the baseline keeps its rows, for the diagnosis. A threshold table or a page
    of Data Docs goes with the oldest month that it was made from.
    """
    if not (oldest := oldest_kept(model)):
        return []
    pages, judged = model.ledger.pages, model.history.judgements
    for page in filter(derives_from_rows, pages.names()):
        month = page[:7]
        is_of_window = month in judged and "/data-docs/month/" not in page
        if (judged[month].window.first if is_of_window else month) < oldest:
            pages.remove(page)
    kept = {each.month for each in model.timeline.baseline()[-model.settings.window_months :]}
    months = sorted({month for month, _ in model.history.archived if month < oldest} - kept)
    for month in months:
        model.ledger.rows.remove(month)
    model.history.archived -= {rows for rows in model.history.archived if rows[0] in months}
    model.move_to(model.now)
    return months
