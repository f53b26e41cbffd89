"""A run of a model's months: their figures, what happened in them, their segments and inputs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..core.monitoring.calendar import add_months, days_of, month_of
from ..core.monitoring.days import Days, InputDrift, input_drift
from ..core.monitoring.facts import Facts, Figures
from ..core.monitoring.incidents import Incident
from ..core.monitoring.standing import Concern
from ..core.monitoring.timeline import Timeline
from ..core.monitoring.waves import Calm
from ..core.operating import Assumptions
from ..core.operating.cutoffs import change_days
from ..core.policy import MIN_EVENTS_TO_MEASURE
from ..core.protocol import gate_is_open
from .answer import OF_THE_SCORE, STYLES, measure
from .wording import Words

Label = tuple[str, str]
Row = Sequence[tuple[float | None, bool]]
"""A figure in each month, and whether a fall was found there."""

_STYLES = STYLES | {"volume": "int", "psi": "f3"}
_MONTHS_IN_A_GRID, _ROWS_IN_A_GRID, _INPUTS_IN_A_GRID = 12, 12, 6
_WORTH_A_MENTION = 0.05  # Of a month's cases, for a new version or segment.
_DARKEST = {"psi": 0.5, "blank_share": 0.3}


class Change(NamedTuple):
    """Something that was changed, or was new, on a day or in a month."""

    day: date
    kind: str
    text: str
    label: str = ""
    """Its mark on a time axis, if it has one."""


class Cell(NamedTuple):
    text: str
    shade: float = 0
    fell: bool = False


class Grid(NamedTuple):
    """One figure by month, for some segments or inputs."""

    title: str
    months: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell]]]
    left_out: int


@dataclass(frozen=True)
class Months:
    """What a timeline says of some months in a row. A month may have nothing on record."""

    timeline: Timeline
    months: Sequence[str]
    words: Words
    assumptions: Assumptions
    days: Mapping[str, Days]

    def is_young(self, month: str) -> bool:
        return month not in self.timeline.courses and month > max(self.timeline.final, default="")

    def is_refused(self, month: str) -> bool:
        timeline, judged = self.timeline, self.timeline.judgements.get(month)
        if judged and not judged.provisional:
            return not gate_is_open(judged.result.checks)
        return month in timeline.courses and timeline.is_refused(month)

    def has_wave(self, month: str) -> bool:
        return any(each.kind == "fraud_wave" and month in each.months for each in self.incidents)

    def of_score(self, month: str, label: Label | None = None) -> Figures | None:
        """Return a month's figures as they are compared: without the days of a wave."""
        if self.is_refused(month):
            return None
        if course := self.timeline.courses.get(month):
            found = _calm_figures(course.calm, label)
        else:
            found = None if label or self.has_wave(month) else self.timeline.figures(month)
        return found if found and found.events >= MIN_EVENTS_TO_MEASURE else None

    @cached_property
    def values(self) -> dict[str, dict[str, float | None]]:
        """Each month's measures. They include `volume`, in cases a day, and `psi`."""
        return {month: self._values(month) for month in self.months}

    @cached_property
    def measured(self) -> list[str]:
        months = self.values.values()
        return [name for name in _STYLES if any(each[name] is not None for each in months)]

    def written(self, name: str, month: str) -> str:
        return self.words.value(self.values[month][name], _STYLES[name])

    def _values(self, month: str) -> dict[str, float | None]:
        timeline, score = self.timeline, self.of_score(month)
        load, shift = timeline.history.loads.get(month), timeline.shifts.get(month)
        values = dict.fromkeys(_STYLES, None) | {
            name: measure(score, name) for name in OF_THE_SCORE if score
        }
        if whole := timeline.figures(month):
            has_labels = not self.is_refused(month) and (whole.events or not self.is_young(month))
            values |= {"flag_rate": whole.flag_rate}
            values |= {"event_rate": whole.event_rate if has_labels else None}
        if load:
            first, end = days_of(month)
            values |= {"volume": load.facts.cases / (end - first).days, "psi": shift and shift.psi}
        elif month in self.days and len(table := self.days[month].by_day):
            values["volume"] = float(table["cases"].mean())
            if len(known := table[table["flag_rate"].notna()]):
                values["flag_rate"] = float(np.average(known["flag_rate"], weights=known["cases"]))
        return values

    @cached_property
    def incidents(self) -> list[Incident]:
        """Those that bear on these months: the open ones, gravest first, and then the latest."""
        found = [each for each in self.timeline.incidents if each.months.keys() & {*self.months}]
        over = sorted(filter(attrgetter("end"), found), key=attrgetter("since"), reverse=True)
        return [*(each for each in found if not each.end), *over]

    def has_paged(self, incident: Incident) -> bool:
        return any(alert.incident == incident.key for alert in self.timeline.alerts)

    def told(self, incident: Incident) -> str:
        """Check 8 sizes a fall in its own way, which is left to the month's full report."""
        seen = incident.latest
        return self.words.paragraph(
            seen.findings[:1] if seen.state == "temporal_degradation" else seen.findings
        )

    def headline(self, incident: Incident) -> str:
        seen = incident.latest
        kind = seen.state if seen.state and incident.kind == "verdict_changed" else incident.kind
        return Concern(kind=kind, variant=seen.variant).headline(self.words.language)

    @cached_property
    def changes(self) -> list[Change]:
        """New versions and segments, and changes of cut-off and of protocol, in order."""
        words, found = self.words, [*self._arrivals()]
        for day, what in change_days(self.assumptions):
            text = f"{words.value(day, 'date')}: {words.finding(what)}"
            found.append(Change(day, "cutoff", text, words("cutoff").lower()))
        for version in self.timeline.history.protocols:
            if amendment := version.amendment:
                month, reason = amendment.applies_from, amendment.reason
                text = words("change.protocol", month=month, number=version.number, reason=reason)
                found.append(Change(days_of(month)[0], "protocol", text))
        return sorted(each for each in found if month_of(each.day) in self.months)

    def _arrivals(self) -> Iterator[Change]:
        words, main = self.words, None
        seen: set[Label] = set()
        for month, load in sorted(self.timeline.history.loads.items()):
            facts, day = load.facts, days_of(month)[0]
            held = {("", each.name): each.cases for each in facts.versions if each.name}
            for column, kept in facts.segments.items():
                held |= {
                    (column, v): t.cases for v, t in zip(kept.values, kept.tallies, strict=True)
                }
            columns, version = {column for column, _ in seen}, facts.model_version
            for (column, value), cases in held.items():
                is_large = cases >= _WORTH_A_MENTION * facts.cases > 0
                said = {"month": month, "value": value, "share": cases / (facts.cases or 1)}
                if (
                    not column
                    and is_large
                    and main
                    and (("", value) not in seen or value == version != main)
                ):
                    yield Change(day, "version", words("change.version", **said), value)
                elif value and is_large and column in columns and (column, value) not in seen:
                    yield Change(day, "segment", words("change.segment", column=column, **said))
                if column or is_large:
                    seen.add((column, value))
            main = version or main

    def fallen(self, month: str) -> set[Label]:
        """Return the segment and the version that a month's comparison names."""
        course = self.timeline.courses.get(month)
        found = course.comparison if course and course.state != "steady" else None
        if not (found and found.fired):
            return set()
        return {label for label in (found.segment, found.version and ("", found.version)) if label}

    def segment_grids(self) -> Iterator[Grid]:
        """Yield, for each column, what the score catches and what it flags."""
        loads, words = self.timeline.history.loads, self.words
        months = [month for month in self.months if month in loads][-_MONTHS_IN_A_GRID:]
        mature = [m for m in self.months if m in self.timeline.courses][-_MONTHS_IN_A_GRID:]
        parts = {month: _parts(loads[month].facts) for month in months}
        fallen = {month: self.fallen(month) for month in mature}
        cases: dict[Label, float] = {}
        for label, figures in (item for each in parts.values() for item in each.items()):
            cases[label] = cases.get(label, 0) + figures.cases
        named = {label for labels in fallen.values() for label in labels}
        ranked = sorted(cases, key=lambda label: (label not in named, -cases[label]))
        caught = "recall" if "recall" in self.measured else "auroc"

        def row(label: Label, name: str) -> Row:
            if name == "flag_rate":
                return [(measure(parts[month].get(label), name), False) for month in months]
            return [(measure(self.of_score(m, label), name), label in fallen[m]) for m in mature]

        for column in dict.fromkeys(column for column, _ in ranked):
            labels = [label for label in ranked if label[0] == column]
            for name, shown in ((caught, mature), ("flag_rate", months)) if labels[1:] else ():
                rows = {
                    label[1] or words("segment_name.blank"): row(label, name)
                    for label in labels[:_ROWS_IN_A_GRID]
                }
                by = column or words("model_version").lower()
                title = words("grid.by", what=words(f"measure.{name}"), column=by)
                yield from self._grid(title, shown, rows, name, len(labels))

    def input_grids(self, most_months: int = _MONTHS_IN_A_GRID) -> Iterator[Grid]:
        """Yield the PSI and the blanks of the inputs that have moved most lately."""
        if not (months := [month for month in self.months if month in self.days][-most_months:]):
            return
        # Until a month is known to be healthy, the first one stands in for the baseline.
        healthy = [each.month for each in self.timeline.baseline(months[-1])]
        baseline = [self.days[m] for m in healthy if m in self.days] or [self.days[min(self.days)]]
        days = [self.days[month] for month in months]
        worst, drifts, count = self.timeline.memo.get(
            ("inputs", most_months), (), (days, baseline), lambda: _drifts(days, baseline)
        )
        for name, shown in worst.items():
            rows = {
                each: [(getattr(month.get(each), name, None), False) for month in drifts]
                for each in shown
            }
            yield from self._grid(self.words(f"grid.{name}"), months, rows, name, count)

    def _grid(
        self, title: str, months: Sequence[str], rows: Mapping[str, Row], name: str, of: int
    ) -> Iterator[Grid]:
        values = [value for row in rows.values() for value, _ in row if value is not None]
        lightest, darkest = 0.5 * (name == "auroc"), _DARKEST.get(name, max(values, default=1))
        style = {"psi": "f2", "auroc": "f2", "flag_rate": "share"}.get(name, "pct0")

        def cell(value: float | None, fell: bool) -> Cell:
            if value is None:
                return Cell("·")
            shade = min(max((value - lightest) / (darkest - lightest or 1), 0), 1)
            digits = 3 if name in ("flag_rate", "blank_share") else 2
            return Cell(self.words.value(round(value, digits), style), shade, fell)

        if values:
            cells = [(label, [cell(*each) for each in row]) for label, row in rows.items()]
            yield Grid(title, months, cells, of - len(rows))


