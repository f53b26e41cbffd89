"""Charts of what the checks and the diagnosis measured."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.protocol import SIGNAL, STABILITY
from ..core.records import Interval
from ..core.results import Check, Result
from .canvas import BLUE, GREY, PALE, RED, Chart, auroc_axis, ticks, whiskers
from .dossier import Dossier
from .operating import operating_charts
from .wording import Words, told_apart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 5
_LABEL_WIDTH = 11
_HATCHED: dict[str, Any] = {"color": "white", "edgecolor": GREY, "hatch": "////", "linewidth": 0.6}


def charts_of(dossier: Dossier, words: Words) -> dict[str, Chart]:
    result, point = dossier.result, dossier.operating
    charts = {"missing": _data_missing(result, words)}
    if not dossier.is_refused:
        charts |= {
            "segments": _drop_by_segment(dossier, words),
            "reliability": _reliability(dossier, words),
            "periods": _two_periods(dossier, words),
            "bands": _amount_bands(result, words),
            "null": _null_distribution(result, words),
        }
        charts |= operating_charts(point, words) if point else {}
    return {name: chart for name, chart in charts.items() if chart}


def _data_missing(result: Result, words: Words) -> Chart | None:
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
        axes.barh((0, 1), shares, 0.4, color=BLUE, label=words("legend.in_hand"), zorder=3)
        axes.barh((0, 1), 1, 0.4, label=words("legend.missing"), **_HATCHED)
        for row, label in enumerate(labels):
            axes.text(0, row + 0.3, label, fontsize=8)
        axes.set(xlim=(0, 1.002), ylim=(-0.3, 1.6))
        axes.set_axis_off()

    return Chart(words("chart.missing"), "; ".join(labels), draw, height=1.4, left=0.05, below=0.05)


def _null_distribution(result: Result, words: Words) -> Chart | None:
    check = result.check(SIGNAL.name)
    found = SIGNAL.figures_of(check)
    if found is None or result.auroc is None:
        return None
    histogram, observed = found.null_histogram, result.auroc.estimate
    edges = histogram.edges

    def draw(axes: Axes) -> None:
        style: dict[str, Any] = {"fill": True, "facecolor": PALE, "edgecolor": GREY}
        axes.stairs(histogram.shuffles, edges, label=words("legend.shuffled"), lw=0.8, **style)
        axes.axvline(observed, color=BLUE, label=words("legend.observed", auroc=observed))
        axes.set_xlim(min(edges[0], observed) - 0.03, max(edges[-1], observed) + 0.03)
        axes.set(xlabel="AUROC", ylabel=words("axis.shuffles"))
        ticks(axes.xaxis, lambda value: words.value(value, "number"), 5)
        ticks(axes.yaxis, lambda value: words.value(value, "number"), 3)

    description = words("alt.null", low=edges[0], high=edges[-1], auroc=observed)
    return Chart(_title("chart.null", check, words), description, draw, height=2.05)


def _amount_bands(result: Result, words: Words) -> Chart | None:
    check = result.check(STABILITY.name)
    found = STABILITY.figures_of(check)
    bands = found.bands if found else ()
    tops = [band.highest_amount for band in bands]
    labels = [f"≤ {words.compact(t) if abs(t) >= 1e5 else words.value(t, 'money')}" for t in tops]
    aurocs = [band.auroc for band in bands]
    return _compared(
        _title("chart.bands", check, words), labels, aurocs, words("axis.amount"), words
    )


def _two_periods(dossier: Dossier, words: Words) -> Chart | None:
    title, halves = _title("chart.periods", dossier.result.check("temporal"), words), dossier.halves
    labels = [
        f"{words(f'period.{half.name}')}\n{_on_two_lines(words.days(half.first, half.last))}"
        for half in halves
    ]
    return _compared(title, labels, [half.period.auroc for half in halves], "", words)


def _on_two_lines(dates: str) -> str:
    plain = " ".join(dates.split())  # Not every font has the thin spaces of a span of dates.
    return plain.replace("\N{EN DASH} ", "\N{EN DASH}\n") if len(plain) > 24 else plain


def _title(code: str, check: Check, words: Words) -> str:
    unread = f" ({words('status.not_reached')})" if check.status == "not_reached" else ""
    return words(code) + unread


def _compared(
    title: str, labels: Sequence[str], aurocs: Sequence[Interval | None], axis: str, words: Words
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
        axes.set(xlim=(-0.5, len(labels) - 0.3), xlabel=axis, ylabel="AUROC")

    figures = "; ".join(
        f"{' '.join(label.split())}: {words.value(auroc and auroc.estimate)} ({words.span(auroc)})"
        for label, auroc in zip(labels, aurocs, strict=True)
    )
    description = words("alt.compared", figures=figures)
    return Chart(title, description, draw, height=2.05, below=0.48, above=0.1)


def _drop_by_segment(dossier: Dossier, words: Words) -> Chart | None:
    """Chart the column that best explains a fall. A steady month's would show only noise."""
    diagnosis = dossier.diagnosis and (dossier.diagnosis.within_window or dossier.diagnosis)
    fell = dossier.standing.has("degradation", "unrecovered", "segment_blind") or not dossier.month
    if not (diagnosis and fell and (split := diagnosis.split)):
        return None
    if diagnosis.cause == "none" and not diagnosis.blind:
        return None
    ranked = sorted(split.segments, key=lambda s: (not s.beyond_chance, -abs(s.mix + s.within)))
    shown = ranked if len(ranked) <= _MOST_BARS else ranked[: _MOST_BARS - 1]
    bars = [(words.segment(s), s.within, s.mix, s.beyond_chance) for s in shown]
    if rest := ranked[len(shown) :]:
        name = words("other_segments", count=len(rest))
        bars.append((name, sum(s.within for s in rest), sum(s.mix for s in rest), False))

    def draw(axes: Axes) -> None:
        names, *parts = zip(*bars, strict=True)
        within, mix, named = map(np.array, parts)
        at = np.arange(len(names))
        axes.bar(at - 0.18, within, 0.36, color=BLUE, label=words("legend.within"))
        axes.bar(at + 0.18, mix, 0.36, label=words("legend.mix"), **_HATCHED)
        if named.any():
            axes.bar(at[named] - 0.18, within[named], 0.36, color=RED, label=words("legend.named"))
        axes.axhline(0, color=GREY, linewidth=0.8)
        short = told_apart(names, 2 * _LABEL_WIDTH)
        axes.set_xticks(at, [textwrap.fill(name, _LABEL_WIDTH) for name in short], fontsize=6.5)
        axes.set_ylabel(words("axis.auroc_lost"))
        ticks(axes.yaxis, lambda value: words.value(value, "number"))

    told = "; ".join(f"{name}: {words.value(within + mix)}" for name, within, mix, _ in bars)
    return Chart(words("chart.segments", column=split.column), told, draw, height=2.05)


def _reliability(dossier: Dossier, words: Words) -> Chart | None:
    if not (dossier.diagnosis and dossier.diagnosis.calibration):
        return None
    points = [(each.predicted, each.observed) for each in dossier.diagnosis.calibration.bins]
    top = 1.05 * max(max(predicted, seen.high or 0) for predicted, seen in points)

    def draw(axes: Axes) -> None:
        axes.plot((0, top), (0, top), color=GREY, linestyle=":", label=words("legend.calibrated"))
        whiskers(axes, points, label=words("legend.observed_rate"))
        axes.set(xlim=(0, top), ylim=(0, top))
        axes.set(xlabel=words("axis.predicted"), ylabel=words("axis.event_rate"))
        for axis in (axes.xaxis, axes.yaxis):
            ticks(axis, lambda value: words.value(value, "pct"))

    told = "; ".join(
        f"{words.value(predicted, 'share')} → {words.value(seen.estimate, 'share')}"
        for predicted, seen in points
    )
    return Chart(words("chart.reliability"), told, draw)
