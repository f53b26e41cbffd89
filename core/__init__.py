"""The method: pure functions from a table to frozen results. Start reading at `protocol.py`."""

from .columns import Columns
from .errors import InputError
from .parsing import Conventions
from .periods import compare_periods
from .policy import Policy
from .populations import POPULATION_COLUMNS, population
from .records import DataMissing, Finding, Interval
from .results import Check, FalsificationTest, Result, Temporal
from .validation import validate

__all__ = [
    "POPULATION_COLUMNS",
    "Check",
    "Columns",
    "Conventions",
    "DataMissing",
    "FalsificationTest",
    "Finding",
    "InputError",
    "Interval",
    "Policy",
    "Result",
    "Temporal",
    "compare_periods",
    "population",
    "validate",
]
