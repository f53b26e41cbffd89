"""From a table's cells to typed values: numbers, outcomes, ids and dates."""

from .conventions import Conventions
from .table import ParsedTable, parse_table

__all__ = ["Conventions", "ParsedTable", "parse_table"]
