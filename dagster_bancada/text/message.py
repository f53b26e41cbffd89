"""A sentence in each language, with numbers and dates written as that language writes them."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from string import Formatter
from typing import Any, Literal

from babel.dates import format_date
from babel.numbers import format_decimal, format_scientific

Language = Literal["en", "pt"]
LOCALES: dict[Language, str] = {"en": "en_US", "pt": "pt_BR"}

_NUMBERS = {
    "int": "#,##0",
    "f1": "#,##0.0",
    "f2": "#,##0.00",
    "f3": "#,##0.000",
    "signed": "+#,##0.000;-#,##0.000",
    "number": "#,##0.######",
    "code": "0.######",
    "pct": "#,##0.#%",
}


def write(value: Any, style: str, language: Language) -> str:
    """One value in a style of `_NUMBERS`, or as a `date` or `month`. A list is joined."""
    locale = LOCALES[language]
    if value is None:
        return "n/d" if language == "pt" else "n/a"
    if isinstance(value, list | tuple):
        return ", ".join(write(item, style, language) for item in value)
    if style == "month":
        return format_date(date.fromisoformat(f"{value}-01"), _MONTH[language], locale)
    if style == "date":
        return format_date(date.fromisoformat(str(value)), "medium", locale)
    if not style:
        return str(value)
    if style == "negated":  # A drop, told as a change.
        return write(-value, "signed", language)
    if abs(value) >= 1e15:  # Babel works with 28 digits, and nobody reads that many.
        return format_scientific(value, "0.###E0", locale)
    if style == "pct" and 0 < abs(value) < 0.001:
        return format_decimal(value, "0.####%", locale)
    return format_decimal(
        round(value, 3) + 0 if style in ("signed", "f3") else value, _NUMBERS[style], locale
    )


def as_flags(settings: Iterable[str]) -> list[str]:
    """Spell the names of some settings as the command line does."""
    return [f"--{name.replace('_', '-')}" for name in settings]


_MONTH: dict[Language, str] = {"en": "MMMM y", "pt": "MMMM 'de' y"}


class _Localized(Formatter):
    def __init__(self, language: Language) -> None:
        self._language = language

    def format_field(self, value: Any, format_spec: str) -> str:
        return write(value, format_spec, self._language)


@dataclass(frozen=True)
class Message:
    """Templates with fields such as `{cases:int}`; see `write` for the styles."""

    en: str
    pt: str

    def render(self, language: Language, /, **values: Any) -> str:
        return _Localized(language).vformat(getattr(self, language), (), values)
