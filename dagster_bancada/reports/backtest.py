"""A backtest's result: plain data, a table, and a chart for a notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from html import escape
from typing import Any

import pandas as pd

from dagster_bancada.core.monitoring.alerts import Alert
from dagster_bancada.core.monitoring.history import History
from dagster_bancada.core.records import Finding
from dagster_bancada.text import Language

from .history_chart import by_month
from .periods import own_auroc
from .timeline import Entry, timeline
from .wording import Words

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
    history: History = field(compare=False)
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
        words = Words(self.language)
        rows = [self._row(entry, words) for entry in self._entries if entry.judged or entry.alerts]
        return pd.DataFrame(rows, columns=[words(f"backtest.{name}") for name in _COLUMNS])

    def __repr__(self) -> str:
        table = self.table().replace("\n", "; ", regex=True).to_string(index=False)
        return "\n".join([table, *(note.text(self.language) for note in self.notes)])

    def _repr_html_(self) -> str:
        table, chart = self.table(), by_month(self._entries, Words(self.language))
        rows = "".join(_cells("td", row) for row in table.to_numpy())
        image = chart and f'<img src="{chart.data_uri}" alt="{escape(chart.description)}">'
        return (
            f"{image or ''}<table><thead>{_cells('th', table.columns)}</thead>"
            f"<tbody>{rows}</tbody></table>"
            + "".join(f"<p>{escape(note.text(self.language))}</p>" for note in self.notes)
        )

    @property
    def _entries(self) -> list[Entry]:
        return timeline(list(self.history.results.values()), self.alerts, self.history.standings)

    def _row(self, entry: Entry, words: Words) -> list[str]:
        standing, own = entry.standing, entry.judged and own_auroc(entry.judged)
        alerts = [
            words(
                "backtest.withdrawn" if alert.withdrawn_on else "backtest.raised",
                kind=alert.kind,
                day=alert.raised_on,
                until=alert.withdrawn_on,
            )
            for alert in self.alerts
            if alert.month == entry.month
        ]
        return [
            entry.month,
            "\n".join(standing.states()) if standing else "",
            words.value(own.estimate, "f3") if own else "",
            words.value(standing.sight.drop, "f2") if standing and standing.sight else "",
            "\n".join(alerts),
        ]


def _cells(tag: str, texts: Any) -> str:
    cells = (f"<{tag}{_LEFT}>{'<br>'.join(escape(text).splitlines())}</{tag}>" for text in texts)
    return f"<tr>{''.join(cells)}</tr>"
