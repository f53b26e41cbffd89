"""Which charts a dossier has, and which of them say the most."""

from dagster_bancada.core.results import CheckName, Result

from . import check_charts, diagnosis_charts, operating_charts
from .canvas import Chart
from .dossier import Dossier
from .history_chart import by_month
from .wording import Words

_OF_CHECK: dict[CheckName, str] = {
    "temporal": "periods",
    "stability": "bands",
    "permutation_p": "null",
}
_OF_CHANGE = ("by_month", "segments", "periods")


def all_charts(dossier: Dossier, words: Words) -> dict[str, Chart]:
    result, month, point = dossier.result, dossier.month, dossier.operating
    charts = {
        "missing": check_charts.data_missing(result, words),
        "by_month": by_month(dossier.entries, words) if len(dossier.history) > 1 else None,
        "segments": diagnosis_charts.drop_by_segment(dossier, words),
        "reliability": diagnosis_charts.reliability(dossier, words),
        "reference": check_charts.against_reference(month, words),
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
    """Name the charts to show first. That of a check which was not interpreted is left out."""
    read = [result.check(name) for name in _OF_CHECK if result.check(name).status != "not_reached"]
    read.sort(key=lambda check: check.status != "failed")
    names = ["missing", "by_month", "segments", *(_OF_CHECK[check.name] for check in read)]
    names += ["capture"] if result.verdict == "certified" else []
    return [name for name in names if name in charts]


def for_one_row(result: Result, charts: dict[str, Chart]) -> list[Chart]:
    """Return the one or two charts that the executive page shows."""
    if "missing" in charts:
        return [charts["missing"]]
    names = [name for name in most_telling(result, charts) if name in _OF_CHANGE]
    if "by_month" in names and "periods" in names:
        names.remove("periods")
    chosen = [charts[name] for name in names[:2]]
    return [chart.narrow for chart in chosen] if len(chosen) > 1 else chosen
