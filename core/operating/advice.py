"""What to do next: the missed frauds, a stop-gap cut-off, the overrides and the rivals."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError
from ...io.parsing import Conventions, parse_table
from ..bench import Bench
from ..columns import Columns
from ..estimators.arrays import Flags
from ..estimators.cases import Cases
from ..estimators.placements import auroc
from ..policy import MIN_EVENTS_TO_MEASURE
from ..records import Finding, Interval, Record
from .assumptions import Assumptions
from .cutoffs import cutoff_of_rows
from .point import hollow_top, supports_advice
from .rivals import Rival, shadow_rivals, version_rivals
from .rows import Rows
from .thresholds import ROUNDING

# A score is blind under this AUROC, unless a looser cut-off beats random reviews by this factor.
_LEAST_AUROC, _LEAST_LIFT = 0.6, 1.5
_NOT_WORTH_A_CHANGE = 0.02  # In recall.
_SLACK_FOR_ROUNDING = 1.02  # A rounder cut-off may flag this many times the cases.
_LIVE_WITHIN_DAYS = 7
# A few weeks say little of how much rings move a month, so a forecast rests on no more than this.
_FEW_SPELLS = 7


class Option(Record):
    """A looser cut-off, for all cases or in one segment. `cutoff` is None if none would help."""

    segment: tuple[str, str] | None
    cutoff: float | None = None
    recall: Interval | None = None
    """Over all the events, and not only the segment's."""
    next_recall: Interval | None = None
    """The range in which one further month like these would put the recall."""
    daily_reviews: Interval | None = None
    """Beyond today's, as are the next two."""
    monthly_amount: Interval | None = None
    """The events' amount that is flagged."""
    monthly_saving: Interval | None = None
    """What those reviews save, less what they cost. It needs the operator's own figures."""
    findings: tuple[Finding, ...]


class StopGap(Record):
    """How to catch again the share of the events that the baseline caught."""

    recall: float
    """On the fallen months, under the cut-off of their last day."""
    baseline_recall: float
    options: tuple[Option, ...] = ()
    findings: tuple[Finding, ...]


class Override(Record):
    """Cases whose decision went against the cut-off, and how they turned out."""

    cases: float
    with_outcome: float
    events: float
    event_rate: Interval | None
    amount: float
    """Of the events."""


class Overrides(Record):
    approved_above: Override
    stopped_under: Override
    """Reviewed or declined."""
    findings: tuple[Finding, ...]


