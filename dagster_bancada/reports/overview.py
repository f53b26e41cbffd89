"""The page that lists several models."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ..core.monitoring.overview import Glance
from ..text import Language
from .answer import STYLES, Answer, measure, signed, taken
from .canvas import BLUE, RED, Chart
from .rendering import render
from .wording import Words, rounded

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def render_overview(
    glances: Sequence[Glance], now: datetime, language: Language, *, read_source: bool
) -> str:
    """Return the HTML of the overview. The models stand in the order given."""
    words = Words(language)
    rows = [
        {
            "glance": glance,
            "answer": glance.standing and Answer(glance.standing, own),
            "figures": _latest(glance, own),
            "trend": _trend(glance, own),
            "cost": own.value(rounded(loss, 2), "money") if loss > 0 else "",
        }
        for glance in glances
        for own, loss in [(Words(language, glance.currency), glance.extra_monthly_loss or 0)]
    ]
    return render(
        "overview",
        words,
        title=words("overview.title", count=len(glances)),
        rows=rows,
        now=now,
        read_source=read_source,
        signed=partial(signed, words=words),
        taken=partial(taken, words=words),
    )


def _latest(glance: Glance, words: Words) -> dict[str, str]:
    """An earlier month's figures must not pass for those of a month that was refused."""
    figures = glance.trend.get(glance.standing.month or "") if glance.standing else None
    names = ("recall", "amount_caught", "auroc") if figures else ()
    return {
        words(f"measure.{name}"): words.value(value, STYLES[name])
        for name in names
        if figures and (value := measure(figures, name)) is not None
    }


def _trend(glance: Glance, words: Words) -> Chart | None:
    """Draw the frauds caught or, with no cut-off, the AUROC. All models share one scale."""
    name = "auroc" if all(each.recall is None for each in glance.trend.values()) else "recall"
    values = {month: measure(figures, name) for month, figures in glance.trend.items()}
    if sum(value is not None for value in values.values()) < 2:
        return None
    told = [f"{words.short_month(m)}: {words.value(v, STYLES[name])}" for m, v in values.items()]
    began = glance.degradation.began if glance.degradation else "9999-12"

    def draw(axes: Axes) -> None:
        at, line = np.arange(len(values)) + 0.5, np.array([*values.values()], float)
        fallen = np.array([month >= began for month in values])
        axes.plot(at, line, color=BLUE, linewidth=1.2, clip_on=False)
        axes.plot(at[fallen], line[fallen], "X", color=RED, mew=0, markersize=5, clip_on=False)
        lowest = min(0.5, np.nanmin(line)) if name == "auroc" else 0
        axes.set(xlim=(0, len(at)), ylim=(lowest, 1), xticks=[], yticks=[])

    margins = dict.fromkeys(("left", "right", "below", "above"), 0.04)
    title = words(f"measure.{name}")
    return Chart(title, "; ".join(told), draw, width=1.5, height=0.55, hover=told, **margins)
