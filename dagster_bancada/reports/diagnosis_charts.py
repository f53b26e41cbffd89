"""Charts of where the AUROC fell, and of a probability's calibration."""

import textwrap

import numpy as np
from matplotlib.axes import Axes

from dagster_bancada.core.diagnosis.records import Segment

from .canvas import BLUE, GREY, HALF, RED, WIDE, Chart, room_for, ticks, whiskers
from .dossier import Dossier
from .wording import Words

_MOST_BARS = 10
_LABEL_WIDTH, _LABEL_LINES = 13, 2


def segment_name(segment: Segment, words: Words) -> str:
    """Return a segment's name without its column's."""
    if segment.kind == "value":
        return str(segment.value)
    phrase = segment.phrase()
    return words(phrase.code.replace("segment.", "segment_name."), **phrase.values)


def drop_by_segment(dossier: Dossier, words: Words) -> Chart | None:
    """Chart the column that best explains a fall. A steady month's would show only noise."""
    diagnosis = dossier.diagnosis and (dossier.diagnosis.within_window or dossier.diagnosis)
    fell = dossier.standing.has("degradation", "unrecovered", "segment_blind") or not dossier.month
    if not (diagnosis and fell and (split := diagnosis.split)):
        return None
    if diagnosis.cause == "none" and not diagnosis.blind:
        return None
    ranked = sorted(split.segments, key=lambda s: (not s.beyond_chance, -abs(s.mix + s.within)))

    def bars(most: int) -> list[tuple[str, float, float, bool]]:
        shown = ranked if len(ranked) <= most else ranked[: most - 1]
        rows = [(segment_name(s, words), s.within, s.mix, s.beyond_chance) for s in shown]
        if rest := ranked[len(shown) :]:
            within, mix = sum(s.within for s in rest), sum(s.mix for s in rest)
            rows.append((words("other_segments", count=len(rest)), within, mix, False))
        return rows

    def draw(axes: Axes) -> None:
        names, *parts = zip(*bars(room_for(axes, _MOST_BARS)), strict=True)
        within, mix, named = map(np.array, parts)
        at = np.arange(len(names))
        axes.bar(at - 0.18, within, 0.36, color=BLUE, label=words("legend.within"))
        style = {"color": "white", "edgecolor": GREY, "hatch": "////", "linewidth": 0.6}
        axes.bar(at + 0.18, mix, 0.36, label=words("legend.mix"), **style)  # type: ignore[arg-type]
        if named.any():
            axes.bar(at[named] - 0.18, within[named], 0.36, color=RED, label=words("legend.named"))
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set_xticks(at, [_wrapped(name) for name in names], fontsize=6.5)
        axes.set_ylabel(words("axis.auroc_lost"))
        ticks(axes.yaxis, lambda value: words.value(value, "number"))

    told = "; ".join(f"{name}: {words.value(a + b)}" for name, a, b, _ in bars(_MOST_BARS))
    return Chart(words("chart.segments", column=split.column), told, draw, WIDE)


def _wrapped(name: str) -> str:
    return textwrap.fill(name, _LABEL_WIDTH, max_lines=_LABEL_LINES, placeholder="…")


def reliability(dossier: Dossier, words: Words) -> Chart | None:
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
    return Chart(words("chart.reliability"), told, draw, HALF)
