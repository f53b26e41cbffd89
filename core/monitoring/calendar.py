"""Months, written like `2026-01`, and when their labels mature."""

import re
from datetime import date, datetime, timedelta
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import BeforeValidator

from ...errors import InputError


def as_month(given: Any) -> str:
    """YAML reads `2026-01-01` as a date, and Dagster's own monthly keys look like that."""
    found = re.fullmatch(r"([12]\d{3})-(0?[1-9]|1[0-2])(-01)?", str(given).strip())
    if not found:
        raise ValueError("write a month as year-month, like 2026-01")
    return f"{found[1]}-{int(found[2]):02}"


def require_month(given: str, name: str = "month") -> str:
    try:
        return as_month(given)
    except ValueError as error:
        raise InputError(f"{name}: {error}.") from None


Month = Annotated[str, BeforeValidator(as_month)]


def month_of(day: date) -> str:
    return f"{day.year:04}-{day.month:02}"


def add_months(month: str, count: int) -> str:
    year, index = divmod(int(month[:4]) * 12 + int(month[5:]) - 1 + count, 12)
    return f"{year:04}-{index + 1:02}"


def month_range(first: str, last: str) -> list[str]:
    count = (int(last[:4]) - int(first[:4])) * 12 + int(last[5:]) - int(first[5:]) + 1
    return [add_months(first, offset) for offset in range(count)]


def bounds(month: str) -> tuple[datetime, datetime]:
    """The month's first moment and the next month's, on the wall clock."""
    return datetime.fromisoformat(f"{month}-01"), datetime.fromisoformat(
        f"{add_months(month, 1)}-01"
    )


def days_of(month: str) -> tuple[date, date]:
    """The month's first day, and the next month's."""
    first, end = bounds(month)
    return first.date(), end.date()


def days_after(month: str, days: int) -> date:
    """The first day on which a month ended `days` days ago, as when its labels mature."""
    return bounds(month)[1].date() + timedelta(days=days)


def last_month_ended(now: datetime, time_zone: str, days_ago: int = 0) -> str:
    """The latest month that ended at least `days_ago` days before `now`."""
    return add_months(month_of(now.astimezone(ZoneInfo(time_zone)) - timedelta(days=days_ago)), -1)
