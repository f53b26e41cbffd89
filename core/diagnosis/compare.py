"""From two periods to a diagnosis."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from ..bench import Bench
from ..checks.temporal import split_in_time
from ..operating import Assumptions
from ..policy import Policy
from ..protocol import gate_is_open
from ..records import Finding, Interval, plain
from ..results import Result
from .answer import answer, expectation_finding
from .calibration import calibration_findings, measure_calibration
from .cutoff import MAX_FLAG_RATIO, at_cutoff
from .expected import expected_auroc
from .period import PeriodCases
from .records import Cause, Diagnosis, Follows, Segment, Split, Where
from .segments import partitions
from .split import Decomposition, Sides
from .where import Suspects, find_suspects, is_spread
from .why import cause_of, follows_time, mixed_by


def diagnose(
    earlier: PeriodCases | None,
    later: PeriodCases,
    policy: Policy | None = None,
    assumptions: Assumptions | None = None,
    *,
    calibrated: PeriodCases | None = None,
    same_scale: bool = True,
    earlier_cutoff: float | None = None,
    max_flag_ratio: float = MAX_FLAG_RATIO,
) -> Diagnosis:
    """Explain the change from one period to the other.

    Parameters
    ----------
    earlier : PeriodCases or None
        The reference. Without one, only the calibration is measured.
    later : PeriodCases
        The period to explain. Its columns say which segments are looked at.
    policy : Policy, optional
        Its `max_drop` sets how large a change must be to deserve a sentence.
    assumptions : Assumptions, optional
        Production's cut-off, and the currency of the amounts.
    calibrated : PeriodCases, optional
        The cases on which to measure a probability's calibration. By default, `later`.
    same_scale : bool
        False if another version of the model scored the earlier period.
    earlier_cutoff : float, optional
        The cut-off that went with that other version.
    max_flag_ratio : float
        The factor by which the flag rate may move before it is a shift.

    Returns
    -------
    Diagnosis
    """
    policy, assumed = policy or Policy(), assumptions or Assumptions()
    parts: dict[str, Any] = {}
    notes: list[Finding] = []
    if earlier and earlier.can_be_measured and later.can_be_measured:
        parts = _explained(earlier, later, policy.max_drop)
        used = {split.column for split in parts["splits"]}
        if unused := [name for name in later.sample.columns.segments if name not in used]:
            notes.append(Finding.of("segments_unused", columns=unused))
        for what in get_args(Follows):
            if names := [split.column for split in parts["splits"] if split.follows == what]:
                notes.append(Finding.of(f"segments_follow_{what}", columns=names))
        if same_scale and (expected := expected_auroc(earlier, later.scores)) is not None:
            measured = None if parts["cause"] == "none" else later.auroc
            parts["expected_auroc"] = expected
            notes.append(expectation_finding(expected, earlier.auroc, measured))
    elif earlier:
        parts["where"] = "too_few_events"
    if earlier and assumed.cutoff is not None:
        cutoffs = (assumed.cutoff if earlier_cutoff is None else earlier_cutoff, assumed.cutoff)
        parts["cutoff"] = at_cutoff(earlier, later, cutoffs, assumed.currency, max_flag_ratio)
    if later.sample.columns.score_is_probability:
        calibration = measure_calibration(calibrated or later)
        if isinstance(calibration, Finding):
            notes.append(calibration)
        else:
            parts["calibration"] = calibration
            notes += calibration_findings(calibration)
    if earlier:
        parts["against"] = "earlier_cases" if earlier.sample is later.sample else "reference"
    diagnosis = Diagnosis(**parts, notes=tuple(notes))
    return diagnosis.model_copy(update={"findings": answer(diagnosis)})


def diagnose_sample(bench: Bench, result: Result, assumptions: Assumptions | None) -> Diagnosis:
    """Explain the change between check 8's two periods if it fired, and measure calibration."""
    if not gate_is_open(result.checks):
        return Diagnosis()
    fell = result.temporal is not None and result.temporal.fired
    whole, split = PeriodCases(bench.sample), split_in_time(bench.sample) if fell else None
    if split is None:
        return diagnose(None, whole, bench.policy, assumptions)
    earlier, later = (PeriodCases(bench.sample, side) for side in (split.earlier, split.later))
    return diagnose(earlier, later, bench.policy, assumptions, calibrated=whole)


