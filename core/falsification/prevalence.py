"""Prevalence: is average precision above what a random ranking gets?"""

from ..bench import Bench
from ..operating.ranking import average_precision_of, ranking_of
from ..records import Finding
from ..results import FalsificationTest
from .evidence import Reading, spelled


def prevalence(bench: Bench, cutoff: float | None = None) -> FalsificationTest:
    """Fail if the interval of average precision reaches the prevalence."""
    found = average_precision_of(bench, ranking_of(bench))
    values = spelled(found.multiple, "multiple") | {
        "precision": found.average_precision.estimate,
        "prevalence": found.prevalence,
    }
    if found.multiple.is_above(1):
        reading = Reading("held", Finding.of("prevalence_held", **values))
    else:
        reading = Reading("failed", Finding.of("prevalence_failed", **values))
    return reading.report("prevalence", found)
