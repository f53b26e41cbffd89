"""A diagnosis in a few sentences: where, why and at what cost."""

from collections.abc import Iterator

from ..records import Finding
from .records import Diagnosis, Segment, Split

_MOST_NAMED = 2


def answer(diagnosis: Diagnosis) -> tuple[Finding, ...]:
    """Return the sentences that lead an alert. A period with no fall and no shift has none."""
    where, why = list(_where(diagnosis)), list(_why(diagnosis))
    told = why + where if diagnosis.cause == "mix" else where + why
    cutoff = diagnosis.cutoff
    if cutoff and (told or cutoff.shifts):
        told += cutoff.findings
    if told:
        told += (note for note in diagnosis.notes if note.code == "top_left_out")
    return tuple(told)


def segment_finding(segment: Segment, diagnosis: Diagnosis) -> Finding:
    """Say what happened in a named segment."""
    split = next(split for split in diagnosis.splits if split.column == segment.column)
    of_events = split.side == "events"
    earlier, later = segment.auroc
    code = "segment_fell" if of_events else "segment_non_events_rose"
    return Finding.of(
        "segment_is_new" if earlier is None else code,
        segment=segment.phrase(),
        share=(segment.event_share if of_events else segment.non_event_share)[1],
        earlier=earlier,
        later=later,
        part=segment.part,
    )


def _where(diagnosis: Diagnosis) -> Iterator[Finding]:
    named, drop = diagnosis.named, diagnosis.drop.estimate if diagnosis.drop else 0
    if named and diagnosis.cause == "none":
        named = diagnosis.blind  # With no fall to explain, only the surest are worth a sentence.
        yield from [Finding.of("total_hides_a_segment")] if named else []
    elif named and diagnosis.cause != "mix" and 2 * named[0].part >= drop:
        yield Finding.of("fall_is_concentrated", segment=named[0].phrase())
    for segment in named[:_MOST_NAMED]:
        if segment.column == named[0].column:
            yield segment_finding(segment, diagnosis)
        else:
            yield Finding.of("segment_fell_too", segment=segment.phrase(), part=segment.part)
    if len(named) > _MOST_NAMED:
        yield Finding.of("more_segments_named", count=len(named) - _MOST_NAMED)
    if diagnosis.where in ("spread", "too_few_events", "no_segments"):
        columns = [split.column for split in diagnosis.splits if not split.follows]
        yield Finding.of(f"where.{diagnosis.where}", columns=columns)


def _why(diagnosis: Diagnosis) -> Iterator[Finding]:
    split, cause = diagnosis.split, diagnosis.cause
    if split is None or diagnosis.drop is None or cause == "none":
        return
    parts = {"drop": diagnosis.drop.estimate, "mix": split.mix.estimate}
    yield Finding.of(f"cause.{cause}", column=split.column, within=split.within.estimate, **parts)
    if cause in ("mix", "both"):
        yield _what_moved(split)


def _what_moved(split: Split) -> Finding:
    """Name the harder segment that grew, by the outcome whose share grew more."""

    def growth(segment: Segment) -> tuple[float, str, tuple[float, float]]:
        shares = {"events": segment.event_share, "non_events": segment.non_event_share}
        return max((pair[1] - pair[0], side, pair) for side, pair in shares.items())

    grown = max(split.segments, key=lambda segment: (growth(segment)[0] > 0, segment.mix))
    if grown.auroc[0] is None and grown.kind == "value":
        return Finding.of("new_cases_arrived", segment=grown.phrase(), share=grown.event_share[1])
    _, side, (earlier, later) = growth(grown)
    return Finding.of(f"{side}_moved", segment=grown.phrase(), earlier=earlier, later=later)


def expectation_findings(diagnosis: Diagnosis) -> list[Finding]:
    """Read the AUROC that the scores alone predict, beside the measured one if that fell."""
    if diagnosis.auroc is None or diagnosis.expected_auroc is None:
        return []
    (earlier, later), expected = diagnosis.auroc, diagnosis.expected_auroc
    if diagnosis.cause == "none":
        code = "expected_auroc"
    elif earlier - expected >= (earlier - later) / 2:
        code = "expected_auroc_fell_too"
    else:
        code = "expected_auroc_held"
    return [Finding.of(code, expected=expected, earlier=earlier)]
