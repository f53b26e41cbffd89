"""Which incident an alert opens and which it resolves, for a service that keeps incidents."""

from collections.abc import Iterable

from ..storage.outbox import Entry, Stories

_OF_EPISODE = ("degradation", "unrecovered", "ack_expired")
# The kinds whose incidents each kind of good news resolves.
_RESOLVES = {
    "recovered": (*_OF_EPISODE, "early_warning"),
    "level_accepted": (*_OF_EPISODE, "early_warning"),
    "verdict_changed": ("verdict_changed",),
}


def incident(entry: Entry) -> str:
    alert = entry.alert
    kind = "degradation" if alert.episode and alert.kind in _OF_EPISODE else alert.kind
    return f"{kind}.{alert.episode or alert.month}"


def opens(entry: Entry) -> str | None:
    return None if entry.withdrawn or _is_good_news(entry) else incident(entry)


def closes(entry: Entry, stories: Stories) -> set[str]:
    standing = [story[-1] for story in stories.values() if not story[-1].withdrawn]
    month, kind = entry.alert.month, entry.alert.kind
    if entry.withdrawn:
        # An episode outlives the correction of one of its months.
        return _incidents(stories[month, kind]) - _incidents(standing)
    good_news = [each for each in standing if _is_good_news(each)]
    if not _is_good_news(entry):
        # Late labels can change a month of an episode that is over, which nothing would resolve.
        over = any(
            kind in _RESOLVES[e.alert.kind]
            and e.alert.month > month
            and e.raised_at < entry.raised_at
            for e in good_news
        )
        return {incident(entry)} if over else set()
    earlier = [e.alert.month for e in good_news if e.alert.kind == kind and e.alert.month < month]
    return _incidents(
        each
        for (its_month, its_kind), story in stories.items()
        if its_kind in _RESOLVES[kind] and max(earlier, default="") < its_month <= month
        for each in story
    )


def _incidents(entries: Iterable[Entry]) -> set[str]:
    return {opened for entry in entries if entry.channels and (opened := opens(entry))}


def _is_good_news(entry: Entry) -> bool:
    alert = entry.alert
    return alert.kind in _RESOLVES and alert.severity == "info"
