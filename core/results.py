"""What a validation returns."""

from datetime import date
from html import escape
from typing import Literal

from pydantic import computed_field

from ..text import say, write
from .columns import Columns
from .policy import FIRST_METHOD, Method, Policy, Revision
from .records import FORMAT_VERSION, DataMissing, Figures, Finding, Interval, Record

_LEFT = ' style="text-align: left"'

CheckName = Literal[
    "sample_size",
    "null_mean",
    "control_correctness",
    "control_power",
    "permutation_p",
    "incremental_gain",
    "stability",
    "temporal",
]
Status = Literal["passed", "failed", "inconclusive", "not_applicable", "not_reached"]
Verdict = Literal[
    "certified",
    "invalid_sample",
    "insufficient_sample",
    "leakage",
    "method_defect",
    "underpowered",
    "no_signal",
    "no_incremental_gain",
    "unstable",
    "temporal_degradation",
]
FalsificationName = Literal[
    "within_source",
    "across_sources",
    "ablation",
    "list_composition",
    "prevalence",
    "challenger",
    "lead_time",
]


class Effective(Record):
    """The counts that the size rules read. Unequal weights make them smaller than the rows."""

    cases: int
    events: int
    non_events: int
    groups_with_events: int


class Weighted(Record):
    """The real cases that the rows of a weighted sample stand for."""

    cases: float
    events: float
    left_out: float
    events_without_score: float
    weightless_rows: int
    """The rows of weight 0, which are neither cases nor left out."""
    effective: Effective
    control_rows: int
    """The heavy rows at the very top of the score, as a control group gives."""
    control_events: int


class Declined(Record):
    """Rows with no outcome that crowd the top of the score, as declined cases do."""

    rows: int
    from_score: float
    """Where the crowding starts, in the score's own units."""
    top_share: float
    """The share of all scored cases that are at least that risky."""
    blank_share: float
    """The share of those that has no outcome."""
    controlled: bool
    """Whether weighted rows among them, a control group, stand for the ones with no outcome."""
    known_cases: float
    """The cases that the rows with an outcome stand for, among those top scores."""
    lowest_auroc: float | None
    highest_auroc: float | None
    """The extremes of the AUROC over every outcome that those rows could have had."""


class Counts(Record):
    """What a table holds. A case is a row with both a score and an outcome.

    Every number counts rows. `weighted` says what they stand for.
    """

    rows: int
    cases: int
    events: int
    groups: int
    groups_with_events: int
    distinct_scores: int
    rows_without_score: int
    rows_without_outcome: int
    events_without_score: int
    repeated_ids: int
    blank_groups: int
    blank_amounts: int
    blank_dates: int
    first_day: date | None
    last_day: date | None
    months: float | None
    """The time that the cases span, which gives their pace."""
    repeated_rows: int = 0
    """With no case id, the cases that repeat another in every column, beyond chance."""
    repeated_events: int = 0
    """The same count among the events alone."""
    stray_dates: int = 0
    """The cases dated far from all the others. They are treated as having no date."""
    stray_days: tuple[date, ...] = ()
    """The first few of those dates."""
    score_codes: tuple[float, ...] = ()
    """Repeated scores far outside the rest, which may stand for "not scored"."""
    rows_with_score_code: int = 0
    rows_with_shared_id: int = 0
    """The cases whose group id stands for many people, each taken as a group of its own."""
    scores_from_half_to_one: bool = False
    """Whether the scores have the range of a confidence in the predicted class."""
    weighted: Weighted | None = None
    """None unless a weight column is mapped."""
    declined: Declined | None = None

    @property
    def non_events(self) -> int:
        return self.cases - self.events

    @property
    def left_out(self) -> int:
        return self.rows - self.cases - (self.weighted.weightless_rows if self.weighted else 0)

    @property
    def real_cases(self) -> float:
        """The cases that the sample stands for."""
        return self.weighted.cases if self.weighted else self.cases

    @property
    def real_events(self) -> float:
        return self.weighted.events if self.weighted else self.events

    @property
    def left_out_share(self) -> float:
        """The share of all real cases for which no row has both a score and an outcome."""
        lost = self.weighted.left_out if self.weighted else self.left_out
        return lost and lost / (lost + self.real_cases)

    @property
    def events_left_out_share(self) -> float:
        lost = (self.weighted or self).events_without_score
        return lost and lost / (lost + self.real_events)

    @property
    def effective(self) -> Effective:
        if self.weighted:
            return self.weighted.effective
        return Effective(**{name: getattr(self, name) for name in Effective.model_fields})


