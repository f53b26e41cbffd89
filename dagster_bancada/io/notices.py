"""One message to people, which can be shortened to what a service takes and kept free of markup."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

_CUT = "[…]"
_LONG_LINE = 400
_WIDTHS_OF_A_LONG_LINE = (_LONG_LINE, 300, 200, 100)
_EDGE_UNDERSCORES = r"(?<!\w)_+|_+(?!\w)"
# Teams and Google Chat have no escape character, so markup is replaced by what looks like it.
_LOOKALIKES = {
    r"<(?! )": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
    r"\*": "\N{ASTERISK OPERATOR}",
    r"`": "\N{MODIFIER LETTER GRAVE ACCENT}",
    r"~": "\N{TILDE OPERATOR}",
    r"\\": "\N{REVERSE SOLIDUS OPERATOR}",
    _EDGE_UNDERSCORES: "\N{FULLWIDTH LOW LINE}",
    # Links, entities, Teams's {{DATE()}}, and lines that would begin a list, a quote or a heading.
    r"(?<=\])(?=[(:])|(?<=&)(?=#?\w+;)|(?<=\{)(?=\{)|^(?=[-+#>]|\d+[.)] )": "\N{WORD JOINER}",
}


@dataclass(frozen=True)
class Line:
    text: str
    rank: int = 0
    """In a message that is too long, the lines of the highest rank go first. Rank 0 stays."""


@dataclass(frozen=True)
class Notice:
    title: str
    severity: str
    lines: Sequence[Line]
    links: Mapping[str, str] = field(default_factory=dict)
    """Each address by its label."""
    ids: Sequence[str] = ()
    opens: str | None = None
    """The incident that this notice opens or adds to, in a service that keeps incidents."""
    closes: Sequence[str] = ()

    def body(self, limit: int | None = None) -> str:
        """Return the text. To fit `limit` bytes it loses details before its links and ids."""
        lines, mark = list(self.lines), list[str]()
        footer = [f"{label}: {link}" for label, link in self.links.items()]
        footer += [f"Id: {each}" for each in self.ids]
        whole = _joined([*(line.text for line in lines), *footer])
        if limit is None or _size(whole) <= limit:
            return whole
        while True:
            # A long line, such as a user's note, gives way before a whole line is lost.
            for width in _WIDTHS_OF_A_LONG_LINE:
                text = _joined([*(_narrowed(line.text, width) for line in lines), *mark, *footer])
                if _size(text) <= limit:
                    return text
            last = max(reversed(range(len(lines))), key=lambda n: lines[n].rank, default=None)
            if last is None or lines[last].rank == 0:
                return _truncated(text, limit)
            del lines[last]
            mark = [_CUT]


def without_markup(notice: Notice) -> Notice:
    """Return the notice as a service that renders Markdown should get it, to show it as text."""
    return replace(
        notice,
        title=_inert(notice.title),
        lines=[replace(line, text=_inert(line.text)) for line in notice.lines],
        links={
            label: re.sub(_EDGE_UNDERSCORES, lambda run: "%5F" * len(run[0]), link)
            for label, link in notice.links.items()
        },
        ids=[_inert(each) for each in notice.ids],
    )


def _inert(text: str) -> str:
    text = " ".join(text.split())
    for markup, lookalike in _LOOKALIKES.items():
        text = re.sub(markup, lookalike, text)
    return text


def _joined(lines: Sequence[str]) -> str:
    """A user's note stays on one line, where it cannot pass for a link or an id of ours."""
    return "\n".join(" ".join(line.split()) for line in lines)


def _narrowed(line: str, width: int) -> str:
    return _truncated(line, width) if _size(line) > _LONG_LINE else line


def _size(text: str) -> int:
    """As the strictest service counts: in bytes, and with `&`, `<` and `>` escaped."""
    return len(html.escape(text, quote=False).encode())


def _truncated(text: str, limit: int) -> str:
    sizes = accumulate(map(_size, text[: max(limit, 0)]))
    text = text[: sum(size <= limit - _size(_CUT) for size in sizes)]
    return text + _CUT
