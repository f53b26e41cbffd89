"""Check 1: can this sample support a conclusion? Each rule returns its objection, or None."""

from collections.abc import Iterable

from ..inference.missing import to_enter
from ..policy import MIN_GROUPS_WITH_EVENTS, Policy
from ..records import Finding, Record
from ..results import Check, Counts
from ..screening import ENTRY_RULES, MONTH_RULES, Rule


class Entry(Record):
    """The figures of check 1."""

    valid: bool
    """False if the sample has a fault that more of the same data would not mend."""


def enough_cases(counts: Counts, policy: Policy) -> Finding | None:
    """Object if the effective number of cases is under the policy's minimum."""
    return _at_least("cases", counts, policy.min_cases)


def enough_events(counts: Counts, policy: Policy) -> Finding | None:
    """Object if the effective number of events is under the policy's minimum."""
    return _at_least("events", counts, policy.min_events)


def enough_groups(counts: Counts, policy: Policy) -> Finding | None:
    """Object if too few groups hold events for an interval over groups."""
    return _at_least("groups_with_events", counts, MIN_GROUPS_WITH_EVENTS)


def _at_least(name: str, counts: Counts, minimum: int) -> Finding | None:
    rows, count = getattr(counts, name), getattr(counts.effective, name)
    what = name.removesuffix("_with_events")
    if count >= minimum:
        return None
    if count == rows:
        return Finding.of(f"too_few_{what}", count=count, minimum=minimum)
    return Finding.of(f"too_few_effective_{what}", rows=rows, count=count, minimum=minimum)


SIZE_RULES: tuple[Rule, ...] = (enough_cases, enough_events, enough_groups)


def sample_size(counts: Counts, policy: Policy) -> Check:
    """Run check 1: first the rules that make a sample invalid, then those of size."""
    if objections := _objections(ENTRY_RULES, counts, policy):
        return _refusal(objections, valid=False)
    if objections := _objections(SIZE_RULES, counts, policy):
        return _refusal(objections, valid=True).model_copy(
            update={"missing": to_enter(counts, policy)}
        )
    return _acceptance("sample_is_enough", counts)


def month_entry(counts: Counts, policy: Policy) -> Check:
    """Run check 1 on one month alone, which needs rows but no minimum size."""
    if not counts.rows:
        return _refusal((Finding.of("no_rows"),), valid=True).model_copy(
            update={"missing": to_enter(counts, policy)}
        )
    if objections := _objections(MONTH_RULES, counts, policy):
        return _refusal(objections, valid=False)
    return _acceptance("month_is_usable", counts)


def _objections(rules: Iterable[Rule], counts: Counts, policy: Policy) -> tuple[Finding, ...]:
    return tuple(finding for rule in rules if (finding := rule(counts, policy)))


def _refusal(findings: tuple[Finding, ...], *, valid: bool) -> Check:
    return Check(
        name="sample_size", status="failed", findings=findings, figures=Entry(valid=valid).to_dict()
    )


def _acceptance(code: str, counts: Counts) -> Check:
    finding = Finding.of(
        code, cases=counts.cases, events=counts.events, groups=counts.groups_with_events
    )
    return Check(
        name="sample_size",
        status="passed",
        findings=(finding,),
        figures=Entry(valid=True).to_dict(),
    )