class Advice(Record):
    """What a month suggests doing. None of it moves a verdict."""

    stop_gap: StopGap | None = None
    overrides: Overrides | None = None
    rivals: tuple[Rival, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        parts = (self.stop_gap, *self.rivals, self.overrides)
        return tuple(finding for part in parts if part for finding in part.findings)


def advise(
    window: Bench,
    assumptions: Assumptions,
    *,
    fallen: pd.DataFrame | None = None,
    baseline_recall: float | None = None,
    segment: tuple[str, str] | None = None,
    versions: pd.DataFrame | None = None,
) -> Advice:
    """Advise on a window's rivals and overrides and, during a degradation, on the cut-off.

    Parameters
    ----------
    window : Bench
        The champion's cases. If they fail check 1 or a leakage probe, there is no advice.
    assumptions : Assumptions
        The cut-offs in force, and the operator's costs.
    fallen, baseline_recall, segment : optional
        The rows of the fallen months, the recall to restore, and the column and value that fell.
        Challengers are then judged on those rows too.
    versions : DataFrame, optional
        The month's rows of every live model version.
    """
    columns = window.sample.columns
    several = versions is not None and len(Rows(versions, columns).versions[1]) > 1
    wanted = fallen is not None or several or columns.decision or columns.challenger_scores
    if not (wanted and supports_advice(window)):
        return Advice()
    rows = recent = Rows.of(window.sample.frame, columns)
    stop_gap = None
    if fallen is not None:
        recent = Rows.of(fallen, columns)
        if baseline_recall is not None and not window.shared(hollow_top):
            stop_gap = stop_gap_of(recent, assumptions, baseline_recall, segment)
    # The healthy months would dilute the lead of a challenger that mends the fall.
    rivals = shadow_rivals(window, recent, assumptions)
    if versions is not None and several:
        rivals += version_rivals(window, Rows.of(versions, columns), assumptions)
    return Advice(stop_gap=stop_gap, overrides=_overrides(rows, assumptions), rivals=tuple(rivals))


def missed_events(
    frame: Any,
    columns: Columns,
    assumptions: Assumptions,
    *,
    conventions: Conventions | None = None,
) -> pd.DataFrame:
    """List the events that the cut-off did not flag, or that were approved although it did.

    Parameters
    ----------
    frame, columns, conventions
        As in `validate`. Outcomes may still be blank.
    assumptions : Assumptions
        Production's cut-offs. Where there is none, the decision alone tells.

    Returns
    -------
    DataFrame
        The events' own rows, largest loss first, each with the cut-off that it had.

    Examples
    --------
    >>> frame = pd.DataFrame({"score": [0.9, 0.2, 0.4], "fraud": 1, "amount": [70, 15, 300]})
    >>> columns = Columns(score="score", outcome="fraud", amount="amount")
    >>> missed_events(frame, columns, Assumptions(cutoff=0.8)).amount.tolist()
    [300.0, 15.0]
    """
    parsed = Rows(parse_table(frame, columns.kinds(), conventions).frame, columns)
    if len(parsed) and np.isnan(parsed.limit(assumptions)).all() and not columns.decision:
        raise InputError(
            "A fraud is missed when it scores under the cut-off, and these cases have none; "
            "set operating.cutoff for their days and model version."
        )
    events = parsed.take(parsed.event & (parsed.weight > 0))
    limit = events.limit(assumptions)
    decision = columns.decisions_in(events.frame)
    stopped = np.where(np.isnan(limit), decision.notna(), events.risk >= limit)
    missed = ~stopped | (decision == "approved")
    order = np.lexsort((events.risk, -events.lost))
    roles = ("case_id", "group", "date", "amount", "score", "model_version", "decision", "source")
    names = [*(getattr(columns, role) for role in roles), *columns.segments]
    table = events.frame[
        list(dict.fromkeys(filter(None, [*names, columns.outcome_at, columns.weight])))
    ]
    beside = table.columns.get_loc(columns.score) + 1
    table.insert(beside, "cutoff", limit * events.direction, allow_duplicates=True)
    return table.take(order[missed[order]]).reset_index(drop=True)


def stop_gap_of(
    rows: Rows, assumed: Assumptions, target: float, segment: tuple[str, str] | None = None
) -> StopGap | None:
    """Find the cut-offs that would have caught a target share of these rows' events."""
    if rows.last_day is None:
        return None
    code, versions = rows.versions
    recent = rows.day > rows.days[-1] - _LIVE_WITHIN_DAYS
    limit = rows.limit(assumed, rows.last_day)
    usable = np.isin(code, code[recent]) & ~np.isnan(limit)
    flagged = (rows.risk >= limit)[usable]
    # One number cannot serve two versions' scales, so it is moved for one of them.
    named = segment and segment[0] == rows.columns.model_version and segment[1] in versions
    moved = versions.index(segment[1]) if segment and named else _commonest(code[recent])
    rows, scope = rows.take(usable), code[usable] == moved
    recall = rows.share(flagged, rows.event)
    if recall is None or recall.rows < MIN_EVENTS_TO_MEASURE:
        return None
    figures: dict[str, Any] = {"recall": recall.value, "baseline_recall": target}
    if recall.value >= target - _NOT_WORTH_A_CHANGE:
        return StopGap(**figures, findings=(Finding.of("stop_gap_not_needed", **figures),))
    whole = None if scope.all() or moved < 0 else (str(rows.columns.model_version), versions[moved])
    scopes = {whole: scope}
    if segment and (inside := scope & _is(rows.frame, *segment)).any():
        scopes[segment] = inside
    options = [_option(rows, assumed, flagged, *each, target) for each in scopes.items()]
    told = (finding for option in options for finding in option.findings)
    lead = "stop_gap" if any(option.cutoff is not None for option in options) else "no_stop_gap"
    return StopGap(**figures, options=tuple(options), findings=(Finding.of(lead, **figures), *told))


def _commonest(code: np.ndarray) -> int:
    return int(np.bincount(code + 1).argmax()) - 1


def _is(frame: pd.DataFrame, column: str, value: str) -> Flags:
    cells = frame.get(column, pd.Series(np.nan, frame.index))
    wanted = pd.to_numeric(value, "coerce") if pd.api.types.is_numeric_dtype(cells) else value
    return np.asarray((cells == wanted).fillna(False), np.bool_)


def _option(
    rows: Rows,
    assumed: Assumptions,
    flagged: Flags,
    segment: tuple[str, str] | None,
    scope: Flags,
    target: float,
) -> Option:
    where = Finding.of("for_all_cases")
    if segment:
        where = Finding.of("in_segment", column=segment[0], value=segment[1])
    weight, events, passed = rows.weight, rows.weight * rows.event, scope & ~flagged
    order = np.flatnonzero(passed)[np.argsort(-rows.risk[passed])]
    reach = (events @ flagged + np.cumsum(np.r_[0, events[order]])) / events.sum()
    if reach[-1] < target - ROUNDING:
        told = Finding.of("stop_gap_out_of_reach", where=where, recall=reach[-1])
        return Option(segment=segment, findings=(told,))

    enough = int(np.searchsorted(reach, target - ROUNDING))
    risks = rows.risk[order]
    lower = risks[round(enough * _SLACK_FOR_ROUNDING) :]
    under = lower[lower < risks[enough - 1]].max(initial=risks[-1] - 1)
    cutoff = rows.cutoff_between(under, risks[enough - 1])
    added = passed & (rows.risk >= cutoff * rows.direction)
    reviewed, found = (each @ added / (each @ passed) for each in (weight, events))
    cases = Cases(rows.risk, rows.event, rows.group, weight).take(scope & rows.known)
    if found < _LEAST_LIFT * reviewed and auroc(cases) < _LEAST_AUROC:
        told = Finding.of("stop_gap_is_blind", where=where, reviewed=reviewed, found=found)
        return Option(segment=segment, findings=(told,))

    def per(length: float, values: np.ndarray, floor: float = 0) -> Interval:
        total, error = rows.total(values * added / length)
        return error.around(total).but(low=max(total - error.margin(), floor))

    recall = rows.share(flagged | added, rows.event)
    assert recall is not None
    # The next month adds its own chance to that of these months.
    groups = min(recall.groups, _FEW_SPELLS)
    coming = replace(recall, rows=recall.rows / (1 + rows.months), groups=groups)
    price, efficacy, priced = assumed.review_cost, assumed.review_efficacy, rows.lost.any()
    saving = None
    if priced and price is not None and efficacy is not None:
        saving = per(rows.months, efficacy * rows.lost - price, -np.inf)
    option = Option(
        segment=segment,
        cutoff=cutoff,
        recall=recall.interval(),
        next_recall=coming.interval(),
        daily_reviews=per(len(rows.calendar), np.ones(len(rows))),
        monthly_amount=per(rows.months, rows.lost) if priced else None,
        monthly_saving=saving,
        findings=(),
    )
    load = weight[flagged | added].sum() / rows.months
    return option.but(findings=_option_in_words(option, where, load, assumed))


def _option_in_words(
    option: Option, where: Finding, load: float, assumed: Assumptions
) -> list[Finding]:
    recall, reviews = option.next_recall, option.daily_reviews
    assert recall and reviews  # noqa: PT018
    told = [
        Finding.of("stop_gap_cutoff", where=where, cutoff=option.cutoff, **recall.to_dict()),
        Finding.of("stop_gap_reviews", **reviews.to_dict()),
    ]
    if money := option.monthly_saving or option.monthly_amount:
        code = "stop_gap_saving" if option.monthly_saving else "stop_gap_amount"
        values = money.to_dict() | {"currency": assumed.currency}
        if money.estimate < 0:
            code, values["loss"] = "stop_gap_does_not_pay", -money.estimate
        told.append(Finding.of(code, **values))
    if assumed.monthly_capacity is not None and load > assumed.monthly_capacity:
        told.append(Finding.of("stop_gap_over_capacity", load=load, most=assumed.monthly_capacity))
    return told


def _overrides(rows: Rows, assumed: Assumptions) -> Overrides | None:
    if not rows.columns.decision or cutoff_of_rows(assumed, rows.frame, rows.columns) is None:
        return None
    decision, limit = rows.columns.decisions_in(rows.frame), rows.limit(assumed)
    kinds = {
        "approved_above": (decision == "approved") & (rows.risk >= limit),
        "stopped_under": decision.isin(["reviewed", "declined"]) & (rows.risk < limit),
    }
    parts, told = {}, []
    for kind, among in kinds.items():
        weight, rate = rows.weight * among, rows.share(rows.event, among & rows.known)
        parts[kind] = part = Override(
            cases=weight.sum(),
            with_outcome=weight @ rows.known,
            events=weight @ rows.event,
            event_rate=rate.interval() if rate else None,
            amount=weight @ rows.lost,
        )
        if part.cases:
            code = (
                "overrides_unknown"
                if not rate
                else "overrides_lost"
                if part.amount
                else "overrides_events"
            )
            values = part.to_dict() | {
                "event_rate": rate and rate.value,
                "currency": assumed.currency,
            }
            told.append(Finding.of(kind, cases=part.cases, outcome=Finding.of(code, **values)))
    return Overrides(**parts, findings=tuple(told or [Finding.of("no_overrides")]))
