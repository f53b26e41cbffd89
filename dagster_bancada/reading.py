"""The public names for reading a file into the typed columns that the method takes."""

from .io.reading import MonthFilter, ReadOptions, read_header, read_query, read_table

__all__ = ["MonthFilter", "ReadOptions", "read_header", "read_query", "read_table"]
