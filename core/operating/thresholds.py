"""The threshold table, and the choice of a row in it."""

import numpy as np
import pandas as pd

from ..sample import Sample
from .assumptions import Constraint
from .metrics import HIGHER_IS_BETTER, METRICS, Metric
from .records import BestThreshold, Curves, Threshold
from .sweep import ROUNDING, Sweep


def threshold_table_of(sample: Sample) -> pd.DataFrame:
    """One row for flagging nothing (an infinite threshold), then one for each distinct score."""
    sweep = Sweep.of(sample)
    counts = {name: getattr(sweep.confusion, name) for name in ("tp", "fp", "tn", "fn")}
    metrics = {str(name): sweep.confusion.metric(name) for name in METRICS}
    return pd.DataFrame({"threshold": sweep.cutoffs, **counts, **metrics}, copy=False)


def threshold_in(sweep: Sweep, row: int) -> Threshold:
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
    return threshold_in(sweep, sweep.row_at(cutoff)).model_copy(update={"cutoff": cutoff})


def choose(sweep: Sweep, metric: Metric, constraint: str | None = None) -> BestThreshold | None:
    """Among equals, the fewest false positives and then the most true ones. None if none fits."""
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
