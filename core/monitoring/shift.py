"""The early notice: have the scores, or their number, moved from the reference's?"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from ..estimators.arrays import Floats
from ..records import Finding
from .months import ScoreShift
from .screening import volume_departs

_BINS = 10
_CHANCE = 0.001
# A blank score, or one value, that takes over this share of the rows is a fault in the feed.
_MASS = 0.05
_TIMES_THE_USUAL_SHARE = 10


def population_stability_index(reference: Floats, month: Floats) -> float:
    """Return the PSI over the reference's deciles. Half a case in each bin keeps it finite."""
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
    volume: float,
    reference_volume: float | None,
    earlier_volumes: Sequence[float],
    max_psi: float,
    max_volume_ratio: float,
) -> ScoreShift:
    """Compare a month's scores, blank ones included, with the reference's.

    A volume counts as moved only if it is off both the reference's and the `earlier_volumes` of the
    months just before, so that steady growth raises nothing.
    """
    scored = score[~np.isnan(score)]
    known = np.empty(0) if reference is None else reference[~np.isnan(reference)]
    psi = ratio = None
    faults, remarks = [*_blanks(score, reference)], []
    if not len(scored):
        faults = [Finding.of("no_scores")]
    elif not len(known):
        remarks.append(Finding.of("shift_unmeasured"))
    else:
        psi = population_stability_index(known, scored)
        by_chance = special.chdtri(_BINS - 1, _CHANCE) * (1 / len(known) + 1 / len(scored))
        code = "psi_low" if psi <= max_psi else "psi_high" if psi > by_chance else "psi_by_chance"
        (faults if code == "psi_high" else remarks).append(Finding.of(code, psi=psi, limit=max_psi))
        faults += _mass(scored, known)
    if len(scored) and reference_volume:
        ratio = volume / reference_volume
        recent = earlier_volumes or [reference_volume]
        # A model's first month is often only part of one, so growth needs two to compare with.
        moved = (
            max(ratio, 1 / ratio) > max_volume_ratio
            and (ratio < 1 or len(earlier_volumes) != 1)
            and volume_departs(volume, recent, max_volume_ratio)
        )
        code = "volume_moved" if moved else "volume_steady"
        (faults if moved else remarks).append(Finding.of(code, scored=volume, ratio=ratio))
    return ScoreShift(
        month=month,
        scored=len(scored),
        psi=psi,
        volume_ratio=ratio,
        shifted=True if faults else None if psi is None else False,
        findings=(*faults, *remarks),
    )


def _blanks(score: Floats, reference: Floats | None) -> Iterator[Finding]:
    blank = int(np.isnan(score).sum())
    usual = float(np.isnan(reference).mean()) if reference is not None and len(reference) else 0.0
    if blank and blank / len(score) > usual + _MASS and _is_rare(blank, len(score), usual):
        yield Finding.of("scores_blank", share=blank / len(score), usual=usual)


def _mass(scored: Floats, known: Floats) -> Iterator[Finding]:
    values, counts = np.unique(scored, return_counts=True)
    for value, count in zip(
        *(part[counts > _MASS * len(scored)] for part in (values, counts)), strict=True
    ):
        share, held = count / len(scored), int((known == value).sum())
        # Three more, since a small reference may lack a value that is not rare.
        usual = (held + 3) / (len(known) + 3)
        if share > _TIMES_THE_USUAL_SHARE * usual and _is_rare(count, len(scored), usual):
            yield Finding.of("score_piled_up", value=value, share=share, usual=held / len(known))


def _is_rare(count: int, among: int, chance: float) -> bool:
    return bool(special.bdtrc(count - 1, among, chance) < _CHANCE)
