"""Charts over time, with the incidents and the changes on their axis."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.monitoring.answer import Comparison
from ..core.monitoring.calendar import days_of, month_of
from ..core.monitoring.facts import Facts, Sketch
from .answer import OF_THE_SCORE, STYLES, measure
from .canvas import AMBER, BLUE, GREY, INK, PALE, RED, Chart, auroc_axis, ticks, whiskers
from .months import Label, Months
from .wording import rounded, told_apart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DAILY = {"flag_rate": "flag_rate", "volume": "cases"}
_MOST_LABELS = 4
_SIZE: dict[str, Any] = {"width": 3.0, "height": 1.6, "left": 0.42, "right": 0.1, "below": 0.3}
_MARKS = {"bad": ("X", RED), "doubt": ("^", "#c98200")}
_FALLEN, _YOUNG, _DAY = "#fceeed", "#f0f2f5", "#a9bdd9"


@dataclass(frozen=True)
class Trends:
    """One chart for each measure. Month number i spans the axis from i to i + 1."""

    run: Months
    comparison: Comparison | None = None
    """The page's one comparison. It gives the baseline, and the part that fell."""

    def charts(self) -> dict[str, Chart]:
        return {name: self._chart(name) for name in self.run.measured}

    @cached_property
    def part(self) -> Label | None:
        """The segment or the version that fell, which gets a line of its own."""
        found = self.comparison
        if not (found and found.fired):
            return None
        return ("", found.version) if found.version else found.segment

    @property
    def part_name(self) -> str:
        (column, value), words = self.part or ("", ""), self.run.words
        return f"{column or words('model_version')}: {value or words('segment_name.blank')}"

    @cached_property
    def tones(self) -> list[str | None]:
        """The mark under each month."""
        standings, marked = (
            self.run.timeline.standings,
            {m for i in self.run.incidents for m in i.months},
        )
        return [
            "bad"
            if m in standings and standings[m].tone == "bad"
            else "doubt"
            if m in marked
            else None
            for m in self.run.months
        ]

    @cached_property
    def young_warning(self) -> tuple[float, float, Comparison] | None:
        """The span of an open early warning, and its comparison with labels as young."""
        timeline = self.run.timeline
        look = next((e.look for e in reversed(timeline.history.looks) if e.look.warns), None)
        if not (look and look.comparison and look.first_day and look.last_day):
            return None
        if (
            not timeline.standing.has("early_warning")
            or month_of(look.last_day) not in self.run.months
        ):
            return None
        return self._at(look.first_day), self._at(look.last_day + timedelta(1)), look.comparison

    @cached_property
    def happened(self) -> dict[str, list[str]]:
        """What a month's hover says besides its figure."""
        run, words = self.run, self.run.words
        said = {month: [words("key.young")] * run.is_young(month) for month in run.months}
        for incident in sorted(run.incidents, key=lambda each: each.gravity):
            for month in incident.months.keys() & said.keys():
                said[month].append(run.headline(incident))
        for change in run.changes:
            said[month_of(change.day)].append(change.text)
        return {month: list(dict.fromkeys(texts)) for month, texts in said.items()}

    def _at(self, day: date) -> float:
        months, (first, end) = self.run.months, days_of(month_of(day))
        if month_of(day) not in months:
            return 0 if month_of(day) < months[0] else len(months)
        return months.index(month_of(day)) + (day - first) / (end - first)

    def _chart(self, name: str) -> Chart:
        run, words = self.run, self.run.words
        told = {m: f"{words.short_month(m)}: {run.written(name, m)}" for m in run.months}
        hover = ["\n".join([*self._figures(name, m, told[m]), *self.happened[m]]) for m in told]
        return Chart(
            words(f"measure.{name}"),
            "; ".join(told.values()),
            lambda axes: self._draw(axes, name),
            above=0.13,
            hover=hover,
            **_SIZE,
        )

    def _figures(self, name: str, month: str, told: str) -> Iterator[str]:
        run, words = self.run, self.run.words
        whole = run.of_score(month) if name == "auroc" else None
        yield f"{told} ({words.span(whole.auroc)})" if whole and whole.auroc else told
        if self.part and (value := self._of_part(name, month)) is not None:
            yield f"{self.part_name} · {words.value(value, STYLES[name])}"
        if name in OF_THE_SCORE and run.has_wave(month):
            yield words("without_wave")

    def _of_part(self, name: str, month: str) -> float | None:
        found = self.run.of_score(month, self.part) if name in OF_THE_SCORE[:3] else None
        return measure(found, name)

    def _draw(self, axes: Axes, name: str) -> None:
        run, words = self.run, self.run.words
        at = np.arange(len(run.months)) + 0.5
        values = np.array([each[name] for each in run.values.values()], float)
        young = np.array([run.is_young(month) for month in run.months])
        size = 3.2 if len(at) <= 30 else 1.5
        top = max(np.nanmax(values), self._draw_days(axes, name), self._draw_levels(axes, name))
        needs_labels = name in (*OF_THE_SCORE, "event_rate")
        line = np.where(young & needs_labels, np.nan, values)
        axes.plot(at, line, color=BLUE, marker="o", markersize=size, zorder=4)
        if young.any():
            hollow: dict[str, Any] = {"color": GREY if needs_labels else BLUE, "mfc": "white"}
            axes.plot(at[young], values[young], "o", markersize=size + 0.6, zorder=5, **hollow)
        part = np.array([self._of_part(name, m) if self.part else None for m in run.months], float)
        if not np.isnan(part).all():
            axes.plot(at, part, color=RED, marker="s", markersize=size - 1, lw=0.9, zorder=3)
        if name == "auroc":
            found = [run.of_score(month) for month in run.months]
            aurocs = [each.auroc if each else None for each in found]
            auroc_axis(axes, words, aurocs)
            axes.set_ylim(bottom=min(axes.get_ylim()[0], np.nanmin(np.r_[part, 1]) - 0.03))
            mature = [(x, i) for x, i, new in zip(at, aurocs, young, strict=True) if i and not new]
            whiskers(axes, mature, marker="none")
        else:
            top = 1.03 if name in ("recall", "amount_caught") else 1.12 * top or 1
            axes.set_ylim(-0.03 * top, top)
            style = "number" if name == "psi" else "pct"
            ticks(
                axes.yaxis, words.compact if name == "volume" else lambda v: words.value(v, style)
            )
        self._draw_time(axes, [*young])

    def _draw_days(self, axes: Axes, name: str) -> float:
        """Draw the single days, and return the highest value that the axis must hold."""
        if name not in _DAILY or not len(self._by_day["at"]):
            return 0
        values = self._by_day[_DAILY[name]]
        axes.plot(self._by_day["at"], values, color=_DAY, linewidth=0.5, zorder=2)
        return float(np.quantile(np.nan_to_num(values), 0.98))

    @cached_property
    def _by_day(self) -> dict[str, Any]:
        tables = [self.run.days[m].by_day for m in self.run.months if m in self.run.days]
        found = {name: [v for each in tables for v in each[name]] for name in _DAILY.values()}
        return found | {"at": [self._at(day) for each in tables for day in each["day"]]}

    def _draw_levels(self, axes: Axes, name: str) -> float:
        """Draw what the measure is held against, and return the highest of that."""
        run, found, level = self.run, self.comparison, None
        warning = self.young_warning if name in OF_THE_SCORE else None
        if name == "psi":
            level = run.timeline.rules(run.months[-1]).max_psi
        elif (
            name in STYLES and found and not (self.young_warning and found is self.young_warning[2])
        ):
            level = measure(found.before, name)
        if level is not None:
            axes.axhline(level, color=INK, linestyle=(0, (4, 3)), linewidth=0.7, zorder=2.5)
        if warning:
            first, last, young = warning
            for figures, style in ((young.before, ":"), (young.now, "-")):
                if (value := measure(figures, name)) is not None:
                    axes.plot((first, last), (value, value), style, color=AMBER, zorder=6)
        return level or 0

    def _draw_time(self, axes: Axes, young: Sequence[bool]) -> None:
        """Incidents stand under the axis, where no one can read them as a value."""
        run, words, frame = self.run, self.run.words, axes.get_xaxis_transform()
        standings = [run.timeline.standings.get(month) for month in run.months]
        fallen = [bool(each and each.has("degradation", "unrecovered")) for each in standings]
        for color, months in ((_FALLEN, fallen), (_YOUNG, young)):
            if spans := [(at, 1) for at, is_so in enumerate(months) if is_so]:
                axes.broken_barh(spans, (0, 1), color=color, lw=0.3, transform=frame, zorder=0)
        for tone, (marker, color) in _MARKS.items():
            if at := [number + 0.5 for number, each in enumerate(self.tones) if each == tone]:
                style: dict[str, Any] = {"transform": frame, "clip_on": False, "mew": 0}
                axes.plot(at, [-0.06] * len(at), marker, color=color, markersize=5.5, **style)
        changes, count = [each for each in run.changes if each.label], len(run.months)
        labels, written = told_apart([each.label for each in changes], 14), -math.inf
        for change, label in zip(changes, labels, strict=True):
            x = self._at(change.day)
            axes.axvline(x, color=INK, linestyle=":", linewidth=0.8)
            if x - written > count * len(label) / 36:
                side = "center" if x < 0.9 * count else "right"
                axes.text(x, 1.02, label, transform=frame, ha=side, fontsize=6.5)
                written = x
        step = math.ceil(count / _MOST_LABELS)
        labelled = range(count - 1 - step // 3, -1, -step)
        axes.set_xticks(
            [n + 0.5 for n in labelled], [words.short_month(run.months[n]) for n in labelled]
        )
        axes.tick_params(axis="x", length=2, pad=8, labelsize=7)
        axes.set_xlim(0, count)


def scores_against_baseline(run: Months) -> Chart | None:
    """Chart the latest month's scores in bands that each hold about a tenth of the baseline's."""
    timeline, words = run.timeline, run.words
    loaded = [load.facts for m in run.months if (load := timeline.history.loads.get(m))]
    now = next((each for each in reversed(loaded) if _sketch(each)), None)
    healthy = timeline.baseline(now.month) if now else ()
    usual = [e for e in healthy if now and _sketch(e) and e.model_version == now.model_version]
    if not (now and usual and (sketch := _sketch(usual[-1]))):
        return None
    tenths = np.searchsorted(sketch.up_to, np.arange(1, 10) / 10).clip(max=len(sketch.values) - 1)
    inner = sorted({rounded(sketch.values[at], 3) for at in tenths})
    ends = [
        each.values[at] for facts in (now, *usual) if (each := _sketch(facts)) for at in (0, -1)
    ]
    edges = sorted({min(ends), *inner, max(ends)})
    if len(edges) < 3:
        return None
    shares = np.array([facts.score_histogram(edges) for facts in (now, *usual)], float)
    own, before = shares[0], np.average(shares[1:], axis=0, weights=[f.cases for f in usual])
    hover = [
        words("hover.scores", band=words.scores(low, high), now=a, before=b)
        for (low, high), a, b in zip(pairwise(edges), own, before, strict=True)
    ]

    def draw(axes: Axes) -> None:
        steps = np.arange(len(edges))
        axes.stairs(own, steps, fill=True, color=_DAY, label=words.short_month(now.month))
        axes.vlines(steps[1:-1], 0, np.minimum(own[1:], own[:-1]), color=PALE, linewidth=0.8)
        axes.stairs(before, steps, color=INK, ls="--", baseline=None, label=words("key.baseline"))
        axes.set_xticks(steps[1:-1:2], [words.value(edge, "score") for edge in edges[1:-1:2]])
        axes.set(xlim=(0, len(own)), ylim=(0, 1.2 * max(*own, *before)), xlabel=words("role.score"))
        ticks(axes.yaxis, lambda value: words.value(value, "pct"))

    return Chart(words("chart.scores"), "; ".join(hover), draw, height=2.0, hover=hover)


def _sketch(facts: Facts) -> Sketch | None:
    return facts.versions[0].scores if facts.versions else None
