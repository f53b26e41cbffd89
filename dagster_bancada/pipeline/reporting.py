"""Writing a month's report and the model's index from the stored results."""

from collections.abc import Sequence
from importlib.metadata import version

from ..core.monitoring.alerts import Alert
from ..core.monitoring.history import History
from ..core.monitoring.months import MonthResult
from ..core.operating import OperatingPoint
from ..reports import Dossier, Report, render_index
from ..reports.files import report_files
from .alerts import alerts_of
from .early import early_outlook
from .freshness import outdated_pages, shown_in_pages
from .handover import Done
from .history import stored_history
from .judging import current_result
from .model import Model
from .windows import MonthWindow


def write_report(window: MonthWindow) -> Report:
    """Write each language's pages, mark the month done, and return the first language's report."""
    model, result = window.model, current_result(window)
    history = stored_history(model)
    reports = _reports(model, history, alerts_of(model, history), model.ledger.with_battery(result))
    dossier = reports[0].dossier
    if dossier.operating is None or not dossier.result.falsification:
        raise window.out_of_date("falsification" if dossier.operating else "operating_point")
    for name, content in report_files(reports, window.bench.sample):
        model.ledger.pages.write(f"{result.month}/{name}", content)
    write_index(model)
    _mark_done(model, history, result)
    _rewrite_outdated(model)
    return reports[0]


def refresh_pages(model: Model) -> None:
    """Bring the index up to date, and the pages of each month whose standing has changed."""
    _rewrite_outdated(model)
    write_index(model)


def write_index(model: Model) -> None:
    """Written again if a concurrent run adds a result meanwhile, so the last writer misses none."""
    settings, shown = model.settings, None
    while _in_index(history := stored_history(model)) != shown:
        page = render_index(
            settings.name,
            list(history.results.values()),
            alerts_of(model, history),
            model.ledger.versions(),
            settings.languages[0],
            settings.languages,
            standings=history.standings,
            decisions=history.decisions,
            outlook=early_outlook(model, history),
        )
        model.ledger.pages.write("index.html", page.encode())
        shown = _in_index(history)


def _in_index(history: History) -> object:
    return history.results, history.standings, history.decisions, history.looks


def _rewrite_outdated(model: Model) -> None:
    """Of two writers at once, the one with the older news may write last. So it looks again."""
    written: dict[str, str] = {}
    while True:
        history = stored_history(model)
        overtaken = [m for m, shown in written.items() if shown != shown_in_pages(history, m)]
        months = {*overtaken, *(m for m in outdated_pages(model, history) if m not in written)}
        if not months:
            return
        alerts = alerts_of(model, history)
        for month in sorted(months):
            for report in _reports(model, history, alerts, history.results[month]):
                for name, page in report.pages().items():
                    model.ledger.pages.write(f"{month}/{name}", page.encode())
            _mark_done(model, history, history.results[month])
            written[month] = shown_in_pages(history, month)


def _mark_done(model: Model, history: History, result: MonthResult) -> None:
    done = Done(number=result.number, shown=shown_in_pages(history, result.month))
    model.shelves.done.put(done, result.month)


def _reports(
    model: Model, history: History, alerts: Sequence[Alert], result: MonthResult
) -> list[Report]:
    ledger, month = model.ledger, result.month
    dossier = Dossier(
        title=model.settings.name,
        result=result.result,
        operating=ledger.annex(result, "operating_point", OperatingPoint),
        diagnosis=history.diagnoses.get(month),
        month=result,
        history=[each for each in history.results.values() if each.month <= month],
        standings=history.standings,
        earlier_results=[each for each in ledger.results_of(month) if each.number < result.number],
        alerts=[alert for alert in alerts if alert.month <= month],
        versions=ledger.versions(),
        round=result.round,
        decisions=history.decisions,
        fingerprint=ledger.fingerprint(result),
        full_threshold_table=model.settings.full_threshold_table,
        package_version=version("dagster-bancada"),
    )
    return [Report(dossier, language) for language in model.settings.languages]
