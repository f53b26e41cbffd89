"""What a diagnosis returns."""

from typing import Literal

from ..operating.uncertainty import Change
from ..records import FORMAT_VERSION, Finding, Interval, Record

SegmentKind = Literal[
    "value", "band", "blank", "rare", "never_seen", "returning", "new", "no_history"
]
Cause = Literal["none", "within", "mix", "both", "unclear"]
Follows = Literal["score", "time"]
Variant = Literal["mix", "segment", "version"]
Where = Literal["none", "named", "spread", "too_few_events", "no_segments"]


class Label(Record):
    """Which cases a segment holds."""

    column: str
    value: str | None
    """The column's own value, or a description in English. None stands for a blank."""
    kind: SegmentKind = "value"
    over: float | None = None
    """A band holds the numbers over `over` and up to `up_to`. None is an open end."""
    up_to: float | None = None

    def phrase(self) -> Finding:
        """Return the segment's name, in a form that either language can write."""
        ends = (self.over is not None, self.up_to is not None)
        bands = {(True, False): "over", (False, True): "up_to", (False, False): "any_number"}
        kind = bands.get(ends, "band") if self.kind == "band" else self.kind
        named = self.model_dump(include={"column", "value", "over", "up_to"}, exclude_none=True)
        return Finding.of(f"segment.{kind}", **named)


class Segment(Label):
    """One segment's part in the drop. Each pair of figures is (earlier, later)."""

    events: tuple[int, int]
    event_share: tuple[float, float]
    non_event_share: tuple[float, float]
    auroc: tuple[float | None, float | None]
    """Of the segment's events against all non-events, or the reverse: see `Split.side`."""
    mix: float
    """The part of the drop that is due to the segment's growing or shrinking, or being new."""
    within: float
    """The part that is due to its own cases ranking worse."""
    beyond_chance: bool = False
    """Whether it fell by more than the other segments, allowing for every segment looked at."""
    blind: bool = False
    """Whether, on stricter evidence, it has also lost half of its lead over a random score."""

    @property
    def part(self) -> float:
        """The part of the drop that is due to how its cases rank, even if it is new."""
        return self.within + (self.mix if self.auroc[0] is None else 0)


class Split(Record):
    """The drop, divided among one column's segments. Their parts add up to it."""

    column: str
    side: Literal["events", "non_events"]
    """Whose ranks the within parts follow: the non-events', if one segment's have risen."""
    mix: Interval
    within: Interval
    segments: tuple[Segment, ...]
    follows: Follows | None = None
    """Set if the column stands in for the score or for time. It then has no mix, and no name."""


class AtCutoff(Record):
    """What production's cut-off does in both periods. Only `flag_rate` needs no labels."""

    cutoff: float
    """The latest. Each case is judged under the cut-off of its own day and version."""
    flag_rate: Change
    recall: Change | None = None
    precision: Change | None = None
    amount_caught: Change | None = None
    monthly_loss: tuple[float, float] | None = None
    """The events' amount that passes unflagged in a month, earlier and later."""
    extra_monthly_loss: Interval | None = None
    """The later one less the earlier one."""
    shifts: tuple[Finding, ...] = ()
    """Why `cutoff_shift` is raised. Empty if it is not."""
    findings: tuple[Finding, ...] = ()
    """The figures in words, with the cost."""

    @property
    def recall_fell(self) -> tuple[Finding, ...]:
        return tuple(shift for shift in self.shifts if shift.code == "recall_fell")


class ReliabilityBin(Record):
    predicted: float
    observed: Interval
    cases: int
    events: int


class Calibration(Record):
    """How well a score that is declared a probability predicts the number of events."""

    observed_events: float
    expected_events: float
    ratio: Interval
    """Observed events over expected ones."""
    slope: Interval | None
    """Of the outcome on the score's log-odds. Under 1, the score is too sure of itself."""
    brier: Interval
    bins: tuple[ReliabilityBin, ...]


class Diagnosis(Record):
    """Where the AUROC changed between two periods, why, and what that does at the cut-off."""

    format_version: int = FORMAT_VERSION
    against: Literal["reference", "earlier_cases"] | None = None
    """The earlier period: a reference, or check 8's earlier cases. None if there is neither."""
    auroc: tuple[float, float] | None = None
    """In the earlier period and in the later one. None if they cannot be compared."""
    drop: Interval | None = None
    where: Where = "none"
    named: tuple[Segment, ...] = ()
    """The segments that fell beyond chance. Each `within` leaves out what those before explain."""
    cause: Cause = "none"
    column: str | None = None
    """The column that best explains the change."""
    splits: tuple[Split, ...] = ()
    expected_auroc: float | None = None
    """What the later scores alone predict. It assumes that fraud is unchanged."""
    cutoff: AtCutoff | None = None
    calibration: Calibration | None = None
    within_window: "Diagnosis | None" = None
    """Only in results of format 1: check 8's two periods, where it alone saw a fall."""
    findings: tuple[Finding, ...] = ()
    """The answer in a few sentences: where, why and at what cost."""
    notes: tuple[Finding, ...] = ()
    """Further readings, and what could not be measured."""

    @property
    def split(self) -> Split | None:
        """The split by the column that best explains the change."""
        return next((split for split in self.splits if split.column == self.column), None)

    @property
    def blind(self) -> tuple[Segment, ...]:
        return tuple(segment for segment in self.named if segment.blind)

    @property
    def variant(self) -> Variant | None:
        """Which advice on a fall applies, if not the general one."""
        if self.within_window:
            return self.within_window.variant
        if self.cause == "mix":
            return "mix"
        return "segment" if self.named and self.cause != "none" else None
