"""Reading files, tables and queries into the typed columns that the method takes."""

from .files import read_header, read_table
from .options import MonthFilter, ReadOptions
from .query import read_query

__all__ = ["MonthFilter", "ReadOptions", "read_header", "read_query", "read_table"]
