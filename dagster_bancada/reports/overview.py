"""The page that lists several models."""

from collections.abc import Sequence
from datetime import datetime

from ..core.monitoring.overview import Glance, warnings_in
from ..text import Language
from .pages import render
from .wording import Words


def render_overview(
    glances: Sequence[Glance], at: datetime, language: Language, *, read_source: bool
) -> str:
    words = Words(language)
    context = {
        "title": words("overview.title", count=len(glances)),
        "glances": glances,
        "at": at,
        "read_source": read_source,
        "warnings_in": warnings_in,
    }
    return render("overview", words, context)
