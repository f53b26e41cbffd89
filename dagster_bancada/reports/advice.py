"""The one piece of advice on the cut-off. Every page that gives any gives this one."""

from ..core.operating import OperatingPoint
from ..core.operating.records import CostPoint, ExpectedCost
from .dossier import Dossier
from .wording import Words

# The best cut-off is chosen on the cases that measure it, so a small lead is no reason to move.
_WORTH_MOVING = 0.1
_BESIDE_THE_SAVING = ("saving_reaches_zero", "volume_differs_from_sample")


def cutoff_advice(dossier: Dossier, words: Words) -> str | None:
    """Return what to do about the cut-off, or None if no operating point was asked for.

    The operator's own constraint comes first, then the expected cost, then their chosen metric,
    and then their cost matrix.
    """
    point = dossier.operating
    if point is None:
        return None
    if not point.capture:
        return words.paragraph(point.findings)
    if dossier.advice and dossier.advice.stop_gap:
        return words("advice.see_stop_gap")
    if dossier.standing.has("cutoff_shift", "level_accepted"):
        return words("advice.shifted")
    if dossier.standing.concerns:
        return words("advice.not_cleared")
    if (declined := dossier.result.counts.declined) and not declined.controlled:
        return words("advice.declined")
    assumed = point.assumptions
    if point.cost and not assumed.constraint:
        return _by_cost(point.cost, point, words)
    if assumed.best_by:
        return _by_metric(point, words)
    if point.weighted_loss:
        best = point.weighted_loss.best.cutoff
        if best is None:
            return words("advice.flag_nothing")
        return words("advice.by_loss", cutoff=words.cutoff(best, point))
    return words("advice.needs_figures")


def _by_metric(point: OperatingPoint, words: Words) -> str:
    best, constraint = point.best_thresholds[0], point.assumptions.constraint
    if best.constraint != constraint:
        return words("constraint_unmet", constraint=constraint)
    return words(
        "advice.by_metric",
        cutoff=words.cutoff(best.threshold.cutoff, point),
        goal=words.goal(best.metric, constraint),
        value=best.value,
    )


def _by_cost(cost: ExpectedCost, point: OperatingPoint, words: Words) -> str:
    best, in_use = cost.best_within_capacity, cost.at_cutoff

    def about(code: str, at: CostPoint) -> str:
        return words(
            code,
            cutoff=words.cutoff(at.cutoff, point),
            flagged=at.monthly_flagged,
            capacity=point.assumptions.monthly_capacity,
            saving=words.value(abs(at.monthly_saving.estimate), "money"),
            span=words.span(at.monthly_saving, "money"),
        )

    enough = (1 - _WORTH_MOVING) * best.monthly_saving.estimate
    caveats = [finding for finding in cost.findings if finding.code in _BESIDE_THE_SAVING]
    if best.cutoff is None:
        sentences = [words("advice.nothing_pays")]
    elif in_use and in_use.within_capacity and in_use.monthly_saving.estimate >= enough:
        sentences = [about("advice.keep", in_use)]
    else:
        sentences = [about("advice.try", best)]
    sentences += words.sentences(caveats)
    if in_use and not in_use.within_capacity:
        sentences.append(about("advice.in_use_overflows", in_use))
    elif in_use and in_use.monthly_saving.estimate < enough:
        loses = in_use.monthly_saving.estimate < 0
        sentences.append(about("advice.in_use_loses" if loses else "advice.in_use_saves", in_use))
    return " ".join(sentences)
