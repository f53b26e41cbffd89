"""The one catalogue that puts findings into words, in English and Brazilian Portuguese."""

from typing import Any

from . import (
    alerting,
    caveats,
    checks,
    decisions,
    diagnosis,
    early,
    falsification,
    monitoring,
    operating,
    standing,
    verdicts,
)
from .message import LOCALES, Language, Message, as_flags, write

AREAS = (
    alerting,
    caveats,
    checks,
    decisions,
    diagnosis,
    early,
    falsification,
    monitoring,
    operating,
    standing,
    verdicts,
)
CATALOGUE: dict[str, Message] = {
    code: message for area in AREAS for code, message in area.MESSAGES.items()
}


def say(code: str, language: Language = "en", /, **values: Any) -> str:
    if language != "en":
        # A verdict's code is English, so other languages give its name.
        for field in ("verdict", "before"):
            if name := CATALOGUE.get(f"verdict.{values.get(field)}"):
                values[field] = name.render(language)
    if isinstance(segment := values.get("segment"), dict):  # A phrase with figures of its own.
        values["segment"] = say(segment["code"], language, **segment["values"])
    return CATALOGUE[code].render(language, **values)


def variant_of(code: str, variant: str | None) -> str:
    """Return the code of a message's more specific form, if it has one."""
    return f"{code}.{variant}" if f"{code}.{variant}" in CATALOGUE else code


__all__ = [
    "AREAS",
    "CATALOGUE",
    "LOCALES",
    "Language",
    "Message",
    "as_flags",
    "say",
    "variant_of",
    "write",
]
