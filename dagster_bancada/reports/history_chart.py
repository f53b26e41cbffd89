"""The AUROC by month, with the reference and the alerts."""

import math
from collections.abc import Sequence
from itertools import groupby

from matplotlib.axes import Axes

from .canvas import AMBER, GREY, INK, PALE, RED, WIDE, Chart, auroc_axis, room_for, whiskers
from .periods import own_auroc, window_auroc
from .timeline import Entry
from .wording import Words

_MOST_LABELS = 8
_ALERT_MARKS = {
    "degradation": ("v", RED),
    "blind": ("X", AMBER),
    "recovered": ("^", INK),
    "early_warning": ("d", AMBER),
}


def by_month(entries: Sequence[Entry], words: Words) -> Chart | None:
    judged = [(at, entry.judged) for at, entry in enumerate(entries) if entry.judged]
    alone = [(at, month, own) for at, month in judged if (own := own_auroc(month))]
    windows = [window_auroc(entry.judged) if entry.judged else None for entry in entries]
    if not alone and not any(windows):
        return None
    size = 4.5 if len(entries) <= 36 else 2.5

    def draw(axes: Axes) -> None:
        references = [month.reference.auroc for _, month in judged if month.reference]
        auroc_axis(axes, words, [*(auroc for *_, auroc in alone), *windows, *references])
        for provisional, label in ((False, "legend.month"), (True, "legend.provisional")):
            points = [(at, auroc) for at, month, auroc in alone if month.provisional == provisional]
            hollow = {"markerfacecolor": "white"} if provisional else {}
            whiskers(axes, points, label=words(label), markersize=size, zorder=4, **hollow)
        line = [auroc.estimate if auroc else math.nan for auroc in windows]
        axes.plot(line, color=GREY, marker="_", zorder=3, label=words("legend.window"))
        _draw_references(axes, entries, words)
        marks = [[kind for kind in _ALERT_MARKS if entry.raised(kind)] for entry in entries]
        for kind, (marker, color) in _ALERT_MARKS.items():
            if raised := [at for at, kinds in enumerate(marks) if kind in kinds]:
                axes.plot(
                    raised,
                    [1.03 - 0.08 * marks[at].index(kind) for at in raised],
                    marker,
                    color=color,
                    markersize=size + 2,
                    clip_on=False,
                    transform=axes.get_xaxis_transform(),
                    label=words(f"legend.{kind}"),
                )
        most = room_for(axes, _MOST_LABELS)
        labelled = range(len(entries) - 1, -1, -math.ceil(len(entries) / most))
        axes.set_xticks(labelled, [words.short_month(entries[at].month) for at in labelled])
        margin = max(0.5, len(entries) / 30)
        axes.set_xlim(-margin, len(entries) - 1 + margin)

    values = [auroc.estimate for *_, auroc in alone]
    description = words(
        "alt.by_month",
        first=entries[0].month,
        last=entries[-1].month,
        lowest=min(values, default=None),
        highest=max(values, default=None),
        degraded=sum(entry.raised("degradation") for entry in entries),
    )
    return Chart(words("chart.by_month"), description, draw, WIDE, below=0.26)


def _draw_references(axes: Axes, entries: Sequence[Entry], words: Words) -> None:
    """Each reference spans the months compared with it, since a retrained model has its own."""
    label = words("legend.reference")
    compared = [
        (at, entry.judged.reference.auroc)
        for at, entry in enumerate(entries)
        if entry.judged and entry.judged.reference
    ]
    for auroc, run in groupby(compared, key=lambda pair: pair[1]):
        months = [at for at, _ in run]
        span = (months[0] - 0.5, months[-1] + 0.5)
        if auroc.low is not None and auroc.high is not None:
            axes.fill_between(span, auroc.low, auroc.high, color=PALE, alpha=0.7, linewidth=0)
        axes.plot(span, [auroc.estimate] * 2, "--", color=INK, linewidth=1, label=label)
        label = ""
