"""`bancada init`: a starting YAML, with each column's role guessed from its name."""

import json
import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from .console import say, say_aside

# A role takes the first column that matches its first pattern, else its second, and so on.
_PATTERNS = {
    "score": ("^(score|escore|nota)$", "(?<![a-z])e?score(?!d)|pontua|prob|risk|risco|pred"),
    "outcome": (
        "outcome|desfecho|label|target|^y$",
        "fraude?$|chargeback|charged_off|default",
        "fraud|status",
    ),
    "amount": ("amount|amnt|^valor|^value$|^vl_",),
    "date": ("date|^data|^dia$|^day$|timestamp", "time|^dt_|month|_at$|_d$"),
    "group": ("customer|client|cpf", "card|cart[aã]o|account|conta|user"),
    "case_id": (
        "^(id|case|caso)$",
        "(transac|case|caso|order|pedido|loan|tx).*id$|^id.*(transa|caso|pedido)",
    ),
}
_REQUIRED = ("score", "outcome", "date")
# A file with newer rows than this is taken to be still growing, and gets no `end`.
_DAYS_WITHOUT_ROWS = 120
_TEMPLATE = """\
name: {name}
data: {data}
# Guessed from the names; check each one. The file has: {header}
columns:
{columns}
start: {start}
{end}
# Who declares that the sample is not just the cases that this score sent to review.
no_selection_bias_declared_by: {declared_by}
storage: bancada-data
window_months: 6
label_maturity_days: 90
time_zone: UTC
mode: standard
report_url: http://127.0.0.1:3001
# Apprise URLs, or the names of environment variables that hold them.
alerts: []
"""


def init(
    file: Annotated[str, typer.Argument(help="A file of scored cases.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The YAML file to write.")] = Path(
        "bancada.yaml"
    ),
    declared_by: Annotated[
        str,
        typer.Option(
            "--declare-no-selection-bias", metavar="NAME", help="Fills in the declaration."
        ),
    ] = "",
) -> None:
    """Write a starting YAML for `bancada run` from a file's columns."""
    from ..core.monitoring.calendar import last_month_ended
    from ..errors import InputError
    from ..io.reading import read_header
    from ..storage.files import Files

    header = read_header(file)
    roles = _guess(header)
    start, end = _span(file, roles.get("date"))
    if end and end >= last_month_ended(datetime.now(UTC), "UTC", _DAYS_WITHOUT_ROWS):
        end = None
    lines = [
        f"  {role}: {_quoted(roles[role])}"
        if role in roles
        else f"  {'' if role in _REQUIRED else '# '}{role}:"
        for role in _PATTERNS
    ]
    text = _TEMPLATE.format(
        name=_quoted(
            re.sub(r"\W+", "_", Path(file).name.partition(".")[0], flags=re.ASCII).strip("_")[:80]
            or "model"
        ),
        data=_quoted(file if "://" in file else os.path.relpath(file, output.absolute().parent)),
        header=", ".join(map(_quoted, header)),
        columns="\n".join(lines),
        start=start or " # the first month, such as 2026-01",
        end=f"end: {end}  # The file's last month. Remove this line if the file will grow."
        if end
        else "# end:",
        declared_by=_quoted(declared_by),
    )
    if not Files(str(output.absolute().parent)).create(output.name, text.encode()):
        raise InputError(f"{output} exists already. Choose another name with --output.")
    to_do = "Check its columns" + ("" if declared_by else " and fill in the declaration")
    say(f"Wrote {output}. {to_do}, then: bancada run {output}")


def _guess(header: Sequence[str]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, patterns in _PATTERNS.items():
        free = [name for name in header if name not in roles.values()]
        matches = (
            name for pattern in patterns for name in free if re.search(pattern, name.lower())
        )
        if name := next(matches, None):
            roles[role] = name
    return roles


def _span(file: str, date: str | None) -> tuple[str | None, str | None]:
    from ..core.monitoring.calendar import month_of
    from ..errors import InputError
    from ..io.reading import read_table

    try:
        dates = read_table(file, {date: "date"}).frame[date].dropna() if date else ()
    except InputError as error:
        say_aside(f"Fill in start yourself. {error}")
        return None, None
    return (month_of(dates.min()), month_of(dates.max())) if len(dates) else (None, None)  # type: ignore[union-attr]


def _quoted(text: str) -> str:
    """A JSON string is a YAML string, whatever the text holds."""
    return json.dumps(text, ensure_ascii=not text.isprintable())
