"""What production's cut-off flags and catches in two periods, and whether that has shifted."""

from collections.abc import Callable, Iterator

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
    cutoffs: tuple[float, float],
    *,
    higher_is_riskier: bool = True,
    max_ratio: float = MAX_FLAG_RATIO,
) -> AtCutoff | None:
    """Compare the share of cases that the cut-off flags, which needs no labels.

    Parameters
    ----------
    earlier, later : Scores
        The reference's scores, and the month's.
    cutoffs : tuple of float
        The score from which production flags a case in either period, in its own direction.
    higher_is_riskier : bool
        The score's direction.
    max_ratio : float
        A flag rate that rises or falls by more than this factor, beyond chance, is a shift.

    Returns
    -------
    AtCutoff or None
        None if either period has no scores.
    """
    cutoff, direction = cutoffs[1], 1 if higher_is_riskier else -1
    before, after = (
        Share.of(period.risk >= limit * direction, period.weight, period.group)
        for period, limit in zip((earlier, later), cutoffs, strict=True)
    )
    if before is None or after is None:
        return None
    moved = change(before, after, _ALERT_TAIL).change
    rose = moved.is_above(0) and after.value > before.value * max_ratio
    fell = moved.is_below(0) and after.value < before.value / max_ratio
    code = "flag_rate_rose" if rose else "flag_rate_steady"
    if fell:
        code = "flag_rate_fell" if after.value else "flags_nothing_now"
    told = (Finding.of(code, cutoff=cutoff, earlier=before.value, later=after.value),)
    shifts = told if rose or fell else ()
    return AtCutoff(cutoff=cutoff, flag_rate=change(before, after), shifts=shifts, findings=told)


def at_cutoff(
    earlier: PeriodCases,
    later: PeriodCases,
    cutoffs: tuple[float, float],
    currency: str | None,
    max_ratio: float,
) -> AtCutoff | None:
    """Add to the flag rate the figures that need labels. A fall in recall is a shift too."""
    rising = later.sample.columns.higher_is_riskier
    flags = watch_flag_rate(
        earlier.scores, later.scores, cutoffs, higher_is_riskier=rising, max_ratio=max_ratio
    )
    if flags is None:
        return None
    cutoff, (was, now) = cutoffs[1], (limit if rising else -limit for limit in cutoffs)

    def compared(
        figure: Callable[[PeriodCases, float], Share | None], *tail: float
    ) -> Change | None:
        before, after = figure(earlier, was), figure(later, now)
        return change(before, after, *tail) if before and after else None

    shifts, strict, caught = flags.shifts, compared(_recall, _ALERT_TAIL), compared(_amount_caught)
    if strict and strict.change.is_below(0) and strict.change.estimate < -_MAX_RECALL_FALL:
        recalls = {"earlier": strict.earlier.estimate, "later": strict.later.estimate}
        shifts += (Finding.of("recall_fell", cutoff=cutoff, **recalls),)
    figures = AtCutoff(
        cutoff=cutoff,
        flag_rate=flags.flag_rate,
        recall=compared(_recall),
        precision=compared(_precision),
        amount_caught=caught,
        extra_monthly_loss=_extra_loss(caught.change, later) if caught else None,
        shifts=shifts,
    )
    return figures.model_copy(update={"findings": tuple(_in_words(figures, currency))})


def _in_words(figures: AtCutoff, currency: str | None) -> Iterator[Finding]:
    yield from figures.shifts
    if (recall := figures.recall) and all(each.code != "recall_fell" for each in figures.shifts):
        shares = {"earlier": recall.earlier.estimate, "later": recall.later.estimate}
        yield Finding.of("recall_at_cutoff", cutoff=figures.cutoff, **shares)
    if (loss := figures.extra_monthly_loss) and loss.estimate > 0:
        code = "extra_loss" if loss.is_above(0) else "extra_loss_in_doubt"
        unit = f"{currency} " if currency else ""
        yield Finding.of(code, loss=loss.estimate, low=loss.low, high=loss.high, unit=unit)


def _recall(cases: PeriodCases, limit: float) -> Share | None:
    at = cases.sides["events"]
    return Share.of(cases.risk[at] >= limit, cases.weight[at], cases.group[at])


def _precision(cases: PeriodCases, limit: float) -> Share | None:
    at = cases.risk >= limit
    return Share.of(cases.event[at], cases.weight[at], cases.group[at])


def _amount_caught(cases: PeriodCases, limit: float) -> Share | None:
    at = cases.sides["events"]
    return Share.of(cases.risk[at] >= limit, cases.losses, cases.group[at])


def _extra_loss(caught: Interval, later: PeriodCases) -> Interval | None:
    if not later.months or caught.low is None or caught.high is None:
        return None
    lost = float(later.losses.sum()) / later.months
    return Interval(
        estimate=-caught.estimate * lost + 0.0, low=-caught.high * lost, high=-caught.low * lost
    )