def _explained(earlier: PeriodCases, later: PeriodCases, max_drop: float) -> dict[str, Any]:
    drop = (earlier.error + later.error).around(earlier.auroc - later.auroc)
    parts: list[Decomposition] = []
    stand_ins: list[Split] = []
    for partition in partitions(earlier, later):
        divided = Decomposition(earlier, later, partition)
        if partition.follows_score((earlier, later)):
            stand_ins.append(_all_within(divided, drop, "score"))
        else:
            parts.append(divided)
    while (mixed := mixed_by(parts, max_drop)) and follows_time(mixed):
        parts.remove(mixed)
        stand_ins.append(_all_within(mixed, drop, "time"))
    splits = tuple(map(_split, parts, find_suspects(parts, max_drop, mixed)))
    named = sorted(
        (segment for split in splits for segment in split.segments if segment.beyond_chance),
        key=lambda segment: -segment.within,
    )
    cause = cause_of(drop, parts, mixed, max_drop, blind=any(segment.blind for segment in named))
    leading = [mixed.partition.column] if mixed and cause in ("mix", "both", "unclear") else []
    leading += [segment.column for segment in named] + [split.column for split in splits]
    return {
        "auroc": (earlier.auroc, later.auroc),
        "drop": drop,
        "where": "named" if named else _unnamed(parts, cause),
        "named": tuple(named),
        "cause": cause,
        "column": next(iter(leading), None),
        "splits": (*splits, *stand_ins),
    }


def _unnamed(parts: Sequence[Decomposition], cause: Cause) -> Where:
    if cause in ("none", "mix"):
        return "none"
    if not parts:
        return "no_segments"
    return "spread" if is_spread(parts) else "too_few_events"


def _split(parts: Decomposition, suspects: Suspects) -> Split:
    events, others = parts.events, parts.non_events
    ranked: Sides = getattr(parts, suspects.side)

    def both(sides: Sides, figure: str) -> list[tuple[Any, Any]]:
        pair = (plain(getattr(side, figure)) for side in (sides.earlier, sides.later))
        return list(zip(*pair, strict=True))

    counts = [
        np.bincount(side.code, minlength=side.size) for side in (events.earlier, events.later)
    ]
    figures = {
        "events": np.transpose(counts).tolist(),
        "event_share": both(events, "share"),
        "non_event_share": both(others, "share"),
        "auroc": both(ranked, "mean"),
        "mix": parts.mix_by_segment,
        "within": ranked.within,
        "beyond_chance": suspects.named,
        "blind": suspects.blind,
    }
    return Split(
        column=parts.partition.column,
        side=suspects.side,
        mix=parts.errors[0].around(parts.mix),
        within=parts.errors[1].around(parts.within),
        segments=tuple(
            Segment(**label.to_dict(), **{name: plain(each[n]) for name, each in figures.items()})
            for n, label in enumerate(parts.partition.labels)
        ),
    )


def _all_within(parts: Decomposition, drop: Interval, follows: Follows) -> Split:
    """Split by a column whose change of mix is only the decay itself, seen another way."""
    nobody = np.zeros(len(parts.partition.labels), np.bool_)
    split = _split(parts, Suspects("events", nobody, nobody))
    return split.but(
        mix=Interval(estimate=0, low=None, high=None),
        within=drop,
        segments=tuple(each.but(mix=0.0, within=each.mix + each.within) for each in split.segments),
        follows=follows,
    )
