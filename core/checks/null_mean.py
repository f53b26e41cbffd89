"""Check 2: with the labels shuffled, does the score still seem to know them?"""

import math

import numpy as np
import pandas as pd

from ..bench import Bench
from ..estimators.arrays import Floats
from ..inference.shuffles import Rescore, rescored_null_aurocs
from ..policy import NULL_TOLERANCE, Policy
from ..records import Finding, Record
from ..results import Check
from .probes import FAILING_PROBES, WARNING_PROBES, Probes, measure_probes

# One large fraud ring makes the null so wide that its mean strays past the tolerance by chance.
_STANDARD_ERRORS = 4


class Null(Record):
    """The AUROCs under shuffled labels, summarized."""

    mean: float
    standard_deviation: float
    standard_error: float
    tolerance_in_standard_errors: float | None
    shuffles: int
    rescored: bool

    @classmethod
    def of(cls, aurocs: Floats, *, rescored: bool) -> "Null":
        deviation = float(np.std(aurocs, ddof=1))
        error = deviation / math.sqrt(len(aurocs))
        return cls(
            mean=float(aurocs.mean()),
            standard_deviation=deviation,
            standard_error=error,
            tolerance_in_standard_errors=NULL_TOLERANCE / error if error > 1e-12 else None,
            shuffles=len(aurocs),
            rescored=rescored,
        )


class Leakage(Record):
    """The figures of check 2."""

    null: Null | None
    probes: Probes


def measure_null(bench: Bench, rescore: Rescore | None, table: pd.DataFrame | None = None) -> Null:
    """Shuffle the labels. `table` is the caller's own frame, if `rescore` reads other columns."""
    if rescore is None:
        return Null.of(bench.null_aurocs, rescored=False)
    table = bench.sample.frame if table is None else table
    return Null.of(rescored_null_aurocs(bench.sample, bench.seed, rescore, table), rescored=True)


def leakage(
    bench: Bench, rescore: Rescore | None = None, table: pd.DataFrame | None = None
) -> Check:
    """Measure and judge check 2."""
    null = measure_null(bench, rescore, table)
    return null_mean(null, measure_probes(bench.sample), bench.policy)


def null_is_centred(null: Null) -> Finding | None:
    """Object if the mean AUROC under shuffled labels is too far from 0.5."""
    if abs(null.mean - 0.5) > max(NULL_TOLERANCE, _STANDARD_ERRORS * null.standard_error):
        return Finding.of("null_mean_moved", mean=null.mean, tolerance=NULL_TOLERANCE)
    return None


def null_mean(null: Null | None, probes: Probes, policy: Policy) -> Check:
    """Judge check 2. Without `null`, as for one month alone, only the probes apply."""
    moved = null_is_centred(null) if null else None
    objections = [f for f in (moved, *(probe(probes, policy) for probe in FAILING_PROBES)) if f]
    if null is None:
        reassurance = Finding.of("no_probe_fired")
    else:
        code = "null_mean_rescored" if null.rescored else "null_mean_fixed_score"
        reassurance = Finding.of(code, mean=null.mean)
    return Check(
        name="null_mean",
        status="failed" if objections else "passed",
        value=null.mean if null else None,
        findings=tuple(objections) or (reassurance,),
        warnings=tuple(f for probe in WARNING_PROBES if (f := probe(probes, policy))),
        figures=Leakage(null=null, probes=probes).to_dict(),
    )