class Check(Record):
    """One of the eight checks. `findings` explain its status; `warnings` become caveats."""

    name: CheckName
    status: Status
    value: float | None = None
    findings: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()
    figures: Figures = {}  # noqa: RUF012 (pydantic copies defaults)
    missing: DataMissing | None = None


class Period(Record):
    """The rows and the events of one period, and its AUROC."""

    cases: int
    events: int
    auroc: Interval | None


class Temporal(Record):
    """Two periods compared by check 8's rule. `fired` is None when no drop could be measured."""

    fired: bool | None
    status: Status
    drop: Interval | None
    earlier: Period
    later: Period
    cut: date | None = None
    findings: tuple[Finding, ...] = ()
    missing: DataMissing | None = None


class FalsificationTest(Record):
    """One attempt to knock the result down. It never changes the verdict."""

    name: FalsificationName
    status: Literal["held", "failed", "inconclusive", "not_run"]
    findings: tuple[Finding, ...] = ()
    figures: Figures = {}  # noqa: RUF012 (pydantic copies defaults)
    missing: DataMissing | None = None
    post_hoc: bool = False
    """Run although the protocol recorded beforehand did not plan it."""
    deviation: bool = False
    """Planned beforehand, and not run."""


class Result(Record):
    """A verdict, with everything that a reader needs to judge it and to recompute it."""

    format_version: int = FORMAT_VERSION
    method_version: Method = FIRST_METHOD
    revision: Revision = 1
    verdict: Verdict
    cases: int
    events: int
    groups: int
    auroc: Interval | None
    ks: Interval | None = None
    """The Kolmogorov-Smirnov distance between the scores of the events and of the others."""
    checks: tuple[Check, ...]
    temporal: Temporal | None
    falsification: tuple[FalsificationTest, ...]
    caveats: tuple[Finding, ...]
    missing: DataMissing | None
    """What would lift a refusal for want of data. An inconclusive check carries its own."""
    counts: Counts
    no_selection_bias_declared_by: str
    policy: Policy
    seed: int
    columns: Columns

    @computed_field  # type: ignore[prop-decorator]
    @property
    def gini(self) -> Interval | None:
        """Twice the AUROC, less one."""
        if self.auroc is None:
            return None
        ends = self.auroc.model_dump(exclude={"dropped"}, exclude_none=True)
        return self.auroc.but(**{name: 2 * end - 1 for name, end in ends.items()})

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [(name, getattr(self, name)) for name in ("verdict", "cases", "events", "auroc")]

    def _repr_html_(self) -> str:
        return _as_html(self)

    def check(self, name: CheckName) -> Check:
        """Return one of the eight checks by its name, such as "stability"."""
        return next(check for check in self.checks if check.name == name)

    @property
    def reasons(self) -> tuple[Finding, ...]:
        """Why the sample was not certified."""
        return tuple(f for check in self.checks if check.status == "failed" for f in check.findings)


def _as_html(result: Result) -> str:
    """The small table that a notebook shows in place of a result's fields."""
    headlines = [say(f"verdict.{result.verdict}")]
    if any(test.status == "failed" for test in result.falsification):
        headlines.append(say("a_test_failed"))
    rows = [
        _row(f"{number}. {say(f'check.{check.name}')}", check.status, check.findings)
        for number, check in enumerate(result.checks, start=1)
    ]
    rows += [
        _row(say(f"test.{test.name}"), test.status, test.findings[:1])
        for test in result.falsification
    ]
    notes = [*([result.missing.finding()] if result.missing else []), *result.caveats]
    items = "".join(f"<li>{escape(note.text())}</li>" for note in notes)
    header = "".join(f"<th{_LEFT}>{name}</th>" for name in ("Check or test", "Status", "Finding"))
    return (
        f"<p><b>{escape('. '.join(headlines))}.</b> {_figures(result)}</p>"
        f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        + (f"<ul>{items}</ul>" if items else "")
    )


def _figures(result: Result) -> str:
    counts = f"{write(result.cases, 'int', 'en')} cases, {write(result.events, 'int', 'en')} events"
    auroc = result.auroc
    if auroc is None or result.check("null_mean").status != "passed":
        return f"{counts}."
    span = "no interval" if auroc.width is None else f"{auroc.low:.3f} to {auroc.high:.3f}"
    return f"AUROC {auroc.estimate:.3f} ({span}); {counts}."


def _row(name: str, status: str, findings: tuple[Finding, ...]) -> str:
    cells = (name, say(f"status.{status}"), " ".join(finding.text() for finding in findings))
    return f"<tr>{''.join(f'<td{_LEFT}>{escape(cell)}</td>' for cell in cells)}</tr>"
