"""Outcomes: 1 for an event, 0 for a non-event, NaN where unknown."""

import math

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .cells import TEXT, is_number, number_as_text, tidy
from .conventions import Conventions
from .faults import EXAMPLES, Faults, listed
from .labels import EVENT_LABELS, NON_EVENT_LABELS, label_key
from .numbers import Floats
from .words import NULL_MARKERS, counted, option, quoted

_LABELS_SHOWN = 10
_MOST_LABELS = 1_000
_BLANKS = frozenset({"na", *map(label_key, NULL_MARKERS)})


def label_meanings(conventions: Conventions) -> dict[str, float]:
    """Map each known label to 1, 0 or NaN."""
    events = set(map(label_key, conventions.event_labels))
    non_events = set(map(label_key, conventions.non_event_labels))
    meanings = dict.fromkeys(_BLANKS, 0.0 if conventions.blank_is_non_event else math.nan)
    # Once 0 or "no" is the event, the usual meaning of 1 or "yes" cannot be trusted.
    if not (events & NON_EVENT_LABELS or non_events & EVENT_LABELS):
        meanings |= dict.fromkeys(EVENT_LABELS, 1.0) | dict.fromkeys(NON_EVENT_LABELS, 0.0)
    meanings |= dict.fromkeys(events, 1.0) | dict.fromkeys(non_events, 0.0)
    return meanings | dict.fromkeys(map(label_key, conventions.unknown_labels), math.nan)


def changes_parsed_outcomes(conventions: Conventions) -> bool:
    """Tell whether 1, 0 or a blank is declared to mean something else than it usually does."""
    meanings = label_meanings(conventions)
    return conventions.blank_is_non_event or (meanings.get("1"), meanings.get("0")) != (1, 0)


def parse_outcomes(
    values: pa.Array, conventions: Conventions, faults: Faults
) -> tuple[Floats, str]:
    """Return the outcomes, and a phrase that says how they were read."""
    if is_number(values) and not changes_parsed_outcomes(conventions):
        numbers = values.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
        if ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all():
            return numbers, "outcomes, 1 for an event and 0 for a non-event"
    if not (values.type == TEXT or is_number(values) or pa.types.is_boolean(values.type)):
        faults.wrong_type(values, "outcomes")
        return np.empty(0), ""
    encoded = pc.dictionary_encode(values, null_encoding="encode")
    codes, distinct = encoded.indices.to_numpy(), encoded.dictionary
    if len(distinct) > _MOST_LABELS:
        shown = listed([quoted(value) for value in distinct[:EXAMPLES]], len(distinct))
        faults.add(f"has too many different values for an outcome: {shown}. Map another column.")
        return np.empty(0), ""
    text = number_as_text(distinct) if is_number(distinct) else distinct.cast(TEXT)
    labels = [label or "" for label in tidy(text, ()).to_pylist()]
    keys = [label_key(label) for label in labels]
    meanings = label_meanings(conventions)
    spelling = dict(zip(reversed(keys), reversed(labels), strict=True))
    if strange := [key for key in dict.fromkeys(keys) if key not in meanings]:
        shown_labels = []
        for key in strange[:_LABELS_SHOWN]:
            rows = np.flatnonzero(np.array([other == key for other in keys])[codes])
            first = faults.origin.place(int(rows[0]))
            shown_labels.append(
                f"{quoted(spelling[key])} ({counted(len(rows), 'row')}, first on {first})"
            )
        faults.add(
            f"has outcomes of no known meaning: {listed(shown_labels, len(strange))}. "
            f"Declare each with {option('event_labels')}, {option('non_event_labels')} "
            f"or {option('unknown_labels')}."
        )
        return np.empty(0), ""
    outcomes = np.array([meanings[key] for key in keys], dtype=np.float64)[codes]
    how = _describe({label: meanings[key] for key, label in spelling.items() if key})
    return outcomes, how + (", a blank for a non-event" if conventions.blank_is_non_event else "")


def _describe(meanings: dict[str, float]) -> str:
    groups: dict[str, list[str]] = {"an event": [], "a non-event": [], "unknown": []}
    for label, meaning in sorted(meanings.items()):
        groups[{1.0: "an event", 0.0: "a non-event"}.get(meaning, "unknown")].append(quoted(label))
    parts = [f"{' or '.join(labels)} for {name}" for name, labels in groups.items() if labels]
    return ", ".join(["outcomes", *parts])
