"""How a table's values are written, where the table itself cannot tell."""

import re
from datetime import UTC, date, datetime
from typing import Literal, Self
from zoneinfo import ZoneInfo

from pydantic import field_validator, model_validator

from ...frozen import Frozen
from .words import fold, quoted

EVENT_LABELS = frozenset(
    {"1", "true", "t", "verdadeiro", "yes", "y", "sim", "s"}
    | {"fraud", "fraudulent", "fraude", "fraudulenta", "fraudulento", "chargeback"}
)
NON_EVENT_LABELS = frozenset(
    {"0", "false", "f", "falso", "no", "n", "nao"}
    | {"legit", "legitimate", "legitima", "legitimo", "genuine", "aprovada", "aprovado", "approved"}
    | {"not fraud", "non-fraud", "not_fraud", "non_fraud", "nao fraude", "nao_fraude"}
)

_WHOLE_NUMBER = re.compile(r"(-?\d+)[.,]0+")

_DIRECTIVES = {"yyyy": "%Y", "aaaa": "%Y", "yy": "%y", "aa": "%y", "mm": "%m", "dd": "%d"}
_DIRECTIVE = re.compile("|".join(_DIRECTIVES))


def label_key(label: str) -> str:
    """One spelling for all the ways to write a label: ' Não ' and 'nao', '1,0' and '1'."""
    key = fold(label)
    whole = _WHOLE_NUMBER.fullmatch(key)
    return whole[1] if whole else key


class Conventions(Frozen):
    """How a table's values are written, for what its columns cannot show by themselves.

    Parameters
    ----------
    decimal : {".", ","}, optional
        The decimal mark of numbers that are written as text.
    date_format : str, optional
        A `strptime` format such as ``%d/%m/%Y``, or a pattern such as ``DD/MM/YYYY``.
    event_labels, non_event_labels, unknown_labels : sequence of str, optional
        Outcomes to accept beside the usual ones, such as 1 and 0 or "yes" and "no".
    time_zone : str, optional
        The zone in which days are counted, such as "America/Sao_Paulo".
    missing_scores : sequence of float, optional
        Codes that stand for no score, such as -9999. They are read as blanks.
    blank_is_non_event : bool, default False
        Whether a blank outcome is a non-event. Otherwise it is unknown.
    date_origin : date or str, optional
        The day from which a column of numbers counts days: 1960-01-01 for SAS and Stata.
    stored_in_utc : bool, default False
        Whether a time with no zone is in UTC. Otherwise it is in `time_zone`.

    Examples
    --------
    >>> import pandas as pd
    >>> from dagster_bancada.io.parsing import parse_table
    >>> table = pd.DataFrame({"score": [710, -9999], "dispute": ["fraudulent", None]})
    >>> conventions = Conventions(missing_scores=[-9999], blank_is_non_event=True)
    >>> parse_table(table, {"score": "score", "dispute": "outcome"}, conventions).frame
       score  dispute
    0  710.0      1.0
    1    NaN      0.0
    """

    decimal: Literal[".", ","] | None = None
    date_format: str | None = None
    event_labels: tuple[str, ...] = ()
    non_event_labels: tuple[str, ...] = ()
    unknown_labels: tuple[str, ...] = ()
    time_zone: str | None = None
    missing_scores: tuple[float, ...] = ()
    blank_is_non_event: bool = False
    date_origin: date | None = None
    stored_in_utc: bool = False

    @field_validator(
        "event_labels", "non_event_labels", "unknown_labels", "missing_scores", mode="before"
    )
    @classmethod
    def _labels_as_typed(cls, labels: object) -> object:
        """Accept a single value in place of a list, and turn YAML's booleans back into words."""
        if isinstance(labels, str | int | float):
            labels = [labels]
        if isinstance(labels, list | tuple):
            return [str(label).lower() if isinstance(label, bool) else label for label in labels]
        return labels

    @field_validator("date_format")
    @classmethod
    def _format_names_a_month(cls, written: str | None) -> str | None:
        if written is None:
            return None
        if "%" not in written:
            written = _DIRECTIVE.sub(lambda part: _DIRECTIVES[part[0]], written.lower())
        moment = datetime(2025, 11, 25, tzinfo=UTC)
        try:
            back = datetime.strptime(moment.strftime(written), written)
        except (ValueError, re.error):
            back = datetime.min
        if (back.year, back.month) != (moment.year, moment.month):
            raise ValueError("give a format with a year and a month, such as %d/%m/%Y")
        return written

    @field_validator("time_zone")
    @classmethod
    def _zone_exists(cls, zone: str | None) -> str | None:
        try:
            return zone if zone is None else ZoneInfo(zone).key
        except (KeyError, ValueError, OSError):
            raise ValueError(
                f"{quoted(zone)} is not a time zone; give a name such as America/Sao_Paulo or UTC"
            ) from None

    @model_validator(mode="after")
    def _labels_agree(self) -> Self:
        field_of: dict[str, str] = {}
        for field in ("event_labels", "non_event_labels", "unknown_labels"):
            for label in getattr(self, field):
                key = label_key(label)
                if not key and field != "unknown_labels":
                    raise ValueError(
                        f"{field} holds a blank, but a blank outcome is unknown unless "
                        "blank_is_non_event is set"
                    )
                if not key and self.blank_is_non_event:
                    raise ValueError("unknown_labels holds a blank, against blank_is_non_event")
                if field_of.setdefault(key, field) != field:
                    raise ValueError(
                        f"{quoted(label)} is in both {field_of[key]} and {field}; keep it in one"
                    )
        return self
