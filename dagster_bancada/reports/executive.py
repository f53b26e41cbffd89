"""What fits on the executive page. Whatever does not is counted, and stands in the full report."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .dossier import Dossier
from .story import Story

# In lines of print, for DejaVu Sans, the widest of the page's fonts. A change to the page or to
# style.css moves them, and the browser test that counts sheets will tell.
_LINES = 34
_CHART_LINES = 15.5
_LINE_LENGTH = 112
_TITLE_LENGTH = 40
_LONGEST_ITEM = 440


@dataclass(frozen=True)
class Fitted:
    shown: dict[str, list[str]]
    left_out: dict[str, int]
    has_room_for_chart: bool


def shorten(text: str, length: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"


def fit(dossier: Dossier, story: Story, lists: Mapping[str, Sequence[str]]) -> Fitted:
    """The lists take turns, so that a long one cannot push another off the page."""
    room = _LINES - _always_shown(dossier, story)
    waiting = {name: [shorten(i, _LONGEST_ITEM) for i in items] for name, items in lists.items()}
    spare = room - sum(_lines(item) for items in waiting.values() for item in items)
    if spare >= 0:
        return Fitted(waiting, dict.fromkeys(lists, 0), spare >= _CHART_LINES)

    turns = [name for name in lists if waiting[name]]
    room -= len(turns)  # Each may end with a line that counts what it left out.
    shown: dict[str, list[str]] = {name: [] for name in lists}
    while turns:
        name = turns.pop(0)
        if waiting[name] and (needed := _lines(waiting[name][0])) <= room:
            room -= needed
            shown[name].append(waiting[name].pop(0))
            turns.append(name)
    return Fitted(shown, {name: len(items) for name, items in waiting.items()}, False)


def _always_shown(dossier: Dossier, story: Story) -> float:
    """The lines that vary from page to page and are never left out."""
    result, month = dossier.result, dossier.month
    notices = [f"▲ {label}. {text}" for label, text in story.notices]
    # The banner is narrower than the page, and partly in bold.
    banner = [story.sentence, story.missing or "", *notices]
    extras = (
        (1.5, len(dossier.title) > _TITLE_LENGTH),
        (1, month),
        (1.2, month and month.reference_gate),
        (1, not result.caveats),
        (1, any(test.post_hoc or test.deviation for test in result.falsification)),
        (len({test.status for test in result.falsification}) - 1, result.falsification),
        (1, result.check("null_mean").status != "passed"),
        (1, story.sound),
        (1, dossier.earlier_results or any(version.amendment for version in dossier.versions)),
    )
    return (
        sum(_lines(text, _LINE_LENGTH - 10) for text in banner)
        + 0.6 * len(notices)
        + sum(map(_lines, story.steps))
        + sum(lines for lines, present in extras if present)
    )


def _lines(text: str, length: int = _LINE_LENGTH) -> int:
    """Capitals, which users' names are often written in, take a quarter more room."""
    capitals = sum(map(str.isupper, text)) / max(len(text), 1)
    return len(textwrap.wrap(text, int(length / (1 + capitals / 4))))
