"""When a columnar source may skip the rows of other months, and which rows it must keep."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from dagster_bancada.io.parsing.kinds import Kind

from .options import MonthFilter

# No two clocks are further apart, so the rows of a month in any zone lie within this margin.
_ZONE_MARGIN = np.timedelta64(26, "h")


def needs_all_rows(
    schema: pa.Schema, titles: Mapping[str, str], kinds: Mapping[str, Kind], months: MonthFilter
) -> bool:
    """Tell whether a number or a date is stored as text, whose convention takes every row."""
    for name, title in titles.items():
        stored = schema.field(title).type if title in schema.names else pa.string()
        is_date = pa.types.is_timestamp(stored) or pa.types.is_date(stored)
        is_number = pa.types.is_primitive(stored) or pa.types.is_decimal(stored)
        if name == months.column and not is_date:
            return True
        if kinds[name] in ("score", "amount", "weight", "date", "instant") and not (
            is_date or is_number
        ):
            return True
    return False


def days_around(months: MonthFilter) -> tuple[np.datetime64, np.datetime64]:
    """Return a first day and an end that hold the months in every time zone."""
    start, end = months.bounds()
    return (start - _ZONE_MARGIN).astype("M8[D]"), (end + _ZONE_MARGIN).astype("M8[D]") + 1
