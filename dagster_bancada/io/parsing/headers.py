"""Finding the mapped columns among a table's own."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from .faults import listed
from .words import fold, quoted

_NAMES_SHOWN = 30


def match_columns(header: Sequence[str], names: Iterable[str]) -> tuple[dict[str, int], list[str]]:
    """The position of each name that the header has once, and a problem for each other name."""
    folded = [fold(title) for title in header]
    positions: dict[str, int] = {}
    problems = []
    for name in names:
        key = fold(name)
        alike = [at for at, title in enumerate(folded) if title == key]
        found = [at for at in alike if header[at].strip() == name.strip()] or alike
        if len(found) == 1:
            positions[name] = found[0]
        elif found:
            places = listed([str(at + 1) for at in found[:_NAMES_SHOWN]], len(found))
            problems.append(
                f"Column {quoted(name)} appears {len(found)} times, at positions {places}. "
                "Rename or remove all but one."
            )
        else:
            problems.append(_missing(name, dict(zip(folded, header, strict=True))))
    return positions, problems


def _missing(name: str, titles: dict[str, str]) -> str:
    titles.pop("", None)
    key = fold(name)
    nearest = get_close_matches(key, titles, n=1) or [title for title in titles if key in title]
    hint = f" Did you mean {quoted(titles[nearest[0]])}?" if nearest else ""
    shown = [quoted(title) for title in list(titles.values())[:_NAMES_SHOWN]]
    return (
        f"Column {quoted(name)} was not found.{hint} "
        f"The columns are: {listed(shown, len(titles)) or 'none'}."
    )
