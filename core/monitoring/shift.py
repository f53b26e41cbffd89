"""Have a month's scores, their number or the share that is flagged moved? This needs no labels."""

import math
from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
from scipy import special

from ..estimators.arrays import Floats
from ..operating.uncertainty import sums_by
from ..records import Finding, Measured, Record
from .calendar import add_months
from .facts import Facts, Rules, Sketch, Version
from .screening import is_off_season

_BINS = 10
_CHANCE = 0.001
# A blank score, or one value, that takes over this share of the rows is a fault in the feed.
_MASS = 0.05
_TIMES_THE_USUAL_SHARE = 10
_SWINGS = 4
_FIRST_MONTHS = 3


class ScoreShift(Record):
    """A month's scores against the baseline's, each model version against its own."""

    month: str
    scored: int
    psi: Measured
    volume_ratio: Measured
    shifted: bool | None
    findings: tuple[Finding, ...]
    flag_rate: Measured = None
    cutoff_shifts: tuple[Finding, ...] = ()
    """Where the flag rate moved under an unchanged cut-off."""


def score_shift(
    facts: Facts, earlier: Sequence[Facts], baseline: Sequence[Facts], rules: Rules
) -> ScoreShift:
    """Compare a finished month with the healthy months or, failing those, with the first ones."""
    last_year = next((f for f in earlier[-12:] if f.month == add_months(facts.month, -12)), None)
    off_season = is_off_season(facts, earlier, last_year)
    faults, remarks = [*_blanks(facts, baseline or earlier[-12:])], []
    psis, flags = list[float](), list[Finding]()
    for version in facts.versions:
        healthy, others = (_same_version(version, each) for each in (baseline, earlier[-12:]))
        if version.scores and (before := healthy or others[:_FIRST_MONTHS]):
            reference = [each.scores for each in before if each.scores]
            psi, found = _moved(version.scores, reference, rules.max_psi)
            psis.append(psi)
            faults += _named(found, version, facts)
        # A new version that keeps the last one's cut-off is held to that one's flag rate.
        peers = healthy or [each for month in baseline for each in month.versions]
        flags += _named(_flag_rate(version, peers, others, rules.max_flag_ratio), version, facts)
    if not facts.cases:
        faults = [] if off_season and not facts.blank_scores else [Finding.of("no_scores")]
    elif not psis:
        remarks.append(Finding.of("shift_unmeasured"))
    elif not faults:
        code = "psi_low" if max(psis) <= rules.max_psi else "psi_by_chance"
        remarks.append(Finding.of(code, psi=max(psis), limit=rules.max_psi))
    volumes, ratio = [each.cases for each in earlier[-12:] if each.cases], None
    if facts.cases and volumes:
        ratio = facts.cases / median(volumes[-3:])
        then = last_year.cases if last_year else 0
        as_last_year = ratio < 1 and 0 < then < min(2 * facts.cases, median(volumes) / 1.5)
        moved = not (off_season or as_last_year) and _volume_moved(facts, volumes, rules)
        said = Finding.of("volume_far" if moved else "volume_is", scored=facts.cases, ratio=ratio)
        (faults if moved else remarks).append(said)
    return ScoreShift(
        month=facts.month,
        scored=sum(facts.rows_by_day),
        psi=max(psis, default=None),
        volume_ratio=ratio,
        shifted=True if faults else False if psis else None,
        findings=(*faults, *remarks),
        flag_rate=facts.figures.flag_rate,
        cutoff_shifts=tuple(flags),
    )


def _same_version(version: Version, months: Sequence[Facts]) -> list[Version]:
    return [v for facts in months for v in facts.versions if v.name == version.name and v.scores]


def _named(
    found: Iterator[Finding] | list[Finding], version: Version, facts: Facts
) -> list[Finding]:
    if len(facts.versions) == 1:
        return list(found)
    return [Finding.of("under_version", version=version.name, finding=each) for each in found]


def _below(sketches: Sequence[Sketch], edges: Floats) -> Floats:
    """Return the pooled share under each edge and then up to it, in one rising list."""
    shares = [
        np.c_[each.share_below(edges, inclusive=False), each.share_below(edges, inclusive=True)]
        for each in sketches
    ]
    pooled: Floats = np.average(shares, axis=0, weights=[each.rows for each in sketches]).ravel()
    return pooled


def _psi(expected: Floats, seen: Floats, rows: tuple[float, float]) -> tuple[float, bool]:
    """Return the PSI, and whether it is beyond chance. Half a row in each bin keeps it finite."""
    then, now = (
        np.maximum(side, 0) * n + 0.5 for side, n in zip((expected, seen), rows, strict=True)
    )
    by_chance = special.chdtri(max(len(then) - 1, 1), _CHANCE) * (1 / then.sum() + 1 / now.sum())
    then, now = then / then.sum(), now / now.sum()
    psi = float((now - then) @ np.log(now / then))
    return psi, bool(psi > by_chance)


