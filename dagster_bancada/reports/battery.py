"""The falsification tests, in the order that a reader should meet them."""

from dagster_bancada.core.results import FalsificationTest, Result

_ORDER = ("failed", "inconclusive", "held", "not_run")


def failures_first(result: Result) -> list[FalsificationTest]:
    return sorted(result.falsification, key=lambda test: _ORDER.index(test.status))
