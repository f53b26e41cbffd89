"""Findings in words, in English and Brazilian Portuguese.

The sentences are in gettext catalogues, `locale/LANGUAGE/AREA.po`. A `msgid` is a finding's code,
and a `msgid_plural` names the field that is counted. A field may have a style, as in `{cases:int}`.
"""

from collections.abc import Iterable, Mapping
from datetime import date
from functools import cache
from importlib.resources import files
from string import Formatter
from typing import Any, Literal

from babel import Locale
from babel.dates import format_date
from babel.messages import Message
from babel.messages.pofile import read_po
from babel.numbers import format_currency, format_decimal, format_scientific

Language = Literal["en", "pt"]
LOCALES: dict[Language, str] = {"en": "en_US", "pt": "pt_BR"}

_MONTH: dict[Language, str] = {"en": "MMMM y", "pt": "MMMM 'de' y"}
_NUMBERS = {
    "int": "#,##0",
    "f1": "#,##0.0",
    "f2": "#,##0.00",
    "f3": "#,##0.000",
    "signed": "+#,##0.000;-#,##0.000",
    "number": "#,##0.######",
    "code": "0.######",
    "pct": "#,##0.#%",
    "pct0": "#,##0%",
}


def say(code: str, language: Language = "en", /, **values: Any) -> str:
    """Return a message with its fields filled in. `currency` is that of its `money` fields."""
    if language != "en":
        # A verdict's code is English, so other languages give its name.
        for field in ("verdict", "before"):
            if (name := f"verdict.{values.get(field)}") in catalogue(language):
                values[field] = say(name, language)
    message = catalogue(language)[code]
    template = message.string
    if isinstance(template, tuple | list):
        count = round(values[message.id[1]] or 0)
        template = template[_locale(language).plural_form(count) != "one"]
    return _Localized(language, values.get("currency")).vformat(str(template), (), values)


def variant_of(code: str, variant: str | None) -> str:
    """Return the code of a message's more specific form, if it has one."""
    return f"{code}.{variant}" if f"{code}.{variant}" in catalogue("en") else code


@cache
def catalogue(language: Language) -> Mapping[str, Message]:
    return dict(messages(language))


def messages(language: Language, area: str = "") -> Iterable[tuple[str, Message]]:
    """Yield each message of each of a language's files, with its code."""
    paths = (files(__name__) / "locale" / language).iterdir()
    for path in sorted((each for each in paths if each.name.startswith(area)), key=str):
        with path.open("rb") as file:
            listed = [message for message in read_po(file, abort_invalid=True) if message.id]
        yield from ((str(each.id[0] if each.pluralizable else each.id), each) for each in listed)


def write(value: Any, style: str, language: Language, currency: str | None = None) -> str:
    """Write a value in a style of `_NUMBERS`, or as a `date`, a `month` or `money`.

    A list is joined, and a finding, such as the name of a segment, is put into words.
    """
    locale = _locale(language)
    if value is None:
        return "n/d" if language == "pt" else "n/a"
    if isinstance(value, list | tuple):
        return ", ".join(write(item, style, language, currency) for item in value)
    if isinstance(value, dict):
        return say(value["code"], language, **value["values"])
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
    if style == "money":
        return _money(value, locale, currency)
    if style in ("pct", "pct0") and 0 < abs(value) < 0.001:
        return format_decimal(value, "0.####%", locale)
    if style == "pct0" and abs(value) < 0.1:
        style = "pct"
    return format_decimal(
        round(value, 3) + 0 if style in ("signed", "f3") else value, _NUMBERS[style], locale
    )


def as_flags(settings: Iterable[str]) -> list[str]:
    """Spell the names of some settings as the command line does."""
    return [f"--{name.replace('_', '-')}" for name in settings]


@cache
def _locale(language: Language) -> Locale:
    return Locale.parse(LOCALES[language])


def _money(value: float, locale: Locale, currency: str | None) -> str:
    """Only a small sum shows its cents."""
    digits = ".00" if 0 < abs(value) < 100 else ""
    if currency is None:
        return format_decimal(value, f"#,##0{digits}", locale)
    pattern = locale.currency_formats["standard"].pattern.replace(".00", digits)
    return format_currency(value, currency, pattern, locale, currency_digits=bool(digits))


class _Localized(Formatter):
    def __init__(self, language: Language, currency: str | None) -> None:
        self._language, self._currency = language, currency

    def format_field(self, value: Any, format_spec: str) -> str:
        return write(value, format_spec, self._language, self._currency)
