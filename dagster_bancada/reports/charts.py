"""Which charts a dossier has, and which of them say the most."""

from dagster_bancada.core.results import CheckName, Result

from . import check_charts, operating_charts
from .canvas import Chart
from .dossier import Dossier
from .history_chart import by_month
from .wording import Words

_OF_CHECK: dict[CheckName, str] = {
    "temporal": "periods",
    "stability": "bands",
    "permutation_p": "null",
}


def all_charts(dossier: Dossier, words: Words) -> dict[str, Chart]:
    result, month, point = dossier.result, dossier.month, dossier.operating
    charts = {
        "missing": check_charts.data_missing(result, words),
        "by_month": by_month(dossier.entries, words) if len(dossier.history) > 1 else None,
        "reference": check_charts.against_reference(month.reference_gate if month else None, words),
        "periods": check_charts.two_periods(result, words),
        "bands": check_charts.amount_bands(result, words),
        "null": check_charts.null_distribution(result, words),
        "roc": point and operating_charts.roc(point, words),
        "precision": point and operating_charts.precision_recall(point, words),
        "capture": point and operating_charts.capture(point, words),
        "cost": point and operating_charts.cost(point, words),
    }
    return {name: chart for name, chart in charts.items() if chart}


def most_telling(result: Result, charts: dict[str, Chart]) -> list[str]:
    """A failed check's chart comes before the others, and one not interpreted is left out."""
    read = [result.check(name) for name in _OF_CHECK if result.check(name).status != "not_reached"]
    read.sort(key=lambda check: check.status != "failed")
    names = ["missing", "by_month", *(_OF_CHECK[check.name] for check in read)]
    names += ["capture"] if result.verdict == "certified" else []
    return [name for name in names if name in charts]


def for_one_row(result: Result, charts: dict[str, Chart]) -> list[str]:
    """The one wide chart, or the two narrow ones, that the executive page has room for."""
    names = most_telling(result, charts)
    if names and charts[names[0]].wide:
        return names[:1]
    return [name for name in names if not charts[name].wide][:2]
