"""The threshold table, and the choice of a row in it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..sample import Sample
from .assumptions import Constraint
from .metrics import HIGHER_IS_BETTER, METRICS, Metric
from .records import BestThreshold, Curves, Threshold
from .sweep import ROUNDING, Sweep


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


def threshold_at(sweep: Sweep, cutoff: float) -> Threshold:
    """Describe what a cut-off flags."""
    return threshold_in(sweep, sweep.row_at(cutoff)).model_copy(update={"cutoff": cutoff})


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