def loaded(days: Mapping[str, Days], months: Sequence[str]) -> dict[str, Days]:
    """Read the summaries of some months once, with the year before, which holds their baseline."""
    first, last = (add_months(months[0], -12), months[-1]) if months else ("", "")
    return {m: each for m in sorted(days) if first <= m <= last and (each := days.get(m))}


def _drifts(
    months: Sequence[Days], baseline: Sequence[Days]
) -> tuple[dict[str, list[str]], list[dict[str, InputDrift]], int]:
    """Return the worst inputs by each measure, each month's drifts, and the number of inputs.

    A hundred inputs would take seconds, so only the worst are followed further back.
    """
    lately = [input_drift(days, baseline) for days in months[-2:]]
    found, worst = [each for month in lately for each in month], {}
    for name in _DARKEST:
        ranked = sorted(found, key=lambda each: -(getattr(each, name) or 0))
        worst[name] = [*dict.fromkeys(each.name for each in ranked)][:_INPUTS_IN_A_GRID]
    shown = {"", *(each for names in worst.values() for each in names)}
    earlier = [
        input_drift(days.but(packed=kept), baseline)
        for days in months[:-2]
        for kept in [{k: v for k, v in days.packed.items() if k.partition(":")[2] in shown}]
    ]
    drifts = [{each.name: each for each in month} for month in (*earlier, *lately)]
    return worst, drifts, len({each.name for each in found})


def _parts(facts: Facts) -> dict[Label, Figures]:
    """Return the figures of each segment and, with no column's name, of each version."""
    return {**facts.by_segment, **{("", name): each for name, each in facts.by_version.items()}}


def _calm_figures(month: Calm, label: Label | None) -> Figures | None:
    facts, events = month.facts, month.events
    whole = _parts(facts).get(label) if label else facts.figures
    if whole is None or not month.set_apart:
        return whole
    if label is None:
        return Figures.of(facts.tallies, events)
    # Of a part, only figures that rest on its events alone are shown.
    return Figures.of(facts.tallies, events.times(events.has(label)))
