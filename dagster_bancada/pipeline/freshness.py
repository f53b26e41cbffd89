"""Which months lack a verdict, and which verdicts later rows or an amendment have overtaken."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from functools import cache

from ..core.monitoring.months import MonthResult
from ..errors import InputError
from .loading import Load, Loader
from .model import Model


def unjudged_months(
    model: Model, results: Mapping[str, MonthResult], grace_days: int = 0
) -> list[str]:
    due = model.months_through(model.last_mature(model.now - timedelta(days=grace_days)))
    return [month for month in due if month not in results or results[month].provisional]


def stale_months(model: Model, results: Mapping[str, MonthResult]) -> list[str]:
    @cache
    def loaded(version: int, month: str) -> Load | None:
        return Loader(model, model.setup_of(model.versions[version - 1])).loaded(month)

    def is_stale(result: MonthResult) -> bool:
        setup = model.setup(result.month)
        too_early = model.last_mature(result.recorded_at) < result.month <= model.last_mature()
        return (
            too_early
            or setup.protocol != result.protocol
            or any(
                (load := loaded(setup.version.number, rows.month))
                and (load.rows.content, load.usable)
                != (rows.content, was_usable(result, rows.month))
                for rows in (*result.window.rows, *result.window.left_out)
            )
        )

    # Settings that contradict the protocol fail each run. They must not also stop the alerts.
    with suppress(InputError):
        return [
            month
            for month, result in results.items()
            if not result.provisional and is_stale(result)
        ]
    return []


def was_usable(result: MonthResult, month: str) -> bool:
    return not result.month_refused and all(rows.month != month for rows in result.window.left_out)
