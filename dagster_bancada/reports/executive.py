"""What fits on the executive page. Whatever does not is counted, and stands in the full report."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from .battery import lacks
from .canvas import Chart
from .decided import decided, in_brief
from .dossier import Dossier
from .periods import leading_periods
from .story import Story
from .wording import Words

# In lines of print, for DejaVu Sans, the widest of the page's fonts. A change to the page or to
# style.css moves them, and the browser test that counts sheets will tell.
_LINES = 42
_LINES_PER_INCH, _CAPTION_LINES = 6.4, 1.3
_LINE_LENGTH = 112
_TITLE_LENGTH = 84
_DECLARER_LENGTH = 60


@dataclass(frozen=True)
class Fitted:
    shown: dict[str, list[str]]
    left_out: dict[str, int]
    has_room_for_chart: bool


def fit(dossier: Dossier, story: Story, charts: Sequence[Chart], words: Words) -> Fitted:
    """Choose the sentences that fit on one sheet of A4.

    The row of charts gives way first, and is then shown on the screen only.
    The lists then take turns, so that a long one cannot push another
    off the page.
    """
    room = _LINES - _always_shown(dossier, story, words)
    waiting = {"why": [*story.why], "changes": [*story.changes], "caveats": [*story.caveats]}
    spare = room - sum(_lines(item) for items in waiting.values() for item in items)
    if spare >= 0:
        inches = max((chart.size[1] for chart in charts), default=0)
        has_room = spare >= inches * _LINES_PER_INCH + _CAPTION_LINES
        return Fitted(waiting, dict.fromkeys(waiting, 0), has_room)

    turns = [name for name in waiting if waiting[name]]
    room -= len(turns)  # Each may end with a line that counts what it left out.
    shown: dict[str, list[str]] = {name: [] for name in waiting}
    while turns:
        name = turns.pop(0)
        if waiting[name] and (needed := _lines(waiting[name][0])) <= room:
            room -= needed
            shown[name].append(waiting[name].pop(0))
            turns.append(name)
    return Fitted(shown, {name: len(items) for name, items in waiting.items()}, False)


def _always_shown(dossier: Dossier, story: Story, words: Words) -> float:
    """Count the lines that vary from page to page and are never left out."""
    result, month, banner = dossier.result, dossier.month, story.banner
    notices = [f"▲ {label}. {text}" for label, text in banner.notices]
    # The banner and the advice are narrower than the page, and partly in bold.
    boxed = [banner.sentence, banner.missing or "", *notices]
    boxed += [f"{words('advice')} {story.advice}"] if story.advice else []
    boxed += [f"{words('declined_title')} {story.declined}"] if story.declined else []
    unpassed = [words(f"check.{c.name}") for c in result.checks if c.status != "passed"]
    tests = [
        f"{words(f'test.{test.name}')} ({lacks(test, words)}){' deviation' * labelled}"
        for test in result.falsification
        for labelled in [test.post_hoc + test.deviation]
    ]
    statuses = {*(c.status for c in result.checks), *(t.status for t in result.falsification)}
    tallies = "; ".join([*unpassed, *tests, *(words(f"status.{s}") * 2 for s in sorted(statuses))])
    subject = dossier.file.name if dossier.file else (month and month.model_version) or ""
    said = in_brief(decided(dossier.decisions, month.month if month else None, words))
    return (
        sum(_lines(f"{each.text} {each.brief_note}") for each in said)
        + 1.5 * bool(said)
        + sum(_lines(text, _LINE_LENGTH - 10) for text in boxed)
        + 0.6 * len(notices)
        + sum(map(_lines, [*story.steps, tallies]))
        + 1.2 * _lines(dossier.title, _TITLE_LENGTH)
        + _lines(subject)
        + 0.8 * _lines(result.no_selection_bias_declared_by, _DECLARER_LENGTH)
        + 1.4 * (len(leading_periods(result, month, words)) + bool(result.counts.weighted))
        + 2 * bool(story.declined)
        + bool(dossier.standing.episode)
        + (not story.caveats)
        + bool(dossier.earlier_results or any(version.amendment for version in dossier.versions))
    )


def _lines(text: str, length: int = _LINE_LENGTH) -> int:
    """Capitals, which users' names are often written in, take a quarter more room."""
    capitals = sum(map(str.isupper, text)) / max(len(text), 1)
    return len(textwrap.wrap(text, int(length / (1 + capitals / 4))))
