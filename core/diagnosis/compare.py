"""From two periods to a diagnosis."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

import numpy as np
import pandas as pd

from ...io.parsing import Conventions, parse_table
from ..bench import Bench
from ..columns import Columns
from ..masking import key_of, masked
from ..operating import Assumptions
from ..operating.cutoffs import require_columns
from ..operating.rows import Rows
from ..operating.thresholds import ROUNDING
from ..policy import Policy, as_settings, tolerated_drop
from ..protocol import gate_is_open
from ..records import Finding, Interval, plain
from ..results import Result
from ..screening import as_date
from .answer import answer, expectation_findings
from .calibration import calibration_findings, expected_auroc, measure_calibration
from .cutoff import MAX_FLAG_RATIO, at_cutoff
from .period import Period, PeriodCases
from .records import Cause, Diagnosis, Follows, Segment, Split, Where
from .segments import partitions
from .split import Decomposition, Sides, cause_of, follows_time, mixed_by
from .where import Suspects, find_suspects, is_spread

_LITTLE = 0.15  # A segment with less than this share of the drop is not named.
_MORE_DECLINES = 1.25


def diagnose_periods(
    earlier: Any,
    later: Any,
    columns: Columns | dict[str, Any],
    *,
    policy: Policy | dict[str, Any] | None = None,
    assumptions: Assumptions | None = None,
    conventions: Conventions | None = None,
) -> Diagnosis:
    """Say where and why the AUROC changed from one table to the other, and what that costs.

    Parameters
    ----------
    earlier, later : pandas.DataFrame or pyarrow.Table
        The reference period, and the period to explain.
    columns : Columns
        Its `segments`, `source`, `amount` and `group` say where to look.
    policy : Policy, optional
        Its `max_drop` sets how large a change must be to deserve a sentence.
    assumptions : Assumptions, optional
        Production's `cutoff`, and the `currency` of the amounts.
    conventions : Conventions, optional
        How text cells are written, where a column alone cannot tell.

    Returns
    -------
    Diagnosis
        Its `findings` give the answer in words, and `named` the segments that fell.

    Examples
    --------
    >>> random = np.random.default_rng(1)
    >>> before = pd.DataFrame({"fraud": np.arange(4000) < 400, "channel": ["app", "web"] * 2000})
    >>> before["score"] = random.normal(size=4000) + 2 * before.fraud
    >>> after = before.assign(score=before.score - 2 * (before.fraud & (before.channel == "app")))
    >>> columns = Columns(score="score", outcome="fraud", segments=["channel"])
    >>> diagnose_periods(before, after, columns).findings[0].text()
    'The fall is concentrated where channel is “app”.'
    """
    columns = as_settings(Columns, columns)
    require_columns(assumptions or Assumptions(), columns)
    tables = [parse_table(each, columns.kinds(), conventions).frame for each in (earlier, later)]
    key = key_of(tables[1], columns)  # With one key, a value has the same mask in both periods.
    before, after = (masked(table, columns, key) for table in tables)
    first = Period.of(before, columns)
    second = Period.of(after, columns, groups_before=_groups_before(first, Rows(after, columns)))
    return diagnose(first, second, as_settings(Policy, policy), assumptions)


def _groups_before(earlier: Rows, later: Rows) -> pd.Series | None:
    """Return the groups of the month before the later table's first, if the earlier one has it."""
    if earlier.columns.group is None or not len(later.days):
        return None
    month = np.datetime64(int(later.days[0]), "D").astype("datetime64[M]")
    start, end = np.array([month - 1, month], "datetime64[D]").astype(np.int64)
    inside = (earlier.day >= start) & (earlier.day < end)
    return earlier.frame[earlier.columns.group][inside] if inside.any() else None


def diagnose_sample(bench: Bench, result: Result, assumptions: Assumptions | None) -> Diagnosis:
    """Explain the change between check 8's two periods if it fired, and measure calibration."""
    sample = bench.sample
    cut = result.temporal.cut if result.temporal and result.temporal.fired else None
    if not gate_is_open(result.checks) or not (cut or sample.columns.score_is_probability):
        return Diagnosis()
    whole = Period.of(sample.frame, sample.columns)
    if cut is None:
        return diagnose(None, whole, bench.policy, assumptions)
    day = (cut - as_date(0)).days
    halves = whole.during(whole.day < day), whole.during(whole.day >= day)
    found = diagnose(*halves, bench.policy, assumptions, fallen=True, calibrated=whole)
    return found.but(against="earlier_cases")


