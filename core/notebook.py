"""A result as a small table, which a notebook shows in place of its fields."""

from html import escape

from ..text import say, write
from .monitoring.standing import standing_of_sample
from .protocol import gate_is_open
from .records import Finding
from .results import Result

_LEFT = ' style="text-align: left"'


def as_html(result: Result) -> str:
    """Return the standing, each check and falsification test with its finding, and the caveats."""
    headline = ". ".join(standing_of_sample(result).headlines())
    rows = [
        _row(f"{number}. {say(f'check.{check.name}')}", check.status, check.findings)
        for number, check in enumerate(result.checks, start=1)
    ]
    rows += [
        _row(say(f"test.{test.name}"), test.status, test.findings[:1])
        for test in result.falsification
    ]
    notes = [*([result.missing.finding()] if result.missing else []), *result.caveats]
    items = "".join(f"<li>{escape(note.text())}</li>" for note in notes)
    header = "".join(f"<th{_LEFT}>{name}</th>" for name in ("Check or test", "Status", "Finding"))
    return (
        f"<p><b>{escape(headline)}.</b> {_figures(result)}</p>"
        f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        + (f"<ul>{items}</ul>" if items else "")
    )


def _figures(result: Result) -> str:
    counts = f"{write(result.cases, 'int', 'en')} cases, {write(result.events, 'int', 'en')} events"
    auroc = result.auroc
    if auroc is None or not gate_is_open(result.checks):
        return f"{counts}."
    span = "no interval" if auroc.width is None else f"{auroc.low:.3f} to {auroc.high:.3f}"
    return f"AUROC {auroc.estimate:.3f} ({span}); {counts}."


def _row(name: str, status: str, findings: tuple[Finding, ...]) -> str:
    cells = (name, say(f"status.{status}"), " ".join(finding.text() for finding in findings))
    return f"<tr>{''.join(f'<td{_LEFT}>{escape(cell)}</td>' for cell in cells)}</tr>"
