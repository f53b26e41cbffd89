"""Writing a month's report and the model's index from the stored results."""

from importlib.metadata import version

from ..core.operating import OperatingPoint
from ..reports import Dossier, Report, render_index
from ..reports.files import report_files
from ..storage.ledger import annex
from .alerts import current_alerts
from .judging import standing_result
from .model import Model
from .windows import MonthWindow


def write_report(window: MonthWindow) -> Report:
    """Writes each language's pages, and returns the first language's report."""
    model, ledger, month = window.model, window.model.ledger, window.month
    result = ledger.with_battery(standing_result(window))
    point = model.files.get(annex(result, "operating_point"), OperatingPoint)
    if point is None or not result.result.falsification:
        raise window.out_of_date("falsification" if point else "operating_point")
    standing = ledger.standing()
    dossier = Dossier(
        title=model.settings.name,
        result=result.result,
        operating=point,
        month=result,
        history=[each for each in standing.values() if each.month <= month],
        earlier_results=ledger.results_of(month)[: result.number - 1],
        alerts=[alert for alert in current_alerts(model, standing) if alert.month <= month],
        versions=ledger.versions(),
        round=result.round,
        package_version=version("dagster-bancada"),
    )
    reports = [Report(dossier, language) for language in model.settings.languages]
    for name, content in report_files(reports, window.bench.sample):
        model.files.write(f"reports/{month}/{name}", content)
    write_index(model)
    return reports[0]


def write_index(model: Model) -> None:
    """Written again if a concurrent run adds a result meanwhile, so the last writer misses none."""
    settings, shown = model.settings, None
    while (results := model.ledger.standing()) != shown:
        alerts, versions = current_alerts(model, results), model.ledger.versions()
        languages = settings.languages
        page = render_index(
            settings.name, list(results.values()), alerts, versions, languages[0], languages
        )
        model.files.write("reports/index.html", page.encode())
        shown = results
