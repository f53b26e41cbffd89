"""A backtest's result: plain data, a table, and a chart for a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd

from ..core.monitoring.incidents import Alert
from ..core.monitoring.timeline import Timeline
from ..core.operating import Assumptions
from ..core.operating.cutoffs import in_force
from ..core.records import Finding
from ..text import Language
from .dashboard import Subject
from .months import Months
from .trends import Trends

_COLUMNS = ("month", "standing", "auroc", "sight", "alerts")
_LEFT = ' style="text-align: left"'


class RaisedAlert(Alert):
    """An alert as it was first raised."""

    raised_on: date
    withdrawn_on: date | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class Backtest:
    """What the monitor would have said about a history, and when.

    Attributes
    ----------
    months : list of dict
        Each judged month, as `bancada run --json` gives it.
    alerts : list of RaisedAlert
        In the order in which they would have been sent, each with its `raised_on`.
    """

    name: str
    months: Sequence[dict[str, Any]]
    alerts: Sequence[RaisedAlert]
    notes: Sequence[Finding]
    timeline: Timeline = field(compare=False)
    language: Language = "en"

    def to_dict(self) -> dict[str, Any]:
        """Return `months`, `alerts` and `notes` in JSON's own types."""
        return {
            "months": list(self.months),
            "alerts": [alert.to_dict() for alert in self.alerts],
            "notes": [note.to_dict() for note in self.notes],
        }

    def table(self) -> pd.DataFrame:
        """Return a row of text for each month that has a verdict or an alert."""
        months = sorted({*self.timeline.judgements, *(alert.month for alert in self.alerts)})
        headers = [self._run.words(f"backtest.{name}") for name in _COLUMNS]
        return pd.DataFrame([*map(self._row, months)], columns=headers)

    def __repr__(self) -> str:
        table = self.table().replace("\n", "; ", regex=True).to_string(index=False)
        return "\n".join([table, *(note.text(self.language) for note in self.notes)])

    def _repr_html_(self) -> str:
        table, charts = self.table(), Trends(self._run).charts()
        rows = "".join(_cells("td", row) for row in table.to_numpy())
        figures = "".join(
            f'<figure style="display: inline-block; margin: 0 1em 1em 0">{escape(chart.title)}<br>'
            f'<img src="{chart.data_uri}" alt="{escape(chart.description)}"></figure>'
            for name, chart in charts.items()
            if name in ("recall", "auroc")
        )
        return (
            f"{figures}<table><thead>{_cells('th', table.columns)}</thead>"
            f"<tbody>{rows}</tbody></table>"
            + "".join(f"<p>{escape(note.text(self.language))}</p>" for note in self.notes)
        )

    @cached_property
    def _run(self) -> Months:
        assumptions = in_force(self.timeline.history.cutoffs, Assumptions())
        subject = Subject(self.name, self.timeline, assumptions, {})
        return subject.run(subject.months, self.language)

    def _row(self, month: str) -> list[str]:
        timeline, words = self.timeline, self._run.words
        standing, course = timeline.standings.get(month), timeline.courses.get(month)
        own = self._run.of_score(month) if month in timeline.judgements else None
        alerts = [
            words(
                "backtest.withdrawn" if alert.withdrawn_on else "backtest.raised",
                kind=alert.kind,
                day=alert.raised_on,
                until=alert.withdrawn_on,
            )
            for alert in self.alerts
            if alert.month == month
        ]
        return [
            month,
            "\n".join(standing.states()) if standing else "",
            words.value(own.auroc.estimate) if own and own.auroc else "",
            words.value(course.visible_drop, "f2") if course and course.visible_drop else "",
            "\n".join(alerts),
        ]


def _cells(tag: str, texts: Any) -> str:
    cells = (f"<{tag}{_LEFT}>{'<br>'.join(escape(text).splitlines())}</{tag}>" for text in texts)
    return f"<tr>{''.join(cells)}</tr>"
