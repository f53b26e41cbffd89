"""The operating point on a page: the one piece of advice on the cut-off, and the charts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.estimators.arrays import Floats
from ..core.operating import OperatingPoint
from ..core.operating.records import CostPoint, ExpectedCost
from .canvas import AMBER, BLUE, GREY, INK, PALE, Chart, ticks, whiskers
from .dossier import Dossier
from .wording import Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CAPTURE_SHOWN = 0.25
_CUTOFFS_LABELLED = 3
# The best cut-off is chosen on the cases that measure it, so a small lead is no reason to move.
_WORTH_MOVING = 0.1
_BESIDE_THE_SAVING = ("saving_reaches_zero", "volume_differs_from_sample")


def cutoff_advice(dossier: Dossier, words: Words) -> str | None:
    """Return what to do about the cut-off, or None if no operating point was asked for.

    The operator's own constraint comes first, then the expected cost, then their chosen metric,
    and then their cost matrix.
    """
    point = dossier.operating
    if point is None:
        return None
    if not point.capture:
        return words.paragraph(point.findings)
    if dossier.advice and dossier.advice.stop_gap:
        return words("advice.see_stop_gap")
    if dossier.standing.has("cutoff_shift", "level_accepted"):
        return words("advice.shifted")
    if dossier.standing.concerns:
        return words("advice.not_cleared")
    if (declined := dossier.result.counts.declined) and not declined.controlled:
        return words("advice.declined")
    assumed = point.assumptions
    if point.cost and not assumed.constraint:
        return _by_cost(point.cost, point, words)
    if assumed.best_by:
        return _by_metric(point, words)
    if point.weighted_loss:
        best = point.weighted_loss.best.cutoff
        if best is None:
            return words("advice.flag_nothing")
        return words("advice.by_loss", cutoff=words.cutoff(best, point))
    return words("advice.needs_figures")


def _by_metric(point: OperatingPoint, words: Words) -> str:
    best, constraint = point.best_thresholds[0], point.assumptions.constraint
    if best.constraint != constraint:
        return words("constraint_unmet", constraint=constraint)
    return words(
        "advice.by_metric",
        cutoff=words.cutoff(best.threshold.cutoff, point),
        goal=words.goal(best.metric, constraint),
        value=best.value,
    )


def _by_cost(cost: ExpectedCost, point: OperatingPoint, words: Words) -> str:
    best, in_use = cost.best_within_capacity, cost.at_cutoff

    def about(code: str, at: CostPoint) -> str:
        return words(
            code,
            cutoff=words.cutoff(at.cutoff, point),
            flagged=at.monthly_flagged,
            capacity=point.assumptions.monthly_capacity,
            saving=words.value(abs(at.monthly_saving.estimate), "money"),
            span=words.span(at.monthly_saving, "money"),
        )

    enough = (1 - _WORTH_MOVING) * best.monthly_saving.estimate
    caveats = [finding for finding in cost.findings if finding.code in _BESIDE_THE_SAVING]
    if best.cutoff is None:
        sentences = [words("advice.nothing_pays")]
    elif in_use and in_use.within_capacity and in_use.monthly_saving.estimate >= enough:
        sentences = [about("advice.keep", in_use)]
    else:
        sentences = [about("advice.try", best)]
    sentences += words.sentences(caveats)
    if in_use and not in_use.within_capacity:
        sentences.append(about("advice.in_use_overflows", in_use))
    elif in_use and in_use.monthly_saving.estimate < enough:
        loses = in_use.monthly_saving.estimate < 0
        sentences.append(about("advice.in_use_loses" if loses else "advice.in_use_saves", in_use))
    return " ".join(sentences)


def operating_charts(point: OperatingPoint, words: Words) -> dict[str, Chart | None]:
    drawn = {"roc": _roc, "precision_recall": _precision, "capture": _capture, "cost": _cost}
    return {name: chart(point, words) for name, chart in drawn.items()}


def _roc(point: OperatingPoint, words: Words) -> Chart | None:
    curves = point.curves
    if curves is None:
        return None

    def draw(axes: Axes) -> None:
        axes.plot(curves.fpr, curves.tpr, color=BLUE, label=words("legend.score"))
        axes.plot([0, 1], [0, 1], ":", color=GREY, label=words("legend.chance"))
        _shares(axes, words, "metric.fpr", "metric.tpr")

    caught = float(np.interp(0.1, curves.fpr, curves.tpr))
    return Chart(words("chart.roc"), words("alt.roc", fpr=0.1, tpr=round(caught, 2)), draw)


def _precision(point: OperatingPoint, words: Words) -> Chart | None:
    curves, average = point.curves, point.average_precision
    if curves is None or average is None:
        return None
    prevalence = words.value(average.prevalence, "share")

    def draw(axes: Axes) -> None:
        precision = np.array(curves.precision, float)
        style: dict[str, Any] = {
            "color": BLUE,
            "drawstyle": "steps-pre",
            "label": words("legend.score"),
        }
        axes.plot([0, *curves.tpr[1:]], [precision[1], *precision[1:]], **style)
        label = words("legend.prevalence", prevalence=prevalence)
        axes.axhline(average.prevalence, linestyle=":", color=GREY, label=label)
        _shares(axes, words, "axis.recall", "metric.precision")

    description = words(
        "alt.precision", average=average.average_precision.estimate, prevalence=prevalence
    )
    return Chart(words("chart.precision"), description, draw)


def _capture(point: OperatingPoint, words: Words) -> Chart | None:
    curves = point.curves
    if curves is None:
        return None

    def draw(axes: Axes) -> None:
        axes.plot(curves.flagged_share, curves.tpr, color=BLUE, label=words("events"))
        whiskers(axes, [(part.share, part.event_share) for part in point.capture], marker="none")
        if curves.amount_share:
            label = words("lost_amount")
            axes.plot(curves.flagged_share, curves.amount_share, "--", color=AMBER, label=label)
        axes.plot([0, 1], [0, 1], ":", color=GREY, label=words("legend.chance"))
        _shares(axes, words, "axis.top_share", "axis.captured")
        axes.set_xlim(0, _CAPTURE_SHOWN)

    figures = "; ".join(
        f"{words.value(part.share, 'pct')}: {words.span(part.event_share, 'share')}"
        for part in point.capture
    )
    return Chart(words("chart.capture"), words("alt.capture", figures=figures), draw)


def _cost(point: OperatingPoint, words: Words) -> Chart | None:
    """Cut-offs are spaced by the cases that they flag, so any scale of score reads the same."""
    expected, capacity = point.cost, point.assumptions.monthly_capacity
    if expected is None or capacity is None:
        return None
    curve, idle = expected.curve, expected.monthly_cost_without_review
    flagged, costs = np.array(curve.monthly_flagged[1:]), np.array(curve.monthly_cost[1:])
    marks = {
        "cost.best": (expected.best, "o", "white"),
        "cost.within": (expected.best_within_capacity, "D", INK),
        "cost.in_use": (expected.at_cutoff, "s", AMBER),
    }

    def draw(axes: Axes) -> None:
        left, right = flagged[0] / 1.3, flagged[-1] * 1.3
        axes.set(xscale="log", xlim=(left, right))
        axes.plot(flagged, costs, color=BLUE)
        axes.axhline(idle, linestyle=":", color=GREY, label=words("cost.no_review"))
        if capacity < right:
            edge, label = max(capacity, left), words("legend.capacity", capacity=capacity)
            axes.axvspan(edge, right, color=PALE, alpha=0.6, linewidth=0)
            axes.axvline(edge, color=INK, linestyle="--", linewidth=1, label=label)
        highest = 1.5 * idle
        for code, (at, marker, fill) in marks.items():
            if at and at.monthly_flagged:
                style: dict[str, Any] = {
                    "color": INK,
                    "markerfacecolor": fill,
                    "label": words(code),
                }
                size = 8 if marker == "o" else 4
                axes.plot(at.monthly_flagged, at.monthly_cost, marker, markersize=size, **style)
                highest = max(highest, 1.1 * at.monthly_cost)
        axes.set_ylim(0, max(highest, 1.1 * costs.min()))
        ticks(axes.yaxis, words.compact)
        rows = _spread(flagged, _CUTOFFS_LABELLED)
        labels = [
            f"{words.cutoff(curve.cutoff[row + 1], point, 1)}\n({words.value(flagged[row], 'int')})"
            for row in rows
        ]
        axes.set_xticks(flagged[rows], labels)
        axes.set_xticks([], minor=True)
        axes.set_xlabel(words("axis.cutoff"))
        axes.set_ylabel(words("monthly_cost") + (f" ({words.currency})" if words.currency else ""))

    description = words(
        "alt.cost",
        idle=words.value(idle, "money"),
        best=words.value(expected.best.monthly_cost, "money"),
        within=words.value(expected.best_within_capacity.monthly_cost, "money"),
        capacity=capacity,
    )
    return Chart(words("chart.cost"), description, draw, height=2.8, below=0.56, above=0.56)


def _spread(flagged: Floats, gaps: int) -> list[int]:
    """Rows far enough apart on the logarithmic axis for their labels not to touch."""
    place = np.log(flagged)
    rows = [min(int(np.searchsorted(flagged, 1)), len(flagged) - 1)]
    for row in range(rows[0] + 1, len(place)):
        if place[row] - place[rows[-1]] >= (place[-1] - place[0]) / gaps:
            rows.append(row)
    return rows


def _shares(axes: Axes, words: Words, x: str, y: str) -> None:
    axes.set(xlim=(-0.01, 1.01), ylim=(0, 1.02), xlabel=words(x), ylabel=words(y))
    for axis in (axes.xaxis, axes.yaxis):
        ticks(axis, lambda value: words.value(value, "pct"), 5)
