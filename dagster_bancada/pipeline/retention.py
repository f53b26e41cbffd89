"""Removing customers' rows past the retention. Results and reports hold none, and stay."""

from ..core.monitoring.calendar import add_months, last_month_ended
from ..core.monitoring.months import Reference
from .model import Model


def remove_old_rows(model: Model) -> list[str]:
    """Returns the months that lost rows. The next window and the references keep theirs."""
    settings, results = model.settings, model.ledger.standing()
    if settings.retention_months is None or not results:
        return []
    latest = results[max(results)]
    oldest_kept = min(
        add_months(last_month_ended(model.now, settings.time_zone), 1 - settings.retention_months),
        add_months(latest.month, 1 - settings.window_months),
    )
    in_use = {
        f"{rows.month}/{rows.fingerprint}.parquet"
        for reference in model.files.get_all("references", Reference)
        for rows in reference.rows
    }
    old = [
        name for name in model.files.names("rows") if name[:7] < oldest_kept and name not in in_use
    ]
    months = sorted({name[:7] for name in old})
    for month in months:
        if any(name.startswith(month) for name in in_use):
            for name in old:
                if name.startswith(month):
                    model.files.remove(f"rows/{name}")
        else:  # The whole folder, with any draft that a killed process left in it.
            model.files.remove(f"rows/{month}")
    return months
