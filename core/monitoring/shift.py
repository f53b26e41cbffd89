"""The early notice: have the scores, or their number, moved from the reference's?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ..columns import Columns
from ..estimators.arrays import Floats
from ..estimators.cases import effective_number
from ..records import Finding
from .months import ScoreShift
from .screening import volume_departs
from .tables import weights

_BINS = 10
_CHANCE = 0.001
# A blank score, or one value, that takes over this share of the rows is a fault in the feed.
_MASS = 0.05
_TIMES_THE_USUAL_SHARE = 10


@dataclass(frozen=True)
class Scores:
    """Scores, blank ones included, and the number of cases that each stands for."""

    value: Floats
    weight: Floats

    @classmethod
    def of(cls, frame: pd.DataFrame, columns: Columns) -> "Scores":
        weight = weights(frame, columns).to_numpy(np.float64)
        return cls(frame[columns.score].to_numpy(np.float64)[weight > 0], weight[weight > 0])

    def __len__(self) -> int:
        return len(self.value)

    @property
    def evidence(self) -> float:
        return effective_number(self.weight)

    def known(self) -> "Scores":
        known = ~np.isnan(self.value)
        return Scores(self.value[known], self.weight[known])

    def blank_share(self) -> float:
        return float(np.average(np.isnan(self.value), weights=self.weight)) if len(self) else 0.0


def population_stability_index(reference: Scores, month: Scores) -> float:
    """Return the PSI over the reference's deciles. Half a row in each bin keeps it finite."""
    values, deciles = reference.value, np.arange(1, _BINS) / _BINS
    # Relative to the largest, equal weights are exactly 1, and put an edge where no weights would.
    relative = reference.weight / reference.weight.max()
    edges = np.unique(np.quantile(values, deciles, method="inverted_cdf", weights=relative))
    if edges[-1] == values.max():  # Or a coarse score's top level would share its bin.
        edges = np.unique(np.r_[edges, values[values < edges[-1]].max(initial=edges[-1])])
    expected, seen = (
        np.bincount(np.searchsorted(edges, side.value), side.weight, len(edges) + 1)
        + side.weight.mean() / 2
        for side in (reference, month)
    )
    expected, seen = expected / expected.sum(), seen / seen.sum()
    return float(((seen - expected) * np.log(seen / expected)).sum())


def score_shift(
    month: str,
    scores: Scores,
    reference: Scores | None,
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
    reference = reference or Scores(np.empty(0), np.empty(0))
    scored, known = scores.known(), reference.known()
    psi = ratio = None
    faults, remarks = [*_blanks(scores, reference)], []
    if not len(scored):
        faults = [Finding.of("no_scores")]
    elif not len(known):
        remarks.append(Finding.of("shift_unmeasured"))
    else:
        psi = population_stability_index(known, scored)
        by_chance = special.chdtri(_BINS - 1, _CHANCE) * (1 / known.evidence + 1 / scored.evidence)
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
            and volume_departs(volume, recent, max_volume_ratio, scored.evidence / ratio)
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


def _blanks(scores: Scores, reference: Scores) -> Iterator[Finding]:
    share, usual = scores.blank_share(), reference.blank_share()
    if share > usual + _MASS and _is_rare(share, scores.evidence, usual):
        yield Finding.of("scores_blank", share=share, usual=usual)


def _mass(scored: Scores, known: Scores) -> Iterator[Finding]:
    values, which = np.unique(scored.value, return_inverse=True)
    shares = np.bincount(which, scored.weight) / scored.weight.sum()
    for value, share in zip(values[shares > _MASS], shares[shares > _MASS], strict=True):
        held = float(np.average(known.value == value, weights=known.weight))
        # Three rows more, since a small reference may lack a value that is not rare.
        usual = (held * known.evidence + 3) / (known.evidence + 3)
        if share > _TIMES_THE_USUAL_SHARE * usual and _is_rare(share, scored.evidence, usual):
            yield Finding.of("score_piled_up", value=value, share=share, usual=held)


def _is_rare(share: float, among: float, chance: float) -> bool:
    """Tell whether so large a share of `among` rows would rarely come by `chance`."""
    count = share * among
    return bool(special.betainc(count, among - count + 1, chance) < _CHANCE)
