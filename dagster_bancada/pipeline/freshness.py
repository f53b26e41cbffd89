"""Which months need a run: those with no verdict, an overtaken one, or work left undone."""

from collections.abc import Mapping
from datetime import timedelta

from ..core.monitoring.history import History
from ..core.monitoring.months import MonthResult
from ..core.monitoring.screening import MONTHS_REMEMBERED
from ..errors import InputError, ProtocolError
from ..storage.rows import digest
from .loading import Loader
from .model import Model
from .windows import MonthWindow

MONTHS_RECHECKED = 6
Results = Mapping[str, MonthResult]


def unjudged_months(model: Model, results: Results, grace_days: int = 0) -> list[str]:
    due = model.months_through(model.last_mature(model.now - timedelta(days=grace_days)))
    return [month for month in due if month not in results or results[month].provisional]


def stale_months(model: Model, results: Results) -> list[str]:
    """Return the months whose verdict was overtaken by rows loaded since, or by an amendment."""
    try:
        model.setup(model.settings.start)
    except ProtocolError:
        return []  # It fails each run, and `status` names it. It must not also stop the alerts.
    shared = MonthWindow(model, model.settings.start)
    return [
        month
        for month, result in results.items()
        if not result.provisional and _is_stale(shared.of(month), result)
    ]


def _is_stale(window: MonthWindow, result: MonthResult) -> bool:
    model = window.model
    too_early = model.last_mature(result.recorded_at) < result.month <= model.last_mature()
    return (
        too_early
        or window.setup.protocol != result.protocol
        or any(
            (load := window.screen.get(rows.month))
            and (load.rows.content, load.usable) != (rows.content, _was_usable(result, rows.month))
            for rows in (*result.window.rows, *result.window.left_out)
        )
    )


def _was_usable(result: MonthResult, month: str) -> bool:
    return not result.month_refused and all(rows.month != month for rows in result.window.left_out)


def months_to_recheck(model: Model, results: Results) -> list[str]:
    """Return the judged months whose rows may yet change: the latest, and any refused in a year."""
    months = set(model.ended_months())
    final = [each for each in results.values() if not each.provisional and each.month in months]
    refused = [each for each in final[-MONTHS_REMEMBERED:] if each.month_refused]
    return sorted({each.month for each in (*refused, *final[-MONTHS_RECHECKED:])})


def compare_with_source(model: Model, results: Results) -> tuple[list[str], list[str]]:
    """Return the recent months whose rows have changed at the source, and those not compared.

    The second list holds a sentence for each cause. A rolling export drops old rows as a matter of
    course, so such a month keeps its verdict.
    """
    changed, causes = [], dict[str, list[str]]()
    for month in months_to_recheck(model, results):
        loader = Loader(model, model.setup(month))
        try:
            changed += [month] if loader.reads_alone and loader.differs_at_source(month) else []
        except InputError as error:
            causes.setdefault(str(error), []).append(month)
    return changed, [
        f"Not compared with the source: {', '.join(months)}. {cause}"
        for cause, months in causes.items()
    ]


def unfinished_months(model: Model, results: Results, grace_minutes: int = 0) -> list[str]:
    """Return the months whose run stopped between storing the verdict and writing the pages."""
    before = model.now - timedelta(minutes=grace_minutes)
    return [
        month
        for month, result in results.items()
        if not _is_done(model, result) and (not grace_minutes or result.recorded_at < before)
    ]


def _is_done(model: Model, result: MonthResult) -> bool:
    done, pages = model.shelves.done.get(result.month), model.ledger.pages
    if done is None and result.monitor_version == 1:  # The first release left no mark.
        finished = bool(model.ledger.with_battery(result).result.falsification)
    else:
        finished = done is not None and done.number == result.number
    languages = model.settings.languages
    return finished and any(pages.exists(f"{result.month}/executive.{x}.html") for x in languages)


def shown_in_pages(history: History, month: str) -> str:
    """Hash what a month's pages say that another month's run, or a decision, can change."""
    decided = history.decisions
    return digest(
        history.standings[month], *decided.acknowledgements_of(month), *decided.signatures_of(month)
    )


def outdated_pages(model: Model, history: History) -> list[str]:
    """Return the finished months whose pages no longer show their standing."""
    return [
        month
        for month, result in history.results.items()
        if not (
            (done := model.shelves.done.get(month)) and done.shown == shown_in_pages(history, month)
        )
        and _is_done(model, result)
    ]
