"""When each group first had an event, or a flag."""

import numpy as np

from ..estimators.arrays import Flags, Floats
from ..sample import Sample


def first_day(sample: Sample, among: Flags) -> Floats:
    """For each group, the first day of its cases in `among`; infinite if none has a date."""
    assert sample.day is not None, "callers ensure a date"
    first = np.full(sample.counts.groups, np.inf)
    np.fmin.at(first, sample.group[among], sample.day[among])
    return first
