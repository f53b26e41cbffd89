"""Charts of what the checks measured."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes

from dagster_bancada.core.monitoring.months import MonthResult
from dagster_bancada.core.protocol import SIGNAL, STABILITY
from dagster_bancada.core.records import Interval
from dagster_bancada.core.results import Check, Result

from . import periods
from .canvas import BLUE, GREY, HALF, PALE, WIDE, Chart, auroc_axis, ticks, whiskers
from .wording import Words


def data_missing(result: Result, words: Words) -> Chart | None:
    missing = result.missing
    if missing is None:
        return None
    counts = {"events": (result.events, missing.events), "cases": (result.cases, missing.cases)}
    labels = [
        words("have_of_needed", what=words(name), have=have, needed=have + more)
        for name, (have, more) in counts.items()
    ]
    shares = [have / max(have + more, 1) for have, more in counts.values()]

    def draw(axes: Axes) -> None:
        lacking: dict[str, Any] = {
            "color": "white",
            "edgecolor": GREY,
            "hatch": "////",
            "linewidth": 0.6,
        }
        axes.barh((0, 1), shares, 0.4, color=BLUE, label=words("legend.in_hand"), zorder=3)
        axes.barh((0, 1), 1, 0.4, label=words("legend.missing"), **lacking)
        for row, label in enumerate(labels):
            axes.text(0, row + 0.3, label, fontsize=8)
        axes.set(xlim=(0, 1.002), ylim=(-0.3, 1.6))
        axes.set_axis_off()

    size = (WIDE[0], 1.2)
    return Chart(words("chart.missing"), "; ".join(labels), draw, size, below=0.05, above=0.15)


def null_distribution(result: Result, words: Words) -> Chart | None:
    check = result.check(SIGNAL.name)
    found = SIGNAL.figures_of(check)
    if found is None or result.auroc is None:
        return None
    histogram, observed = found.null_histogram, result.auroc.estimate
    edges = histogram.edges

    def draw(axes: Axes) -> None:
        shuffled = words("legend.shuffled")
        style: dict[str, Any] = {
            "fill": True,
            "facecolor": PALE,
            "edgecolor": GREY,
            "linewidth": 0.8,
        }
        axes.stairs(histogram.shuffles, edges, label=shuffled, **style)
        axes.axvline(observed, color=BLUE, label=words("legend.observed", auroc=observed))
        axes.set_xlim(min(edges[0], observed) - 0.03, max(edges[-1], observed) + 0.03)
        axes.set(xlabel="AUROC", ylabel=words("axis.shuffles"))
        ticks(axes.xaxis, lambda value: words.value(value, "number"), 5)
        ticks(axes.yaxis, lambda value: words.value(value, "number"), 3)

    description = words("alt.null", low=edges[0], high=edges[-1], auroc=observed)
    return Chart(_title("chart.null", check, words), description, draw, (HALF[0], 2.05))


def amount_bands(result: Result, words: Words) -> Chart | None:
    check = result.check(STABILITY.name)
    found = STABILITY.figures_of(check)
    bands = found.bands if found else ()
    aurocs = [band.auroc for band in bands]
    labels = [f"≤ {_short(band.highest_amount, words)}" for band in bands]
    return _compared(_title("chart.bands", check, words), labels, aurocs, "axis.amount", words)


def two_periods(result: Result, words: Words) -> Chart | None:
    title = _title("chart.periods", result.check("temporal"), words)
    return _of_periods(title, periods.two_periods(result, words), words)


def against_reference(month: MonthResult | None, words: Words) -> Chart | None:
    return _of_periods(words("chart.reference"), periods.against_reference(month, words), words)


def _of_periods(title: str, compared: Sequence[periods.NamedPeriod], words: Words) -> Chart | None:
    labels = [f"{period.label}\n{_on_two_lines(period.dates)}" for period in compared]
    return _compared(title, labels, [period.auroc for period in compared], None, words)


def _on_two_lines(dates: str) -> str:
    plain = " ".join(dates.split())  # Not every font has the thin spaces of a span of dates.
    return plain.replace("\N{EN DASH} ", "\N{EN DASH}\n") if len(plain) > 24 else plain


def _short(amount: float, words: Words) -> str:
    if abs(amount) >= 1e6:
        return words.compact(amount)
    return words.value(amount, "int" if abs(amount) >= 1e3 else "f2")


def _title(code: str, check: Check, words: Words) -> str:
    unread = f" ({words('status.not_reached')})" if check.status == "not_reached" else ""
    return words(code) + unread


def _compared(
    title: str,
    labels: Sequence[str],
    aurocs: Sequence[Interval | None],
    axis: str | None,
    words: Words,
) -> Chart | None:
    if not any(aurocs):
        return None

    def draw(axes: Axes) -> None:
        auroc_axis(axes, words, aurocs)
        whiskers(axes, [(at, auroc) for at, auroc in enumerate(aurocs) if auroc])
        for at, auroc in enumerate(aurocs):
            if auroc:
                beside = at + 0.025 * len(labels)
                axes.text(beside, auroc.estimate, words.value(auroc.estimate), va="center")
            else:
                axes.text(at, 0.75, words("unmeasured"), ha="center", color=GREY, fontsize=6.5)
        axes.set_xticks(range(len(labels)), labels, fontsize=6.5 if len(labels) > 2 else 7)
        axes.set_xlim(-0.5, len(labels) - 0.3)
        axes.set_xlabel(words(axis) if axis else "")

    figures = "; ".join(
        f"{' '.join(label.split())}: {words.value(auroc and auroc.estimate)} ({words.span(auroc)})"
        for label, auroc in zip(labels, aurocs, strict=True)
    )
    return Chart(
        title, words("alt.compared", figures=figures), draw, (HALF[0], 2.05), below=0.48, above=0.1
    )
