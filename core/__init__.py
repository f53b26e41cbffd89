"""The method: pure functions from a table to frozen results. Start reading at `protocol.py`."""

from ..errors import InputError
from ..io.parsing import Conventions
from .columns import Columns
from .masking import unmask
from .policy import Policy
from .records import DataMissing, Finding, Interval
from .results import Check, FalsificationTest, Result, Temporal
from .synthetic.populations import POPULATION_COLUMNS, population
from .validation import compare_periods, validate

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
    "unmask",
    "validate",
]
