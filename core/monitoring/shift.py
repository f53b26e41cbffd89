"""The early notice: has the score's distribution, or the volume, moved from the reference's?"""

import numpy as np

from ..estimators.arrays import Floats
from ..records import Finding
from .months import ScoreShift

_BINS = 10


def population_stability_index(reference: Floats, month: Floats) -> float:
    """Over the reference's deciles. Half a case in each bin keeps an empty one finite."""
    edges = np.unique(np.quantile(reference, np.arange(1, _BINS) / _BINS, method="inverted_cdf"))
    if edges[-1] == reference.max():  # Or a coarse score's top level would share its bin.
        edges = np.unique(np.r_[edges, reference[reference < edges[-1]].max(initial=edges[-1])])
    expected, seen = (
        np.bincount(np.searchsorted(edges, score), minlength=len(edges) + 1) + 0.5
        for score in (reference, month)
    )
    expected, seen = expected / expected.sum(), seen / seen.sum()
    return float(((seen - expected) * np.log(seen / expected)).sum())


def score_shift(
    month: str,
    score: Floats,
    reference: Floats | None,
    *,
    reference_months: int,
    max_psi: float,
    max_volume_ratio: float,
) -> ScoreShift:
    score = score[~np.isnan(score)]
    psi = ratio = shifted = None
    if not len(score):
        shifted, findings = True, [Finding.of("no_scores")]
    elif reference is None:
        findings = [Finding.of("shift_unmeasured")]
    else:
        reference = reference[~np.isnan(reference)]
        psi = population_stability_index(reference, score)
        ratio = len(score) * reference_months / len(reference)
        moved, resized = psi > max_psi, max(ratio, 1 / ratio) > max_volume_ratio
        shifted = moved or resized
        findings = [
            Finding.of("psi_high" if moved else "psi_low", psi=psi, limit=max_psi),
            Finding.of(
                "volume_moved" if resized else "volume_steady", scored=len(score), ratio=ratio
            ),
        ]
    return ScoreShift(
        month=month,
        scored=len(score),
        psi=psi,
        volume_ratio=ratio,
        shifted=shifted,
        findings=tuple(findings),
    )
