"""Removing customers' rows past the retention, with the tables that list their values."""

from ..core.monitoring.calendar import add_months, last_month_ended
from ..storage.pages import derives_from_rows
from .model import Model


def remove_old_rows(model: Model) -> list[str]:
    """Return the months that lost rows. The next window and the references keep theirs.

    A threshold table or a page of Data Docs goes with the oldest month that it was made from.
    """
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
    for page in filter(derives_from_rows, model.ledger.pages.names()):
        month = page[:7]
        is_of_window = month in results and "/data-docs/month/" not in page
        if (results[month].window.first if is_of_window else month) < oldest_kept:
            model.ledger.pages.remove(page)
    return model.ledger.rows.remove_before(oldest_kept, in_use)
