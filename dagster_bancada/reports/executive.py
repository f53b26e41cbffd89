"""What fits on the executive page. Whatever does not is counted, and stands in the full report."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .standing import Standing

# Set for DejaVu Sans, the widest of the page's fonts, against the print rules in style.css.
_LINES = 31
_CHART_LINES = 13
_LINE_LENGTH = 108
_LONGEST_ITEM = 330


@dataclass(frozen=True)
class Fitted:
    shown: dict[str, list[str]]
    left_out: dict[str, int]
    has_room_for_chart: bool


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def fit(standing: Standing, lists: Mapping[str, Sequence[str]]) -> Fitted:
    """The lists take turns, so that a long one cannot push another off the page."""
    fixed = [standing.sentence, standing.missing or "", *standing.steps]
    fixed += [f"{label} {text}" for label, text in standing.notices]
    room = _LINES - sum(map(_lines, fixed)) - len(standing.notices) / 2
    waiting = {name: [shorten(i, _LONGEST_ITEM) for i in items] for name, items in lists.items()}
    shown: dict[str, list[str]] = {name: [] for name in lists}
    open_lists = [name for name in lists if waiting[name]]
    while open_lists:
        name = open_lists.pop(0)
        if (needed := _lines(waiting[name][0])) <= room:
            room -= needed
            shown[name].append(waiting[name].pop(0))
            open_lists += [name] if waiting[name] else []
    left_out = {name: len(items) for name, items in waiting.items()}
    return Fitted(shown, left_out, room >= _CHART_LINES)


def _lines(text: str) -> int:
    return len(textwrap.wrap(text, _LINE_LENGTH))
