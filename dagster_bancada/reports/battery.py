"""The falsification tests, in the order that a reader should meet them."""

from collections.abc import Sequence

from dagster_bancada.core.falsification.across_sources import DirectionRow
from dagster_bancada.core.results import FalsificationTest, Result

from .wording import Words

_ORDER = ("failed", "inconclusive", "held", "not_run")
_ROLES_NEEDED = {
    "needs_source": ["source"],
    "needs_ablated_score": ["ablated_score"],
    "needs_challenger": ["challenger_scores"],
}


def failures_first(result: Result) -> list[FalsificationTest]:
    return sorted(result.falsification, key=lambda test: _ORDER.index(test.status))


def worst_directions(directions: Sequence[DirectionRow], most: int) -> list[DirectionRow]:
    """Return every direction that failed, and the next worst until there are `most`."""
    ranked = sorted(directions, key=lambda row: (_ORDER.index(row.status), -row.drop.estimate))
    return ranked[: max(most, sum(row.status == "failed" for row in ranked))]


def lacks(test: FalsificationTest, words: Words) -> str:
    """Say in a few words what a test needs in order to run."""
    if any(finding.code == "battery_is_gated" for finding in test.findings):
        return words("test_was_gated")
    roles = [
        role
        for finding in test.findings
        for role in _ROLES_NEEDED.get(finding.code)
        or [flag.removeprefix("--") for flag in finding.values.get("flags", ())]
    ]
    names = [words("cutoff" if role == "cutoff" else f"role.{role}").lower() for role in roles]
    return words("test_lacks", names=names) if names else ""
