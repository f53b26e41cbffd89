"""One look for every chart, and the same bytes for the same figures.

Matplotlib is slow to import, so that waits until a chart is drawn.
"""

from __future__ import annotations

import base64
import io
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..core.records import Interval
from .wording import Words

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

INK, BLUE, RED, AMBER, GREY, PALE = "#1b2430", "#1f4e8c", "#b3261e", "#8a5a00", "#66707d", "#dfe5ec"

_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "bancada",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 7.5,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titley": 1,
    "grid.color": PALE,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "xtick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.left": False,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.columnspacing": 1.1,
    "legend.handletextpad": 0.4,
    "legend.borderaxespad": 0.1,
}
# Matplotlib reads its style from one global table, which a context restores afterwards.
_STYLE_IN_USE = threading.Lock()


@dataclass(frozen=True)
class Chart:
    """Sizes are in inches. A chart is as wide as a phone, and a page sets several abreast."""

    title: str
    description: str
    """What the chart shows, with its main figures, for a reader who cannot see it."""
    draw: Callable[[Axes], None]
    width: float = 3.55
    height: float = 2.3
    left: float = 0.58
    right: float = 0.16
    below: float = 0.42
    above: float = 0.32
    """The margins around the axes. They are fixed, since fitting them is slow."""
    hover: Sequence[str] = ()
    """What to show over each of some equal columns of the axes."""

    @cached_property
    def data_uri(self) -> str:
        """The chart as SVG. Drawing is most of a page's time, so it is done once."""
        import matplotlib.style
        from matplotlib.figure import Figure

        width, height, image = self.width, self.height, io.BytesIO()
        x, y = self.left / width, self.below / height
        across, up = 1 - x - self.right / width, 1 - y - self.above / height
        with _STYLE_IN_USE, matplotlib.style.context(["default", _STYLE]):
            figure = Figure((width, height), facecolor="white")
            axes = figure.add_axes((x, y, across, up))
            self.draw(axes)
            # Left to itself, Matplotlib measures every tick to place a label.
            axes.xaxis.set_label_coords(x + across / 2, 0.16 / height, figure.transFigure)
            axes.yaxis.set_label_coords(0.13 / width, y + up / 2, figure.transFigure)
            if entries := axes.get_legend_handles_labels()[1]:
                longest = max(map(len, entries))
                abreast = 4 if longest <= 11 else 3 if longest <= 14 else 2
                figure.legend(loc="upper center", ncols=abreast)
            unstamped = {"Date": None, "Creator": None, "Format": None, "Type": None}
            figure.savefig(image, format="svg", metadata=unstamped)
        return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"


def ticks(axis: Axis, write: Callable[[float], str], count: int = 4) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(lambda value, _: write(round(value, 9) + 0.0))


def auroc_axis(axes: Axes, words: Words, intervals: Sequence[Interval | None]) -> None:
    """Span the axis from 0.5 to 1 at least, so that a small difference looks small."""
    lowest = min((i.estimate if i.low is None else i.low for i in intervals if i), default=0.5)
    bottom = min(lowest, 0.5) - 0.05
    axes.set_ylim(bottom, 1.02)
    tenths = [n / 10 for n in range(10, -1, -1 if lowest > 0.3 else -2) if n / 10 >= bottom]
    axes.set_yticks(tenths, [words.value(tenth, "f1") for tenth in tenths])


def whiskers(axes: Axes, points: Sequence[tuple[float, Interval]], **style: Any) -> None:
    """Draw estimates with their intervals, which need not contain them."""
    if not points:
        return
    style = {"color": BLUE, "marker": "o", "linestyle": "none"} | style
    spans = [(x, i.low, i.high) for x, i in points if i.low is not None and i.high is not None]
    if spans:
        at, lows, highs = zip(*spans, strict=True)
        axes.vlines(at, lows, highs, color=style["color"], linewidth=0.8)
    axes.plot([x for x, _ in points], [i.estimate for _, i in points], **style)
