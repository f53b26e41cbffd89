"""From a table's cells to typed values: numbers, outcomes, ids and dates."""

from .conventions import Conventions
from .table import ParsedTable, as_table, parse_table

__all__ = ["Conventions", "ParsedTable", "as_table", "parse_table"]
