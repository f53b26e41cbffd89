"""`bancada init`: a starting YAML, with the columns whose names fit each role."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import flags as shared
from .console import say, say_aside
from .flags import column, filled, given

if TYPE_CHECKING:
    import pandas as pd

    from ..io.reading import ReadOptions

# The names that a column of each role may have, in lower case.
_FITS = {
    "score": r"(?<![a-z])e?score(?!d)|^nota$|pontua|prob|risk|risco|pred",
    "outcome": r"outcome|desfecho|label|target|^y$|y_true|actual|truth|^class$|fraud|chargeback"
    r"|charged_off|default|disput|status",
    "amount": r"amount|amnt|^valor|^value$|^vl_",
    "date": r"date|^data|^dia$|^day$|time|^dt_|month|_at$|_d$",
    "group": r"customer|client|cpf|card|cart[aã]o|account|conta|user",
    "case_id": r"^(id|case|caso)$|(transac|case|caso|order|pedido|loan|tx).*id$"
    r"|^id.*(transa|caso|pedido)",
}
# The model's own output, taken for the outcome, would certify any score.
_NEVER_AN_OUTCOME = r"pred|prev|prob|score(?!d)|model|date|_at$"
_REQUIRED = ("score", "outcome", "date")
# A file with newer rows than this is taken to be still growing, and gets no `end`.
_DAYS_WITHOUT_ROWS = 120
_TEMPLATE = """\
name: {name}
data:{data}
# Chosen by their names; check each one. The data has: {header}
columns:
{columns}
{read}start: {start}
{end}
# Who declares that the sample is not just the cases that this score sent to review.
no_selection_bias_declared_by: {declared_by}
storage: bancada-data
window_months: 6
label_maturity_days: 90
time_zone: {time_zone}
mode: standard
report_url: http://127.0.0.1:3001
# Apprise URLs, or the names of environment variables that hold them.
alerts: []
"""


def init(
    file: Annotated[
        str,
        typer.Argument(
            help="A file of scored cases or, with --table, a database's URL or its variable."
        ),
    ],
    table: Annotated[
        str | None, typer.Option(help="The database's table, such as risk.scored.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The YAML file to write.")] = Path(
        "bancada.yaml"
    ),
    declared_by: Annotated[
        str,
        typer.Option(
            "--declare-no-selection-bias", metavar="NAME", help="Fills in the declaration."
        ),
    ] = "",
    score: Annotated[str | None, column("The score.")] = None,
    outcome: Annotated[str | None, column("Whether the case was an event.")] = None,
    amount: Annotated[str | None, column("The amount.")] = None,
    date: Annotated[str | None, column("The case's own date.")] = None,
    group: Annotated[str | None, column("The customer.")] = None,
    case_id: Annotated[str | None, column("The case's id.")] = None,
    segments: shared.Segments = None,
    score_is_probability: shared.ScoreIsProbability = False,
    lower_is_riskier: shared.LowerIsRiskier = False,
    decimal: shared.Decimal = None,
    date_format: shared.DateFormat = None,
    date_origin: shared.DateOrigin = None,
    missing_scores: shared.MissingScores = None,
    event_labels: shared.EventLabels = None,
    non_event_labels: shared.NonEventLabels = None,
    unknown_labels: shared.UnknownLabels = None,
    blank_is_non_event: shared.BlankIsNonEvent = False,
    time_zone: shared.TimeZone = None,
    stored_in_utc: shared.StoredInUtc = False,
    encoding: shared.Encoding = None,
    delimiter: shared.Delimiter = None,
    escape: shared.Escape = None,
    row_names: shared.RowNames = False,
    sheet: shared.Sheet = None,
) -> None:
    """Write a starting YAML for `bancada run` from the columns of a file or a table.

    Where several columns fit a role, the YAML lists them and does not load until you keep one.
    """
    flags = given(locals())
    from ..core.monitoring.calendar import last_month_ended
    from ..errors import InputError
    from ..io.reading import ReadOptions
    from ..storage.files import Files

    options = filled(ReadOptions, flags)
    data = _Table(file, table, options) if table else _File(file, options)
    header = data.header
    roles = _candidates(header, {role: flags[role] for role in _FITS if role in flags})
    dates = roles["date"]
    start, end = _span(data, dates[0]) if len(dates) == 1 else (None, None)
    if end and end >= last_month_ended(datetime.now(UTC), "UTC", _DAYS_WITHOUT_ROWS):
        end = None
    text = _TEMPLATE.format(
        name=_quoted(re.sub(r"\W+", "_", data.name, flags=re.ASCII).strip("_")[:80] or "model"),
        data=data.setting(output.absolute().parent, dates),
        header=", ".join(map(_quoted, header)),
        columns="\n".join(_line(role, names) for role, names in roles.items())
        + "\n"
        + _segments_line(_in_header(header, segments or []))
        + ("\n  score_is_probability: true" if score_is_probability else "")
        + ("\n  higher_is_riskier: false" if lower_is_riskier else ""),
        read=_read_section(options),
        time_zone=options.time_zone or "UTC",
        start=start or " # the first month, such as 2026-01",
        end=f"end: {end}  # The data's last month. Remove this line if more will come."
        if end
        else "# end:",
        declared_by=_quoted(declared_by),
    )
    if not Files(str(output.absolute().parent)).create(output.name, text.encode()):
        raise InputError(f"{output} exists already. Choose another name with --output.")
    undecided = {role: names for role, names in roles.items() if len(names) > 1}
    for role, names in undecided.items():
        say(f"Several columns fit {role}: {', '.join(names)}.")
    if undecided:
        choices = ", ".join(f"--{role.replace('_', '-')}" for role in undecided)
        say(f"Keep one of each in the YAML, or delete it and run init again with {choices}.")
    to_do = (
        "Check its columns"
        + ("" if start else ", give the first month")
        + ("" if declared_by else " and fill in the declaration")
    )
    say(f"Wrote {output}. {to_do}, then: bancada run {output}")


class _File:
    def __init__(self, path: str, options: "ReadOptions") -> None:
        from ..io.reading import read_header

        self._path, self._options = path, options
        self.name = Path(path).name.partition(".")[0]
        self.header = read_header(path, options)

    def dates(self, date: str) -> "pd.Series":
        from ..io.reading import read_table

        return read_table(self._path, {date: "date"}, self._options).frame[date]

    def setting(self, folder: Path, dates: Sequence[str]) -> str:
        path = self._path
        return f" {_quoted(path if '://' in path else os.path.relpath(path, folder))}"


class _Table:
    def __init__(self, url: str, table: str, options: "ReadOptions") -> None:
        from pydantic import SecretStr

        from ..io.reading.query import describe_table
        from ..settings import reveal

        self._written, self._url, self._options = url, reveal(SecretStr(url)), options
        self._table, self._columns = describe_table(self._url, table)
        self.name, self.header = table.rpartition(".")[2], list(self._columns)

    def dates(self, date: str) -> "pd.Series":
        """Return the first and the last moment of each day, rather than every row's."""
        from ..io.reading import read_query

        name = self._columns[date]
        query = " union all ".join(
            f"select {end}({name}) as moment from {self._table} group by date({name})"
            for end in ("min", "max")
        )
        return read_query(self._url, query, {"moment": "date"}, self._options).frame["moment"]

    def setting(self, folder: Path, dates: Sequence[str]) -> str:
        from ..errors import InputError
        from ..io.reading.query import holds_secret
        from ..settings.sources import DATABASE_FILE

        if len(dates) != 1:
            among = ", ".join(dates or self.header)
            raise InputError(f"The query needs the case's date. Give --date one of: {among}.")
        url, date = self._written, self._columns[dates[0]]
        if holds_secret(url):
            url = "WAREHOUSE_URL"
            say(f"The URL holds a password, so it was not written. Put it in the variable {url}.")
        elif file := DATABASE_FILE.fullmatch(url):
            url = file[1] + os.path.relpath(file[2], folder)
        query = f"select * from {self._table} where {date} >= :start and {date} < :end"
        return f"\n  url: {_quoted(url)}\n  query: {_quoted(query)}"


