"""What every possible cut-off would flag: the threshold table, and the choice of a row in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..estimators.arrays import Codes, Flags, Floats
from ..estimators.cases import Cases
from ..records import Finding
from ..sample import Sample
from .assumptions import Assumptions, Constraint, Metric
from .cutoffs import cutoff_of_rows, latest_cutoff
from .records import BestThreshold, Curves, Threshold

Volumes = NDArray[Any]
# Running sums differ in their last digits, which must not decide between equal cut-offs.
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Confusion:
    """The real cases in each cell: whole numbers, unless the sample has weights."""

    tp: Volumes
    fp: Volumes
    events: float
    non_events: float

    @property
    def fn(self) -> Volumes:
        return self.events - self.tp

    @property
    def tn(self) -> Volumes:
        return self.non_events - self.fp

    @property
    def flagged(self) -> Volumes:
        return self.tp + self.fp

    @property
    def cases(self) -> float:
        return self.events + self.non_events

    def take(self, rows: Codes) -> "Confusion":
        return Confusion(self.tp[rows], self.fp[rows], self.events, self.non_events)

    def metric(self, name: Metric) -> Floats:
        return METRICS[name](self)


def _ratio(part: Volumes, whole: Volumes | float) -> Floats:
    """A ratio over zero is 0. The part of an empty whole is 0 too, so any divisor will do."""
    ratio: Floats = part / np.where(whole > 0, whole, 1)
    return ratio


METRICS: dict[Metric, Callable[[Confusion], Floats]] = {
    "misclassification_error": lambda c: _ratio(c.fp + c.fn, c.cases),
    "tpr": lambda c: _ratio(c.tp, c.events),
    "tnr": lambda c: _ratio(c.tn, c.non_events),
    "fpr": lambda c: _ratio(c.fp, c.non_events),
    "fnr": lambda c: _ratio(c.fn, c.events),
    "balanced_error_rate": lambda c: (c.metric("fpr") + c.metric("fnr")) / 2,
    "g_mean": lambda c: np.sqrt(c.metric("tpr") * c.metric("tnr")),
    "precision": lambda c: _ratio(c.tp, c.flagged),
    "npv": lambda c: _ratio(c.tn, c.tn + c.fn),
    "fdr": lambda c: _ratio(c.fp, c.flagged),
    "false_omission_rate": lambda c: _ratio(c.fn, c.tn + c.fn),
    "f1": lambda c: _ratio(2 * c.tp, c.flagged + c.events),
}
HIGHER_IS_BETTER: frozenset[Metric] = frozenset({"tpr", "tnr", "g_mean", "precision", "npv", "f1"})


def as_risk(sample: Sample, cutoff: float) -> float:
    """Put a cut-off in the user's direction on the scale of `Sample.score`, or the reverse."""
    return cutoff if sample.columns.higher_is_riskier else -cutoff


def flagged_at(sample: Sample, cutoff: float | Floats) -> Flags:
    """Mark the cases that one cut-off, or each case's own, flags."""
    return sample.score >= cutoff * as_risk(sample, 1)


def cutoff_of_cases(assumed: Assumptions, sample: Sample) -> Floats | None:
    """Return each case's own cut-off, or NaN. None if no case has one."""
    cutoff = cutoff_of_rows(assumed, sample.frame, sample.columns)
    return None if cutoff is None or np.isnan(cutoff[sample.rows]).all() else cutoff[sample.rows]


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

    @classmethod
    def in_use(cls, sample: Sample, cutoff: Floats) -> "Sweep":
        """Give row 1 to what each case's own cut-off flags, among the cases that have one."""
        flagged, known = flagged_at(sample, cutoff), ~np.isnan(cutoff)

        def running(values: Any) -> Any:
            weighted = sample.cases.weighted(values)
            return np.r_[0, weighted[flagged].sum(), weighted[known].sum()]

        tp, fp, lost = running(sample.event), running(~sample.event), lost_amounts(sample)
        return cls(
            cutoffs=np.array([np.inf, latest_cutoff(cutoff, sample.day), -np.inf]),
            confusion=Confusion(tp, fp, tp[-1].item(), fp[-1].item()),
            caught=running(lost) if lost is not None and lost[known].any() else None,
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


def threshold_table_of(
    sample: Sample, *, most: int | None = None, keep: Sequence[float] = ()
) -> pd.DataFrame:
    """Return one row for flagging nothing (an infinite threshold), and one for each distinct score.

    A table of more than `most` rows is thinned to that many at most, and then still has the rows
    of the cut-offs in `keep`.
    """
    sweep = Sweep.of(sample)
    cutoffs, confusion = sweep.cutoffs, sweep.confusion
    if most is not None and len(cutoffs) > most:
        rows = sweep.thinned(*map(sweep.row_at, keep), most=most - len(keep))
        cutoffs, confusion = cutoffs[rows], confusion.take(rows)
    counts = {name: getattr(confusion, name) for name in ("tp", "fp", "tn", "fn")}
    metrics = {str(name): confusion.metric(name) for name in METRICS}
    return pd.DataFrame({"threshold": cutoffs, **counts, **metrics}, copy=False)


def threshold_in(sweep: Sweep, row: int) -> Threshold:
    """Describe one row of the threshold table."""
    one = sweep.confusion.take(np.array([row]))
    return Threshold(
        cutoff=sweep.cutoff(row),
        flagged=one.flagged[0],
        flagged_share=one.flagged[0] / one.cases,
        tp=one.tp[0],
        fp=one.fp[0],
        tn=one.tn[0],
        fn=one.fn[0],
        metrics={name: one.metric(name)[0] for name in METRICS},
        amount_share=None if sweep.caught is None else sweep.caught[row] / sweep.caught[-1],
    )


def choose(sweep: Sweep, metric: Metric, constraint: str | None = None) -> BestThreshold | None:
    """Find the best threshold by a metric, or return None if none meets the constraint.

    Among equals, it takes the fewest false positives and then the most true ones.
    """
    confusion = sweep.confusion
    merit = confusion.metric(metric) * (1 if metric in HIGHER_IS_BETTER else -1)
    if constraint:
        bounded, at_least, bound = Constraint.parse(constraint)
        slack = (confusion.metric(bounded) - bound) * (1 if at_least else -1)
        merit[slack < -ROUNDING] = -np.inf
    if merit.max() == -np.inf:
        return None
    equals = np.flatnonzero(merit >= merit.max() - ROUNDING)
    row = equals[confusion.fp[equals] == confusion.fp[equals[0]]][-1]
    threshold = threshold_in(sweep, int(row))
    return BestThreshold(
        metric=metric, constraint=constraint, value=threshold.metrics[metric], threshold=threshold
    )


def curves_of(sweep: Sweep) -> Curves:
    """Return the points from which the ROC, precision and capture curves are drawn."""
    rows = sweep.thinned()
    some, caught = sweep.confusion.take(rows), sweep.caught
    return Curves(
        cutoff=tuple(map(sweep.cutoff, rows)),
        flagged_share=tuple(some.flagged / some.cases),
        tpr=tuple(some.metric("tpr")),
        fpr=tuple(some.metric("fpr")),
        precision=(None, *some.metric("precision")[1:]),
        amount_share=None if caught is None else tuple(caught[rows] / caught[-1]),
    )
