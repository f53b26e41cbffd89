"""Ablation: does the separation go when the intended signal is masked?"""

import numpy as np

from ..bench import Bench
from ..records import Finding
from ..results import FalsificationTest
from .evidence import (
    Reading,
    blank_caveat,
    measured,
    no_separation,
    other_score,
    own_auroc,
    read_share,
    share_kept,
    too_thin,
)


def ablation(bench: Bench) -> FalsificationTest:
    column, limit = bench.sample.columns.ablated_score, bench.policy.max_ablated_share
    assert column is not None, "the battery runs this test only with an ablated score"
    score = other_score(bench, column)
    known = ~np.isnan(score)
    caveats = blank_caveat(column, known)
    if thin := too_thin(bench, known, "test_is_thin"):
        return thin.report("ablation", dict.fromkeys(("auroc", "ablated_auroc", "kept")), *caveats)

    own = own_auroc(bench, known)
    masked = bench.bootstrap.replicate(bench.auroc_of(score, known))[0]
    auroc, ablated = measured(bench, own), measured(bench, masked)
    reading = no_separation(bench, auroc)
    kept = None if reading else share_kept(bench, masked, own)
    values = {"auroc": auroc.estimate, "ablated": ablated.estimate}
    if kept and kept.estimate < -limit and ablated.is_below(0.5):
        # Read the other way up it would be a shortcut, so it must not pass for a clean ablation.
        finding = Finding.of("other_score_inverted", column=column, auroc=ablated.estimate)
        reading = Reading("inconclusive", finding)
    elif kept:
        reading = read_share(bench, "ablation", kept, limit, wanted_high=False, **values)
    assert reading is not None
    figures = {"auroc": auroc, "ablated_auroc": ablated, "kept": kept}
    return reading.report("ablation", figures, *caveats)
