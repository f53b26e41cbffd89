"""One look for every chart, and the same bytes for the same figures."""

import base64
import io
import pickle
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Bbox

from dagster_bancada.core.records import Interval

from .wording import Words

INK, BLUE, RED, AMBER, GREY, PALE = "#1b2430", "#1f4e8c", "#b3261e", "#8a5a00", "#66707d", "#dfe5ec"
WIDE, HALF = (7.2, 2.1), (3.55, 2.3)
_USUAL_TICKS = 7
_LEGEND_ROW = 0.2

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
    title: str
    description: str
    """What the chart shows, with its main figures, for a reader who cannot see it."""
    draw: Callable[[Axes], None]
    size: tuple[float, float] = HALF
    below: float = 0.42
    above: float = 0.32
    """Inches under and over the axes. Margins are fixed, since fitting them is slow."""

    @property
    def wide(self) -> bool:
        return self.size[0] > HALF[0]

    @cached_property
    def narrow(self) -> "Chart":
        """The chart at half the width, for a phone or for one of two columns."""
        if not self.wide:
            return self
        size = (HALF[0], self.size[1] + _LEGEND_ROW)
        return replace(self, size=size, above=self.above + _LEGEND_ROW)

    @cached_property
    def data_uri(self) -> str:
        """The chart as SVG. Drawing is most of a report's time, so it is done once."""
        width, height = self.size
        image = io.BytesIO()
        with _STYLE_IN_USE, matplotlib.style.context(["default", _STYLE]):
            figure: Figure = pickle.loads(_blank_figure())
            figure.set_size_inches(self.size)
            left, right, bottom, top = 0.58, 0.16, self.below, self.above
            (axes,) = figure.axes
            axes.set_position(
                Bbox.from_extents(
                    left / width, bottom / height, 1 - right / width, 1 - top / height
                )
            )
            self.draw(axes)
            _pin_labels(axes, self.size)
            if entries := axes.get_legend_handles_labels()[1]:
                longest = max(map(len, entries))
                abreast = 4 if longest <= 11 else 3 if longest <= 14 else 2
                figure.legend(loc="upper center", ncols=7 if self.wide else abreast)
            unstamped = {"Date": None, "Creator": None, "Format": None, "Type": None}
            figure.savefig(image, format="svg", metadata=unstamped)
        return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}"


@cache
def _blank_figure() -> bytes:
    """Empty axes and their ticks. Copying them takes a quarter of the time of building them."""
    figure = Figure(facecolor="white")
    axes = figure.add_axes((0, 0, 1, 1))
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_major_ticks(_USUAL_TICKS)
    return pickle.dumps(figure)


def _pin_labels(axes: Axes, size: tuple[float, float]) -> None:
    """Left to itself, Matplotlib measures every tick to place a label, which is slow."""
    box, frame = axes.get_position(), axes.figure.transSubfigure
    axes.xaxis.set_label_coords((box.x0 + box.x1) / 2, 0.16 / size[1], frame)
    axes.yaxis.set_label_coords(0.13 / size[0], (box.y0 + box.y1) / 2, frame)
    axes.set_title("", y=1)


def room_for(axes: Axes, labels: int) -> int:
    """Return how many labels fit along these axes, if `labels` fit along a wide chart."""
    return max(round(labels * axes.figure.bbox.width / axes.figure.dpi / WIDE[0]), 1)


def ticks(axis: Axis, write: Callable[[float], str], count: int = 4) -> None:
    axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: write(round(value, 9) + 0.0)))


def auroc_axis(axes: Axes, words: Words, intervals: Sequence[Interval | None]) -> None:
    """Span the axis from 0.5 to 1 at least, so that a small difference looks small."""
    lowest = min((i.estimate if i.low is None else i.low for i in intervals if i), default=0.5)
    bottom = min(lowest, 0.5) - 0.05
    axes.set_ylim(bottom, 1.02)
    axes.set_ylabel("AUROC")
    tenths = [n / 10 for n in range(10, -1, -1 if lowest > 0.3 else -2) if n / 10 >= bottom]
    axes.set_yticks(tenths, [words.value(tenth, "f1") for tenth in tenths])
    axes.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")


def whiskers(axes: Axes, points: Sequence[tuple[float, Interval]], **style: Any) -> None:
    """Draw estimates with their intervals, which need not contain them."""
    if not points:
        return
    style = {"color": BLUE, "marker": "o", "linestyle": "none"} | style
    spans = [(x, i.low, i.high) for x, i in points if i.low is not None and i.high is not None]
    if spans:
        at, lows, highs = zip(*spans, strict=True)
        axes.vlines(at, lows, highs, color=style["color"], linewidth=1)
    axes.plot([x for x, _ in points], [i.estimate for _, i in points], **style)
