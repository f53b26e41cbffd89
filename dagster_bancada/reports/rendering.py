"""Filling the templates."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from babel import Locale
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..core import policy
from ..core.protocol import gate_is_open
from ..core.records import Interval
from ..text import Language
from .wording import Words


def render(page: str, words: Words, **context: Any) -> str:
    template = _templates().get_template(f"{page}.html")
    shorthand = {"t": words, "n": words.value, "span": words.span, "lang": words.language}
    return template.render(context | shorthand, page=page)


def index_name(language: Language, languages: Sequence[Language]) -> str:
    """Name the dashboard's file. A web server opens the one in the first language."""
    return (
        "index.html"
        if [language] == [*languages[:1]] or not languages
        else f"index.{language}.html"
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals |= {
        "constants": policy,
        "gate_is_open": gate_is_open,
        "index_name": index_name,
        "language_name": lambda code: str(Locale(code).get_display_name()).capitalize(),
    }
    templates.filters |= {
        "as_change": _as_change,
        "css_text": _css_text,
        "flags_as_code": _flags_as_code,
    }
    templates.tests["interval"] = lambda value: isinstance(value, Interval)
    return templates


def _as_change(drop: Interval) -> Interval:
    """Turn a drop into a change, since a negative drop reads as a riddle."""
    low, high = (None if end is None else -end for end in (drop.high, drop.low))
    return Interval(estimate=-drop.estimate, low=low, high=high)


def _css_text(text: str) -> str:
    return '"' + re.sub(r'["\\\n]', lambda found: f"\\{ord(found[0]):06x}", text) + '"'


def _flags_as_code(text: str) -> Markup:
    """A browser would otherwise break a line inside `--review-cost`."""
    escaped = str(escape(text))  # As Markup, it would escape the tags added below too.
    return Markup(
        re.sub(r"(?<!\S)--[a-z][a-z-]{,30}", r'<code class="nowrap">\g<0></code>', escaped)
    )
