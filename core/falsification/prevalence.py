"""Prevalence: is average precision above what a random ranking gets?"""

from ..bench import Bench
from ..operating.ranking import average_precision_of, replicate_ranking
from ..records import Finding
from ..results import FalsificationTest
from .evidence import Reading, spelled


def prevalence(bench: Bench) -> FalsificationTest:
    found = average_precision_of(bench, replicate_ranking(bench))
    values = spelled(found.multiple, "multiple") | {
        "precision": found.average_precision.estimate,
        "prevalence": found.prevalence,
    }
    # The multiple pairs each resample's average precision with that resample's own prevalence.
    if found.multiple.is_above(1):
        reading = Reading("held", Finding.of("prevalence_held", **values))
    else:
        reading = Reading("failed", Finding.of("prevalence_failed", **values))
    return reading.report("prevalence", found.to_dict())
