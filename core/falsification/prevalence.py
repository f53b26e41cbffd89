"""Prevalence: is average precision above what a random ranking gets?"""

from ..bench import Bench
from ..operating.ranking import average_precision_of, ranking_of
from ..policy import FIRST_METHOD
from ..records import Finding, Interval
from ..results import FalsificationTest
from .evidence import Reading, spelled

_WORTHWHILE_MULTIPLE = 2


def prevalence(bench: Bench, cutoff: float | None = None) -> FalsificationTest:
    """Fail if the interval of average precision reaches the prevalence."""
    found = average_precision_of(bench, ranking_of(bench))
    values = spelled(found.multiple, "multiple") | {
        "precision": found.average_precision.estimate,
        "prevalence": found.prevalence,
    }
    if found.multiple.is_above(1):
        reading = Reading("held", Finding.of("prevalence_held", **values))
    elif _is_only_imprecise(bench, found.multiple):
        reading = Reading("inconclusive", Finding.of("prevalence_unsure", **values))
    else:
        reading = Reading("failed", Finding.of("prevalence_failed", **values))
    return reading.report("prevalence", found)


def _is_only_imprecise(bench: Bench, multiple: Interval) -> bool:
    """One burst at the very top can widen method 2's interval until it reaches 1."""
    ranks = bench.auroc is not None and bench.auroc.is_above(0.5)
    return bench.method != FIRST_METHOD and ranks and not multiple.is_below(_WORTHWHILE_MULTIPLE)
