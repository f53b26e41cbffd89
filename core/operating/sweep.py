"""Running sums down the ranking: what every possible cut-off would flag."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from ..records import Finding
from ..sample import Sample
from .metrics import Confusion

# Running sums differ in their last digits, which must not decide between equal cut-offs.
ROUNDING = 1e-12


def as_risk(sample: Sample, cutoff: float) -> float:
    """Put a cut-off in the user's direction on the scale of `Sample.score`, or the reverse."""
    return cutoff if sample.columns.higher_is_riskier else -cutoff


def flagged_at(sample: Sample, cutoff: float) -> Flags:
    """Mark the cases that a cut-off flags."""
    return sample.score >= as_risk(sample, cutoff)


def lost_amounts(sample: Sample) -> Floats | None:
    """Return what each case lost, or None if no loss is known.

    An event with a blank or negative amount adds no loss. It stays among the cases, since it
    still takes a review, so a saving is understated rather than invented.
    """
    if sample.amount is None:
        return None
    lost = np.where(sample.event & (sample.amount > 0), sample.amount, 0.0)
    return lost if lost.any() else None


def amount_caveats(sample: Sample) -> list[Finding]:
    """Count the events whose amount cannot be taken as a loss."""
    if sample.amount is None:
        return []
    amounts = sample.amount[sample.event]
    if not (amounts > 0).any():
        return [Finding.of("no_lost_amount")]
    odd = {"events_without_amount": np.isnan(amounts), "events_with_negative_amount": amounts < 0}
    return [Finding.of(code, events=which.sum()) for code, which in odd.items() if which.any()]


@dataclass(frozen=True, eq=False)
class Sweep:
    """Row 0 flags nothing; each later row also flags the next riskiest distinct score."""

    cutoffs: Floats
    """In the user's units and direction; infinite in row 0."""
    confusion: Confusion
    caught: Floats | None
    """The lost amount among the flagged cases."""

    @classmethod
    def of(cls, sample: Sample) -> "Sweep":
        return cls.of_cases(sample.cases, as_risk(sample, 1.0), lost_amounts(sample))

    @classmethod
    def of_cases(cls, cases: Cases, direction: float = 1.0, lost: Floats | None = None) -> "Sweep":
        """Sweep cases that come by ascending risk."""
        score = cases.score[::-1]
        last = np.flatnonzero(score != np.append(score[1:], -np.inf))

        def running(values: Any) -> Any:
            return np.r_[0, np.cumsum(cases.weighted(values)[::-1])[last]]

        tp, fp = running(cases.event), running(~cases.event)
        return cls(
            cutoffs=np.r_[np.inf, score[last]] * direction + 0.0,  # Never -0.0.
            confusion=Confusion(tp, fp, tp[-1].item(), fp[-1].item()),
            caught=None if lost is None else running(lost),
        )

    def row_at(self, cutoff: float) -> int:
        direction = np.sign(self.cutoffs[0])
        return int(np.count_nonzero(self.cutoffs[1:] * direction >= cutoff * direction))

    def cutoff(self, row: int) -> float | None:
        return float(self.cutoffs[row]) if row else None

    def thinned(self, *kept: int, most: int = 143) -> Codes:
        """Choose rows for a chart: even steps in events and in cases, and finer at the top."""
        flagged, tp = self.confusion.flagged, self.confusion.tp
        steps = most * 2 // 7 + 1
        rows = (
            np.searchsorted(tp, np.linspace(0, tp[-1], most - 2 * steps)),
            np.searchsorted(flagged, np.linspace(0, flagged[-1], steps)),
            np.searchsorted(flagged, np.geomspace(min(flagged[1], 1), flagged[-1], steps)),
            np.array(kept, np.int64),
        )
        return np.unique(np.minimum(np.concatenate(rows), len(flagged) - 1))


def cheapest(cost: Floats) -> int:
    """Return the row of least cost. Among equals, take the one that flags the fewest cases."""
    least = cost.min()
    return int(np.argmax(cost <= least + ROUNDING * max(abs(least), abs(cost[0]))))