def _moved(
    scores: Sketch, reference: Sequence[Sketch], limit: float
) -> tuple[float, list[Finding]]:
    """A value that fills a bin has that bin to itself, and the deciles are those of the rest."""
    values = np.unique(np.concatenate([each.values for each in (*reference, scores)]))
    then, now = (np.diff(np.r_[0, _below(side, values), 1]) for side in (reference, [scores]))
    rows = sum(each.rows for each in reference), scores.rows
    # The steps alternate: the scores between two values, and then those at the second.
    heavy = (then > 1 / _BINS) & (np.arange(len(then)) % 2 == 1)
    rest = np.maximum(then, 0) * ~heavy
    middle = (np.cumsum(rest) - rest / 2) / max(rest.sum(), 1e-12)
    decile = np.minimum(middle * _BINS, _BINS - 1).astype(np.intp)
    bins = np.unique(np.where(heavy, -1 - np.arange(len(then)), decile), return_inverse=True)[1]
    expected, seen = sums_by(bins, then), sums_by(bins, now)
    psi, is_sure = _psi(expected, seen, rows)
    found = [Finding.of("psi_high", psi=psi, limit=limit)] if psi > limit and is_sure else []
    if not found and (most := expected.max()) > 0.5 and heavy[at := int(then.argmax())]:
        others = expected < most
        among, is_sure = _psi(expected[others], seen[others], rows) if others.any() else (0, False)
        if among > limit and is_sure:
            found.append(
                Finding.of("psi_of_the_rest", psi=among, value=values[at // 2], share=most)
            )
    for value, share, held in zip(values, now[1::2], then[1::2], strict=True):
        # Three rows more, since a small reference may lack a value that is not rare.
        usual = (held * rows[0] + 3) / (rows[0] + 3) if share > _MASS else 1
        if share > _TIMES_THE_USUAL_SHARE * usual and _is_rare(share, scores.rows, usual):
            found.append(Finding.of("score_piled_up", value=value, share=share, usual=held))
    return psi, found


def _blanks(facts: Facts, reference: Sequence[Facts]) -> Iterator[Finding]:
    share, usual = (
        sum(f.blank_scores for f in side) / (sum(f.blank_scores + f.cases for f in side) or 1)
        for side in ([facts], reference)
    )
    rows = sum(facts.rows_by_day) / max(1 - share, 1e-9)
    if share > usual + _MASS and facts.cases and _is_rare(share, rows, usual):
        yield Finding.of("scores_blank", share=share, usual=usual)


def _is_rare(share: float, among: float, chance: float) -> bool:
    """Tell whether so large a share of `among` rows would rarely come by `chance`."""
    count = share * among
    return bool(special.betainc(count, among - count + 1, chance) < _CHANCE)


def _volume_moved(facts: Facts, volumes: Sequence[float], rules: Rules) -> bool:
    """Tell whether a volume is off both the last months' and the year's, by more than they swing.

    More cases with the usual scores are mostly a peak, so a rise must be the limit twice over.
    """
    usual = median(volumes[-3:]), median(volumes)
    steps = np.diff(np.log(volumes[-7:]))
    rows = sum(facts.rows_by_day) * usual[0] / facts.cases
    swing = _SWINGS * math.sqrt(max(np.mean(steps**2) if len(steps) else 0, 2 / max(rows, 1)))
    limit = math.log(rules.max_volume_ratio)
    fell = math.log(min(usual) / facts.cases) > max(limit, swing)
    # A model's first month is often only part of one, so growth needs two to compare with.
    return fell or (len(volumes) > 1 and math.log(facts.cases / max(usual)) > max(2 * limit, swing))


def _flag_rate(
    version: Version, baseline: Sequence[Version], earlier: Sequence[Version], ratio: float
) -> Iterator[Finding]:
    """Compare the flag rate with that of months under the same cut-off."""
    same = [[v.scores for v in side if v.cutoff == version.cutoff] for side in (baseline, earlier)]
    before = [each for each in same[0] or same[1][:_FIRST_MONTHS] if each]
    scores = version.scores
    if version.cutoff is None or not (before and scores):
        return
    rows, rates = sum(each.rows for each in before), [each.flag_rate or 0 for each in before]
    now, usual = scores.flag_rate or 0, np.average(rates, weights=[each.rows for each in before])
    # An arcsine makes a share's variance the same at every level. Flags come in twos or so.
    angles = np.arcsin(np.sqrt(np.minimum([now, usual, *rates], 1)))
    error = max(math.sqrt((1 / scores.rows + 1 / rows) / 2), float(angles[2:].std()))
    is_sure = abs(angles[0] - angles[1]) > -special.ndtri(_CHANCE) * error
    if is_sure and not usual / ratio <= now <= usual * ratio:
        code = "flag_rate_rose" if now > usual else "flag_rate_fell" if now else "flags_nothing_now"
        yield Finding.of(code, cutoff=version.cutoff, earlier=usual, later=now)