def _in_header(header: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return the names as the header writes them."""
    from ..errors import InputError
    from ..io.parsing.headers import find_columns

    positions, problems = find_columns(header, names)
    if problems:
        raise InputError(*problems)
    return [header[positions[name][0]] for name in names]


def _candidates(header: Sequence[str], named: Mapping[str, str]) -> dict[str, list[str]]:
    """List the columns that fit each role, leaving out those that another role has settled on."""
    settled = dict(zip(named, _in_header(header, [*named.values()]), strict=True))

    def free(role: str) -> list[str]:
        return [n for n in dict.fromkeys(header) if n not in settled.values() and _fits(n, role)]

    while role := next((r for r in _FITS if r not in settled and len(free(r)) == 1), None):
        settled[role] = free(role)[0]
    return {role: [settled[role]] if role in settled else free(role) for role in _FITS}


def _fits(name: str, role: str) -> bool:
    if role == "outcome" and re.search(_NEVER_AN_OUTCOME, name.lower()):
        return False
    return bool(re.search(_FITS[role], name.lower()))


def _line(role: str, names: Sequence[str]) -> str:
    if len(names) > 1:
        return f"  {role}: [{', '.join(map(_quoted, names))}]  # Keep one, without the brackets."
    if names:
        return f"  {role}: {_quoted(names[0])}"
    return f"  {role}:" if role in _REQUIRED else f"  # {role}:"


def _segments_line(names: Sequence[str]) -> str:
    if not names:
        return "  # segments: [channel]  # Where to look when the score falls."
    return f"  segments: [{', '.join(map(_quoted, names))}]"


def _read_section(options: "ReadOptions") -> str:
    import yaml

    read = options.model_dump(mode="json", exclude_defaults=True, exclude={"time_zone"})
    return yaml.safe_dump({"read": read}, allow_unicode=True, sort_keys=False) if read else ""


def _span(data: _File | _Table, date: str) -> tuple[str | None, str | None]:
    """Return the first and last months, leaving out dates far from all the others."""
    from ..core.monitoring.calendar import month_of
    from ..core.screening import stray_dates
    from ..errors import InputError

    try:
        dates = data.dates(date).dropna()
    except InputError as error:
        say_aside(f"Fill in start yourself. {error}")
        return None, None
    if (stray := stray_dates(dates)).any():
        say_aside(
            f"Dates far from all the others, left out of start and end: {stray.sum():,}, "
            f"such as {dates[stray].iloc[0]:%Y-%m-%d}. Correct them at the source."
        )
        dates = dates[~stray]
    return (month_of(dates.min()), month_of(dates.max())) if len(dates) else (None, None)


def _quoted(text: str) -> str:
    """Quote as JSON does, which YAML reads back whatever the text holds."""
    return json.dumps(text, ensure_ascii=not text.isprintable())
