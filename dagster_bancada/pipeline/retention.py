"""Removing customers' rows past the retention. Results and reports hold none, and stay."""

from ..core.monitoring.calendar import add_months, last_month_ended
from .model import Model


def remove_old_rows(model: Model) -> list[str]:
    """Returns the months that lost rows. The next window and the references keep theirs."""
    settings, results = model.settings, model.ledger.latest_results()
    if settings.retention_months is None or not results:
        return []
    latest = results[max(results)]
    oldest_kept = min(
        add_months(last_month_ended(model.now, settings.time_zone), 1 - settings.retention_months),
        add_months(latest.month, 1 - settings.window_months),
    )
    in_use = {
        (rows.month, rows.fingerprint)
        for reference in model.ledger.references()
        for rows in reference.rows
    }
    return model.ledger.rows.remove_before(oldest_kept, in_use)
