"""Which months count as healthy, and which may be pooled against them."""

from itertools import takewhile

from .evidence import BASELINE_MONTHS, Evidence, Placed, weigh
from .months import Observation


class Baseline:
    """Follows a model's months in order. A month of a degradation never counts as healthy."""

    def __init__(self) -> None:
        self._placed: dict[str, Placed] = {}
        self._version_of: dict[str, str | None] = {}
        self._down: set[str] = set()
        self._version: str | None = None
        self._of_other_versions: set[str] = set()
        self._accepted_from: dict[str | None, str] = {}
        self._closed_through = ""

    def start_with(self, version: str | None) -> None:
        """Leave out the other model versions' months so far, once a version has its reference."""
        if version != self._version:
            self._version = version
            self._of_other_versions = {m for m, its in self._version_of.items() if its != version}

    def accept(self, first: str, last: str, version: str | None) -> None:
        """Take some months as healthy because a person said so."""
        self._down -= {month for month in self._down if first <= month <= last}
        self._version, self._of_other_versions, self._accepted_from[version] = version, set(), first
        self._closed_through = max(last, self._closed_through)

    def fell(self, first: str, last: str) -> None:
        self._down |= {month for month in self._version_of if first <= month <= last}

    def recovered(self, month: str) -> None:
        """Keep a fall that is over from being pooled with the months after it."""
        self._closed_through = month

    def add(self, seen: Observation) -> None:
        if seen.placed or seen.window_auroc:
            self._version_of[seen.month] = seen.model_version
        self._placed |= {each.month: each for each in seen.placed}

    def healthy(self) -> tuple[str, ...]:
        """Return the latest healthy months."""
        return tuple(filter(self._is_healthy, self._version_of))[-BASELINE_MONTHS:]

    def weigh(self, seen: Observation) -> Evidence:
        """Weigh the evidence that a month adds, before the month itself is added."""
        if not (seen.placed and seen.window_auroc and seen.placed[-1].month == seen.month):
            return Evidence(None, None)
        known = self._placed | {each.month: each for each in seen.placed}
        months = sorted(known)

        def may_pool(month: str) -> bool:
            version = self._version_of.get(month, seen.model_version)
            return month > self._closed_through and version == seen.model_version

        latest = [known[month] for month in takewhile(may_pool, reversed(months))][::-1]
        return weigh(latest, [known[m] for m in months if self._is_healthy(m)], seen.max_drop)

    def _is_healthy(self, month: str) -> bool:
        is_left_out = month in self._down or month in self._of_other_versions
        return month >= self._accepted_from.get(self._version, "") and not is_left_out
