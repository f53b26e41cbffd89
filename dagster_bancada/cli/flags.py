"""The flags that `validate` and `init` share. Each takes the name of the setting that it fills."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from ..frozen import Frozen

Flags = Mapping[str, Any]
S = TypeVar("S", bound="Frozen")


def panel(title: str) -> Callable[..., Any]:
    """Return a maker of flags that `--help` lists under this title."""

    def flag(help: str, *names: str, **more: Any) -> Any:
        return typer.Option(*names, help=help, rich_help_panel=title, show_default=False, **more)

    return flag


def column(help: str, *names: str) -> Any:
    return panel("Columns")(help, *names, metavar="COL")


def given(arguments: Flags) -> Flags:
    """Drop the flags that were left out, so that each setting keeps its own default."""
    return {name: value for name, value in arguments.items() if value is not None and value != []}


def filled(kind: type[S], flags: Flags, **more: Any) -> S:
    """Build a settings object from the flags that bear the names of its fields."""
    from pydantic import ValidationError

    from ..errors import InputError

    try:
        return kind.model_validate({n: flags[n] for n in kind.model_fields if n in flags} | more)
    except ValidationError as error:
        raise InputError.from_validation(error) from None


def number(text: str) -> float:
    """Read a flag's number. A lone point is always a decimal point."""
    with suppress(ValueError):
        return float(text)
    return _as_in_a_file(text, "Write it with no thousands separator, as in 1250 or 12.5.")


def whole_number(text: str) -> int:
    """Read a flag's count. 10.000 is refused, since it could mean ten or ten thousand."""
    with suppress(ValueError):
        return int(text)
    cure = "Write a whole number with digits only, as in 10000."
    value = _as_in_a_file(text, cure)
    if not value.is_integer():
        raise typer.BadParameter(f"{text!r} has decimals. {cure}")
    return int(value)


def number_or_word(text: str) -> str:
    """Rewrite a number with a decimal comma, for a setting that also takes words."""
    return str(number(text)) if "," in text else text


def _as_in_a_file(text: str, cure: str) -> float:
    import pandas as pd

    from ..errors import InputError
    from ..io.parsing import parse_table

    with suppress(InputError):
        value = parse_table(pd.DataFrame({"flag": [text]}), {"flag": "amount"}).frame["flag"][0]
        if pd.notna(value):
            return float(value)
    raise typer.BadParameter(f"{text!r} is not clearly a number. {cure}")


_reading = panel("Reading the file")

LowerIsRiskier = Annotated[bool, column("A lower score means more risk.", "--lower-is-riskier")]
Weight = Annotated[str | None, column("The number of real cases that each row stands for.")]
Segments = Annotated[
    list[str] | None,
    column("Where to look for a fall, such as the channel. Repeatable.", "--segment"),
]
ScoreIsProbability = Annotated[
    bool,
    panel("Columns")(
        "The score is a probability: measure its calibration.", "--score-is-probability"
    ),
]
Decimal = Annotated[str | None, _reading("The decimal mark: . or ,")]
DateFormat = Annotated[str | None, _reading("Such as DD/MM/YYYY or %m/%d/%Y.")]
DateOrigin = Annotated[
    str | None, _reading("Dates count days from this one, such as 1960-01-01.", metavar="DATE")
]
MissingScores = Annotated[
    list[float] | None,
    _reading(
        "A code for no score, such as -9999. Repeatable.",
        "--missing-score",
        metavar="NUMBER",
        parser=number,
    ),
]
EventLabels = Annotated[
    list[str] | None, _reading("An outcome that is an event. Repeatable.", "--event-label")
]
NonEventLabels = Annotated[
    list[str] | None, _reading("One that is not. Repeatable.", "--non-event-label")
]
UnknownLabels = Annotated[
    list[str] | None, _reading("One that is not known. Repeatable.", "--unknown-label")
]
BlankIsNonEvent = Annotated[
    bool, _reading("A blank outcome is a non-event, not unknown.", "--blank-is-non-event")
]
TimeZone = Annotated[str | None, _reading("In which days are counted, such as America/Sao_Paulo.")]
StoredInUtc = Annotated[bool, _reading("A time with no zone is in UTC.", "--stored-in-utc")]
Encoding = Annotated[str | None, _reading("Such as utf-8 or cp1252.")]
Delimiter = Annotated[str | None, _reading("One character, or the word tab.")]
Escape = Annotated[
    str | None, _reading("What precedes a quote inside a field: quote or backslash.")
]
RowNames = Annotated[
    bool, _reading("Rows start with a name that the header lacks, as in R.", "--row-names")
]
Sheet = Annotated[str | None, _reading("A workbook's sheet, by name or number.")]
