"""The ratios of a confusion matrix, at many cut-offs at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ..estimators.arrays import Codes, Floats

Volumes = NDArray[Any]
Metric = Literal[
    "misclassification_error",
    "tpr",
    "tnr",
    "fpr",
    "fnr",
    "balanced_error_rate",
    "g_mean",
    "precision",
    "npv",
    "fdr",
    "false_omission_rate",
    "f1",
]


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