def diagnose(
    earlier: Period | None,
    later: Period,
    policy: Policy | None = None,
    assumptions: Assumptions | None = None,
    *,
    fallen: bool | None = None,
    calibrated: Period | None = None,
    max_flag_ratio: float = MAX_FLAG_RATIO,
) -> Diagnosis:
    """Do what `diagnose_periods` does, on prepared periods.

    Parameters
    ----------
    earlier : Period or None
        The baseline. Without one, only the calibration is measured.
    later, policy, assumptions
        As in `diagnose_periods`.
    fallen : bool, optional
        Whether the caller found a fall, which the diagnosis then explains and does not retest.
    calibrated : Period, optional
        The rows on which to measure a probability's calibration. By default, `later`.
    max_flag_ratio : float
        The factor by which the flag rate may move before it is a shift.
    """
    policy, assumed = policy or Policy(), assumptions or Assumptions()
    found, notes = Diagnosis(), list[Finding]()
    if earlier is not None:
        top = _top_to_leave_out(earlier, later)
        compared = earlier.known & (earlier.rank > top), later.known & (later.rank > top)
        cases = PeriodCases.of(earlier, compared[0]), PeriodCases.of(later, compared[1])
        found = Diagnosis(where="too_few_events")
        if all(each.can_be_measured for each in cases):
            found = _explained(*cases, tolerated_drop(policy.max_drop, cases[0].auroc), fallen)
            notes += _unused_columns(found, later.columns)
            if not top and len({*earlier.versions[1], *later.versions[1]}) < 2:
                found = found.but(expected_auroc=expected_auroc(cases[0], later))
        notes += [Finding.of("top_left_out", share=top)] if top else []
        notes += expectation_findings(found)
        if assumed.has_cutoff:
            found = found.but(cutoff=at_cutoff((earlier, later), compared, assumed, max_flag_ratio))
        found = found.but(against="reference")
    if later.columns.score_is_probability:
        calibration = measure_calibration(later if calibrated is None else calibrated)
        if isinstance(calibration, Finding):
            notes.append(calibration)
        else:
            found = found.but(calibration=calibration)
            notes += calibration_findings(calibration)
    found = found.but(notes=notes)
    return found.but(findings=answer(found))


def _top_to_leave_out(earlier: Period, later: Period) -> float:
    """Declining more cases hides more of the events that score best, so both periods lose them."""
    less, more = sorted(float(np.mean(period.declined)) for period in (earlier, later))
    return max(earlier.declined + later.declined) if more > _MORE_DECLINES * less else 0.0


def _unused_columns(found: Diagnosis, columns: Columns) -> Iterator[Finding]:
    used = {split.column for split in found.splits}
    if unused := [name for name in columns.segments if name not in used]:
        yield Finding.of("segments_unused", columns=unused)
    for what in get_args(Follows):
        if names := [split.column for split in found.splits if split.follows == what]:
            yield Finding.of(f"segments_follow_{what}", columns=names)


def _explained(
    earlier: PeriodCases, later: PeriodCases, max_drop: float, fallen: bool | None
) -> Diagnosis:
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
    splits = list(map(_split, parts, find_suspects(parts, max_drop, mixed)))
    blind = any(segment.blind for split in splits for segment in split.segments)
    cause = cause_of(drop, parts, mixed, max_drop, blind=blind, fallen=fallen)
    named = _named(splits, parts, max_drop, 0 if cause == "none" else _LITTLE * drop.estimate)
    leading = [mixed.partition.column] if mixed and cause in ("mix", "both", "unclear") else []
    leading += [segment.column for segment in named] + [split.column for split in splits]
    return Diagnosis(
        auroc=(earlier.auroc, later.auroc),
        drop=drop,
        where="named" if named else _unnamed(parts, cause),
        named=tuple(named),
        cause=cause,
        column=next(iter(leading), None),
        splits=(*(_marking(named, split) for split in splits), *stand_ins),
    )


def _named(
    splits: Sequence[Split], parts: Sequence[Decomposition], max_drop: float, least: float
) -> list[Segment]:
    """Name the segments of the column that tells most, and of another for what they leave."""
    first = _most_telling(splits, least)
    suspected = {each.column for split in splits for each in split.segments if each.beyond_chance}
    if not first or len(suspected) < 2:
        return first
    at = [split.column for split in splits].index(first[0].column)
    inside = np.array([segment in first for segment in splits[at].segments])
    outside = [~inside[codes] for codes in parts[at].partition.codes]
    earlier, later = map(PeriodCases.take, parts[at].periods, outside)
    if not (earlier.can_be_measured and later.can_be_measured):
        return first
    others = [
        Decomposition(earlier, later, part.partition.take(outside))
        for part in parts
        if part.partition.column in suspected - {first[0].column}
    ]
    left = 1 - float(parts[at].events.later.share @ inside)
    again = list(map(_split, others, find_suspects(others, max_drop, None)))
    return first + [
        each.but(mix=each.mix * left, within=each.within * left)
        for each in _most_telling(again, least / left)
    ]


def _most_telling(splits: Sequence[Split], least: float) -> list[Segment]:
    """A region that holds a fallen channel has as large a part, but tells less, being larger."""

    def telling(split: Split, segment: Segment) -> float:
        share = (segment.event_share if split.side == "events" else segment.non_event_share)[1]
        beyond = segment.part - share * sum(each.part for each in split.segments)
        return beyond**2 / max(share * (1 - share), ROUNDING)

    found = [
        (segment.blind, telling(split, segment), segment)
        for split in splits
        for segment in split.segments
        if segment.beyond_chance and segment.part >= least
    ]
    # With no fall to explain, a blind segment is what matters.
    ranked = sorted(found, key=lambda each: (each[0] and not least, each[1]), reverse=True)
    own = [segment for *_, segment in ranked if segment.column == ranked[0][2].column]
    return sorted(own, key=lambda segment: -segment.part)


def _marking(named: Sequence[Segment], split: Split) -> Split:
    phrases, unmarked = [each.phrase() for each in named], {"beyond_chance": False, "blind": False}
    segments = (
        each.but(**unmarked) if each.beyond_chance and each.phrase() not in phrases else each
        for each in split.segments
    )
    return split.but(segments=tuple(segments))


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
        "within": ranked.within - parts.novelty,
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
