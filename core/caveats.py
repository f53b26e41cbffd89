"""What a reader must know beside a verdict."""

from collections.abc import Iterator, Sequence

from .columns import Columns
from .policy import MIN_GROUPS_WITH_EVENTS, Policy
from .records import Finding, Interval
from .results import Check, Counts
from .screening import few_repeated_rows, is_valid

_FEW_GROUPS_WITH_EVENTS = 30
_FEW_CONTROL_EVENTS = 5


def check_caveats(checks: Sequence[Check]) -> Iterator[Finding]:
    """Yield why each check that could not decide did not, and the checks' warnings."""
    for check in checks:
        if check.status in ("inconclusive", "not_applicable"):
            yield from check.findings
        if check.status != "not_reached":
            yield from check.warnings


def estimate_caveats(
    auroc: Interval | None, counts: Counts, columns: Columns, policy: Policy
) -> Iterator[Finding]:
    """Yield what limits the AUROC and its interval."""
    if auroc is None:
        return
    if auroc.width is None:
        yield why_no_interval(counts, policy)
    # A model is least sure about rare events, so its confidence looks like an inverted score.
    events_score_lower = auroc.is_below(0.5) if columns.higher_is_riskier else auroc.is_above(0.5)
    if counts.scores_from_half_to_one and events_score_lower:
        yield Finding.of("maybe_confidence")
    elif auroc.is_below(0.5):
        yield Finding.of("maybe_inverted", auroc=auroc.estimate)
    # The control's noise is independent by row, so check 4 cannot see this.
    if (auroc.width or 0) > policy.max_interval_width:
        yield Finding.of("wide_interval", width=auroc.width, limit=policy.max_interval_width)
    if columns.group is None:
        yield Finding.of("independence_assumed")
    groups = counts.effective.groups_with_events
    if auroc.width is not None and groups < _FEW_GROUPS_WITH_EVENTS:
        yield Finding.of("few_groups", groups=groups)
    if auroc.dropped:
        yield Finding.of("resamples_dropped", resamples=auroc.dropped)


def why_no_interval(counts: Counts, policy: Policy) -> Finding:
    """Say why an AUROC comes without its interval."""
    if not is_valid(counts, policy):
        return Finding.of("no_interval_invalid")
    have = counts.effective
    if min(have.groups_with_events, have.non_events) < MIN_GROUPS_WITH_EVENTS:
        return Finding.of("no_interval_few_groups", minimum=MIN_GROUPS_WITH_EVENTS)
    return Finding.of("no_interval_no_variation")


def declined_caveats(counts: Counts) -> Iterator[Finding]:
    """Say so if the top scores lack outcomes, or rest on a small control group."""
    if found := counts.declined:
        yield Finding.of("control_group" if found.controlled else "declined", **found.to_dict())
    # A control group that by chance holds no event leaves the effective number looking large.
    if (
        (held := counts.weighted)
        and held.control_rows
        and held.control_events < _FEW_CONTROL_EVENTS
    ):
        yield Finding.of("thin_control_group", rows=held.control_rows, events=held.control_events)


def data_caveats(counts: Counts, policy: Policy) -> Iterator[Finding]:
    """Say what the rows stand for, and which of them were left out or look wrong."""
    if weighted := counts.weighted:
        yield Finding.of(
            "weighted",
            rows=counts.cases,
            cases=weighted.cases,
            event_rows=counts.events,
            events=weighted.events,
            effective=weighted.effective.events,
        )
        if weighted.weightless_rows:
            yield Finding.of("weightless_rows", rows=weighted.weightless_rows)
    if counts.left_out:
        yield Finding.of(
            "rows_left_out",
            rows=counts.left_out,
            without_score=counts.rows_without_score,
            without_outcome=counts.rows_without_outcome,
        )
    for code in ("blank_groups", "blank_amounts", "blank_dates"):
        if rows := getattr(counts, code):
            yield Finding.of(code, rows=rows)
    if counts.rows_with_shared_id:
        yield Finding.of("shared_id", rows=counts.rows_with_shared_id)
    if counts.stray_dates:
        days = [day.isoformat() for day in counts.stray_days]
        yield Finding.of("stray_dates", rows=counts.stray_dates, days=days)
    if counts.score_codes:
        yield Finding.of("score_code", rows=counts.rows_with_score_code, scores=counts.score_codes)
    if counts.repeated_rows and not few_repeated_rows(counts, policy):
        yield Finding.of("some_repeated_rows", rows=counts.repeated_rows)
