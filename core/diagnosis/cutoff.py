"""What production's cut-off flags and catches in two periods, and whether that has shifted."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..estimators.arrays import Flags, Floats
from ..operating import Assumptions
from ..operating.cutoffs import cutoff_caveats, latest_cutoff
from ..operating.uncertainty import Change, Error, Share, change
from ..records import Finding, Interval
from .period import Period
from .records import AtCutoff

MAX_FLAG_RATIO = 1.5
_MAX_RECALL_FALL = 0.1
# Of each of three tails: more flags, fewer flags and a lower recall.
_ALERT_TAIL = 0.001


@dataclass(frozen=True, eq=False)
class _Flagged:
    """A period under some cut-offs."""

    period: Period
    limit: Floats
    compared: Flags
    """The rows whose outcome counts."""

    def shares(self) -> dict[str, Share | None]:
        rows, flagged, covered = self.period, self.period.risk >= self.limit, ~np.isnan(self.limit)
        events = rows.event & covered & self.compared
        return {
            "flag_rate": rows.share(flagged, covered),
            "recall": rows.share(flagged, events),
            "precision": rows.share(rows.event, flagged & self.compared),
            "amount_caught": rows.share(flagged, events, rows.lost),
        }

    def monthly_loss(self) -> tuple[float, Error]:
        rows = self.period
        return rows.total(rows.lost * (rows.risk < self.limit) / rows.months)


def at_cutoff(
    periods: tuple[Period, Period],
    compared: tuple[Flags, Flags],
    assumed: Assumptions,
    max_ratio: float,
) -> AtCutoff | None:
    """Compare two periods, with each case under the cut-off of its own day and version."""
    later = periods[1]
    latest = [period.limit(assumed, later.last_day) for period in periods]
    own = [period.limit(assumed) for period in periods]
    own[0] = np.where(np.isnan(own[0]), latest[0], own[0])  # For days before the first cut-off.
    before, after = map(_Flagged, periods, own, compared)
    was, now = before.shares(), after.shares()
    figures: dict[str, Any] = {
        name: change(a, b) for name in was if (a := was[name]) and (b := now[name])
    }
    if "flag_rate" not in figures:
        return None
    cutoff = latest_cutoff(own[1], later.day) * later.direction + 0.0
    shifts = list(_shifts(was, now, max_ratio))
    if shifts:
        # A planned change is no shift, so it must also show where one cut-off serves both periods.
        shared = [np.where(np.isin(a, b), a, np.nan) for a, b in (latest, latest[::-1])]
        was, now = (each.shares() for each in map(_Flagged, periods, shared, compared))
        real = {name for name, _ in _shifts(was, now, max_ratio)}
        shifts = [(name, code) for name, code in shifts if name in real]
    losses = None
    if "amount_caught" in figures and all(period.months for period in periods):
        losses = before.monthly_loss(), after.monthly_loss()
    found = AtCutoff(
        cutoff=cutoff,
        **figures,
        monthly_loss=losses and (losses[0][0], losses[1][0]),
        extra_monthly_loss=losses and _difference(*losses),
        shifts=tuple(_told(code, cutoff, figures[name]) for name, code in shifts),
    )
    caveats = cutoff_caveats(own[1] * later.direction)
    return found.but(findings=(*_in_words(found, assumed.currency), *caveats))


def _shifts(
    earlier: dict[str, Share | None], later: dict[str, Share | None], max_ratio: float
) -> Iterator[tuple[str, str]]:
    """Yield the name of each figure that has shifted, with the code that says so."""
    if (was := earlier["flag_rate"]) and (now := later["flag_rate"]):
        moved = change(was, now, _ALERT_TAIL).change
        if moved.is_above(0) and now.value > was.value * max_ratio:
            yield "flag_rate", "flag_rate_rose"
        if moved.is_below(0) and now.value < was.value / max_ratio:
            yield "flag_rate", "flag_rate_fell" if now.value else "flags_nothing_now"
    if (was := earlier["recall"]) and (now := later["recall"]):
        moved = change(was, now, _ALERT_TAIL).change
        if moved.is_below(0) and moved.estimate < -_MAX_RECALL_FALL:
            yield "recall", "recall_fell"


def _difference(earlier: tuple[float, Error], later: tuple[float, Error]) -> Interval:
    return (earlier[1] + later[1]).around(later[0] - earlier[0])


def _told(code: str, cutoff: float, share: Change) -> Finding:
    return Finding.of(
        code, cutoff=cutoff, earlier=share.earlier.estimate, later=share.later.estimate
    )


def _in_words(figures: AtCutoff, currency: str | None) -> Iterator[Finding]:
    yield from figures.shifts
    if figures.recall and not figures.recall_fell:
        yield _told("recall_at_cutoff", figures.cutoff, figures.recall)
    if (loss := figures.extra_monthly_loss) and figures.monthly_loss and loss.estimate > 0:
        code = "missed_losses_rose" if loss.is_above(0) else "missed_losses_vary"
        earlier, later = figures.monthly_loss
        yield Finding.of(code, earlier=earlier, later=later, currency=currency, **loss.to_dict())
