"""When each group first had an event, or a flag."""

import numpy as np

from ..estimators.arrays import Flags, Floats
from ..sample import Sample


def first_day(sample: Sample, among: Flags) -> Floats:
    """Return each group's first day among some cases, or infinity if it has none."""
    assert sample.day is not None, "callers ensure a date"
    first = np.full(sample.counts.groups, np.inf)
    np.fmin.at(first, sample.group[among], sample.day[among])
    return first
