"""Check 5: does the score separate events better than chance?"""

import numpy as np

from ..bench import Bench
from ..estimators.arrays import Floats
from ..policy import SIGNIFICANCE
from ..records import Finding, Record
from ..results import Check


class Histogram(Record):
    """How many shuffles gave an AUROC between each pair of edges."""

    edges: tuple[float, ...]
    shuffles: tuple[int, ...]


class Signal(Record):
    """The figures of check 5."""

    null_histogram: Histogram


def p_value(observed: float, null: Floats) -> float:
    """Return the one-sided p-value, with the observation counted among the draws."""
    return (int((null >= observed - 1e-12).sum()) + 1) / (len(null) + 1)


def permutation_p(bench: Bench) -> Check:
    """Fail if shuffled labels reach the sample's AUROC too often."""
    assert bench.auroc is not None, "check 1 ensures both outcomes"
    auroc = bench.auroc.estimate
    p = p_value(auroc, bench.null_aurocs)
    failed = p > SIGNIFICANCE
    shuffles, edges = np.histogram(bench.null_aurocs, bins=20)
    return Check(
        name="permutation_p",
        status="failed" if failed else "passed",
        value=p,
        findings=(Finding.of("within_chance" if failed else "beyond_chance", auroc=auroc, p=p),),
        figures=Signal(
            null_histogram=Histogram(edges=edges.tolist(), shuffles=shuffles.tolist())
        ).to_dict(),
    )
