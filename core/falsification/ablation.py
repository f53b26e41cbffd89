"""Ablation: does the separation go when the intended signal is masked?"""

import numpy as np

from ..bench import Bench
from ..records import Finding, Interval, Record
from ..results import FalsificationTest
from .evidence import (
    Reading,
    blank_caveat,
    no_separation,
    other_score,
    read_share,
    share_kept,
    too_thin,
)


class Ablation(Record):
    """The figures of the ablation test."""

    auroc: Interval | None = None
    ablated_auroc: Interval | None = None
    kept: Interval | None = None


def ablation(bench: Bench, cutoff: float | None = None) -> FalsificationTest:
    """Fail if the score keeps too much of its separation with its intended signal masked."""
    column, limit = bench.sample.columns.ablated_score, bench.policy.max_ablated_share
    assert column is not None, "the battery runs this test only with an ablated score"
    score = other_score(bench, column)
    known = ~np.isnan(score)
    caveats = blank_caveat(column, known)
    if thin := too_thin(bench, known, "test_is_thin"):
        return thin.report("ablation", Ablation(), *caveats)

    own, masked = bench.auroc_of(among=known), bench.auroc_of(score, known)
    auroc, ablated = own.measured(), masked.measured()
    reading = no_separation(bench, auroc)
    kept = None if reading else share_kept(masked, own)
    values = {"auroc": auroc.estimate, "ablated": ablated.estimate}
    if kept and kept.estimate < -limit and ablated.is_below(0.5):
        # Read the other way up it would be a shortcut, so it must not pass for a clean ablation.
        finding = Finding.of("other_score_inverted", column=column, auroc=ablated.estimate)
        reading = Reading("inconclusive", finding)
    elif kept:
        reading = read_share(bench, "ablation", kept, limit, wanted_high=False, **values)
    assert reading is not None
    figures = Ablation(auroc=auroc, ablated_auroc=ablated, kept=kept)
    return reading.report("ablation", figures, *caveats)
