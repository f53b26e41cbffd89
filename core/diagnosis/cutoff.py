"""What production's cut-off flags and catches in two periods, and whether that has shifted."""

from collections.abc import Callable

from ..records import Finding, Interval
from .period import PeriodCases, Scores
from .records import AtCutoff, Change
from .shares import Share, change

MAX_FLAG_RATIO = 1.5
_MAX_RECALL_FALL = 0.1
# Of each of three tails: more flags, fewer flags and a lower recall.
_ALERT_TAIL = 0.001


def watch_flag_rate(
    earlier: Scores,
    later: Scores,
    cutoff: float,
    *,
    higher_is_riskier: bool = True,
    max_ratio: float = MAX_FLAG_RATIO,
) -> AtCutoff | None:
    """Compare the share of cases that the cut-off flags, which needs no labels.

    Parameters
    ----------
    earlier, later : Scores
        The reference's scores, and the month's.
    cutoff : float
        The score from which production flags a case, in the score's own direction.
    higher_is_riskier : bool
        The score's direction.
    max_ratio : float
        A flag rate that rises or falls by more than this factor, beyond chance, is a shift.

    Returns
    -------
    AtCutoff or None
        None if either period has no scores.
    """
    limit = cutoff if higher_is_riskier else -cutoff
    before, after = (Share.of(p.risk >= limit, p.weight, p.group) for p in (earlier, later))
    if before is None or after is None:
        return None
    moved = change(before, after, _ALERT_TAIL).change
    rose = moved.is_above(0) and after.value > before.value * max_ratio
    fell = moved.is_below(0) and after.value < before.value / max_ratio
    code = "flag_rate_rose" if rose else "flag_rate_fell" if after.value else "flags_nothing_now"
    shift = Finding.of(code, cutoff=cutoff, earlier=before.value, later=after.value)
    return AtCutoff(
        cutoff=cutoff, flag_rate=change(before, after), shifts=(shift,) if rose or fell else ()
    )


def at_cutoff(
    earlier: PeriodCases, later: PeriodCases, cutoff: float, *, max_ratio: float = MAX_FLAG_RATIO
) -> AtCutoff | None:
    """Add to the flag rate the figures that need labels. A fall in recall is a shift too."""
    rising = later.sample.columns.higher_is_riskier
    flags = watch_flag_rate(
        earlier.scores, later.scores, cutoff, higher_is_riskier=rising, max_ratio=max_ratio
    )
    if flags is None:
        return None
    limit = cutoff if rising else -cutoff

    def recall(cases: PeriodCases) -> Share | None:
        at = cases.sides["events"]
        return Share.of(cases.risk[at] >= limit, cases.weight[at], cases.group[at])

    def precision(cases: PeriodCases) -> Share | None:
        at = cases.risk >= limit
        return Share.of(cases.event[at], cases.weight[at], cases.group[at])

    def amount_caught(cases: PeriodCases) -> Share | None:
        at = cases.sides["events"]
        return Share.of(cases.risk[at] >= limit, cases.losses, cases.group[at])

    def compared(figure: Callable[[PeriodCases], Share | None], *tail: float) -> Change | None:
        before, after = figure(earlier), figure(later)
        return change(before, after, *tail) if before and after else None

    shifts, strict, caught = flags.shifts, compared(recall, _ALERT_TAIL), compared(amount_caught)
    if strict and strict.change.is_below(0) and strict.change.estimate < -_MAX_RECALL_FALL:
        recalls = {"earlier": strict.earlier.estimate, "later": strict.later.estimate}
        shifts += (Finding.of("recall_fell", cutoff=cutoff, **recalls),)
    return AtCutoff(
        cutoff=cutoff,
        flag_rate=flags.flag_rate,
        recall=compared(recall),
        precision=compared(precision),
        amount_caught=caught,
        extra_monthly_loss=caught and _extra_loss(caught.change, later),
        shifts=shifts,
    )


def _extra_loss(caught: Interval, later: PeriodCases) -> Interval | None:
    if not later.months or caught.low is None or caught.high is None:
        return None
    lost = float(later.losses.sum()) / later.months
    return Interval(
        estimate=-caught.estimate * lost + 0.0, low=-caught.high * lost, high=-caught.low * lost
    )
